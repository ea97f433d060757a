/* DISPLAY QMSTATUS, QSTATUS and CONN, and STOP CONN: who is connected, and what they hold. */
#include "admin/mqsc/show/showing.h"
#include "base/text.h"
#include "qmgr/client/handle.h"
#include "qmgr/object/catalog.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { CONNECTION_ID_BYTES = 17 };

const char *const qmgr_status_columns[] = {"CHINIT",  "CMDSERV", "CONNS",  "DATPATH", "INSTNAME",
                                           "STARTDA", "STARTTI", "STATUS", NULL};

enum outcome run_display_qmgr_status(struct execution *execution, const struct command *command)
{
    const struct qmgr *qmgr = execution->admin->qmgr;
    struct showing showing = {.execution = execution,
                              .command = command,
                              .number = 8705,
                              .title = "Queue Manager Status"};
    show_text(&showing, "QMNAME", ITEM_HEADING, qmgr->name);
    show_text(&showing, "STATUS", ITEM_HEADING, qmgr->is_quiescing ? "QUIESCING" : "RUNNING");
    show_text(&showing, "CHINIT", ITEM_ON_REQUEST, "RUNNING");
    show_text(&showing, "CMDSERV", ITEM_ON_REQUEST, "STOPPED"); /* Nothing answers PCF. */
    show_count(&showing, "CONNS", ITEM_ON_REQUEST, qmgr->clients.count);
    show_text(&showing, "DATPATH", ITEM_ON_REQUEST, qmgr->folder);
    show_text(&showing, "INSTNAME", ITEM_ON_REQUEST, "ferry");
    show_moment(&showing, "STARTDA", "STARTTI", qmgr->started_ms);
    showing_next(&showing);
    return OUTCOME_DONE;
}

static bool asks_for(const struct command *command, const char *word, const char *value)
{
    const char *given = command_word(command, word);
    return given != NULL && strcasecmp(given, value) == 0;
}

static const char *yes_or_no(bool condition)
{
    return condition ? "YES" : "NO";
}

static void show_holder(struct showing *showing, const struct client *client)
{
    show_text(showing, "APPLTAG", ITEM_ON_REQUEST, client->application);
    show_text(showing, "APPLTYPE", ITEM_ON_REQUEST, client->evict == NULL ? "SYSTEM" : "USER");
    show_text(showing, "CHANNEL", ITEM_ON_REQUEST, client->channel);
    show_text(showing, "CONNAME", ITEM_ON_REQUEST, client->address);
    show_count(showing, "PID", ITEM_ON_REQUEST, (uint64_t)client->process);
    show_text(showing, "USERID", ITEM_ON_REQUEST, client->principal.name);
}

const char *const queue_status_columns[] = {"TYPE(QUEUE HANDLE)",
                                            "OPENTYPE(ALL INPUT OUTPUT)",
                                            "CURDEPTH",
                                            "IPPROCS",
                                            "LGETDATE",
                                            "LGETTIME",
                                            "LPUTDATE",
                                            "LPUTTIME",
                                            "MONITOR",
                                            "MSGAGE",
                                            "OPPROCS",
                                            "WAITING",
                                            "UNCOM",
                                            "APPLTAG",
                                            "APPLTYPE",
                                            "BROWSE",
                                            "CHANNEL",
                                            "CONN",
                                            "CONNAME",
                                            "INPUT",
                                            "INQUIRE",
                                            "OUTPUT",
                                            "PID",
                                            "QUEUE",
                                            "SET",
                                            "USERID",
                                            NULL};

static void show_queue(struct showing *showing, const struct queue *queue)
{
    char uncommitted[24] = "NO";
    if (queue->uncommitted > 0)
        snprintf(uncommitted, sizeof uncommitted, "%zu", queue->uncommitted);
    enum prominence detail =
        showing->command->shown.count == 0 && name_is_valid(showing->command->name, NAME_LENGTH)
            ? ITEM_USUAL
            : ITEM_ON_REQUEST;
    show_text(showing, "QUEUE", ITEM_HEADING, queue->object->name);
    show_text(showing, "TYPE", ITEM_HEADING, "QUEUE");
    show_count(showing, "CURDEPTH", ITEM_USUAL, queue->depth);
    show_count(showing, "IPPROCS", detail, queue->input_handles);
    show_count(showing, "MSGAGE", detail, (uint64_t)queue_oldest_age_ms(queue) / 1000);
    show_count(showing, "OPPROCS", detail, queue->output_handles);
    show_text(showing, "UNCOM", detail, uncommitted);
    show_count(showing, "WAITING", ITEM_ON_REQUEST, queue->room_waits.count);
    show_moment(showing, "LGETDATE", "LGETTIME", queue->last_get_ms);
    show_moment(showing, "LPUTDATE", "LPUTTIME", queue->last_put_ms);
    showing_next(showing);
}

