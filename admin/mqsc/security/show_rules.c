/* DISPLAY CHLAUTH. */
#include "admin/mqsc/security/commands.h"
#include "admin/mqsc/show/showing.h"
#include "base/text.h"
#include "qmgr/access/access.h"
#include "qmgr/access/policy.h"
#include "qmgr/object/catalog.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

const char *const rule_columns[] = {
    "ADDRESS",
    "ADDRESS()",
    "ADDRLIST",
    "CHCKCLNT",
    "CLNTUSER",
    "CLNTUSER()",
    "CUSTOM",
    "DESCR",
    "MATCH(GENERIC EXACT ALL RUNCHECK)",
    "MCAUSER",
    "QMNAME",
    "QMNAME()",
    "SSLCERTI",
    "SSLCERTI()",
    "SSLPEER",
    "SSLPEER()",
    "TYPE",
    "TYPE(ALL BLOCKUSER BLOCKADDR SSLPEERMAP ADDRESSMAP USERMAP QMGRMAP)",
    "USERLIST",
    "USERSRC",
    "WARN",
    NULL};

static const char *given(const struct command *command, const char *word, const char *otherwise)
{
    const char *value = command_word(command, word);
    return value == NULL || value[0] == '\0' ? otherwise : value;
}

static void show_rule(struct showing *showing, const struct channel_rule *rule)
{
    for (enum rule_field field = 0; field < RULE_FIELD_COUNT; field++) {
        enum prominence prominence = rule->fields[field][0] == '\0' ? ITEM_ON_REQUEST : ITEM_USUAL;
        if (channel_rule_has(rule, field))
            show_text(showing, rule_field_defs[field].word,
                      field <= RULE_TYPE ? ITEM_HEADING : prominence,
                      channel_rule_value(rule, field));
    }
    showing_next(showing);
}

static bool is_wanted(const struct command *command, const struct channel_rule *rule)
{
    const char *match = given(command, "MATCH", "GENERIC"), *type = given(command, "TYPE", "ALL");
    const char *profile = rule->fields[RULE_CHANNEL];
    if (strcasecmp(type, "ALL") != 0 && strcasecmp(type, rule->fields[RULE_TYPE]) != 0)
        return false;
    if (strcasecmp(match, "EXACT") == 0)
        return text_equal(profile, command->name);
    return fnmatch(command->name, profile, 0) == 0 ||
           (strcasecmp(match, "ALL") == 0 && fnmatch(profile, command->name, 0) == 0);
}

/* The caller is taken to have proved all that the command says of it. */
static struct screening try_caller(const struct qmgr *qmgr, const struct command *command,
                                   const struct channel_rules *rules)
{
    const struct object *channel = catalog_find(qmgr, FAMILY_CHANNEL, command->name);
    const char *user = given(command, "CLNTUSER", "");
    struct login_facts facts = {
        .checking = CHECKING_OPTIONAL,
        .adopts_user = login_policy_of(qmgr).adopts_user,
        .password = user[0] == '\0' ? PASSWORD_ABSENT : PASSWORD_RIGHT,
        .password_user = user,
        .caller = {command->name, given(command, "ADDRESS", ""), given(command, "SSLPEER", ""),
                   given(command, "SSLCERTI", ""), "", "", given(command, "QMNAME", "")},
        .rules = rules,
        .mcauser = channel == NULL ? "" : object_text(channel, ATTR_MCAUSER),
        .sslpeer = ""};
    return facts.caller.partner[0] == '\0' ? verdict_on_login(&facts).screening
                                           : screen_caller(rules, &facts.caller);
}

static enum outcome run_check(struct showing *showing)
{
    struct execution *execution = showing->execution;
    if (given(showing->command, "ADDRESS", NULL) == NULL)
        return report_failure(execution, 8242, "MATCH(RUNCHECK) needs the caller's ADDRESS");
    struct channel_rules rules = login_policy_rules(execution->admin->qmgr);
    struct screening screening = try_caller(execution->admin->qmgr, showing->command, &rules);
    const struct channel_rule *rule = screening.blocker == NULL ? screening.map : screening.blocker;
    if (rule == NULL)
        report_done(execution, 9783, "no channel rule applies to that caller");
    else
        show_rule(showing, rule);
    free(rules.items);
    return OUTCOME_DONE;
}

enum outcome run_display_rules(struct execution *execution, const struct command *command)
{
    struct showing showing = {execution, command, 8878, .title = "channel authentication record"};
    if (strcasecmp(given(command, "MATCH", ""), "RUNCHECK") == 0)
        return run_check(&showing);
    for (enum rule_field field = RULE_SSLPEER; field <= RULE_ADDRESS; field++)
        if (given(command, rule_field_defs[field].word, NULL) != NULL)
            return report_failure(execution, 8242, "a value for %s goes only with MATCH(RUNCHECK)",
                                  rule_field_defs[field].word);
    struct channel_rules rules = access_rules(execution->admin->qmgr);
    for (size_t i = 0; i < rules.count; i++)
        if (is_wanted(command, &rules.items[i]))
            show_rule(&showing, &rules.items[i]);
    free(rules.items);
    return showing.count > 0 ? OUTCOME_DONE
                             : report_failure(execution, 8884, "channel rule not found");
}
