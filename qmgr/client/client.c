#include "qmgr/client/client.h"

#include "base/text.h"
#include "qmgr/client/get/delivery.h"
#include "qmgr/client/handle.h"
#include "qmgr/client/upkeep/poison.h"
#include "qmgr/object/catalog.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct client *client_open(struct qmgr *qmgr, const struct principal *principal,
                           const char *application)
{
    struct client *client = NEW(struct client);
    client->qmgr = qmgr;
    client->principal = *principal;
    client->principal.groups = memory_text(principal->groups == NULL ? "" : principal->groups);
    TEXT_COPY(client->application, application);
    client->origin.connection_id = qmgr->next_unique++;
    client->unit_serial = 1;
    client->syncpoint = unit_new(qmgr);
    client->instant = unit_new(qmgr);
    list_append(&qmgr->clients, &client->node);
    return client;
}

void client_close_handles(struct client *client)
{
    struct map_cursor cursor = {0};
    for (struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
        handle_free(handle);
    map_free(&client->handles);
}

/* A local program's last words always reach us; a remote one's may be lost with the network. */
static void settle_read_ahead(struct client *client)
{
    struct map_cursor cursor = {0};
    for (struct handle *handle;
         client->address[0] != '\0' && (handle = map_next(&client->handles, &cursor)) != NULL;)
        delivery_forfeit_reserved(handle);
}

void client_close(struct client *client)
{
    if (client == NULL)
        return;
    if (client->on_close != NULL)
        client->on_close(client->on_close_context, client);
    if (client->defers_commit)
        unit_return(client->instant);
    settle_read_ahead(client);
    client_back_out(client);
    client_close_handles(client);
    unit_free(client->syncpoint);
    unit_free(client->instant);
    list_remove(&client->node);
    free((char *)client->principal.groups);
    free(client->cause);
    free(client);
}

void client_commit(struct client *client)
{
    client_reveal_after(client, unit_commit(client->syncpoint, client->origin));
    client->unit_serial++;
}

void client_back_out(struct client *client)
{
    bool had_work = unit_message_count(client->syncpoint) > 0;
    client_reveal_after(client, unit_back_out(client->syncpoint));
    if (had_work) /* An agent has none, and closes in the middle of other work, such as a move. */
        client_reveal_after(client, poison_move_due(client->qmgr));
    struct map_cursor cursor = {0};
    for (struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
        handle_back_out(handle);
    client->unit_serial++;
}

struct unit *client_hand_over(struct client *client)
{
    struct unit *unit = client->syncpoint;
    client->syncpoint = unit_new(client->qmgr);
    client->unit_serial++;
    return unit;
}

struct unit *client_prepare(struct client *client, struct span tag)
{
    client_reveal_after(client, unit_prepare(client->syncpoint, tag));
    return client_hand_over(client);
}

MQLONG client_check_quiescing(struct client *client, bool asked)
{
    if (asked && client->qmgr->is_quiescing)
        return client_refuse(client, MQRC_Q_MGR_QUIESCING, "%s is stopping", client->qmgr->name);
    return MQRC_NONE;
}

MQLONG client_unit(struct client *client, bool under_syncpoint, size_t messages, struct unit **out)
{
    *out = under_syncpoint ? client->syncpoint : client->instant;
    MQLONG limit = object_number(catalog_qmgr(client->qmgr), ATTR_MAXUMSGS);
    if (under_syncpoint && !client->is_agent && !client->speaks_amqp &&
        unit_message_count(*out) + messages > (size_t)limit)
        return client_refuse(client, MQRC_SYNCPOINT_LIMIT_REACHED,
                             "the unit of work has reached MAXUMSGS(%d)", limit);
    return MQRC_NONE;
}

void client_end_call(struct client *client)
{
    if (!client->defers_commit)
        client_commit_call(client);
}

void client_commit_call(struct client *client)
{
    client_reveal_after(client, unit_commit(client->instant, client->origin));
}

void client_reveal_after(struct client *client, uint64_t index)
{
    client->reveal_index = QM_MAX(client->reveal_index, index);
}

void client_reveal_after_all(struct client *client)
{
    client_reveal_after(client, units_last_commit_index(client->qmgr));
}

void client_reveal_if_current(struct client *client)
{
    struct appender *appender = client->qmgr->appender;
    client_reveal_after_all(client);
    if (!client->qmgr->is_replicated)
        return;
    appender_add_marker(appender, ENTRY_BARRIER, span_of_text(""));
    client_reveal_after(client, appender_progress(appender)->appended_index);
}

void client_keep_cause(struct client *client, const char *format, ...)
{
    struct fault cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    free(client->cause);
    client->cause = memory_text(cause.text);
}

const char *client_cause(const struct client *client)
{
    return client->cause == NULL ? "" : client->cause;
}
