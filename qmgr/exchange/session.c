#include "qmgr/exchange/session.h"

#include "message/amqp/alias.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/protection.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

enum { MAX_APPROVALS = 256 };

struct session *session_new(struct client *client)
{
    struct session *session = NEW(struct session);
    session->client = client;
    client->speaks_amqp = true;
    return session;
}

static void forget_approvals(struct session *session)
{
    map_free(&session->approved_exchanges);
    map_free(&session->approved_queues);
    session->approved_generation = session->client->qmgr->authority_generation;
}

void session_free(struct session *session)
{
    if (session == NULL)
        return;
    session_end_batch(session);
    while (session->exclusive_queues.count > 0)
        warden_doom(LIST_POP(&session->exclusive_queues, struct warden, of_owner));
    forget_approvals(session);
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
    return index;
}

void session_undo_batch(struct session *session)
{
    unit_return(session->client->syncpoint);
}

static struct route names_of(struct span address)
{
    struct route names;
    address_resolve(address, names.queue, names.qmgr);
    return names;
}

static MQLONG open_queue(struct client *client, struct span address, const struct route *names,
                         struct open_request request, struct handle **out)
{
    request.object_type = MQOT_Q;
    request.name = names->queue;
    request.qmgr_name = names->qmgr;
    MQLONG reason = handle_open(client, &request, out);
    if (reason == MQRC_UNKNOWN_OBJECT_NAME || reason == MQRC_DYNAMIC_Q_NAME_ERROR)
        return client_refuse(client, REFUSED_NOT_FOUND, "no queue '%.*s' in vhost '/'",
                             SPAN_FORMAT(address));
    if (reason != MQRC_NONE)
        return reason;
    if (protection_adopt(*out) == MQRC_NONE && !(*out)->is_protected)
        return MQRC_NONE;
    handle_free(*out);
    return client_refuse(client, REFUSED_ACCESS,
                         "%s has a protection policy, which only the MQI library can follow",
                         names->queue);
}

MQLONG session_open(struct session *session, struct span address, MQLONG options,
                    struct handle **out)
{
    struct route names = names_of(address);
    return open_queue(session->client, address, &names, (struct open_request){.options = options},
                      out);
}

/* A ruling costs more than a put, and a publisher that awaits each confirm has batches of one. */
static bool is_approved(struct session *session, const struct map *approvals, struct span key)
{
    if (session->approved_generation != session->client->qmgr->authority_generation ||
        approvals->count > MAX_APPROVALS)
        forget_approvals(session);
    return map_get(approvals, key) != NULL;
}

MQLONG session_check_exchange(struct session *session, const struct exchange *exchange)
{
    struct span name = span_of_text(exchange->name);
    if (is_approved(session, &session->approved_exchanges, name))
        return MQRC_NONE;
    MQLONG reason = authority_check(session->client, OBJTYPE_EXCHANGE, exchange->name, RIGHT_PUB);
    if (reason == MQRC_NONE)
        map_add(&session->approved_exchanges, name, session);
    return reason;
}

/* Only a local queue's approval is kept, as another kind may come to lead elsewhere. */
static MQLONG open_outlet(struct session *session, struct stop stop, struct handle **out)
{
    struct route names = names_of(stop.address);
    const struct object *queue =
        stop.is_bound || names.qmgr[0] != '\0'
            ? NULL
            : catalog_find(session->client->qmgr, FAMILY_QUEUE, names.queue);
    bool is_local = queue != NULL && queue->kind == KIND_QLOCAL;
    bool is_known = is_local && is_approved(session, &session->approved_queues, MAP_KEY(queue->id));
    struct open_request request = {.options = MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT,
                                   .is_vouched_for = stop.is_bound || is_known};
    MQLONG reason = open_queue(session->client, stop.address, &names, request, out);
    if (reason == MQRC_NONE && is_local && !is_known)
        map_add(&session->approved_queues, MAP_KEY(queue->id), session);
    return reason;
}

MQLONG session_outlet(struct session *session, struct stop stop, struct handle **out)
{
    struct map *handles = stop.is_bound ? &session->bound_handles : &session->named_handles;
    *out = map_get(handles, stop.address);
    if (*out != NULL)
        return MQRC_NONE;
    MQLONG reason = open_outlet(session, stop, out);
    if (reason == MQRC_NONE)
        map_add(handles, stop.address, *out);
    return reason;
}
