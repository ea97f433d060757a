#include "mta/receiving/receiver.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "mta/receiving/requester.h"
#include "mta/receiving/sluice.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>

struct receiver {
    struct mta *mta;
    struct list_node node;
    char channel[CHANNEL_NAME_BYTES];
    struct bundle *bundle;
    struct sluice sluice;
    struct pause_notice notice;

    bool has_accepted;
    uint64_t awaited_number; /* What `wait` will let us confirm. */
    uint64_t credit;
    struct commit_wait wait;
    struct task confirmation, room;
    int64_t last_batch_ms;

    bool is_finishing;
    struct farewell farewell; /* To be said once all has committed. */
};

static void close_receiver(struct receiver *receiver, const struct farewell *farewell)
{
    struct mta *mta = receiver->mta;
    const struct far_end *far_end = bundle_far_end(receiver->bundle);
    bool was_requested = far_end->dialled_port != 0;
    log_event(farewell->is_refusal ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, receiver->channel,
              "ended, from %s: %s", far_end->name, farewell->cause);
    bundle_close(receiver->bundle, *farewell);
    sluice_close(&receiver->sluice);
    pause_notice_cancel(&receiver->notice);
    commit_wait_cancel(&receiver->wait);
    loop_cancel_deferred(&receiver->room);
    loop_cancel_deferred(&receiver->confirmation);
    client_close(receiver->sluice.client);
    receiver->sluice.history->receiver = NULL;
    list_remove(&receiver->node);
    if (was_requested)
        requester_note_end(mta, receiver->channel, farewell);
    free(receiver);
}

static void end(struct receiver *receiver, bool is_refusal, const char *cause)
{
    struct farewell farewell = abruptly(cause);
    farewell.is_refusal = is_refusal;
    close_receiver(receiver, &farewell);
}

static void await_commit(struct receiver *receiver);

static void on_room(struct task *task)
{
    await_commit(QM_OWNER(task, struct receiver, room));
}

/* Credit shrinks as the queues fill, and is withheld while the disk is behind, so that the backlog
 * stays with the sender. */
static void grant_credit(struct receiver *receiver)
{
    const struct sluice *sluice = &receiver->sluice;
    uint64_t batches =
        sluice->batches == 0 ? FIRST_CREDIT : sluice->least_room / sluice->terms.batch_messages;
    batches = QM_MIN(QM_MAX(batches, 1), MAX_CREDIT);
    if (checkpoint_has_room(receiver->mta->qmgr))
        receiver->credit = QM_MAX(receiver->credit, receiver->awaited_number + batches);
    else
        checkpoint_await_room(receiver->mta->qmgr, &receiver->room, on_room);
}

static void send_accept(struct receiver *receiver)
{
    const struct qmgr *qmgr = receiver->mta->qmgr;
    struct packet accept = {.type = PACKET_ACCEPT,
                            .from = receiver->mta->self,
                            .terms = receiver->sluice.terms,
                            .last = history_last(receiver->sluice.history, qmgr),
                            .credit = receiver->credit,
                            .seen = receiver->sluice.history->seen,
                            .run = qmgr->start_label};
    TEXT_COPY(accept.channel, receiver->channel);
    receiver->has_accepted = true;
    bundle_send(receiver->bundle, &accept);
    bundle_open_talk(receiver->bundle);
}

static void on_committed(struct commit_wait *wait)
{
    struct receiver *receiver = QM_OWNER(wait, struct receiver, wait);
    bool is_behind = receiver->sluice.number > receiver->awaited_number;
    if (receiver->is_finishing && !is_behind) {
        receiver->farewell.last_number = receiver->awaited_number;
        close_receiver(receiver, &receiver->farewell);
        return;
    }
    grant_credit(receiver);
    if (receiver->has_accepted)
        bundle_send(receiver->bundle, &(struct packet){.type = PACKET_CONFIRM,
                                                       .id.number = receiver->awaited_number,
                                                       .credit = receiver->credit});
    else
        send_accept(receiver);
    if (is_behind)
        await_commit(receiver);
}

static void on_nothing_awaited(struct task *task)
{
    on_committed(&QM_OWNER(task, struct receiver, confirmation)->wait);
}

/* Even with nothing to wait for it lets the turn end, so that one confirm covers the turn's
 * batches. */
static void await_commit(struct receiver *receiver)
{
    struct qmgr *qmgr = receiver->mta->qmgr;
    if (receiver->wait.node.list != NULL)
        return;
    loop_cancel_deferred(&receiver->confirmation);
    receiver->awaited_number = receiver->sluice.number;
    if (!appender_await(qmgr->appender, &receiver->wait, receiver->sluice.client->reveal_index,
                        on_committed))
        loop_defer(qmgr->loop, &receiver->confirmation, on_nothing_awaited);
}

static void finish(struct receiver *receiver, enum manner manner, const char *cause)
{
    if (manner == MANNER_ABRUPT || !receiver->has_accepted) {
        end(receiver, false, cause);
    } else if (!receiver->is_finishing) {
        receiver->is_finishing = true;
        receiver->farewell = farewell_of(manner, cause);
        sluice_close(&receiver->sluice);
        await_commit(receiver);
    }
}

static void on_stored(struct sluice *sluice)
{
    struct receiver *receiver = QM_OWNER(sluice, struct receiver, sluice);
    receiver->last_batch_ms = clock_wall_ms();
    await_commit(receiver);
}

