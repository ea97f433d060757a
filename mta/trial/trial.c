#include "mta/trial/trial.h"

#include "base/text.h"
#include "message/presentation.h"
#include "mta/channel.h"
#include "mta/transport/approach.h"
#include "mta/trial/bare.h"
#include "mta/trial/gauge.h"
#include "mta/trial/source.h"
#include "qmgr/object/catalog.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For the answer and the further sockets; and for the last confirm, on a slow path. */
enum { SET_UP_MS = 5000, GRACE_MS = 2000 };

struct trial {
    struct mta *mta;
    struct trial_plan plan;
    struct trial_result result;
    struct message *message;
    trial_callback *finished;
    void *context;

    size_t next_address;
    struct endpoint endpoint;
    struct approach *approach;
    struct bare *bare; /* Or the rest. */

    struct bundle *bundle;
    int sockets[MAX_SOCKETS]; /* Duplicates, since a carrier may close its own at any time. */
    size_t socket_count;
    uint64_t credit; /* 0 until the partner has answered. */
    struct source *source;
    struct timer deadline, muster;
};

static void end(struct trial *trial, const char *cause)
{
    if (trial->source != NULL)
        source_read(trial->source, &trial->result.figures);
    for (size_t i = 0; i < trial->socket_count; i++) {
        trial->result.figures.retransmissions += gauge_retransmissions(trial->sockets[i]);
        gauge_discard_at_close(trial->sockets[i]);
        close(trial->sockets[i]);
    }
    approach_cancel(trial->approach);
    bare_cancel(trial->bare);
    source_free(trial->source);
    bundle_close(trial->bundle, abruptly(""));
    timer_cancel(&trial->deadline);
    timer_cancel(&trial->muster);
    message_release(trial->message);
    trial->mta->trial = NULL;
    trial->finished(trial->context, cause == NULL ? &trial->result : NULL, cause);
    free(trial);
}

static void on_deadline(struct timer *timer)
{
    struct trial *trial = QM_OWNER(timer, struct trial, deadline);
    if (trial->source != NULL)
        end(trial, NULL);
    else
        end(trial, trial->credit == 0 ? "the partner did not answer in time"
                                      : "some of the sockets could not connect; the log says why");
}

static void muster_sockets(struct timer *timer)
{
    struct trial *trial = QM_OWNER(timer, struct trial, muster);
    const struct trial_plan *plan = &trial->plan;
    struct loop *loop = trial->mta->qmgr->loop;
    if (bundle_report(trial->bundle).sockets < plan->tuning.sockets) {
        timer_set(&trial->muster, loop, 1, muster_sockets);
        return;
    }
    timer_set(&trial->deadline, loop, (int64_t)(plan->warm_up_ms + plan->measure_ms + GRACE_MS),
              on_deadline);
    trial->source = source_start(loop, trial->bundle, plan, trial->message, trial->credit);
}

/* Returns false if that has ended the trial. */
static bool take_answer(struct trial *trial, const struct packet *answer)
{
    struct trial_facts *facts = &trial->result.facts;
    struct fault fault;
    facts->is_partner_requester = answer->trial.is_requester;
    facts->tuning.receive_buffer_bytes = answer->trial.own_receive_buffer_bytes;
    facts->partner_batch_messages = QM_MAX(answer->trial.own_batch_messages, 1);
    facts->most_batch_messages = QM_MIN(facts->most_batch_messages, answer->terms.batch_messages);
    trial->plan.batch_messages = QM_MIN(trial->plan.batch_messages, facts->most_batch_messages);
    trial->result.figures.receive_buffer_bytes = answer->trial.receive_buffer_bytes;
    if (transmission_length(trial->message) <= answer->terms.max_message_bytes)
        return true;
    fault_set(&fault, QM_TOO_BIG,
              "a message of %zu bytes, with its header, is longer than the channel's MAXMSGL of %u",
              trial->plan.message_bytes, answer->terms.max_message_bytes);
    end(trial, fault.text);
    return false;
}

