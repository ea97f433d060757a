#include "mta/receiving/receiver.h"

#include "base/log.h"
#include "base/text.h"
#include "message/presentation.h"
#include "message/reason.h"
#include "mta/caller.h"
#include "mta/transport/carrier.h"
#include "mta/trust.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/report.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/checkpoint.h"
#include "wire/tcp.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From a sender's UUID, name and channel to its last batch. */
#define RECEIVED_TABLE "channel.received"

enum { CREDIT_BATCHES = 32 };

struct receiver {
    struct mta *mta;
    struct list_node node;
    char channel[CHANNEL_NAME_BYTES];
    struct party partner;
    char address[ADDRESS_TEXT_BYTES];
    struct terms terms;
    struct writer record_key;
    struct carrier *carrier;
    struct client *client;

    bool has_accepted;
    struct batch_id stored;  /* The last batch in memory, of this epoch or an earlier one. */
    uint64_t awaited_number; /* What `wait` will let us confirm. */
    uint64_t credit;
    struct commit_wait wait;
    struct task room;
    uint64_t messages, batches;
};

static void close_receiver(struct receiver *receiver, enum log_level level, const char *cause)
{
    log_event(level, receiver->channel, "ended, from %s: %s", receiver->partner.name, cause);
    carrier_close(receiver->carrier, cause);
    commit_wait_cancel(&receiver->wait);
    loop_cancel_deferred(&receiver->room);
    client_close(receiver->client);
    writer_free(&receiver->record_key);
    list_remove(&receiver->node);
    free(receiver);
}

static void end(void *receiver, const char *cause)
{
    close_receiver(receiver, LOG_LEVEL_INFO, cause);
}

static void refuse(void *receiver, const char *cause)
{
    close_receiver(receiver, LOG_LEVEL_WARNING, cause);
}

static void await_commit(struct receiver *receiver);

static void on_room(struct task *task)
{
    await_commit(QM_OWNER(task, struct receiver, room));
}

/* Credit is withheld while the disk is behind, so that the backlog stays with the sender. */
static void on_committed(struct commit_wait *wait)
{
    struct receiver *receiver = QM_OWNER(wait, struct receiver, wait);
    struct qmgr *qmgr = receiver->mta->qmgr;
    if (checkpoint_has_room(qmgr))
        receiver->credit = receiver->awaited_number + CREDIT_BATCHES;
    else
        checkpoint_await_room(qmgr, &receiver->room, on_room);
    struct packet reply = {
        .type = PACKET_CONFIRM, .id.number = receiver->awaited_number, .credit = receiver->credit};
    if (!receiver->has_accepted) {
        reply =
            (struct packet){PACKET_ACCEPT, .from = receiver->mta->self, .terms = receiver->terms,
                            .last = receiver->stored, .credit = receiver->credit};
        TEXT_COPY(reply.channel, receiver->channel);
        receiver->has_accepted = true;
    }
    carrier_send(receiver->carrier, &reply);
    if (receiver->stored.number > receiver->awaited_number)
        await_commit(receiver);
}

static void await_commit(struct receiver *receiver)
{
    if (receiver->wait.node.list != NULL)
        return;
    receiver->awaited_number = receiver->stored.number;
    if (!appender_await(receiver->mta->qmgr->appender, &receiver->wait,
                        receiver->client->reveal_index, on_committed))
        on_committed(&receiver->wait);
}

/* Keeps the handle from one message to the next while the destination stays the same. */
static MQLONG store_message(struct receiver *receiver, struct message *message,
                            struct handle **handle, struct route *open_route)
{
    struct route route = *message->route;
    MQLONG reason = MQRC_NONE;
    if (*handle == NULL || !text_equal(route.queue, open_route->queue) ||
        !text_equal(route.qmgr, open_route->qmgr)) {
        handle_free(*handle);
        *handle = NULL;
        *open_route = route;
        struct open_request request = {.object_type = MQOT_Q,
                                       .name = route.queue,
                                       .qmgr_name = route.qmgr,
                                       .options = MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT};
        reason = handle_open(receiver->client, &request, handle);
    }
    if (reason == MQRC_NONE && transmission_length(message) > receiver->terms.max_message_bytes)
        reason = client_refuse(receiver->client, MQRC_MSG_TOO_BIG_FOR_CHANNEL,
                               "it is past the channel's MAXMSGL");
    if (reason == MQRC_NONE)
        reason = put_message(*handle, MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT, MQHO_NONE, message);
    return reason_completion(reason) == MQCC_FAILED ? reason : MQRC_NONE;
}

