#include "mta/sending/dispatch.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "mta/sending/feed.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>
#include <string.h>

enum { FINISH_PATIENCE_MS = 2000 };

struct dispatch {
    struct mta *mta;
    struct object *channel;
    struct ledger *ledger;
    struct bundle *bundle;
    const struct dispatch_handler *handler;
    void *owner;
    struct client *client;
    struct handle *queue;

    bool is_accepted, is_finishing;
    struct terms terms;
    struct batch_id confirmed;
    struct feed *feed;  /* Between acceptance and finishing. */
    uint64_t last_sent; /* Once it has gone. */
    struct fault block; /* The receiver's cause. */
    struct pause_notice notice;
    int64_t last_sent_ms;
    struct timer probe, deadline; /* The deadline is DISCINT's, and then that of finishing. */
};

static void fail(struct dispatch *dispatch, const char *cause)
{
    struct farewell farewell = abruptly(cause);
    dispatch->handler->ended(dispatch->owner, &farewell);
}

static const char *obstacle_of(const struct dispatch *dispatch)
{
    return dispatch->block.text[0] != '\0' || dispatch->feed == NULL
               ? dispatch->block.text
               : feed_obstacle(dispatch->feed);
}

/* Such a handle stays spoilt, so only a new epoch, which opens the queue anew, can go on. */
static bool has_lost_queue(const struct dispatch *dispatch)
{
    return dispatch->queue->fate != MQRC_NONE;
}

static void watch_queue(struct timer *timer);

static void on_obstructed(void *owner)
{
    struct dispatch *dispatch = owner;
    if (has_lost_queue(dispatch) && !dispatch->is_finishing)
        timer_set(&dispatch->deadline, dispatch->mta->qmgr->loop, 0, watch_queue);
    pause_notice_set(&dispatch->notice, dispatch->mta, dispatch->channel->name,
                     obstacle_of(dispatch));
}

static void on_probe_due(struct timer *timer)
{
    struct dispatch *dispatch = QM_OWNER(timer, struct dispatch, probe);
    if (dispatch->ledger->batches.count == 0)
        return;
    bundle_probe(dispatch->bundle);
    timer_set(timer, dispatch->mta->qmgr->loop, PROBE_INTERVAL_MS, on_probe_due);
}

static void on_sent(void *owner)
{
    struct dispatch *dispatch = owner;
    dispatch->last_sent_ms = clock_steady_ms();
    if (dispatch->probe.event == NULL)
        timer_set(&dispatch->probe, dispatch->mta->qmgr->loop, PROBE_INTERVAL_MS, on_probe_due);
}

/* An end that was called could not call again when there is work, so it stays. So does the channel
 * to a name server, which brings news. */
static void watch_queue(struct timer *timer)
{
    struct dispatch *dispatch = QM_OWNER(timer, struct dispatch, deadline);
    if (has_lost_queue(dispatch)) {
        fail(dispatch, "the transmission queue has been deleted, or changed by force");
        return;
    }
    const struct queue *queue = dispatch->queue->queue;
    int64_t limit_ms = object_number(dispatch->channel, ATTR_DISCINT) * INT64_C(1000);
    int64_t left_ms = dispatch->last_sent_ms + limit_ms - clock_steady_ms();
    bool brings_news =
        dispatch->channel->kind == KIND_CLUSSDR && !object_is_automatic(dispatch->channel);
    if (limit_ms == 0 || brings_news || bundle_far_end(dispatch->bundle)->dialled_port == 0)
        return;
    if (left_ms <= 0 && queue->depth + queue->uncommitted == 0)
        dispatch->handler->idle(dispatch->owner);
    else
        timer_set(timer, dispatch->mta->qmgr->loop, left_ms > 0 ? left_ms : limit_ms, watch_queue);
}

