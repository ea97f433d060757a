/* SUSPEND and RESUME QMGR, and REFRESH and RESET CLUSTER. */
#include "admin/cluster/commands.h"
#include "base/text.h"
#include "cluster/survey.h"

#include <strings.h>

static bool has_one_value(const struct command *command, const char *word)
{
    const struct term *term = command_term(command, word);
    return term != NULL && term->values.count == 1;
}

static bool has_just_one_of(const struct command *command, const char *one, const char *other,
                            struct syntax_error *error)
{
    bool has_both = command_term(command, one) != NULL && command_term(command, other) != NULL;
    return (!has_both && (has_one_value(command, one) || has_one_value(command, other))) ||
           syntax_error_set(error, 0, "%s %s needs one name, in either %s or %s",
                            command->def->verb, command->def->target, one, other);
}

bool check_suspension(const struct command *command, struct syntax_error *error)
{
    return has_just_one_of(command, "CLUSTER", "CLUSNL", error);
}

bool check_cluster_named(const struct command *command, struct syntax_error *error)
{
    return command->name[0] != '\0' ||
           syntax_error_set(error, 0, "%s CLUSTER needs the cluster's name in parentheses",
                            command->def->verb);
}

bool check_reset_cluster(const struct command *command, struct syntax_error *error)
{
    return check_cluster_named(command, error) &&
           has_just_one_of(command, "QMNAME", "QMID", error) &&
           (command_word(command, "ACTION") != NULL ||
            syntax_error_set(error, 0,
                             "RESET CLUSTER needs ACTION(FORCEREMOVE) or ACTION(READMIT)"));
}

static bool says(const struct command *command, const char *word, const char *value)
{
    const char *given = command_word(command, word);
    return given != NULL && strcasecmp(given, value) == 0;
}

static enum outcome suspend(struct execution *execution, const struct command *command,
                            enum suspension suspension, int number)
{
    const char *names = command_word(command, "CLUSTER");
    const char *list_name = command_word(command, "CLUSNL");
    struct fault fault;
    if (list_name != NULL) {
        const struct object *list = execution_find(execution, FAMILY_NAMELIST, list_name);
        if (list == NULL)
            return report_failure(execution, 8147, "namelist %s not found", list_name);
        names = object_text(list, ATTR_NAMES);
    }
    for (char name[PRINCIPAL_BYTES]; name_list_next(&names, name);)
        if (cluster_suspend(execution->admin->cluster, name, suspension, &fault) != QM_OK)
            return report_failure(execution, 8101, "%s", fault.text);
    return report_done(execution, number, "%s QMGR accepted", command->def->verb);
}

enum outcome run_suspend_qmgr(struct execution *execution, const struct command *command)
{
    return suspend(execution, command,
                   says(command, "MODE", "FORCE") ? SUSPENSION_FORCE : SUSPENSION_QUIESCE, 8557);
}

enum outcome run_resume_qmgr(struct execution *execution, const struct command *command)
{
    return suspend(execution, command, SUSPENSION_NONE, 8556);
}

enum outcome run_refresh_cluster(struct execution *execution, const struct command *command)
{
    struct cluster *cluster = execution->admin->cluster;
    struct survey survey = cluster_survey(cluster);
    bool is_for_all = text_equal(command->name, "*");
    struct fault fault;
    qm_status status = is_for_all ? QM_OK : cluster_refresh(cluster, command->name, &fault);
    for (size_t i = 0; is_for_all && status == QM_OK && i < survey.clusters.count; i++)
        status = cluster_refresh(cluster, survey.clusters.items[i].name, &fault);
    survey_free(&survey);
    if (status != QM_OK)
        return report_failure(execution, 8101, "%s", fault.text);
    if (says(command, "REPOS", "YES"))
        write_format(execution->out, "Note: REPOS(YES) makes no difference in ferry.\n");
    return report_done(execution, 8558, "REFRESH CLUSTER accepted");
}

static bool find_by_id(struct cluster *cluster, const struct command *command,
                       char name[NAME_BYTES])
{
    struct survey survey = cluster_survey(cluster);
    for (size_t i = 0; i < survey.members.count; i++) {
        const struct member_view *member = &survey.members.items[i];
        if (text_equal(member->cluster, command->name) && member->id[0] != '\0' &&
            text_equal(member->id, command_word(command, "QMID")))
            text_copy(name, NAME_BYTES, member->name);
    }
    survey_free(&survey);
    return name[0] != '\0';
}

enum outcome run_reset_cluster(struct execution *execution, const struct command *command)
{
    struct cluster *cluster = execution->admin->cluster;
    const char *member = command_word(command, "QMNAME");
    char found[NAME_BYTES] = "";
    struct fault fault;
    if (member == NULL && !find_by_id(cluster, command, found))
        return report_failure(execution, 8147, "cluster %s has no member with that QMID",
                              command->name);
    if (cluster_set_removed(cluster, command->name, member == NULL ? found : member,
                            says(command, "ACTION", "FORCEREMOVE"), &fault) != QM_OK)
        return report_failure(execution, 8101, "%s", fault.text);
    if (says(command, "QUEUES", "NO") && says(command, "ACTION", "FORCEREMOVE"))
        write_format(execution->out, "Note: ferry removes a member's queues with it.\n");
    return report_done(execution, 8559, "RESET CLUSTER accepted");
}
