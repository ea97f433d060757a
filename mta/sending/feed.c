#include "mta/sending/feed.h"

#include "message/presentation.h"
#include "qmgr/client/get/get.h"

#include <stdlib.h>

#define BATCH_FULL_BYTES (256 * KIB)
#define MAX_BYTES_IN_FLIGHT (8 * MIB)

/* A prepared batch, from when it waits for the journal until it is confirmed. */
struct flight {
    struct list_node node;
    struct feed *feed;
    uint64_t number;
    size_t bytes;
    struct packet packet;
    struct commit_wait journalled;
};

struct feed {
    struct feed_plan plan;
    struct client *client;
    uint64_t last_sent;
    struct list flights;
    size_t bytes_in_flight;

    struct packet gathering;
    size_t gathered_bytes;
    size_t batch_messages; /* The most that this one may hold. */
    bool is_blocked;       /* By an obstacle, which is reported once nothing is in flight. */
    struct get get;
    struct task step;
};

static void send_flight(struct commit_wait *wait)
{
    struct flight *flight = QM_OWNER(wait, struct flight, journalled);
    flight->feed->last_sent = flight->number;
    carrier_send(flight->feed->plan.carrier, &flight->packet);
}

static void close_batch(struct feed *feed)
{
    struct flight *flight = NEW(struct flight);
    *flight = (struct flight){.feed = feed,
                              .number = ++feed->plan.last.number,
                              .bytes = feed->gathered_bytes,
                              .packet = feed->gathering};
    flight->packet.type = PACKET_BATCH;
    flight->packet.id = feed->plan.last;
    feed->gathering = (struct packet){0};
    feed->gathered_bytes = 0;
    feed->batch_messages = QM_MIN(2 * feed->batch_messages, feed->plan.terms.batch_messages);
    feed->bytes_in_flight += flight->bytes;
    list_append(&feed->flights, &flight->node);
    ledger_prepare(feed->plan.ledger, feed->client, &feed->plan.last);
    if (!appender_await(feed->client->qmgr->appender, &flight->journalled,
                        feed->client->reveal_index, send_flight))
        send_flight(&flight->journalled);
}

static void describe_obstacle(const struct feed *feed, struct fault *fault)
{
    const struct get *get = &feed->get;
    const char *queue = feed->plan.queue->queue->object->name;
    if (get->reason == MQRC_TRUNCATED_MSG_FAILED)
        fault_set(fault, QM_TOO_BIG,
                  "a message on %s has %zu bytes, and the channel's MAXMSGL is %u", queue,
                  transmission_length(get->delivery.message), feed->plan.terms.max_message_bytes);
    else
        fault_set(fault, QM_IO, "%s", client_cause(feed->client));
}

/* Returns false if the feed is stuck, and so freed. What precedes an obstacle is sent first. */
static bool take_outcome(struct feed *feed)
{
    struct get *get = &feed->get;
    if (get->reason == MQRC_NONE) {
        *ARRAY_ADD(&feed->gathering.messages) = get->delivery.message;
        feed->gathered_bytes += message_footprint(get->delivery.message);
        if (feed->gathering.messages.count >= feed->batch_messages ||
            feed->gathered_bytes >= BATCH_FULL_BYTES)
            close_batch(feed);
        return true;
    }
    struct fault fault;
    describe_obstacle(feed, &fault);
    delivery_free(&get->delivery);
    if (feed->gathering.messages.count > 0) {
        close_batch(feed);
        return true;
    }
    feed->is_blocked = true;
    if (feed->flights.count > 0)
        return true;
    feed->plan.stuck(feed->plan.owner, fault.text);
    return false;
}

static bool may_gather(const struct feed *feed)
{
    return !get_is_parked(&feed->get) && !feed->is_blocked &&
           feed->plan.last.number < feed->plan.credit &&
           feed->bytes_in_flight < MAX_BYTES_IN_FLIGHT;
}

static void on_got(struct get *get);

/* Waits for the first message of a batch, and then takes only those that are already there. */
static void gather(struct feed *feed)
{
    while (may_gather(feed)) {
        struct get_request request = {
            .options = MQGMO_SYNCPOINT | (feed->gathering.messages.count == 0 ? MQGMO_WAIT : 0),
            .wait_ms = MQWI_UNLIMITED,
            .is_for_channel = true,
            .buffer_bytes = feed->plan.terms.max_message_bytes,
        };
        if (!get_start(&feed->get, feed->plan.queue, &request, on_got) || !take_outcome(feed))
            return;
    }
}

static void on_step(struct task *task)
{
    gather(QM_OWNER(task, struct feed, step));
}

static void on_got(struct get *get)
{
    struct feed *feed = QM_OWNER(get, struct feed, get);
    if (take_outcome(feed))
        gather(feed);
}

static void free_flight(struct flight *flight)
{
    flight->feed->bytes_in_flight -= flight->bytes;
    list_remove(&flight->node);
    commit_wait_cancel(&flight->journalled);
    packet_clear(&flight->packet);
    free(flight);
}

struct feed *feed_start(const struct feed_plan *plan)
{
    struct feed *feed = NEW(struct feed);
    feed->plan = *plan;
    feed->client = plan->queue->client;
    feed->last_sent = plan->last.number;
    feed->batch_messages = plan->starts_small ? 1 : plan->terms.batch_messages;
    loop_defer(feed->client->qmgr->loop, &feed->step, on_step);
    return feed;
}

void feed_confirm(struct feed *feed, uint64_t number, uint64_t credit)
{
    LIST_EACH (flight, &feed->flights, struct flight, node)
        if (flight->number <= number)
            free_flight(flight);
    feed->plan.credit = QM_MAX(feed->plan.credit, credit);
    feed->is_blocked = false;
    loop_defer(feed->client->qmgr->loop, &feed->step, on_step);
}

uint64_t feed_last_sent(const struct feed *feed)
{
    return feed->last_sent;
}

void feed_free(struct feed *feed)
{
    if (feed == NULL)
        return;
    get_cancel(&feed->get);
    loop_cancel_deferred(&feed->step);
    unit_return(feed->client->syncpoint);
    packet_clear(&feed->gathering);
    LIST_EACH (flight, &feed->flights, struct flight, node)
        free_flight(flight);
    free(feed);
}
