#include "mta/receiving/intake.h"

#include "base/log.h"
#include "base/text.h"
#include "message/presentation.h"
#include "mta/liaison.h"
#include "mta/undeliverable.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/report.h"
#include "qmgr/client/router.h"
#include "qmgr/object/catalog.h"
#include "qmgr/queue/room.h"

#include <stdlib.h>

static bool same_route(const struct route *first, const struct route *second)
{
    return text_equal(first->queue, second->queue) && text_equal(first->qmgr, second->qmgr);
}

/* Keeps the handle from one message to the next while the destination stays the same. It
 * lasts for one batch, so to bind it to one of a cluster's hosts would only stop messages moving.
 * A blank name would let a partner reach those hosts without a route that is defined for it. */
static MQLONG open_destination(struct intake *intake, const struct route *route)
{
    if (intake->handle != NULL && same_route(route, &intake->open_route))
        return MQRC_NONE;
    handle_free(intake->handle);
    intake->handle = NULL;
    intake->open_route = *route;
    const char *qmgr_name = route->qmgr[0] == '\0' ? intake->client->qmgr->name : route->qmgr;
    struct open_request request = {.object_type = MQOT_Q,
                                   .name = route->queue,
                                   .qmgr_name = qmgr_name,
                                   .options =
                                       MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT | MQOO_BIND_NOT_FIXED,
                                   .takes_topic_alias = true};
    return handle_open(intake->client, &request, &intake->handle);
}

static MQLONG put(struct intake *intake, const struct route *route, struct message *message)
{
    struct client *client = intake->client;
    if (intake->channel->kind == KIND_CLUSRCVR && text_equal(route->queue, CLUSTER_PUBLICATIONS))
        return intake->liaison->publish(intake->liaison, client, message);
    MQLONG reason = open_destination(intake, route);
    if (reason != MQRC_NONE)
        return reason;
    struct handle *handle = intake->handle;
    if (transmission_length(message) > intake->terms->max_message_bytes)
        return client_refuse(client, MQRC_MSG_TOO_BIG_FOR_CHANNEL,
                             "it is past the channel's MAXMSGL");
    if (handle->path.is_remote &&
        message->hops >= object_number(catalog_qmgr(client->qmgr), ATTR_MAXHOPS))
        return client_refuse(
            client, MQFB_MAX_ACTIVITIES,
            "it has crossed %u channels, which is MAXHOPS; look for a loop in the routes",
            message->hops);
    reason = put_message(handle, MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT, MQHO_NONE, message);
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    if (handle->topic != NULL)
        return MQRC_NONE;
    if (object_number(handle->queue->object, ATTR_MAXRATE) > 0)
        *ARRAY_ADD(&intake->owed) = handle->queue->object;
    intake->last_queue = handle->queue;
    intake->least_room = QM_MIN(intake->least_room, room_left(handle->queue));
    return MQRC_NONE;
}

/* A batch that holds more for a queue than its MAXDEPTH would wait for ever. */
static enum intake_verdict judge_full(struct intake *intake, const struct packet *batch)
{
    struct queue *queue = intake->full_queue = intake->handle->queue;
    size_t limit = (size_t)object_number(queue->object, ATTR_MAXDEPTH);
    for (size_t i = 0; i < batch->messages.count; i++)
        intake->count += same_route(batch->messages.items[i]->route, &intake->open_route);
    intake->count =
        QM_MAX(intake->count, unit_count_on(intake->client->syncpoint, queue, false) + 1);
    if (limit == 0 || intake->count <= limit || batch->messages.count == 1)
        return INTAKE_WAIT;
    intake->count = QM_MIN(limit, batch->messages.count - 1);
    return INTAKE_TOO_MANY;
}

static enum intake_verdict divert(struct intake *intake, struct message *message,
                                  const struct route *route, MQLONG reason)
{
    struct undeliverable undeliverable = {message, *route, reason, intake->cause};
    bool is_gone = report_note_deliverer(message, &intake->client->principal) &&
                   undeliverable_dispose(&undeliverable, intake->client, intake->channel,
                                         intake->terms->is_fast);
    intake->cause = undeliverable.cause;
    if (is_gone && intake->diverted++ == 0)
        intake->first_diversion = undeliverable.cause;
    return is_gone ? INTAKE_STORED : INTAKE_STUCK;
}

static enum intake_verdict judge(struct intake *intake, const struct packet *batch,
                                 struct message *message, MQLONG reason)
{
    const struct route *route = batch->messages.items[intake->stored]->route;
    fault_set(&intake->cause, QM_INVALID, "%s cannot store a message for %s at %s: %s (%d %s)",
              intake->client->qmgr->name, route->queue, route->qmgr, client_cause(intake->client),
              reason, reason == MQFB_MAX_ACTIVITIES ? "MQFB_MAX_ACTIVITIES" : reason_name(reason));
    if (reason == MQRC_SYNCPOINT_LIMIT_REACHED && intake->stored > 0) {
        intake->count = intake->stored;
        return INTAKE_TOO_MANY;
    }
    if (reason == MQRC_STORAGE_NOT_AVAILABLE || reason == MQRC_Q_SPACE_NOT_AVAILABLE)
        return INTAKE_WAIT; /* No fault of the message's, and no better on another queue. */
    if (intake->is_patient && reason == MQRC_Q_FULL)
        return judge_full(intake, batch);
    if (intake->is_patient && reason == MQRC_PUT_INHIBITED)
        return INTAKE_WAIT;
    return divert(intake, message, route, reason);
}

static enum intake_verdict store_next(struct intake *intake, const struct packet *batch)
{
    const struct message *original = batch->messages.items[intake->stored];
    struct message *message = message_copy(original);
    if (message == NULL)
        return judge(
            intake, batch, NULL,
            client_refuse(intake->client, MQRC_STORAGE_NOT_AVAILABLE, "it is out of memory"));
    message->hops = original->hops + (original->hops < UINT8_MAX);
    if (message->descriptor.Expiry > 0)
        message->descriptor.Expiry =
            (MQLONG)QM_MAX(message->descriptor.Expiry - intake->waited_ms / 100, 1);
    MQLONG reason = put(intake, original->route, message);
    enum intake_verdict verdict =
        reason == MQRC_NONE ? INTAKE_STORED : judge(intake, batch, message, reason);
    message_release(message);
    return verdict;
}

/* Only a batch that is stored pays, or each try would put the queue further into debt. */
static void pay(struct intake *intake)
{
    for (size_t i = 0; i < intake->owed.count; i++) {
        int64_t pause_ms = object_take_token(intake->owed.items[i]);
        intake->pause_ms = QM_MAX(intake->pause_ms, pause_ms);
    }
}

enum intake_verdict intake_store(struct intake *intake, const struct packet *batch)
{
    enum intake_verdict verdict = INTAKE_STORED;
    intake->least_room = SIZE_MAX;
    while (intake->stored < batch->messages.count &&
           (verdict = store_next(intake, batch)) == INTAKE_STORED)
        intake->stored++;
    handle_free(intake->handle);
    if (verdict == INTAKE_STORED)
        pay(intake);
    free(intake->owed.items);
    if (verdict != INTAKE_STORED)
        client_back_out(intake->client);
    else if (intake->diverted == 1)
        log_warning(intake->channel->name, "%s", intake->first_diversion.text);
    else if (intake->diverted > 1)
        log_warning(intake->channel->name,
                    "%s; %zu more of its batch could not be delivered either",
                    intake->first_diversion.text, intake->diverted - 1);
    return verdict;
}