static void on_accept(struct dispatch *dispatch, const struct packet *accept)
{
    if (!text_equal(accept->from.name, dispatch->ledger->partner)) {
        fail(dispatch, "the partner's name is not the one in its certificate");
        return;
    }
    uint64_t batches_before = dispatch->ledger->confirmed_batches;
    ledger_resynchronise(dispatch->ledger, accept);
    dispatch->is_accepted = true;
    dispatch->confirmed.number = accept->last.number;
    dispatch->terms = channel_agree(channel_terms(dispatch->mta, dispatch->channel), accept->terms);
    dispatch->terms.heartbeat_seconds = accept->terms.heartbeat_seconds; /* Both keep the same. */
    struct seal seal = {.sender = dispatch->mta->self, .receiver = accept->from};
    TEXT_COPY(seal.channel, dispatch->channel->name);
    bundle_establish(dispatch->bundle, &seal, &dispatch->terms, false);
    dispatch->feed = feed_start(
        &(struct feed_plan){dispatch->queue, dispatch->channel, dispatch->ledger, dispatch->bundle,
                            dispatch->terms, dispatch->confirmed, accept->credit,
                            dispatch->ledger->has_returned, on_sent, on_obstructed, dispatch});
    dispatch->ledger->has_returned = false;
    if ((!has_lost_queue(dispatch) && dispatch->queue->queue->depth == 0) ||
        dispatch->ledger->confirmed_batches > batches_before)
        dispatch->handler->healthy(dispatch->owner);
    dispatch->last_sent_ms = clock_steady_ms();
    timer_set(&dispatch->deadline, dispatch->mta->qmgr->loop, 0, watch_queue);
    log_info(dispatch->channel->name, "running, to %s", dispatch->ledger->partner);
    bundle_open_talk(dispatch->bundle);
}

static bool confirm(struct dispatch *dispatch, uint64_t number)
{
    uint64_t last_sent =
        dispatch->feed == NULL ? dispatch->last_sent : feed_last_sent(dispatch->feed);
    if (number < dispatch->confirmed.number || number > last_sent) {
        fail(dispatch, "the partner confirmed a batch that was not sent");
        return false;
    }
    dispatch->confirmed.number = number;
    ledger_confirm(dispatch->ledger, &dispatch->confirmed);
    return true;
}

static void on_confirm(struct dispatch *dispatch, const struct packet *packet)
{
    if (!confirm(dispatch, packet->id.number))
        return;
    if (dispatch->feed != NULL)
        feed_confirm(dispatch->feed, packet->id.number, packet->credit);
    dispatch->handler->healthy(dispatch->owner);
}

static void on_block_or_resume(struct dispatch *dispatch, const struct packet *packet)
{
    bool is_blocked = packet->type == PACKET_BLOCK;
    fault_set(&dispatch->block, QM_OK, "%s%s", is_blocked ? "the partner said: " : "",
              packet->farewell.cause);
    if (dispatch->feed != NULL)
        feed_block(dispatch->feed, is_blocked);
    dispatch->handler->healthy(dispatch->owner);
    on_obstructed(dispatch);
}

static void on_packet(void *owner, struct packet *packet)
{
    struct dispatch *dispatch = owner;
    if (packet->type == PACKET_ACCEPT && !dispatch->is_accepted)
        on_accept(dispatch, packet);
    else if (packet->type == PACKET_CONFIRM && dispatch->is_accepted)
        on_confirm(dispatch, packet);
    else if ((packet->type == PACKET_BLOCK || packet->type == PACKET_RESUME) &&
             dispatch->is_accepted)
        on_block_or_resume(dispatch, packet);
    else
        fail(dispatch, "the partner sent a frame out of turn");
}

static void stop_feeding(struct dispatch *dispatch)
{
    if (dispatch->feed != NULL)
        dispatch->last_sent = feed_last_sent(dispatch->feed);
    pause_notice_cancel(&dispatch->notice); /* It may have borrowed the feed's obstacle. */
    feed_free(dispatch->feed);
    dispatch->feed = NULL;
}

/* A receiver that settles has closed the epoch, and its word is as good as an ACCEPT's. */
static void on_ended(void *owner, const struct farewell *farewell)
{
    struct dispatch *dispatch = owner;
    if (!dispatch->is_accepted || !farewell_settles(farewell)) {
        fail(dispatch, farewell->cause);
    } else if (confirm(dispatch, farewell->last_number)) {
        stop_feeding(dispatch);
        ledger_return_all(dispatch->ledger);
        dispatch->handler->ended(dispatch->owner, farewell);
    }
}

