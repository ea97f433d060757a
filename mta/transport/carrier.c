#include "mta/transport/carrier.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* What a batch may hold besides the body of its last message. */
#define BATCH_SLACK_BYTES (FRAME_MAX_BYTES - MESSAGE_MAX_BYTES)

enum { LINGER_MS = 2000, HURRIED_LINGER_MS = 50, HEARTBEAT_GRACE_MS = 5000 };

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
    bool is_established, is_closed;
    int64_t heartbeat_ms, last_sent_ms, last_heard_ms;
    struct timer timer;
};

/* One hand-over between the core and the transmit thread. */
struct parcel {
    struct task task;
    struct carrier *carrier;
    struct packet packet;
    struct seal seal;
    bool is_refusal;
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
    if (carrier->handler != NULL && parcel->is_refusal)
        carrier->handler->refused(carrier->owner, parcel->packet.cause);
    else if (carrier->handler != NULL && parcel->packet.type == PACKET_CLOSE)
        carrier->handler->ended(carrier->owner, parcel->packet.cause);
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
    parcel->is_refusal = is_refusal;
    parcel->packet.type = PACKET_CLOSE;
    TEXT_COPY(parcel->packet.cause, cause);
    loop_post(carrier->mta->qmgr->loop, &parcel->task, deliver);
}

static void on_link_ended(void *owner, const struct link_end *end)
{
    struct carrier *carrier = owner;
    if (!carrier->is_closed)
        report_end(carrier, end->is_violation, end->cause);
    drop_link(carrier);
}

/* Returns false once nothing more should be read. A bad frame stays, and blocks those behind it. */
static bool take_frame(struct carrier *carrier, const struct frame *frame)
{
    struct parcel *parcel = parcel_new(carrier);
    struct packet *packet = &parcel->packet;
    struct fault fault;
    qm_status status = packet_decode(frame, &carrier->seal, packet, &fault);
    bool is_farewell = status == QM_OK && packet->type == PACKET_CLOSE;
    if (is_farewell)
        status = fault_set(&fault, QM_IO, "the partner said: %s", packet->cause);
    else if (status == QM_OK && memcmp(packet->id.epoch, carrier->epoch, EPOCH_BYTES) != 0)
        status = fault_set(&fault, QM_MALFORMED, "a frame belongs to another epoch");
    bool goes_on = status == QM_OK;
    if (!goes_on)
        report_end(carrier, !is_farewell, fault.text);
    if (goes_on && packet->type != PACKET_HEARTBEAT)
        loop_post(carrier->mta->qmgr->loop, &parcel->task, deliver);
    else
        parcel_free(parcel);
    return goes_on;
}

static void on_link_readable(void *owner)
{
    struct carrier *carrier = owner;
    carrier->last_heard_ms = clock_steady_ms();
    for (struct frame frame; link_peek(carrier->link, &frame) && take_frame(carrier, &frame);)
        link_consume(carrier->link);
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

static void on_start(struct task *task)
{
    static const struct link_handler handler = {.readable = on_link_readable,
                                                .ended = on_link_ended};
    struct carrier *carrier = QM_OWNER(task, struct carrier, start);
    link_attach(carrier->link, carrier->transmit, &handler, carrier);
    timer_set(&carrier->timer, carrier->transmit, LOGIN_TIME_MS, on_timer);
}

static void on_establish(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    struct carrier *carrier = parcel->carrier;
    carrier->seal = parcel->seal;
    carrier->seal.key = carrier->link == NULL ? NULL : stream_own_key(link_stream(carrier->link));
    carrier->is_established = true;
    carrier->heartbeat_ms = parcel->packet.terms.heartbeat_seconds * INT64_C(1000);
    carrier->last_heard_ms = clock_steady_ms();
    timer_cancel(&carrier->timer);
    if (carrier->link != NULL && carrier->seal.signer != NULL)
        link_set_limit(carrier->link, parcel->packet.terms.max_message_bytes + BATCH_SLACK_BYTES);
    if (carrier->link != NULL && carrier->heartbeat_ms > 0)
        timer_set(&carrier->timer, carrier->transmit, carrier->heartbeat_ms / 2, on_timer);
    parcel_free(parcel);
}

static void on_send(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    write_packet(parcel->carrier, &parcel->packet);
    parcel_free(parcel);
}

static void on_close(struct task *task)
{
    struct parcel *parcel = QM_OWNER(task, struct parcel, task);
    struct carrier *carrier = parcel->carrier;
    carrier->is_closed = true;
    if (carrier->link == NULL || parcel->packet.cause[0] == '\0') {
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
                                .link = link};
    memcpy(carrier->epoch, epoch, EPOCH_BYTES);
    list_append(&mta->carriers, &carrier->node);
    loop_post(carrier->transmit, &carrier->start, on_start);
    return carrier;
}

void carrier_establish(struct carrier *carrier, const struct seal *seal, const struct terms *terms)
{
    struct parcel *parcel = parcel_new(carrier);
    parcel->seal = *seal;
    parcel->packet.terms = *terms;
    loop_post(carrier->transmit, &parcel->task, on_establish);
}

void carrier_send(struct carrier *carrier, struct packet *packet)
{
    struct parcel *parcel = parcel_new(carrier);
    parcel->packet = *packet;
    *packet = (struct packet){0};
    loop_post(carrier->transmit, &parcel->task, on_send);
}

void carrier_close(struct carrier *carrier, const char *cause)
{
    if (carrier == NULL)
        return;
    struct parcel *parcel = parcel_new(carrier);
    carrier->handler = NULL;
    parcel->packet.type = PACKET_CLOSE;
    TEXT_COPY(parcel->packet.cause, cause == NULL ? "" : cause);
    loop_post(carrier->transmit, &parcel->task, on_close);
}

void carriers_hurry(struct mta *mta)
{
    LIST_EACH (carrier, &mta->carriers, struct carrier, node) {
        carrier->holds++;
        loop_post(carrier->transmit, &parcel_new(carrier)->task, on_hurry);
    }
}
