/* CLEAR, PING, RESET, RESOLVE and REFRESH. */
#include "admin/mqsc/commands.h"
#include "mta/ping.h"
#include "mta/sending/sender.h"
#include "mta/trust/trust.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>
#include <strings.h>

enum outcome run_clear(struct execution *execution, const struct command *command)
{
    struct object *object = command_object(execution, command);
    if (object == NULL)
        return report_not_found(execution, command);
    if (object->open_handles > 0 || object->queue->uncommitted > 0)
        return report_failure(execution, 8148,
                              "queue %s is in use; DISPLAY QSTATUS('%s') TYPE(HANDLE) says by whom",
                              object->name, object->name);
    catalog_empty(execution->admin->qmgr, object);
    return report_done(execution, 8022, "queue cleared");
}

enum outcome run_ping_qmgr(struct execution *execution, const struct command *command)
{
    (void)command;
    return report_done(execution, 8415, "ping of the queue manager complete");
}

struct pinger {
    struct admin *admin;
    uint64_t connection_id;
};

static void on_pinged(void *context, const char *cause)
{
    struct pinger *pinger = context;
    struct writer out = {0};
    struct execution execution = {.admin = pinger->admin, .out = &out};
    enum outcome outcome = cause == NULL
                               ? report_done(&execution, 8020, "ping of the channel complete")
                               : report_failure(&execution, 9202, "the ping failed: %s", cause);
    if (pinger->admin->server != NULL)
        server_answer(pinger->admin->server, pinger->connection_id, outcome, &out);
    writer_free(&out);
    free(pinger);
}

static void note_running(void *is_running, const struct channel_status *status)
{
    *(bool *)is_running = status->bundle != NULL;
}

/* A running channel has just the connection that a ping would make, and a second would end it. */
enum outcome run_ping_channel(struct execution *execution, const struct command *command)
{
    const struct object *channel = command_object(execution, command);
    if (channel == NULL)
        return report_not_found(execution, command);
    if (!channel_sends(channel))
        return report_failure(execution, 9547, "only a sender or server channel can be pinged");
    bool is_running = false;
    channel_each_status(execution->admin->mta, channel, note_running, &is_running);
    if (is_running)
        return report_done(execution, 8020, "ping of the channel complete");
    struct pinger *pinger = NEW(struct pinger);
    *pinger = (struct pinger){execution->admin, execution->client->origin.connection_id};
    struct fault fault;
    if (ping_start(execution->admin->mta, channel, on_pinged, pinger, &fault) == QM_OK)
        return OUTCOME_LATER;
    free(pinger);
    return report_failure(execution, 9202, "the ping failed: %s", fault.text);
}

enum outcome run_reset_channel(struct execution *execution, const struct command *command)
{
    const struct object *channel = command_object(execution, command);
    if (channel == NULL)
        return report_not_found(execution, command);
    channel_renew(execution->admin->mta, channel, "the channel was reset");
    return report_done(
        execution, 8023,
        "channel reset; its two ends agree their numbers by themselves each time they connect");
}

enum outcome run_resolve_channel(struct execution *execution, const struct command *command)
{
    const struct object *channel = command_object(execution, command);
    const char *action = command_word(command, "ACTION");
    if (channel == NULL)
        return report_not_found(execution, command);
    if (!channel_sends(channel) || action == NULL)
        return report_failure(
            execution, 8242,
            "RESOLVE needs a sender channel, and ACTION(COMMIT) or ACTION(BACKOUT)");
    struct fault fault;
    if (sender_resolve(execution->admin->mta, channel->name, strcasecmp(action, "COMMIT") == 0,
                       &fault) != QM_OK)
        return report_failure(execution, 9514, "%s", fault.text);
    return report_done(execution, 8024, "channel resolved");
}

enum outcome run_refresh_security(struct execution *execution, const struct command *command)
{
    struct mta *mta = execution->admin->mta;
    const char *type = command_word(command, "TYPE");
    struct fault fault;
    if (type == NULL || strcasecmp(type, "SSL") != 0)
        return report_done(execution, 8560,
                           "security refreshed; in ferry every change takes effect at once");
    if (execution->rehearsal == NULL &&
        trust_load(mta, credentials_files(mta->credentials), &fault) != QM_OK)
        return report_failure(execution, 8101, "the certificates stay as they were: %s",
                              fault.text);
    return report_done(execution, 8560, "security refreshed, from the files that [tls] names");
}

enum outcome run_nothing_to_do(struct execution *execution, const struct command *command)
{
    write_format(execution->out, "Note: %s %s has nothing to do in ferry.\n", command->def->verb,
                 command->def->target);
    return OUTCOME_DONE;
}