qm_status dispatch_check_queue(const struct mta *mta, const struct object *channel,
                               struct fault *fault)
{
    const struct object *queue = channel_supply_queue(mta->qmgr, channel);
    if (queue == NULL || queue->kind != KIND_QLOCAL || dynamic_is_temporary(queue) ||
        object_number(queue, ATTR_USAGE) != MQUS_TRANSMISSION)
        return fault_set(fault, QM_INVALID, "XMITQ(%s) must name a local queue with USAGE(XMITQ)",
                         channel_queue_name(channel).text);
    return QM_OK;
}

static qm_status open_queue(struct dispatch *dispatch, struct fault *fault)
{
    qm_status status = dispatch_check_queue(dispatch->mta, dispatch->channel, fault);
    if (status != QM_OK)
        return status;
    dispatch->client =
        client_open(dispatch->mta->qmgr, &queue_manager_itself, dispatch->channel->name);
    struct queue_name name = channel_queue_name(dispatch->channel);
    struct open_request request = {
        .object_type = MQOT_Q, .name = name.text, .qmgr_name = "", .options = MQOO_INPUT_EXCLUSIVE};
    if (handle_open(dispatch->client, &request, &dispatch->queue) != MQRC_NONE)
        return fault_set(fault, QM_IN_USE, "%s", client_cause(dispatch->client));
    return QM_OK;
}

struct dispatch *dispatch_begin(struct mta *mta, struct bundle *bundle, struct ledger *ledger,
                                const struct dispatch_handler *handler, void *owner,
                                struct fault *fault)
{
    static const struct carrier_handler bundle_handler = {on_packet, on_ended};
    struct dispatch *dispatch = NEW(struct dispatch);
    *dispatch =
        (struct dispatch){.mta = mta,
                          .channel = catalog_find(mta->qmgr, FAMILY_CHANNEL, ledger->channel),
                          .ledger = ledger,
                          .bundle = bundle,
                          .handler = handler,
                          .owner = owner};
    if (ledger_address(ledger, bundle_far_end(bundle)->name, fault) != QM_OK ||
        open_queue(dispatch, fault) != QM_OK) {
        dispatch_free(dispatch, fault->text);
        return NULL;
    }
    memcpy(dispatch->confirmed.epoch, bundle_epoch(bundle), EPOCH_BYTES);
    struct packet hello = {
        .type = PACKET_HELLO, .from = mta->self, .terms = channel_terms(mta, dispatch->channel)};
    TEXT_COPY(hello.channel, ledger->channel);
    bundle_assign(bundle, &bundle_handler, dispatch);
    bundle_send(bundle, &hello);
    return dispatch;
}

static void on_unanswered(struct timer *timer)
{
    fail(QM_OWNER(timer, struct dispatch, deadline),
         "the partner did not say in time what it had stored");
}

bool dispatch_finish(struct dispatch *dispatch, const char *cause)
{
    if (dispatch == NULL || !dispatch->is_accepted || dispatch->ledger->batches.count == 0)
        return false;
    if (dispatch->is_finishing)
        return true;
    dispatch->is_finishing = true;
    stop_feeding(dispatch);
    bundle_send(dispatch->bundle,
                &(struct packet){.type = PACKET_FINISH, .farewell = abruptly(cause)});
    timer_set(&dispatch->deadline, dispatch->mta->qmgr->loop, FINISH_PATIENCE_MS, on_unanswered);
    return true;
}

void dispatch_free(struct dispatch *dispatch, const char *cause_for_partner)
{
    if (dispatch == NULL)
        return;
    stop_feeding(dispatch);
    bundle_close(dispatch->bundle, abruptly(cause_for_partner));
    client_close(dispatch->client);
    timer_cancel(&dispatch->probe);
    timer_cancel(&dispatch->deadline);
    free(dispatch);
}

void dispatch_describe(const struct dispatch *dispatch, struct channel_status *status)
{
    if (dispatch == NULL || !dispatch->is_accepted)
        return;
    bool is_paused = obstacle_of(dispatch)[0] != '\0';
    status->state = is_paused ? CHANNEL_PAUSED : CHANNEL_RUNNING;
    if (is_paused)
        status->last_error = obstacle_of(dispatch);
    if (bundle_far_end(dispatch->bundle)->dialled_port == 0)
        status->address = bundle_far_end(dispatch->bundle)->address;
    status->terms = &dispatch->terms;
    status->bundle = dispatch->bundle;
}
