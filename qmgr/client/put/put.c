#include "qmgr/client/put/put.h"

#include "base/text.h"
#include "message/presentation.h"
#include "message/property/property.h"
#include "message/reason.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/put/complete.h"
#include "qmgr/client/put/report.h"
#include "qmgr/client/router.h"
#include "qmgr/client/topic/publish.h"
#include "qmgr/client/trigger/triggering.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/space.h"

#include <stdlib.h>
#include <string.h>

/* Segments are multiples of this, so that a cut never falls inside a number or a wide character. */
enum { SEGMENT_GRAIN_BYTES = 16 };

unsigned put_lane(const struct queue *queue, MQLONG priority)
{
    if (object_number(queue->object, ATTR_MSGDLVSQ) == MQMDS_FIFO)
        priority = object_number(queue->object, ATTR_DEFPRTY);
    return (unsigned)QM_MIN(priority, PRIORITY_MAX);
}

static MQLONG out_of_memory(struct client *client)
{
    return client_refuse(client, MQRC_STORAGE_NOT_AVAILABLE, "the queue manager is out of memory");
}

/* Every message on a transmission queue has a route: from the path, or from its own MQXQH. */
static MQLONG address(struct handle *handle, struct message *message)
{
    struct client *client = handle->client;
    const struct object *queue = handle->queue->object;
    /* A dead letter keeps its deliverer, whose rights still govern the reports about it. */
    if (!message_set_route(message, handle->path.is_remote ? &handle->path.route : NULL) ||
        (!client->is_agent && !report_note_deliverer(message, &client->principal)))
        return out_of_memory(client);
    message->is_movable = handle->path.is_loose && handle->path.is_remote;
    message->is_hardened =
        object_number(queue, ATTR_NPMCLASS) == MQNPM_CLASS_HIGH && !dynamic_is_temporary(queue);
    if (message->route == NULL && object_number(queue, ATTR_USAGE) == MQUS_TRANSMISSION &&
        !transmission_unwrap(message))
        return client_refuse(client, MQRC_XQH_ERROR,
                             "%s is a transmission queue, and the message has no valid MQXQH",
                             queue->name);
    return MQRC_NONE;
}

static MQLONG check_queue(struct handle *handle, const struct message *message)
{
    struct client *client = handle->client;
    const struct object *queue = handle->queue->object;
    const struct object *inhibitor = path_inhibitor(&handle->path, ATTR_PUT);
    size_t property_limit = (size_t)object_number(catalog_qmgr(client->qmgr), ATTR_MAXPROPL);
    if (inhibitor != NULL)
        return client_refuse(client, MQRC_PUT_INHIBITED, "%s has PUT(DISABLED)", inhibitor->name);
    if (message_is_persistent(message) && dynamic_is_temporary(queue))
        return client_refuse(client, MQRC_PERSISTENT_NOT_ALLOWED, "%s is a temporary queue",
                             queue->name);
    if (message->properties.span.length > QM_MIN(property_limit, PROPERTIES_MAX_BYTES))
        return client_refuse(client, MQRC_PROPERTIES_TOO_BIG,
                             "%zu bytes of properties is more than MAXPROPL allows",
                             message->properties.span.length);
    if (!properties_are_valid(message->properties.span))
        return client_refuse(client, MQRC_PROPERTY_TYPE_ERROR, "the properties are malformed");
    if (handle->queue->depth >= (size_t)object_number(queue, ATTR_MAXDEPTH))
        return client_refuse(client, MQRC_Q_FULL, "%s has reached MAXDEPTH(%d)", queue->name,
                             object_number(queue, ATTR_MAXDEPTH));
    return MQRC_NONE;
}

static MQLONG check_space(struct client *client, const struct message *message)
{
    struct fault fault;
    if (space_admit(client->qmgr->space, message_footprint(message), message_is_durable(message),
                    client->is_agent, &fault) != QM_OK)
        return client_refuse(client, MQRC_Q_SPACE_NOT_AVAILABLE, "%s", fault.text);
    return MQRC_NONE;
}

