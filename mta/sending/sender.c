#include "mta/sending/sender.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/sending/feed.h"
#include "mta/transport/approach.h"
#include "mta/trust.h"
#include "qmgr/client/dynamic.h"
#include "qmgr/object/catalog.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct sender {
    struct mta *mta;
    struct ledger ledger;
    enum channel_state state;
    uint64_t failures; /* Since a batch was last confirmed, or there was none to send. */
    struct fault last_error;
    uint64_t messages, batches;

    struct approach *approach;

    /* The present epoch. */
    struct batch_id confirmed;
    struct client *client;
    struct handle *queue;
    struct carrier *carrier;
    struct feed *feed;
};

static const char *name_of(const struct sender *sender)
{
    return sender->ledger.channel;
}

/* A channel cannot be deleted while it has a sender. */
static const struct object *definition_of(const struct sender *sender)
{
    return catalog_find(sender->mta->qmgr, FAMILY_CHANNEL, name_of(sender));
}

static struct sender *find(const struct mta *mta, const char *name)
{
    return map_get(&mta->senders, span_of_text(name));
}

static struct sender *find_or_add(struct mta *mta, const char *name)
{
    struct sender *sender = find(mta, name);
    if (sender == NULL) {
        sender = NEW(struct sender);
        sender->mta = mta;
        sender->state = CHANNEL_STOPPED;
        sender->ledger.qmgr = mta->qmgr;
        TEXT_COPY(sender->ledger.channel, name);
        map_add(&mta->senders, span_of_text(name), sender);
    }
    return sender;
}

static void end_epoch(struct sender *sender, const char *cause_for_partner)
{
    approach_cancel(sender->approach);
    feed_free(sender->feed);
    carrier_close(sender->carrier, cause_for_partner);
    client_close(sender->client);
    sender->approach = NULL;
    sender->feed = NULL;
    sender->carrier = NULL;
    sender->client = NULL;
}

static void on_dialled(void *owner, struct link *link, const char *cause);

static qm_status dial(struct sender *sender, int64_t delay_ms, struct fault *fault)
{
    struct endpoint endpoint;
    qm_status status =
        endpoint_parse(object_text(definition_of(sender), ATTR_CONNAME), &endpoint, fault);
    if (status == QM_OK)
        sender->approach = approach_dial(sender->mta, &endpoint, delay_ms, on_dialled, sender);
    return status;
}

/* Returns false when the attempts are used up. */
static bool next_delay(const struct object *channel, uint64_t failures, int64_t *delay_ms)
{
    uint64_t short_tries = (uint64_t)object_number(channel, ATTR_SHORTRTY);
    *delay_ms = INT64_C(1000) *
                object_number(channel, failures <= short_tries ? ATTR_SHORTTMR : ATTR_LONGTMR);
    *delay_ms = QM_MAX(*delay_ms, 50); /* A timer of 0 must not spin. */
    return failures <= short_tries + (uint64_t)object_number(channel, ATTR_LONGRTY);
}

static void fail(void *owner, const char *cause)
{
    struct sender *sender = owner;
    bool is_news = !text_equal(cause, sender->last_error.text);
    TEXT_COPY(sender->last_error.text, cause);
    end_epoch(sender, sender->last_error.text);
    int64_t delay_ms;
    if (next_delay(definition_of(sender), ++sender->failures, &delay_ms) &&
        dial(sender, delay_ms, &sender->last_error) == QM_OK) {
        sender->state = CHANNEL_RETRYING;
        if (is_news)
            log_warning(name_of(sender), "will retry %s: %s",
                        object_text(definition_of(sender), ATTR_CONNAME), sender->last_error.text);
        return;
    }
    sender->state = CHANNEL_STOPPED;
    log_error(name_of(sender),
              "stopped after %" PRIu64 " attempts: %s; START CHANNEL(%s) tries again",
              sender->failures, sender->last_error.text, name_of(sender));
}

static void note_health(struct sender *sender)
{
    sender->failures = 0;
    sender->last_error.text[0] = '\0';
}

/* Returns whether any batch has to be sent again. */
static bool resynchronise(struct sender *sender, const struct batch_id *last)
{
    struct ledger *ledger = &sender->ledger;
    size_t in_doubt = ledger->batches.count;
    sender->messages += ledger_confirm(ledger, last);
    size_t unsent = ledger->batches.count;
    sender->batches += in_doubt - unsent;
    if (unsent < in_doubt)
        note_health(sender);
    ledger_return_all(ledger);
    if (!ledger_last_confirmed_is(ledger, last))
        log_warning(name_of(sender),
                    "%s last stored batch %" PRIu64 ", which is not the last that was sent from "
                    "here; one end has been restored or rebuilt, and the channel goes on",
                    ledger->partner, last->number);
    sender->confirmed.number = last->number;
    return unsent > 0;
}