static void format_id(const struct client *client, char id[CONNECTION_ID_BYTES])
{
    snprintf(id, CONNECTION_ID_BYTES, "%016" PRIX64, client->origin.connection_id);
}

static const char *input_of(const struct handle *handle)
{
    if (!(handle->options & OPEN_FOR_INPUT))
        return "NO";
    return handle->queue != NULL && handle->queue->held_exclusively ? "EXCL" : "SHARED";
}

static void show_queue_handle(struct showing *showing, const struct handle *handle)
{
    const struct command *command = showing->command;
    char id[CONNECTION_ID_BYTES];
    if (handle->queue == NULL || !name_matches(command->name, handle->queue->object->name) ||
        !execution_may_display(showing->execution, handle->queue->object) ||
        (asks_for(command, "OPENTYPE", "INPUT") && !(handle->options & OPEN_FOR_INPUT)) ||
        (asks_for(command, "OPENTYPE", "OUTPUT") && !(handle->options & MQOO_OUTPUT)))
        return;
    format_id(handle->client, id);
    show_text(showing, "QUEUE", ITEM_HEADING, handle->queue->object->name);
    show_text(showing, "TYPE", ITEM_HEADING, "HANDLE");
    show_holder(showing, handle->client);
    show_text(showing, "CONN", ITEM_ON_REQUEST, id);
    show_text(showing, "BROWSE", ITEM_ON_REQUEST, yes_or_no(handle->options & MQOO_BROWSE));
    show_text(showing, "INPUT", ITEM_ON_REQUEST, input_of(handle));
    show_text(showing, "INQUIRE", ITEM_ON_REQUEST, yes_or_no(handle->options & MQOO_INQUIRE));
    show_text(showing, "OUTPUT", ITEM_ON_REQUEST, yes_or_no(handle->options & MQOO_OUTPUT));
    show_text(showing, "SET", ITEM_ON_REQUEST, yes_or_no(handle->options & MQOO_SET));
    showing_next(showing);
}

