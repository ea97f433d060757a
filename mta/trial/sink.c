#include "mta/trial/sink.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/channel.h"
#include "mta/trial/bare.h"
#include "mta/trial/gauge.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

struct sink {
    struct mta *mta;
    struct list_node node;
    char partner[NAME_BYTES];
    struct packet answer;
    struct timer life;
    struct bare *bare; /* Or the rest. */

    struct bundle *bundle;
    uint64_t number, credit;
    bool has_arrived[MAX_CREDIT]; /* Of the batches after that number, in a ring. */
    struct task confirmation;
};

static void end(struct sink *sink, const char *cause)
{
    bare_cancel(sink->bare);
    bundle_close(sink->bundle, abruptly(cause));
    timer_cancel(&sink->life);
    loop_cancel_deferred(&sink->confirmation);
    list_remove(&sink->node);
    free(sink);
}

static void confirm(struct task *task)
{
    struct sink *sink = QM_OWNER(task, struct sink, confirmation);
    sink->credit = sink->number + MAX_CREDIT;
    bundle_send(sink->bundle, &(struct packet){.type = PACKET_CONFIRM,
                                               .id.number = sink->number,
                                               .credit = sink->credit});
}

static void on_packet(void *owner, struct packet *packet)
{
    struct sink *sink = owner;
    uint64_t number = packet->id.number;
    if (packet->type != PACKET_BATCH || number <= sink->number || number > sink->credit ||
        sink->has_arrived[number % MAX_CREDIT]) {
        end(sink, "the trial sent a frame out of turn");
        return;
    }
    sink->has_arrived[number % MAX_CREDIT] = true;
    while (sink->has_arrived[(sink->number + 1) % MAX_CREDIT]) {
        sink->has_arrived[++sink->number % MAX_CREDIT] = false;
        loop_defer(sink->mta->qmgr->loop, &sink->confirmation, confirm);
    }
}

static void on_ended(void *sink, const struct farewell *farewell)
{
    end(sink, farewell->is_refusal ? farewell->cause : "");
}

static void on_bare_finished(void *owner, const struct bare_outcome *outcome)
{
    (void)outcome;
    struct sink *sink = owner;
    sink->bare = NULL;
    end(sink, "");
}

static void on_life_over(struct timer *timer)
{
    end(QM_OWNER(timer, struct sink, life), "the time of the trial is up");
}

static void note_buffer(void *watcher, int socket)
{
    struct trial_terms *trial = watcher;
    trial->receive_buffer_bytes =
        (uint32_t)gauge_granted_bytes(socket, false, trial->receive_buffer_bytes);
}

/* The channel's BATCHSZ does not count, as a larger one is among the things to try. */
static struct packet answer_to(const struct mta *mta, const struct object *channel,
                               const struct packet *greeting)
{
    struct terms ours = channel_terms(mta, channel);
    struct packet answer = *greeting;
    answer.from = mta->self;
    answer.credit = FIRST_CREDIT;
    answer.trial.own_batch_messages = ours.batch_messages;
    answer.trial.own_receive_buffer_bytes =
        (uint32_t)tuning_of(&mta->tuning, channel).receive_buffer_bytes;
    answer.trial.is_requester = channel->kind == KIND_REQUESTER;
    ours.batch_messages = channel_most_storable(mta);
    answer.terms = channel_agree(ours, greeting->terms);
    return answer;
}

static void take_batches(struct sink *sink, struct link *link, const struct far_end *far_end,
                         const struct object *channel, const struct packet *greeting)
{
    static const struct carrier_handler handler = {on_packet, on_ended};
    struct bundle_trial trial = {.tuning.receive_buffer_bytes =
                                     greeting->trial.receive_buffer_bytes,
                                 .watch = note_buffer,
                                 .watcher = &sink->answer.trial};
    struct seal seal = {.sender = greeting->from, .receiver = sink->mta->self};
    TEXT_COPY(seal.channel, channel->name);
    sink->credit = sink->answer.credit;
    sink->bundle =
        bundle_new_for_trial(sink->mta, link, greeting->id.epoch, far_end, channel, &trial);
    bundle_assign(sink->bundle, &handler, sink);
    bundle_establish(sink->bundle, &seal, &sink->answer.terms, true);
    struct packet answer = sink->answer;
    bundle_send(sink->bundle, &answer);
}

qm_status sink_begin(struct mta *mta, struct link *link, const struct far_end *far_end,
                     const struct object *channel, const struct packet *greeting,
                     struct fault *fault)
{
    if (greeting->trial.life_ms > TRIAL_MAX_LIFE_MS ||
        greeting->trial.receive_buffer_bytes > TRIAL_MAX_BUFFER_BYTES)
        return fault_set(fault, QM_TOO_BIG, "a trial may last %d seconds, with buffers of %zu MiB",
                         TRIAL_MAX_LIFE_MS / 1000, TRIAL_MAX_BUFFER_BYTES / MIB);
    LIST_EACH (earlier, &mta->sinks, struct sink, node)
        if (text_equal(earlier->partner, far_end->name))
            end(earlier, "another trial has begun");
    if (mta->sinks.count >= MAX_SINKS)
        return fault_set(fault, QM_IN_USE, "%d other partners are running trials", MAX_SINKS);
    struct sink *sink = NEW(struct sink);
    sink->mta = mta;
    sink->answer = answer_to(mta, channel, greeting);
    TEXT_COPY(sink->partner, far_end->name);
    list_append(&mta->sinks, &sink->node);
    timer_set(&sink->life, mta->qmgr->loop, greeting->trial.life_ms, on_life_over);
    log_info(channel->name, "takes test traffic from %s at %s", far_end->name, far_end->address);
    if (greeting->trial.is_bare)
        sink->bare = bare_start(mta, link, &sink->answer, NULL, on_bare_finished, sink);
    else
        take_batches(sink, link, far_end, channel, greeting);
    return QM_OK;
}

void sinks_end(struct mta *mta, const char *cause)
{
    LIST_EACH (sink, &mta->sinks, struct sink, node)
        end(sink, cause);
}