static void on_accept(struct sender *sender, const struct packet *accept)
{
    if (!text_equal(accept->from.name, sender->ledger.partner)) {
        fail(sender, "the partner's name is not the one in its certificate");
        return;
    }
    bool resends = resynchronise(sender, &accept->last);
    struct terms terms =
        channel_agree(channel_terms(sender->mta, definition_of(sender)), accept->terms);
    terms.heartbeat_seconds = accept->terms.heartbeat_seconds; /* Both must keep the same one. */
    struct seal seal = {.sender = sender->mta->self, .receiver = accept->from};
    TEXT_COPY(seal.channel, name_of(sender));
    carrier_establish(sender->carrier, &seal, &terms);
    sender->feed =
        feed_start(&(struct feed_plan){sender->queue, &sender->ledger, sender->carrier, terms,
                                       sender->confirmed, accept->credit, resends, fail, sender});
    sender->state = CHANNEL_RUNNING;
    if (sender->queue->queue->depth == 0)
        note_health(sender);
    log_info(name_of(sender), "running, to %s", sender->ledger.partner);
}

static void on_confirm(struct sender *sender, const struct packet *confirm)
{
    if (confirm->id.number < sender->confirmed.number ||
        confirm->id.number > feed_last_sent(sender->feed)) {
        fail(sender, "the partner confirmed a batch that was not sent");
        return;
    }
    sender->batches += confirm->id.number - sender->confirmed.number;
    sender->confirmed = confirm->id;
    sender->messages += ledger_confirm(&sender->ledger, &confirm->id);
    feed_confirm(sender->feed, confirm->id.number, confirm->credit);
    note_health(sender);
}

static void on_packet(void *owner, struct packet *packet)
{
    struct sender *sender = owner;
    if (packet->type == PACKET_ACCEPT && sender->feed == NULL)
        on_accept(sender, packet);
    else if (packet->type == PACKET_CONFIRM && sender->feed != NULL)
        on_confirm(sender, packet);
    else
        fail(sender, "the partner sent a frame out of turn");
}

static qm_status check_queue(const struct mta *mta, const struct object *channel,
                             struct fault *fault)
{
    const char *name = object_text(channel, ATTR_XMITQ);
    const struct object *queue = catalog_find(mta->qmgr, FAMILY_QUEUE, name);
    if (queue == NULL || queue->kind != KIND_QLOCAL || dynamic_is_temporary(queue) ||
        object_number(queue, ATTR_USAGE) != MQUS_TRANSMISSION)
        return fault_set(fault, QM_INVALID, "XMITQ(%s) must name a local queue with USAGE(XMITQ)",
                         name);
    return QM_OK;
}

static qm_status open_queue(struct sender *sender, struct fault *fault)
{
    const struct object *channel = definition_of(sender);
    qm_status status = check_queue(sender->mta, channel, fault);
    if (status != QM_OK)
        return status;
    sender->client = client_open(sender->mta->qmgr, &queue_manager_itself, channel->name);
    struct open_request request = {.object_type = MQOT_Q,
                                   .name = object_text(channel, ATTR_XMITQ),
                                   .qmgr_name = "",
                                   .options = MQOO_INPUT_EXCLUSIVE};
    if (handle_open(sender->client, &request, &sender->queue) != MQRC_NONE)
        return fault_set(fault, QM_IN_USE, "%s", client_cause(sender->client));
    return QM_OK;
}

static void on_dialled(void *owner, struct link *link, const char *cause)
{
    static const struct carrier_handler handler = {on_packet, fail, fail};
    struct sender *sender = owner;
    sender->approach = NULL;
    if (link == NULL) {
        fail(sender, cause);
        return;
    }
    struct fault fault;
    char partner[NAME_BYTES];
    qm_status status =
        trust_check(sender->mta, link_stream(link), name_of(sender), partner, &fault);
    if (status == QM_OK)
        status = ledger_address(&sender->ledger, partner, &fault);
    if (status == QM_OK)
        status = open_queue(sender, &fault);
    random_fill(sender->confirmed.epoch, EPOCH_BYTES);
    sender->carrier = carrier_new(sender->mta, link, sender->confirmed.epoch, &handler, sender);
    if (status != QM_OK) {
        fail(sender, fault.text);
        return;
    }
    struct packet hello = {.type = PACKET_HELLO,
                           .from = sender->mta->self,
                           .terms = channel_terms(sender->mta, definition_of(sender))};
    TEXT_COPY(hello.channel, name_of(sender));
    carrier_send(sender->carrier, &hello);
}