static void establish(struct trial *trial, const struct packet *answer)
{
    struct seal seal = {.sender = trial->mta->self, .receiver = answer->from};
    TEXT_COPY(seal.channel, trial->plan.channel);
    trial->credit = answer->credit;
    bundle_establish(trial->bundle, &seal, &answer->terms, false);
    muster_sockets(&trial->muster);
}

static void on_packet(void *owner, struct packet *packet)
{
    struct trial *trial = owner;
    if (packet->type == PACKET_TRIAL && trial->credit == 0 && packet->credit > 0) {
        if (take_answer(trial, packet))
            establish(trial, packet);
    } else if (packet->type != PACKET_CONFIRM || trial->source == NULL) {
        end(trial, "the partner sent a frame out of turn");
    } else if (source_confirm(trial->source, packet->id.number, packet->credit)) {
        end(trial, NULL);
    }
}

static void on_ended(void *trial, const struct farewell *farewell)
{
    end(trial, farewell->cause);
}

static void on_bare_finished(void *owner, const struct bare_outcome *outcome)
{
    struct trial *trial = owner;
    trial->bare = NULL;
    trial->result.figures = outcome->figures;
    if (outcome->status != QM_OK)
        end(trial, outcome->fault.text);
    else if (take_answer(trial, &outcome->answer))
        end(trial, NULL);
}

static void watch_socket(void *watcher, int socket)
{
    struct trial *trial = watcher;
    int duplicate = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (duplicate >= 0)
        trial->sockets[trial->socket_count++] = duplicate;
    trial->result.figures.send_buffer_bytes =
        gauge_granted_bytes(socket, true, trial->plan.tuning.send_buffer_bytes);
}

static struct packet greeting_of(const struct trial *trial, const struct object *channel)
{
    const struct trial_plan *plan = &trial->plan;
    struct packet greeting = {
        .type = PACKET_TRIAL,
        .from = trial->mta->self,
        .terms = channel_terms(trial->mta, channel),
        .trial = {.is_bare = plan->is_bare,
                  .life_ms = (uint32_t)(SET_UP_MS + plan->warm_up_ms + plan->measure_ms + GRACE_MS),
                  .receive_buffer_bytes = (uint32_t)plan->tuning.receive_buffer_bytes}};
    greeting.terms.batch_messages = MAX_BATCH_MESSAGES;
    TEXT_COPY(greeting.channel, plan->channel);
    random_fill(greeting.id.epoch, EPOCH_BYTES);
    return greeting;
}

static void greet(struct trial *trial, struct link *link, const struct far_end *far_end,
                  const struct object *channel)
{
    static const struct carrier_handler handler = {on_packet, on_ended};
    struct packet greeting = greeting_of(trial, channel);
    TEXT_COPY(trial->result.facts.partner, far_end->name);
    TEXT_COPY(trial->result.facts.address, far_end->address);
    if (trial->plan.is_bare) {
        trial->bare =
            bare_start(trial->mta, link, &greeting, &trial->plan, on_bare_finished, trial);
        return;
    }
    struct bundle_trial ours = {trial->plan.tuning, watch_socket, trial};
    ours.tuning.receive_buffer_bytes = 0;
    trial->bundle =
        bundle_new_for_trial(trial->mta, link, greeting.id.epoch, far_end, channel, &ours);
    bundle_assign(trial->bundle, &handler, trial);
    bundle_send(trial->bundle, &greeting);
    timer_set(&trial->deadline, trial->mta->qmgr->loop, SET_UP_MS, on_deadline);
}

static qm_status find_channel(const struct mta *mta, const char *name, const struct object **out,
                              struct fault *fault)
{
    const struct object *channel = *out = catalog_find(mta->qmgr, FAMILY_CHANNEL, name);
    if (channel == NULL)
        return fault_set(fault, QM_NOT_FOUND, "%s has no channel %s", mta->self.name, name);
    if (!channel_sends(channel) || object_text(channel, ATTR_CONNAME)[0] == '\0')
        return fault_set(fault, QM_INVALID,
                         "channel %s is not a sender or server with a CONNAME; tune a channel "
                         "from the end that calls and sends",
                         name);
    return QM_OK;
}

