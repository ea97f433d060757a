#include "mta/transport/carrier.h"

#include "base/clock.h"
#include "base/text.h"
#include "wire/tcp.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINGER_MS = 2000,
    HURRIED_LINGER_MS = 50,
    HEARTBEAT_GRACE_MS = 5000,
    PROBE_PATIENCE_MS = 10000,
    SURVEY_INTERVAL_MS = 1000,
};

/* The core frees it, when the transmit thread has said that it is done with it. */
struct carrier {
    struct mta *mta;
    struct loop *transmit;
    uint8_t epoch[EPOCH_BYTES];
    struct task start, disposal;

    /* The core's. */
    struct list_node node;
    const struct carrier_handler *handler; /* NULL once closed. */
    void *owner;
    unsigned holds; /* The transmit thread, and a hurry on its way there. */

    /* The transmit thread's. */
    struct link *link;
    struct seal seal;
    bool is_established, receives, is_closed;
    int64_t heartbeat_ms, last_sent_ms, surveyed_ms;
    int64_t probed_ms; /* Of the first probe since it last heard anything; else 0. */
    struct timer timer;

    /* Which the core may read. */
    _Atomic int64_t last_heard_ms;
    atomic_size_t send_buffer_bytes, receive_buffer_bytes;
    atomic_size_t unsent_note_bytes; /* The core adds to it. */
};

/* One hand-over between the core and the transmit thread. */
struct parcel {
    struct task task;
    struct carrier *carrier;
    struct packet packet;
    struct seal seal;
    bool receives;
};

static struct parcel *parcel_new(struct carrier *carrier)
{
    struct parcel *parcel = NEW(struct parcel);
    parcel->carrier = carrier;
    return parcel;
}

static void parcel_free(struct parcel *parcel)
{
    packet_clear(&parcel->packet);
    free(parcel);
}

/* On the core, from the transmit thread. */

static void deliver(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    struct carrier *carrier = parcel->carrier;
    if (carrier->handler != NULL && parcel->packet.type == PACKET_CLOSE)
        carrier->handler->ended(carrier->owner, &parcel->packet.farewell);
    else if (carrier->handler != NULL)
        carrier->handler->received(carrier->owner, &parcel->packet);
    parcel_free(parcel);
}

static void let_go(struct carrier *carrier)
{
    if (--carrier->holds > 0)
        return;
    list_remove(&carrier->node);
    free(carrier);
}

static void dispose(struct task *task)
{
    let_go(QM_OWNER(task, struct carrier, disposal));
}

static void on_hurried(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    let_go(parcel->carrier);
    parcel_free(parcel);
}

/* On the transmit thread. */

static void drop_link(struct carrier *carrier)
{
    timer_cancel(&carrier->timer);
    link_free(carrier->link);
    carrier->link = NULL;
    if (carrier->is_closed)
        loop_post(carrier->mta->qmgr->loop, &carrier->disposal, dispose);
}

/* The kernel resizes the buffers as it sees fit, unless they have been set. */
static void survey(struct carrier *carrier, int64_t now_ms)
{
    if (now_ms - carrier->surveyed_ms < SURVEY_INTERVAL_MS)
        return;
    carrier->surveyed_ms = now_ms;
    carrier->send_buffer_bytes = tcp_buffer_bytes(link_stream(carrier->link)->socket, true);
    carrier->receive_buffer_bytes = tcp_buffer_bytes(link_stream(carrier->link)->socket, false);
}

static void write_packet(struct carrier *carrier, struct packet *packet)
{
    if (carrier->link == NULL)
        return;
    memcpy(packet->id.epoch, carrier->epoch, EPOCH_BYTES);
    packet_encode(packet, &carrier->seal, link_output(carrier->link));
    carrier->last_sent_ms = clock_steady_ms();
}

static void report_end(struct carrier *carrier, bool is_refusal, const char *cause)
{
    struct parcel *parcel = parcel_new(carrier);
    parcel->packet = (struct packet){.type = PACKET_CLOSE, .farewell = abruptly(cause)};
    parcel->packet.farewell.is_refusal = is_refusal;
    loop_post(carrier->mta->qmgr->loop, &parcel->task, deliver);
}

static void on_link_ended(void *owner, const struct link_end *end)
{
    struct carrier *carrier = owner;
    if (!carrier->is_closed)
        report_end(carrier, end->is_violation, end->cause);
    drop_link(carrier);
}

/* A CLOSE may answer a greeting that could not be read, so it counts from any epoch, as abrupt. */
static void take_farewell(struct packet *packet, bool is_of_epoch)
{
    struct fault cause;
    fault_set(&cause, QM_IO, "the partner said: %s", packet->farewell.cause);
    TEXT_COPY(packet->farewell.cause, cause.text);
    if (!is_of_epoch)
        packet->farewell.manner = MANNER_ABRUPT;
}