/* Waiting may mend a full or closed queue. Anything else is discarded if the message says so, or
 * goes to the dead-letter queue if there is one. Returns false if the message must stay with the
 * sender. */
static bool divert(struct receiver *receiver, struct message *message, const struct route *route,
                   MQLONG reason)
{
    static const MQLONG passing[] = {MQRC_Q_FULL, MQRC_PUT_INHIBITED, MQRC_SYNCPOINT_LIMIT_REACHED,
                                     MQRC_STORAGE_NOT_AVAILABLE};
    struct qmgr *qmgr = receiver->mta->qmgr;
    struct unit *unit = receiver->client->syncpoint;
    struct fault fault;
    for (size_t i = 0; i < QM_COUNT(passing); i++)
        if (reason == passing[i])
            return false;
    bool is_discarded = message->descriptor.Report & MQRO_DISCARD_MSG;
    if (!report_note_deliverer(message, &receiver->client->principal) ||
        (!is_discarded && dead_letter(qmgr, unit, message, route, reason, &fault) != QM_OK))
        return false;
    report_event(qmgr, unit, message, reason);
    log_warning(receiver->channel, "%s a message for %s: %s (%d %s)",
                is_discarded ? "discarded" : "dead-lettered", route->queue,
                client_cause(receiver->client), reason, reason_name(reason));
    return true;
}

static qm_status store_batch(struct receiver *receiver, const struct packet *batch,
                             struct fault *fault)
{
    struct handle *handle = NULL;
    struct route route = {0};
    MQLONG reason = MQRC_NONE;
    for (size_t i = 0; reason == MQRC_NONE && i < batch->messages.count; i++) {
        reason = store_message(receiver, batch->messages.items[i], &handle, &route);
        if (reason != MQRC_NONE && divert(receiver, batch->messages.items[i], &route, reason))
            reason = MQRC_NONE;
    }
    handle_free(handle);
    if (reason != MQRC_NONE)
        return fault_set(fault, QM_INVALID, "%s cannot store a message for %s at %s: %s (%d %s)",
                         receiver->mta->self.name, route.queue, route.qmgr,
                         client_cause(receiver->client), reason, reason_name(reason));
    struct writer id = {0};
    batch_id_encode(&batch->id, &id);
    if (id.failed || receiver->record_key.failed)
        return fault_set(fault, QM_NO_MEMORY, "the receiver is out of memory");
    unit_set(receiver->client->syncpoint, RECEIVED_TABLE, writer_span(&receiver->record_key),
             writer_span(&id));
    client_commit(receiver->client);
    writer_free(&id);
    return QM_OK;
}

static void on_packet(void *owner, struct packet *packet)
{
    struct receiver *receiver = owner;
    struct fault fault;
    if (packet->type != PACKET_BATCH || !receiver->has_accepted) {
        refuse(receiver, "the sender sent a frame out of turn");
    } else if (packet->id.number != receiver->stored.number + 1 ||
               packet->id.number > receiver->credit) {
        fault_set(&fault, QM_MALFORMED, "batch %" PRIu64 " is out of turn after %" PRIu64,
                  packet->id.number, receiver->stored.number);
        refuse(receiver, fault.text);
    } else if (store_batch(receiver, packet, &fault) != QM_OK) {
        refuse(receiver, fault.text);
    } else {
        receiver->stored = packet->id;
        receiver->batches++;
        receiver->messages += packet->messages.count;
        await_commit(receiver);
    }
}

/* An old connection may still be alive, and must store nothing once we name our last batch. */
static void end_previous_epoch(struct receiver *successor)
{
    LIST_EACH (receiver, &successor->mta->receivers, struct receiver, node)
        if (span_equal(writer_span(&receiver->record_key), writer_span(&successor->record_key)))
            end(receiver, "the sender has connected again");
}

