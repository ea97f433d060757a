#include "admin/authority/user_service.h"
#include "base/file/saved_text.h"
#include "base/text.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "cli/output/table.h"
#include "cli/password_prompt.h"
#include "qmgr/access/users.h"
#include "security/authority/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static qm_status describe_new_user(const char *name, const char *groups, struct writer *request,
                                   struct fault *fault)
{
    struct user user = {.groups = groups};
    struct writer password = {0};
    qm_status status = password_prompt(name, true, &password, fault);
    if (status == QM_OK)
        status = password_hash_make(writer_span(&password), &user.hash, fault);
    if (status == QM_OK)
        user_encode(&user, request);
    writer_wipe(&password);
    return status;
}

/* Each line is a name and, after a tab, any groups. */
static void print_users_as_json(struct span lines)
{
    json_t *users = json_array();
    struct span line;
    for (struct reader in = reader_of(lines); saved_text_next_line(&in, &line);) {
        char *name = memory_copy(line.bytes, line.length), *rest = name;
        strsep(&rest, "\t");
        json_t *groups = json_array();
        const char *list = rest;
        for (char group[PRINCIPAL_BYTES]; name_list_next(&list, group);)
            json_array_append_new(groups, json_text(group));
        json_array_append_new(users,
                              json_pack("{so so}", "name", json_text(name), "groups", groups));
        free(name);
    }
    print_json(users, JSON_INDENT(2));
}

static int ask(struct attachment *attachment, enum user_request asked, const char *name,
               const char *groups, struct span profiles, bool is_json)
{
    struct writer request = {0}, answer = {0};
    struct fault fault;
    int32_t outcome = OUTCOME_FAILED;
    write_u8(&request, asked);
    write_text(&request, name);
    write_bytes(&request, profiles.bytes, profiles.length);
    if (asked >= USER_ADD && describe_new_user(name, groups, &request, &fault) != QM_OK) {
        complain("%s", fault.text);
    } else if (attachment_call(attachment, SERVICE_USER, writer_span(&request), &outcome,
                               &answer)) {
        if (outcome != OUTCOME_DONE)
            complain("%s", writer_text(&answer));
        else if (is_json)
            print_users_as_json(writer_span(&answer));
        else if (asked == USER_LIST)
            fputs(writer_text(&answer), stdout);
        else
            printf("%s has %s.\n", attachment->qmgr_name, writer_text(&answer));
    }
    writer_free(&request);
    writer_free(&answer);
    return outcome == OUTCOME_DONE ? EXIT_DONE : EXIT_FAILED;
}

/* Returns whether the option was given at all. */
static bool gather_groups(const struct arguments *arguments, struct writer *groups)
{
    for (size_t i = 0; i < arguments->options.count; i++)
        if (option_is(&arguments->options.items[i], "group") &&
            arguments->options.items[i].value[0] != '\0')
            name_list_add(groups, arguments->options.items[i].value);
    return option_text(arguments, "group", NULL) != NULL;
}

/* As the request has them. */
static qm_status gather_profiles(const struct arguments *arguments, struct writer *out,
                                 struct fault *fault)
{
    size_t count = 0;
    for (size_t i = 0; i < arguments->options.count; i++)
        count += option_is(&arguments->options.items[i], "allow");
    write_number(out, count);
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (!option_is(&arguments->options.items[i], "allow"))
            continue;
        if (profile_check(arguments->options.items[i].value, fault) != QM_OK)
            return QM_INVALID;
        write_text(out, arguments->options.items[i].value);
    }
    return QM_OK;
}

static int run(const struct arguments *arguments)
{
    static const char *const verbs[] = {
        [USER_LIST] = "list", [USER_REMOVE] = "remove", [USER_ADD] = "add"};
    enum user_request asked = 0;
    while (asked < QM_COUNT(verbs) && !text_equal(verbs[asked], arguments->operands[0]))
        asked++;
    if (asked == QM_COUNT(verbs) || arguments->operand_count != (asked == USER_LIST ? 1 : 2))
        return complain_of_usage(arguments->command, "say add USER, remove USER or list");
    bool is_json = option_given(arguments, "json");
    if (is_json && asked != USER_LIST)
        return complain_of_usage(arguments->command, "--json goes only with list");
    const char *name = asked == USER_LIST ? "" : arguments->operands[1];
    struct writer groups = {0}, profiles = {0};
    struct attachment attachment = {.connection = MQHC_UNUSABLE_HCONN};
    struct fault fault;
    int status = EXIT_FAILED;
    bool has_groups = gather_groups(arguments, &groups);
    if ((has_groups || option_given(arguments, "allow")) && asked != USER_ADD)
        status = complain_of_usage(arguments->command, "--%s goes only with add",
                                   has_groups ? "group" : "allow");
    else if (gather_profiles(arguments, &profiles, &fault) != QM_OK ||
             (asked != USER_LIST && user_check(name, writer_text(&groups), &fault) != QM_OK))
        complain("%s", fault.text);
    else if (attach(&attachment, option_text(arguments, "qmgr", "")))
        status = ask(&attachment, has_groups ? USER_ADD_WITH_GROUPS : asked, name,
                     writer_text(&groups), writer_span(&profiles), is_json);
    detach(&attachment);
    writer_free(&profiles);
    writer_free(&groups);
    return finish_output(status);
}

const struct subcommand user_command = {
    .name = "user",
    .summary = "add, remove or list the users who log in with a password",
    .operands = "add|remove|list [USER]",
    .min_operands = 1,
    .max_operands = 2,
    .options = {QMGR_OPTION,
                {"group", 'g', "GROUP", "a group for authority records to name; may be repeated"},
                {"allow", 0, "PROFILE", "queues, exchanges and topics to use; may be repeated"},
                JSON_OPTION},
    .details = "add asks for the password, or reads it from the standard input. For a user who\n"
               "exists it sets a new one, and keeps the groups unless --group is given.\n"
               "remove also ends the user's connections. A user may do nothing until\n"
               "--allow, SET AUTHREC or setmqaut grants it.",
    .example = "ferry user add -m QM1 shop --allow 'orders.**'",
    .run = run,
};