static void on_dialled(void *owner, struct link *link, const char *cause);

static qm_status dial(struct trial *trial, const struct object *channel, struct fault *fault)
{
    qm_status status = endpoint_parse_nth(object_text(channel, ATTR_CONNAME), trial->next_address++,
                                          &trial->endpoint, fault);
    if (status == QM_OK)
        trial->approach = approach_dial(trial->mta, &trial->endpoint, 0, on_dialled, trial);
    return status;
}

/* The channel may have been changed or deleted meanwhile. */
static void on_dialled(void *owner, struct link *link, const char *cause)
{
    struct trial *trial = owner;
    struct far_end far_end = {.dialled_port = trial->endpoint.port};
    const struct object *channel = NULL;
    struct fault fault;
    trial->approach = NULL;
    fault_set(&fault, QM_IO, "%s", cause);
    qm_status status = find_channel(trial->mta, trial->plan.channel, &channel, &fault);
    if (status == QM_OK && link != NULL &&
        far_end_identify(&far_end, trial->mta, link_stream(link), channel->name, &fault) == QM_OK) {
        greet(trial, link, &far_end, channel);
        return;
    }
    link_free(link);
    if (status != QM_OK ||
        trial->next_address >= endpoint_count(object_text(channel, ATTR_CONNAME)) ||
        dial(trial, channel, &fault) != QM_OK)
        end(trial, fault.text);
}

static struct message *test_message(size_t bytes)
{
    MQMD descriptor = descriptor_initial();
    descriptor.Persistence = MQPER_PERSISTENT;
    descriptor.Priority = 0;
    struct blob *body = blob_new(bytes);
    if (body == NULL)
        return NULL;
    memset(body->bytes, 'x', bytes);
    struct message *message = message_new(&descriptor, span_of(body->bytes, bytes), body);
    blob_release(body);
    if (message == NULL || message_set_route(message, &(struct route){"TRIAL", "TRIAL"}))
        return message;
    message_release(message);
    return NULL;
}

static struct trial_facts own_facts(const struct mta *mta, const struct object *channel,
                                    const struct message *message)
{
    struct trial_facts facts = {
        .is_server = channel->kind == KIND_SERVER,
        .tuning = tuning_of(&mta->tuning, channel),
        .batch_messages = channel_terms(mta, channel).batch_messages,
        .most_batch_messages = (size_t)object_number(catalog_qmgr(mta->qmgr), ATTR_MAXUMSGS),
        .batch_limit_bytes = (size_t)object_number(channel, ATTR_BATCHLIM) * KIB,
        .batch_interval_us = (size_t)object_number(channel, ATTR_BATCHINT) * 1000,
        .message_footprint_bytes = message_footprint(message)};
    TEXT_COPY(facts.qmgr, mta->self.name);
    return facts;
}

qm_status trial_start(struct mta *mta, const struct trial_plan *plan, trial_callback *finished,
                      void *context, struct fault *fault)
{
    const struct object *channel = NULL;
    if (mta->trial != NULL)
        return fault_set(fault, QM_IN_USE, "channel %s is being tuned; wait for that to end",
                         mta->trial->plan.channel);
    qm_status status = find_channel(mta, plan->channel, &channel, fault);
    if (status != QM_OK)
        return status;
    struct trial *trial = NEW(struct trial);
    *trial = (struct trial){.mta = mta,
                            .plan = *plan,
                            .message = test_message(plan->message_bytes),
                            .finished = finished,
                            .context = context};
    status = trial->message == NULL ? fault_set(fault, QM_NO_MEMORY, "out of memory for a message")
                                    : dial(trial, channel, fault);
    if (status != QM_OK) {
        message_release(trial->message);
        free(trial);
        return status;
    }
    trial->result.facts = own_facts(mta, channel, trial->message);
    mta->trial = trial;
    return QM_OK;
}

void trial_end(struct mta *mta, const char *cause)
{
    if (mta->trial != NULL)
        end(mta->trial, cause);
}