static void show_handles(struct showing *showing, const struct client *client,
                         void (*show)(struct showing *, const struct handle *))
{
    struct map_cursor cursor = {0};
    for (const struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
        show(showing, handle);
}

/* Asked for nothing in particular, a display of handles shows all that it has. */
static struct command showing_all_by_default(const struct command *command)
{
    struct command copy = *command;
    if (copy.shown.count == (copy.filter.attribute != NULL))
        copy.keywords[KEYWORD_ALL] = "";
    return copy;
}

enum outcome run_display_queue_status(struct execution *execution, const struct command *command)
{
    struct qmgr *qmgr = execution->admin->qmgr;
    struct command detailed = showing_all_by_default(command);
    bool of_handles = asks_for(command, "TYPE", "HANDLE");
    struct showing showing = {.execution = execution,
                              .command = of_handles ? &detailed : command,
                              .number = 8450,
                              .title = "queue status"};
    struct object_list queues = execution_list(execution, FAMILY_QUEUE, command->name);
    size_t local_count = 0;
    for (size_t i = 0; i < queues.count; i++) {
        local_count += queues.items[i]->queue != NULL;
        if (queues.items[i]->queue != NULL && !of_handles)
            show_queue(&showing, queues.items[i]->queue);
    }
    free(queues.items);
    if (local_count == 0)
        return report_not_found(execution, command);
    if (of_handles)
        LIST_EACH (client, &qmgr->clients, struct client, node)
            show_handles(&showing, client, show_queue_handle);
    return showing.count > 0 ? OUTCOME_DONE
                             : report_failure(execution, 8565, "queue status not found");
}

const char *const connection_columns[] = {"TYPE(CONN HANDLE ALL *)",
                                          "APPLTAG",
                                          "APPLTYPE",
                                          "CHANNEL",
                                          "CONN",
                                          "CONNAME",
                                          "OBJNAME",
                                          "OBJTYPE",
                                          "OPENOPTS",
                                          "PID",
                                          "UNCOM",
                                          "UOWSTATE",
                                          "USERID",
                                          NULL};

static void begin_connection(struct showing *showing, const struct client *client, const char *type)
{
    char id[CONNECTION_ID_BYTES];
    format_id(client, id);
    show_text(showing, "CONN", ITEM_HEADING, id);
    show_text(showing, "TYPE", ITEM_HEADING, type);
    show_holder(showing, client);
}

static void show_connection_handle(struct showing *showing, const struct handle *handle)
{
    static const struct {
        MQLONG option;
        const char *name;
    } options[] = {{MQOO_INPUT_AS_Q_DEF, "MQOO_INPUT_AS_Q_DEF"},
                   {MQOO_INPUT_SHARED, "MQOO_INPUT_SHARED"},
                   {MQOO_INPUT_EXCLUSIVE, "MQOO_INPUT_EXCLUSIVE"},
                   {MQOO_BROWSE, "MQOO_BROWSE"},
                   {MQOO_OUTPUT, "MQOO_OUTPUT"},
                   {MQOO_INQUIRE, "MQOO_INQUIRE"},
                   {MQOO_SET, "MQOO_SET"}};
    if (handle->path.count == 0)
        return;
    struct writer names = {0};
    for (size_t i = 0; i < QM_COUNT(options); i++)
        if (handle->options & options[i].option)
            write_format(&names, "%s%s", names.length == 0 ? "" : ",", options[i].name);
    begin_connection(showing, handle->client, "HANDLE");
    show_text(showing, "OBJNAME", ITEM_USUAL, path_first(&handle->path)->name);
    show_text(showing, "OBJTYPE", ITEM_USUAL,
              family_defs[object_family(path_first(&handle->path))].word);
    show_text(showing, "OPENOPTS", ITEM_ON_REQUEST, writer_text(&names));
    showing_next(showing);
    writer_free(&names);
}

enum outcome run_display_connections(struct execution *execution, const struct command *command)
{
    struct showing showing = {
        .execution = execution, .command = command, .number = 8276, .title = "Connection"};
    bool of_handles = command_word(command, "TYPE") != NULL && !asks_for(command, "TYPE", "CONN");
    LIST_EACH (client, &execution->admin->qmgr->clients, struct client, node) {
        char id[CONNECTION_ID_BYTES];
        format_id(client, id);
        if (!name_matches(command->name, id))
            continue;
        if (!asks_for(command, "TYPE", "HANDLE")) {
            size_t uncommitted = unit_message_count(client->syncpoint);
            begin_connection(&showing, client, "CONN");
            show_text(&showing, "UOWSTATE", ITEM_ON_REQUEST, uncommitted > 0 ? "ACTIVE" : "NONE");
            show_count(&showing, "UNCOM", ITEM_ON_REQUEST, uncommitted);
            showing_next(&showing);
        }
        if (of_handles)
            show_handles(&showing, client, show_connection_handle);
    }
    return showing.count > 0 ? OUTCOME_DONE
                             : report_failure(execution, 8461, "connection not found");
}

enum outcome run_stop_connection(struct execution *execution, const struct command *command)
{
    LIST_EACH (client, &execution->admin->qmgr->clients, struct client, node) {
        char id[CONNECTION_ID_BYTES];
        format_id(client, id);
        if (strcasecmp(id, command->name) != 0)
            continue;
        if (client->evict == NULL || client == execution->client)
            return report_failure(execution, 8458,
                                  "connection %s is this command's or the queue manager's own; a "
                                  "channel ends with STOP CHANNEL",
                                  id);
        client->evict(client->owner, "an administrator stopped it");
        return report_done(execution, 8457, "connection stopped");
    }
    return report_failure(execution, 8461, "connection %.20s not found; DISPLAY CONN(*) lists them",
                          command->name);
}