/* Returns false once nothing more should be read. A bad frame stays, and blocks those behind it. */
static bool take_frame(struct carrier *carrier, const struct frame *frame)
{
    struct parcel *parcel = parcel_new(carrier);
    struct packet *packet = &parcel->packet;
    struct fault fault;
    qm_status status = packet_decode(frame, &carrier->seal, packet, &fault);
    enum packet_type type = packet->type;
    bool is_of_epoch = memcmp(packet->id.epoch, carrier->epoch, EPOCH_BYTES) == 0;
    if (status == QM_OK && type == PACKET_CLOSE)
        take_farewell(packet, is_of_epoch);
    else if (status == QM_OK && !is_of_epoch)
        status = fault_set(&fault, QM_MALFORMED, "a frame belongs to another epoch");
    if (status != QM_OK)
        report_end(carrier, true, fault.text);
    else if (type == PACKET_HEARTBEAT && carrier->receives)
        write_packet(carrier, packet);
    if (status == QM_OK && type != PACKET_HEARTBEAT)
        loop_post(carrier->mta->qmgr->loop, &parcel->task, deliver);
    else
        parcel_free(parcel);
    return status == QM_OK && type != PACKET_CLOSE;
}

static void on_link_readable(void *owner)
{
    struct carrier *carrier = owner;
    int64_t now_ms = clock_steady_ms();
    carrier->last_heard_ms = now_ms;
    carrier->probed_ms = 0;
    survey(carrier, now_ms);
    for (struct frame frame; link_peek(carrier->link, &frame) && take_frame(carrier, &frame);)
        link_consume(carrier->link);
    /* The sender's probes may be stuck behind a long batch on a slow link. */
    if (carrier->receives && !carrier->is_closed &&
        now_ms - carrier->last_sent_ms >= PROBE_INTERVAL_MS)
        write_packet(carrier, &(struct packet){.type = PACKET_HEARTBEAT});
}

static void on_timer(struct timer *timer)
{
    struct carrier *carrier = QM_OWNER(timer, struct carrier, timer);
    int64_t now_ms = clock_steady_ms();
    int64_t patience_ms = 2 * carrier->heartbeat_ms + HEARTBEAT_GRACE_MS;
    if (carrier->is_closed || !carrier->is_established ||
        now_ms - carrier->last_heard_ms > patience_ms) {
        on_link_ended(carrier, &(struct link_end){.cause = "the partner has fallen silent"});
        return;
    }
    if (now_ms - carrier->last_sent_ms >= carrier->heartbeat_ms / 2)
        write_packet(carrier, &(struct packet){.type = PACKET_HEARTBEAT});
    timer_set(timer, carrier->transmit, carrier->heartbeat_ms / 2, on_timer);
}

static void on_link_drained(void *owner)
{
    ((struct carrier *)owner)->unsent_note_bytes = 0;
}

static void on_start(struct task *task)
{
    static const struct link_handler handler = {
        .readable = on_link_readable, .ended = on_link_ended, .drained = on_link_drained};
    struct carrier *carrier = QM_OWNER(task, struct carrier, start);
    link_attach(carrier->link, carrier->transmit, &handler, carrier);
    timer_set(&carrier->timer, carrier->transmit, LOGIN_TIME_MS, on_timer);
}

static void on_establish(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    struct carrier *carrier = parcel->carrier;
    carrier->seal = parcel->seal;
    carrier->receives = parcel->receives;
    if (carrier->link != NULL && carrier->receives)
        carrier->seal.signer = stream_peer_certificate(link_stream(carrier->link));
    else if (carrier->link != NULL)
        carrier->seal.key = stream_own_key(link_stream(carrier->link));
    carrier->is_established = true;
    carrier->heartbeat_ms = parcel->packet.terms.heartbeat_seconds * INT64_C(1000);
    carrier->last_heard_ms = clock_steady_ms();
    timer_cancel(&carrier->timer);
    if (carrier->link != NULL && carrier->receives)
        link_set_limit(carrier->link, parcel->packet.terms.max_message_bytes + BATCH_SLACK_BYTES);
    if (carrier->link != NULL && carrier->heartbeat_ms > 0)
        timer_set(&carrier->timer, carrier->transmit, carrier->heartbeat_ms / 2, on_timer);
    parcel_free(parcel);
}

static void on_notes_expected(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    if (parcel->carrier->link != NULL)
        link_set_limit(parcel->carrier->link, BATCH_SLACK_BYTES);
    parcel_free(parcel);
}