/* Gives the length of the pieces that the body must be cut into, or 0 if it fits whole. */
static MQLONG check_length(struct handle *handle, const struct message *message,
                           size_t *piece_bytes)
{
    struct client *client = handle->client;
    const struct object *queue = handle->queue->object;
    size_t qmgr_limit = (size_t)object_number(catalog_qmgr(client->qmgr), ATTR_QMGR_MAXMSGL);
    size_t limit = QM_MIN(qmgr_limit, (size_t)object_number(queue, ATTR_MAXMSGL));
    size_t length = transmission_length(message);
    size_t header_bytes = length - message->body.span.length;
    *piece_bytes = 0;
    if (length <= limit)
        return MQRC_NONE;
    if ((message->descriptor.MsgFlags & MQMF_SEGMENTATION_ALLOWED) &&
        limit >= header_bytes + SEGMENT_GRAIN_BYTES) {
        *piece_bytes = (limit - header_bytes) / SEGMENT_GRAIN_BYTES * SEGMENT_GRAIN_BYTES;
        return MQRC_NONE;
    }
    if (length > qmgr_limit)
        return client_refuse(client, MQRC_MSG_TOO_BIG_FOR_Q_MGR,
                             "%zu bytes is more than the queue manager's MAXMSGL(%zu)", length,
                             qmgr_limit);
    return client_refuse(client, MQRC_MSG_TOO_BIG_FOR_Q,
                         "%zu bytes is more than MAXMSGL(%zu) of %s", length, limit, queue->name);
}

MQLONG put_admit(struct handle *handle, struct message *message)
{
    size_t piece_bytes = 0;
    message->descriptor.MsgFlags &= ~MQMF_SEGMENTATION_ALLOWED;
    MQLONG reason = address(handle, message);
    if (reason == MQRC_NONE)
        reason = broker_complete_put(handle, message, 0);
    if (reason == MQRC_NONE)
        reason = check_length(handle, message, &piece_bytes);
    return reason == MQRC_NONE ? check_queue(handle, message) : reason;
}

void put_deposit(struct handle *handle, struct unit *unit, struct message *message)
{
    unsigned lane =
        warden_lane(handle->queue, message, put_lane(handle->queue, message->descriptor.Priority));
    unit_put(unit, handle->queue, lane, message);
    triggering_after_put(handle->queue, lane, unit);
    if (message->route == NULL && !handle->client->is_agent)
        report_event(handle->client->qmgr, unit, message, MQFB_COA);
}

/* Only the first piece keeps the properties. */
static struct message *cut_piece(const struct message *whole, size_t start, size_t piece_bytes)
{
    struct message *piece = message_copy(whole);
    if (piece == NULL)
        return NULL;
    MQMD *descriptor = &piece->descriptor;
    size_t length = QM_MIN(piece_bytes, whole->body.span.length - start);
    bool ends_message = start + length == whole->body.span.length &&
                        (descriptor->MsgFlags & SEGMENT_FLAGS) != MQMF_SEGMENT;
    piece->is_hardened = whole->is_hardened;
    piece->body.span = span_of(whole->body.span.bytes + start, length);
    piece->properties.span.length = start == 0 ? piece->properties.span.length : 0;
    descriptor->MsgFlags =
        (descriptor->MsgFlags & ~SEGMENT_FLAGS) | (ends_message ? SEGMENT_FLAGS : MQMF_SEGMENT);
    descriptor->Offset += (MQLONG)start;
    descriptor->OriginalLength = (MQLONG)length;
    return piece;
}

static MQLONG deposit_pieces(struct handle *handle, struct unit *unit, const struct message *whole,
                             size_t piece_bytes)
{
    ARRAY(struct message *) pieces = {0};
    bool has_all = true;
    for (size_t start = 0; has_all && start < whole->body.span.length; start += piece_bytes)
        has_all = (*ARRAY_ADD(&pieces) = cut_piece(whole, start, piece_bytes)) != NULL;
    for (size_t i = 0; i < pieces.count; i++) {
        if (has_all)
            put_deposit(handle, unit, pieces.items[i]);
        message_release(pieces.items[i]);
    }
    free(pieces.items);
    return has_all ? MQRC_NONE : out_of_memory(handle->client);
}