static void on_obstructed(struct sluice *sluice)
{
    struct receiver *receiver = QM_OWNER(sluice, struct receiver, sluice);
    struct packet signal = {.type =
                                sluice->obstacle.text[0] == '\0' ? PACKET_RESUME : PACKET_BLOCK};
    TEXT_COPY(signal.farewell.cause, sluice->obstacle.text);
    bundle_send(receiver->bundle, &signal);
    pause_notice_set(&receiver->notice, receiver->mta, receiver->channel, sluice->obstacle.text);
}

static void on_outgrown(struct sluice *sluice, const char *cause)
{
    struct fault why;
    fault_set(&why, QM_OK, "smaller batches are needed, as %s", cause);
    finish(QM_OWNER(sluice, struct receiver, sluice), MANNER_COME_AGAIN, why.text);
}

static void on_packet(void *owner, struct packet *packet)
{
    struct receiver *receiver = owner;
    struct fault fault;
    if (receiver->is_finishing)
        return;
    if (packet->type == PACKET_FINISH) {
        fault_set(&fault, QM_OK, "the sender said: %s", packet->farewell.cause);
        finish(receiver, MANNER_SETTLED, fault.text);
    } else if (packet->type != PACKET_BATCH || !receiver->has_accepted) {
        end(receiver, true, "the sender sent a frame out of turn");
    } else if (packet->id.number > receiver->credit) {
        fault_set(&fault, QM_MALFORMED,
                  "batch %" PRIu64 " is out of turn, with credit up to %" PRIu64, packet->id.number,
                  receiver->credit);
        end(receiver, true, fault.text);
    } else if (sluice_add(&receiver->sluice, packet, &fault) != QM_OK) {
        end(receiver, true, fault.text);
    }
}

static void on_ended(void *receiver, const struct farewell *farewell)
{
    end(receiver, farewell->is_refusal, farewell->cause);
}

static void open_sluice(struct receiver *receiver, const struct packet *hello)
{
    static const struct sluice_handler handler = {on_stored, on_obstructed, on_outgrown};
    struct mta *mta = receiver->mta;
    struct history *history = history_of(mta, hello);
    /* An old connection may still be alive, and must store nothing once we name our last batch. */
    if (history->receiver != NULL)
        end(history->receiver, false, "the sender has connected again");
    history->receiver = receiver;
    struct terms terms = channel_agree(
        channel_terms(mta, catalog_find(mta->qmgr, FAMILY_CHANNEL, hello->channel)), hello->terms);
    if (history->batch_limit > 0)
        terms.batch_messages = QM_MIN(terms.batch_messages, history->batch_limit);
    history->batch_limit = 0;
    receiver->sluice = (struct sluice){
        .client =
            client_open(mta->qmgr, &bundle_far_end(receiver->bundle)->principal, hello->channel),
        .channel = receiver->channel,
        .liaison = mta->liaison,
        .history = history,
        .terms = terms,
        .number = history_last(history, mta->qmgr).number,
        .handler = &handler};
}

void receiver_begin(struct mta *mta, struct bundle *bundle, const struct packet *hello)
{
    static const struct carrier_handler handler = {on_packet, on_ended};
    struct receiver *receiver = NEW(struct receiver);
    receiver->mta = mta;
    receiver->bundle = bundle;
    TEXT_COPY(receiver->channel, hello->channel);
    open_sluice(receiver, hello);
    list_append(&mta->receivers, &receiver->node);

    struct seal seal = {.sender = hello->from, .receiver = mta->self};
    TEXT_COPY(seal.channel, hello->channel);
    bundle_assign(bundle, &handler, receiver);
    bundle_establish(bundle, &seal, &receiver->sluice.terms, true);
    log_info(receiver->channel, "running, from %s at %s", hello->from.name,
             bundle_far_end(bundle)->address);
    client_reveal_if_current(receiver->sluice.client);
    await_commit(receiver);
}

void receivers_end(struct mta *mta, const char *channel_pattern, enum manner manner,
                   const char *cause)
{
    LIST_EACH (receiver, &mta->receivers, struct receiver, node)
        if (name_matches(channel_pattern, receiver->channel))
            finish(receiver, manner, cause);
}

void receivers_expel(struct mta *mta, const char *channel, const char *partner, const char *cause)
{
    LIST_EACH (receiver, &mta->receivers, struct receiver, node)
        if (text_equal(channel, receiver->channel) &&
            text_equal(partner, bundle_far_end(receiver->bundle)->name))
            finish(receiver, MANNER_SETTLED, cause);
}

static enum channel_state state_of(const struct receiver *receiver)
{
    if (receiver->is_finishing)
        return CHANNEL_STOPPING;
    return receiver->sluice.obstacle.text[0] == '\0' ? CHANNEL_RUNNING : CHANNEL_PAUSED;
}

size_t receivers_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                        void *context)
{
    size_t count = 0;
    LIST_EACH (receiver, &mta->receivers, struct receiver, node) {
        if (!text_equal(receiver->channel, channel->name))
            continue;
        const struct far_end *far_end = bundle_far_end(receiver->bundle);
        visit(context, &(struct channel_status){.definition = channel,
                                                .state = state_of(receiver),
                                                .partner = far_end->name,
                                                .address = far_end->address,
                                                .last_error = receiver->sluice.obstacle.text,
                                                .messages = receiver->sluice.messages,
                                                .batches = receiver->sluice.batches,
                                                .last_batch_ms = receiver->last_batch_ms,
                                                .terms = &receiver->sluice.terms,
                                                .bundle = receiver->bundle});
        count++;
    }
    return count;
}
