/* execute - runs one MQSC command against a queue manager, and words the answer as scripts expect:
 * each message starts with its AMQ number and a letter for its severity. */
#ifndef ADMIN_MQSC_EXECUTE_H
#define ADMIN_MQSC_EXECUTE_H

#include "admin/mqsc/syntax/parser.h"
#include "base/json.h"
#include "qmgr/object/object.h"

struct execution {
    struct admin *admin;
    struct writer *out;
    json_t *shown;     /* If set, an array that takes what a DISPLAY shows, in place of `out`. */
    bool is_start_up;  /* What is already so is no error, and DEFINE replaces. */
    bool only_defines; /* Any other command is refused. */
    struct client *client;          /* Who asked; NULL for a script. */
    struct rehearsal *rehearsal;    /* If set, definitions change only there. */
    bool is_noted[ATTRIBUTE_COUNT]; /* Harmless attributes that have had their notice. */
};

enum outcome mqsc_execute(struct execution *execution, const struct command *command);
enum outcome mqsc_execute_text(struct execution *execution, struct span text);

/* Gives {"text": its messages, "objects": what it displayed}. A command that answers later, as
 * PING CHANNEL does, still answers in text. */
json_t *mqsc_execute_as_json(struct admin *admin, struct client *client, struct span text,
                             enum outcome *outcome);

/* For the commands. Each writes one message, and returns the outcome that goes with it. */
enum outcome report_done(struct execution *execution, int number, const char *format, ...)
    QM_PRINTF(3);
enum outcome report_failure(struct execution *execution, int number, const char *format, ...)
    QM_PRINTF(3);
enum outcome report_not_found(struct execution *execution, const struct command *command);
enum outcome report_not_authorized(struct execution *execution);

struct object *execution_find(const struct execution *execution, enum family family,
                              const char *name);

/* The object that the command names, if there is one of a kind that suits it. */
struct object *command_object(const struct execution *execution, const struct command *command);
bool command_suits(const struct command *command, const struct object *object);
bool command_ignores_state(const struct execution *execution, const struct command *command);

#endif