static MQLONG store(struct handle *handle, MQLONG options, struct message *message,
                    size_t piece_bytes)
{
    struct client *client = handle->client;
    bool under_syncpoint = options & MQPMO_SYNCPOINT;
    size_t length = message->body.span.length;
    size_t pieces = piece_bytes == 0 ? 1 : (length + piece_bytes - 1) / piece_bytes;
    bool confirms = message->route == NULL && (message->descriptor.Report & MQRO_COA);
    /* Segments pass MAXDEPTH, so even outside syncpoint something must bound their number. */
    if (pieces > 1 && pieces > (size_t)object_number(catalog_qmgr(client->qmgr), ATTR_MAXUMSGS))
        return client_refuse(client, MQRC_SYNCPOINT_LIMIT_REACHED,
                             "%zu segments is more than MAXUMSGS allows", pieces);
    struct unit *unit = NULL;
    MQLONG reason = client_unit(client, under_syncpoint, pieces * (1 + confirms), &unit);
    if (reason == MQRC_NONE && piece_bytes == 0)
        put_deposit(handle, unit, message);
    else if (reason == MQRC_NONE)
        reason = deposit_pieces(handle, unit, message, piece_bytes);
    if (reason != MQRC_NONE)
        return reason;
    grouping_advance_undoably(&handle->putting, client, &message->descriptor, length,
                              options & MQPMO_LOGICAL_ORDER, under_syncpoint);
    if (handle->is_roaming && grouping_is_open(&handle->putting.now))
        client->qmgr->router->note_group(client->qmgr->router, &handle->path,
                                         message->descriptor.GroupId);
    client_end_call(client);
    return MQRC_NONE;
}

MQLONG put_message(struct handle *handle, MQLONG options, MQHOBJ context, struct message *message)
{
    MQLONG reason = handle_check(handle, MQOO_OUTPUT, MQRC_NOT_OPEN_FOR_OUTPUT);
    if (reason == MQRC_NONE && handle->topic != NULL)
        return publish_message(handle, options, context, message);
    if (reason == MQRC_NONE && handle->path.hosts != NULL)
        reason = handle_steer(handle, &message->descriptor, options & MQPMO_LOGICAL_ORDER);
    if (reason == MQRC_NONE)
        reason = address(handle, message);
    if (reason != MQRC_NONE)
        return reason;
    int64_t deadline_ms = handle->client->speaks_amqp ? message->expires_at_ms : 0;
    MQLONG warning = complete_message(handle, options, context, message);
    if (reason_completion(warning) == MQCC_FAILED)
        return warning;
    size_t piece_bytes = 0;
    reason = broker_complete_put(handle, message, deadline_ms);
    if (reason == MQRC_NONE)
        reason = check_length(handle, message, &piece_bytes);
    if (reason == MQRC_NONE)
        reason = check_queue(handle, message);
    if (reason == MQRC_NONE)
        reason = check_space(handle->client, message);
    if (reason == MQRC_NONE)
        reason = store(handle, options, message, piece_bytes);
    return reason == MQRC_NONE ? warning : reason;
}

/* The agent borrows the unit as its own. What it adds has been counted against MAXUMSGS already. */
MQLONG put_as(struct qmgr *qmgr, const struct principal *principal, struct unit *unit,
              const struct route *destination, struct message *message, struct fault *fault)
{
    struct client *agent = client_open(qmgr, principal, qmgr->name);
    struct unit *own_unit = agent->syncpoint;
    struct handle *handle = NULL;
    agent->syncpoint = unit;
    agent->is_agent = true;
    struct open_request request = {.object_type = MQOT_Q,
                                   .name = destination->queue,
                                   .qmgr_name = destination->qmgr,
                                   .options = put_open_options(MQPMO_SET_ALL_CONTEXT),
                                   .takes_topic_alias = true};
    MQLONG reason = handle_open(agent, &request, &handle);
    if (reason == MQRC_NONE)
        reason = put_message(handle, MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT, MQHO_NONE, message);
    fault_set(fault, QM_INVALID, "%s", client_cause(agent));
    agent->syncpoint = own_unit;
    client_close(agent);
    return reason_completion(reason) == MQCC_FAILED ? reason : MQRC_NONE;
}