static void begin(struct receiver *receiver, struct link *link, const struct packet *hello)
{
    static const struct carrier_handler handler = {on_packet, end, refuse};
    struct mta *mta = receiver->mta;
    write_bytes(&receiver->record_key, hello->from.uuid, UUID_BYTES);
    write_text(&receiver->record_key, hello->from.name);
    write_text(&receiver->record_key, hello->channel);
    end_previous_epoch(receiver);
    list_append(&mta->receivers, &receiver->node);

    struct span record;
    table_get(mta->qmgr, RECEIVED_TABLE, writer_span(&receiver->record_key), &record);
    struct reader in = reader_of(record);
    batch_id_decode(&in, &receiver->stored);

    struct seal seal = {.sender = hello->from,
                        .receiver = mta->self,
                        .signer = stream_peer_certificate(link_stream(link))};
    TEXT_COPY(seal.channel, hello->channel);
    receiver->carrier = carrier_new(mta, link, hello->id.epoch, &handler, receiver);
    carrier_establish(receiver->carrier, &seal, &receiver->terms);
    log_info(receiver->channel, "running, from %s at %s", receiver->partner.name,
             receiver->address);
    client_reveal_after_all(receiver->client);
    await_commit(receiver);
}

/* Trust comes first, so that a stranger learns nothing of which channels there are. */
static qm_status judge(struct mta *mta, const struct link *link, const struct packet *hello,
                       struct fault *fault)
{
    char name[NAME_BYTES];
    if (hello->type == PACKET_CLOSE)
        return fault_set(fault, QM_IO, "the partner said: %s", hello->cause);
    if (hello->type != PACKET_HELLO)
        return fault_set(fault, QM_MALFORMED, "the first frame is no greeting");
    qm_status status = trust_check(mta, link_stream(link), hello->channel, name, fault);
    if (status != QM_OK)
        return status;
    if (!text_equal(name, hello->from.name))
        return fault_set(fault, QM_NOT_AUTHORIZED, "%s showed the certificate of %s",
                         hello->from.name, name);
    const struct object *channel = catalog_find(mta->qmgr, FAMILY_CHANNEL, hello->channel);
    if (channel == NULL || channel->kind != KIND_RECEIVER)
        return fault_set(fault, QM_NOT_FOUND, "%s has no channel %s with CHLTYPE(RCVR)",
                         mta->self.name, hello->channel);
    if (channel_wish(mta, channel->name) == WISH_STOPPED)
        return fault_set(fault, QM_IN_USE, "channel %s is stopped at %s", channel->name,
                         mta->self.name);
    return QM_OK;
}

void receiver_admit(struct mta *mta, struct link *link)
{
    struct frame frame;
    struct packet hello;
    struct fault fault;
    char address[ADDRESS_TEXT_BYTES];
    tcp_peer_text(link_stream(link)->socket, address);
    link_peek(link, &frame);
    qm_status status = packet_decode(&frame, &(struct seal){0}, &hello, &fault);
    link_consume(link);
    if (status == QM_OK)
        status = judge(mta, link, &hello, &fault);
    struct principal principal;
    if (status == QM_OK)
        status = caller_admit_partner(mta, link_stream(link), hello.channel, hello.from.name,
                                      &principal, &fault);
    if (status != QM_OK) {
        log_warning(mta->self.name, "refused a connection from %s: %s", address, fault.text);
        carrier_close(carrier_new(mta, link, hello.id.epoch, NULL, NULL), fault.text);
        return;
    }
    struct receiver *receiver = NEW(struct receiver);
    receiver->mta = mta;
    receiver->partner = hello.from;
    receiver->client = client_open(mta->qmgr, &principal, hello.channel);
    receiver->terms = channel_agree(
        channel_terms(mta, catalog_find(mta->qmgr, FAMILY_CHANNEL, hello.channel)), hello.terms);
    TEXT_COPY(receiver->channel, hello.channel);
    TEXT_COPY(receiver->address, address);
    begin(receiver, link, &hello);
}

void receivers_end(struct mta *mta, const char *channel_pattern, const char *cause)
{
    LIST_EACH (receiver, &mta->receivers, struct receiver, node)
        if (name_matches(channel_pattern, receiver->channel))
            end(receiver, cause);
}

size_t receivers_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                        void *context)
{
    size_t count = 0;
    LIST_EACH (receiver, &mta->receivers, struct receiver, node) {
        if (!text_equal(receiver->channel, channel->name))
            continue;
        visit(context, &(struct channel_status){channel, CHANNEL_RUNNING, receiver->partner.name,
                                                receiver->address, "", receiver->messages,
                                                receiver->batches, 0});
        count++;
    }
    return count;
}