static void on_send(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    write_packet(parcel->carrier, &parcel->packet);
    parcel_free(parcel);
}

static void on_probe(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    struct carrier *carrier = parcel->carrier;
    int64_t now_ms = clock_steady_ms();
    parcel_free(parcel);
    if (carrier->probed_ms == 0)
        carrier->probed_ms = now_ms;
    if (carrier->link != NULL && now_ms - carrier->probed_ms >= PROBE_PATIENCE_MS)
        on_link_ended(carrier,
                      &(struct link_end){.cause = "the partner neither confirms nor answers"});
    else
        write_packet(carrier, &(struct packet){.type = PACKET_HEARTBEAT});
}

static void on_close(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    struct carrier *carrier = parcel->carrier;
    carrier->is_closed = true;
    if (carrier->link == NULL || parcel->packet.farewell.cause[0] == '\0') {
        drop_link(carrier);
    } else {
        write_packet(carrier, &parcel->packet);
        link_finish(carrier->link);
        timer_set(&carrier->timer, carrier->transmit, LINGER_MS, on_timer);
    }
    parcel_free(parcel);
}

static void on_hurry(struct task *task)
{
    struct carrier *carrier = QM_OWNER(task, struct parcel, task)->carrier;
    if (carrier->link != NULL)
        timer_set(&carrier->timer, carrier->transmit, HURRIED_LINGER_MS, on_timer);
    loop_post(carrier->mta->qmgr->loop, task, on_hurried);
}

/* On the core. */

struct carrier *carrier_new(struct mta *mta, struct link *link, const uint8_t epoch[EPOCH_BYTES],
                            const struct carrier_handler *handler, void *owner)
{
    struct carrier *carrier = NEW(struct carrier);
    *carrier = (struct carrier){.mta = mta,
                                .transmit = mta_transmit_loop(mta),
                                .handler = handler,
                                .owner = owner,
                                .holds = 1,
                                .link = link,
                                .surveyed_ms = -SURVEY_INTERVAL_MS,
                                .last_sent_ms = clock_steady_ms(),
                                .last_heard_ms = clock_steady_ms()};
    survey(carrier, clock_steady_ms());
    memcpy(carrier->epoch, epoch, EPOCH_BYTES);
    list_append(&mta->carriers, &carrier->node);
    loop_post(carrier->transmit, &carrier->start, on_start);
    return carrier;
}

void carrier_turn_away(struct mta *mta, struct link *link, const uint8_t epoch[EPOCH_BYTES],
                       struct farewell farewell)
{
    carrier_close(carrier_new(mta, link, epoch, NULL, NULL), farewell);
}

void carrier_establish(struct carrier *carrier, const struct seal *seal, const struct terms *terms,
                       bool receives)
{
    struct parcel *parcel = parcel_new(carrier);
    parcel->receives = receives;
    parcel->seal = *seal;
    parcel->packet.terms = *terms;
    loop_post(carrier->transmit, &parcel->task, on_establish);
}

void carrier_expect_notes(struct carrier *carrier)
{
    loop_post(carrier->transmit, &parcel_new(carrier)->task, on_notes_expected);
}

void carrier_send(struct carrier *carrier, struct packet *packet)
{
    struct parcel *parcel = parcel_new(carrier);
    carrier->unsent_note_bytes += packet->note.span.length;
    parcel->packet = *packet;
    *packet = (struct packet){0};
    loop_post(carrier->transmit, &parcel->task, on_send);
}

void carrier_probe(struct carrier *carrier)
{
    loop_post(carrier->transmit, &parcel_new(carrier)->task, on_probe);
}

struct carrier_report carrier_report(const struct carrier *carrier)
{
    int64_t last_heard_ms = carrier->last_heard_ms;
    return (struct carrier_report){carrier->send_buffer_bytes, carrier->receive_buffer_bytes,
                                   clock_steady_ms() - last_heard_ms, carrier->unsent_note_bytes};
}

void carrier_close(struct carrier *carrier, struct farewell farewell)
{
    if (carrier == NULL)
        return;
    struct parcel *parcel = parcel_new(carrier);
    carrier->handler = NULL;
    parcel->packet.type = PACKET_CLOSE;
    parcel->packet.farewell = farewell;
    loop_post(carrier->transmit, &parcel->task, on_close);
}

void carriers_hurry(struct mta *mta)
{
    LIST_EACH (carrier, &mta->carriers, struct carrier, node) {
        carrier->holds++;
        loop_post(carrier->transmit, &parcel_new(carrier)->task, on_hurry);
    }
}