static qm_status launch(struct sender *sender, struct fault *fault)
{
    end_epoch(sender, NULL);
    note_health(sender);
    qm_status status = dial(sender, 0, fault);
    sender->state = status == QM_OK ? CHANNEL_BINDING : CHANNEL_STOPPED;
    return status;
}

qm_status sender_start(struct mta *mta, const struct object *channel, struct fault *fault)
{
    const struct sender *existing = find(mta, channel->name);
    if (existing != NULL &&
        (existing->state == CHANNEL_RUNNING || existing->state == CHANNEL_BINDING))
        return fault_set(fault, QM_IN_USE, "channel %s is already started", channel->name);
    qm_status status = check_queue(mta, channel, fault);
    if (status == QM_OK)
        status = launch(find_or_add(mta, channel->name), fault);
    if (status == QM_OK)
        channel_set_wish(mta, channel->name, WISH_STARTED);
    return status;
}

void sender_stop(struct mta *mta, const char *name)
{
    struct sender *sender = find(mta, name);
    if (sender == NULL)
        return;
    end_epoch(sender, "the sending channel was stopped");
    note_health(sender);
    sender->state = CHANNEL_STOPPED;
    log_info(name, "stopped");
}

void sender_reconnect(struct mta *mta, const char *name)
{
    struct sender *sender = find(mta, name);
    if (sender != NULL && sender->state != CHANNEL_STOPPED &&
        launch(sender, &sender->last_error) != QM_OK)
        log_error(name, "cannot start: %s", sender->last_error.text);
}

qm_status sender_resolve(struct mta *mta, const char *name, bool have_arrived, struct fault *fault)
{
    struct sender *sender = find(mta, name);
    if (sender == NULL || sender->ledger.batches.count == 0)
        return QM_OK;
    if (sender->state == CHANNEL_RUNNING)
        return fault_set(fault, QM_IN_USE,
                         "channel %s is running, and will settle its batches itself", name);
    log_warning(name, "an administrator has %s %zu batches that were in doubt",
                have_arrived ? "discarded" : "returned", sender->ledger.batches.count);
    sender_reconnect(mta, name);
    if (have_arrived) {
        struct batch_id last =
            QM_OWNER(sender->ledger.batches.last, struct prepared_batch, node)->id;
        ledger_confirm(&sender->ledger, &last);
    }
    ledger_return_all(&sender->ledger);
    return QM_OK;
}

static void sender_free(struct sender *sender)
{
    end_epoch(sender, "the queue manager is stopping");
    map_remove(&sender->mta->senders, span_of_text(name_of(sender)));
    ledger_free(&sender->ledger);
    free(sender);
}

void sender_forget(struct mta *mta, const char *name)
{
    struct sender *sender = find(mta, name);
    if (sender != NULL)
        sender_free(sender);
    ledger_erase(mta->qmgr, name);
}

size_t sender_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                     void *context)
{
    const struct sender *sender = find(mta, channel->name);
    if (sender == NULL)
        return 0;
    visit(context, &(struct channel_status){channel, sender->state, sender->ledger.partner,
                                            object_text(channel, ATTR_CONNAME),
                                            sender->last_error.text, sender->messages,
                                            sender->batches, sender->ledger.batches.count});
    return 1;
}

static void recover_batch(void *mta, struct unit *unit)
{
    struct batch_tag tag;
    if (ledger_read_tag(unit, &tag))
        ledger_adopt(&find_or_add(mta, tag.channel)->ledger, unit, &tag);
}

void senders_recover(struct mta *mta)
{
    units_each_prepared(mta->qmgr, recover_batch, mta);
}

void senders_resume(struct mta *mta)
{
    struct object_list channels = catalog_list(mta->qmgr, FAMILY_CHANNEL, "*");
    for (size_t i = 0; i < channels.count; i++) {
        const char *name = channels.items[i]->name;
        if (channel_wish(mta, name) != WISH_STARTED)
            continue;
        struct sender *sender = find_or_add(mta, name);
        if (sender->state == CHANNEL_STOPPED && launch(sender, &sender->last_error) != QM_OK)
            log_error(name, "cannot start: %s", sender->last_error.text);
    }
    free(channels.items);
}

void senders_free(struct mta *mta)
{
    struct map_cursor cursor = {0};
    for (struct sender *sender; (sender = map_next(&mta->senders, &cursor)) != NULL;)
        sender_free(sender);
    map_free(&mta->senders);
}
