#include "api/client/cause.h"
#include "api/client/property/handles.h"
#include "api/client/verbs.h"
#include "cli/attachment.h"
#include "cli/storage/commands.h"
#include "cli/storage/progress.h"
#include "message/descriptor.h"
#include "message/json/form.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGES_A_COMMIT = 256 };

struct exporter {
    struct attachment attachment;
    bool removes;
    MQHMSG handle;
    struct whole_message message;
    size_t exported, uncommitted, limit;
};

static MQLONG take_properties(struct exporter *exporter)
{
    MQLONG reason = MQRC_NONE;
    struct holder *holder =
        handles_enter(exporter->attachment.connection, exporter->handle, &reason);
    if (holder == NULL)
        return reason;
    struct writer *out = &exporter->message.properties;
    out->length = 0;
    for (size_t i = 0; i < holder->count; i++)
        property_write(out, holder->properties[i]);
    handles_leave(holder);
    return out->failed ? refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory") : MQRC_NONE;
}

static MQLONG fetch(struct exporter *exporter)
{
    struct writer *body = &exporter->message.body;
    MQLONG reason = MQRC_TRUNCATED_MSG_FAILED;
    for (MQLONG length = 64 * KIB; reason == MQRC_TRUNCATED_MSG_FAILED;) {
        MQGMO get = {MQGMO_DEFAULT};
        get.Version = MQGMO_VERSION_4;
        get.Options = (exporter->removes ? MQGMO_SYNCPOINT : MQGMO_BROWSE_NEXT) |
                      MQGMO_PROPERTIES_IN_HANDLE | MQGMO_FAIL_IF_QUIESCING;
        get.MatchOptions = MQMO_NONE;
        get.MsgHandle = exporter->handle;
        exporter->message.descriptor = descriptor_initial();
        body->length = 0;
        uint8_t *buffer = write_room(body, (size_t)length);
        struct message_arguments message = {&exporter->message.descriptor, &get,
                                            (MQLONG)body->capacity, buffer};
        reason = verb_get(exporter->attachment.connection, exporter->attachment.queue, &message,
                          &length);
        body->length = reason == MQRC_NONE ? (size_t)length : 0;
    }
    return reason == MQRC_NONE ? take_properties(exporter) : reason;
}

static bool cannot_write(const struct exporter *exporter)
{
    const char *cause = strerror(errno);
    progress_clear();
    if (exporter->removes)
        complain("cannot write: %s. The first %zu lines have left the queue; any after them are "
                 "still on it",
                 cause, exporter->exported - exporter->uncommitted);
    else
        complain("cannot write: %s", cause);
    return false;
}

/* A pipe or a terminal cannot be synced, and says so with EINVAL. */
static bool settle(struct exporter *exporter)
{
    if (fflush(stdout) != 0 || (exporter->removes && fsync(STDOUT_FILENO) != 0 && errno != EINVAL))
        return cannot_write(exporter);
    MQLONG reason = verb_commit(exporter->attachment.connection);
    if (reason == MQRC_NONE) {
        exporter->uncommitted = 0;
        return true;
    }
    char action[128];
    snprintf(action, sizeof action, "cannot commit, so the last %zu may still be on the queue",
             exporter->uncommitted);
    progress_clear();
    return explain(&exporter->attachment, action, reason);
}

static bool write_line(struct exporter *exporter)
{
    char *line = form_write(&exporter->message);
    bool is_written = (line != NULL && puts(line) != EOF) || cannot_write(exporter);
    free(line);
    progress_show("messages exported", ++exporter->exported);
    return is_written &&
           (!exporter->removes || ++exporter->uncommitted < MESSAGES_A_COMMIT || settle(exporter));
}

static bool export_all(struct exporter *exporter)
{
    MQLONG reason = verb_create_handle(exporter->attachment.connection, &(MQCMHO){MQCMHO_DEFAULT},
                                       &exporter->handle);
    while (reason == MQRC_NONE && exporter->exported < exporter->limit) {
        reason = fetch(exporter);
        if (reason == MQRC_SYNCPOINT_LIMIT_REACHED && exporter->uncommitted > 0) {
            if (!settle(exporter))
                return false;
            reason = MQRC_NONE;
        } else if (reason == MQRC_NONE && !write_line(exporter)) {
            return false;
        }
    }
    progress_clear();
    bool is_whole = reason == MQRC_NONE || reason == MQRC_NO_MSG_AVAILABLE ||
                    explain(&exporter->attachment, "the export is incomplete", reason);
    return (reason != MQRC_CONNECTION_BROKEN || exporter->uncommitted > 0) && settle(exporter) &&
           is_whole;
}

int export_messages(const struct arguments *arguments, bool removes, size_t limit)
{
    struct exporter exporter = {.removes = removes, .limit = limit};
    bool is_well = attach(&exporter.attachment, option_text(arguments, "qmgr", "")) &&
                   attach_queue(&exporter.attachment, arguments->operands[0],
                                exporter.removes ? MQOO_INPUT_AS_Q_DEF : MQOO_BROWSE) &&
                   export_all(&exporter);
    detach(&exporter.attachment);
    whole_message_free(&exporter.message);
    return is_well ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct arguments *arguments)
{
    return export_messages(arguments, option_given(arguments, "remove"), SIZE_MAX);
}

const struct subcommand export_command = {
    .name = "export",
    .summary = "write a queue's messages whole, as JSON Lines",
    .operands = "QUEUE",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"remove", 0, NULL, "take the messages off the queue, once they are written"}},
    .details = "Prints each message of QUEUE as one line of JSON, with its descriptor, properties\n"
               "and body, in the order of delivery. 'ferry import' puts them back.",
    .example = "ferry export ORDERS >orders.jsonl",
    .run = run,
};
