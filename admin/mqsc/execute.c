#include "admin/mqsc/execute.h"

#include "admin/mqsc/commands.h"
#include "admin/mqsc/permission.h"
#include "admin/mqsc/rehearsal.h"
#include "base/text.h"
#include "qmgr/access/policy.h"
#include "qmgr/client/authority.h"
#include "qmgr/object/catalog.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

static void report(struct execution *execution, int number, char severity, const char *format,
                   va_list arguments) __attribute__((format(printf, 4, 0)));

static void report(struct execution *execution, int number, char severity, const char *format,
                   va_list arguments)
{
    struct fault message;
    vsnprintf(message.text, sizeof message.text, format, arguments);
    if (message.text[0] >= 'a' && message.text[0] <= 'z')
        message.text[0] = (char)(message.text[0] - 'a' + 'A');
    write_format(execution->out, "AMQ%d%c: %s.\n", number, severity, message.text);
}

enum outcome report_done(struct execution *execution, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(execution, number, 'I', format, arguments);
    va_end(arguments);
    return OUTCOME_DONE;
}

enum outcome report_failure(struct execution *execution, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(execution, number, 'E', format, arguments);
    va_end(arguments);
    return OUTCOME_FAILED;
}

enum outcome report_not_authorized(struct execution *execution)
{
    return report_failure(execution, 8135, "%s (2035)", NOT_AUTHORIZED_CAUSE);
}

static const struct object *find_in_case(const struct execution *execution,
                                         const struct command *command, int (*convert)(int))
{
    char name[NAME_BYTES];
    TEXT_COPY(name, command->name);
    for (char *letter = name; *letter != '\0'; letter++)
        *letter = (char)convert((unsigned char)*letter);
    const struct object *object = catalog_find(execution->admin->qmgr, command->family, name);
    return object != NULL && execution_may_display(execution, object) ? object : NULL;
}

enum outcome report_not_found(struct execution *execution, const struct command *command)
{
    enum family family = command->family;
    const struct object *other = catalog_find(execution->admin->qmgr, family, command->name);
    int number = family == FAMILY_CHANNEL ? 8227 : 8147;
    if (other != NULL && !command_suits(command, other))
        return report_failure(execution, number, "%s %s has type %s, not %s",
                              family_defs[family].noun, other->name, kind_defs[other->kind].word,
                              kind_defs[command->kind].word);
    other = find_in_case(execution, command, tolower);
    if (other == NULL)
        other = find_in_case(execution, command, toupper);
    if (other != NULL && command_suits(command, other))
        return report_failure(execution, number,
                              "%s %s not found, but '%s' exists; only quotes keep small letters",
                              family_defs[family].noun, command->name, other->name);
    return report_failure(execution, number, "%s %s not found", family_defs[family].noun,
                          command->name);
}

bool command_suits(const struct command *command, const struct object *object)
{
    return command->kind == KIND_COUNT || command->kind == object->kind;
}

struct object *execution_find(const struct execution *execution, enum family family,
                              const char *name)
{
    return rehearsal_find(execution->rehearsal, execution->admin->qmgr, family, name);
}

struct object *command_object(const struct execution *execution, const struct command *command)
{
    const char *name =
        command->family == FAMILY_QMGR ? execution->admin->qmgr->name : command->name;
    struct object *object = execution_find(execution, command->family, name);
    if (object == NULL && command->family == FAMILY_CHANNEL && command->def->run == run_delete)
        object = execution_find(execution, FAMILY_CLIENT_CHANNEL, name);
    return object != NULL && command_suits(command, object) ? object : NULL;
}

bool command_ignores_state(const struct execution *execution, const struct command *command)
{
    const char *value = command->keywords[KEYWORD_IGNSTATE];
    return execution->is_start_up || (value != NULL && strcasecmp(value, "YES") == 0);
}

enum outcome mqsc_execute(struct execution *execution, const struct command *command)
{
    if (command_ends_script(command))
        return OUTCOME_DONE;
    if (execution->only_defines && !command_is_definition(command))
        return report_failure(execution, 8101, "that command must be sent by itself");
    if (!permission_granted(execution, command))
        return report_not_authorized(execution);
    enum outcome outcome = command->def->run(execution, command);
    permission_audit(execution, command, outcome);
    login_policy_review(execution->admin->qmgr);
    return outcome;
}

enum outcome mqsc_execute_text(struct execution *execution, struct span text)
{
    struct command command;
    struct syntax_error error;
    enum outcome outcome = OUTCOME_BAD_SYNTAX;
    if (command_parse(text, &command, &error))
        outcome = mqsc_execute(execution, &command);
    else
        report_failure(execution, 8405, "syntax error: %s", error.fault.text);
    command_free(&command);
    return outcome;
}

json_t *mqsc_execute_as_json(struct admin *admin, struct client *client, struct span text,
                             enum outcome *outcome)
{
    struct writer out = {0};
    struct execution execution = {
        .admin = admin, .out = &out, .shown = json_array(), .client = client};
    *outcome = mqsc_execute_text(&execution, text);
    json_t *answer =
        json_pack("{so so}", "text", json_lines(writer_text(&out)), "objects", execution.shown);
    writer_free(&out);
    return answer;
}
