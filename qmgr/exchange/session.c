#include "qmgr/exchange/session.h"

#include "message/amqp/alias.h"
#include "qmgr/client/protection.h"
#include "qmgr/exchange/queue/warden.h"

#include <stdlib.h>

struct session *session_new(struct client *client)
{
    struct session *session = NEW(struct session);
    session->client = client;
    client->speaks_amqp = true;
    return session;
}

void session_free(struct session *session)
{
    if (session == NULL)
        return;
    session_end_batch(session);
    while (session->exclusive_queues.count > 0)
        warden_doom(LIST_POP(&session->exclusive_queues, struct warden, of_owner));
    client_close(session->client);
    itinerary_free(&session->itinerary);
    free(session);
}

static void close_all(struct map *handles)
{
    struct map_cursor cursor = {0};
    for (struct handle *handle; (handle = map_next(handles, &cursor)) != NULL;)
        handle_free(handle);
    map_free(handles);
}

uint64_t session_end_batch(struct session *session)
{
    struct client *client = session->client;
    uint64_t index = unit_commit(client->syncpoint, client->origin);
    client->unit_serial++;
    close_all(&session->named_handles);
    close_all(&session->bound_handles);
    close_all(&session->topic_handles);
    session->approved = NULL;
    return index;
}

void session_undo_batch(struct session *session)
{
    unit_return(session->client->syncpoint);
}

static MQLONG open_queue(struct client *client, struct stop stop, MQLONG options,
                         struct handle **out)
{
    char queue[NAME_BYTES], qmgr[NAME_BYTES];
    address_resolve(stop.address, queue, qmgr);
    struct open_request request = {.object_type = MQOT_Q,
                                   .name = queue,
                                   .qmgr_name = qmgr,
                                   .options = options,
                                   .is_vouched_for = stop.is_bound};
    MQLONG reason = handle_open(client, &request, out);
    if (reason == MQRC_UNKNOWN_OBJECT_NAME || reason == MQRC_DYNAMIC_Q_NAME_ERROR)
        return client_refuse(client, REFUSED_NOT_FOUND, "no queue '%.*s' in vhost '/'",
                             SPAN_FORMAT(stop.address));
    if (reason != MQRC_NONE)
        return reason;
    if (protection_adopt(*out) == MQRC_NONE && !(*out)->is_protected)
        return MQRC_NONE;
    handle_free(*out);
    return client_refuse(client, REFUSED_ACCESS,
                         "%s has a protection policy, which only the MQI library can follow",
                         queue);
}

MQLONG session_open(struct session *session, struct span address, MQLONG options,
                    struct handle **out)
{
    return open_queue(session->client, (struct stop){address, false}, options, out);
}

MQLONG session_outlet(struct session *session, struct stop stop, struct handle **out)
{
    struct map *handles = stop.is_bound ? &session->bound_handles : &session->named_handles;
    *out = map_get(handles, stop.address);
    if (*out != NULL)
        return MQRC_NONE;
    MQLONG reason = open_queue(session->client, stop, MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT, out);
    if (reason == MQRC_NONE)
        map_add(handles, stop.address, *out);
    return reason;
}
