#include "mta/sending/feed.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread/alarm.h"
#include "message/presentation.h"
#include "mta/undeliverable.h"
#include "qmgr/client/get/get.h"

#include <stdlib.h>

/* Under MAXRATE it rests for at least this long, so that batches are still worth their signature.
 */
enum { SHORTEST_REST_MS = 10, OBSTACLE_RETRY_MS = 1000 };

/* A batch, from when it waits for the journal until it is confirmed. */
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
    bool is_blocked;

    struct packet gathering;
    size_t gathered_bytes;
    bool has_durable;
    size_t batch_messages; /* The most that this one may hold. */
    int64_t due_us;        /* When it must leave, full or not. */
    struct alarm due;

    struct get get;
    bool takes_any_length;
    struct fault obstacle;
    struct task step;
    struct timer rest;
};

static void send_flight(struct commit_wait *wait)
{
    struct flight *flight = QM_OWNER(wait, struct flight, journalled);
    struct feed *feed = flight->feed;
    feed->last_sent = QM_MAX(feed->last_sent, flight->number);
    bundle_send(feed->plan.bundle, &flight->packet);
    feed->plan.sent(feed->plan.owner);
}

static void close_batch(struct feed *feed)
{
    if (feed->gathering.messages.count == 0)
        return;
    struct flight *flight = NEW(struct flight);
    *flight = (struct flight){.feed = feed,
                              .number = ++feed->plan.last.number,
                              .bytes = feed->gathered_bytes,
                              .packet = feed->gathering};
    flight->packet.type = PACKET_BATCH;
    flight->packet.id = feed->plan.last;
    flight->packet.is_fast = feed->plan.terms.is_fast && !feed->has_durable;
    feed->gathering = (struct packet){0};
    feed->gathered_bytes = 0;
    feed->has_durable = false;
    feed->batch_messages = QM_MIN(2 * feed->batch_messages, feed->plan.terms.batch_messages);
    feed->bytes_in_flight += flight->bytes;
    list_append(&feed->flights, &flight->node);
    ledger_prepare(feed->plan.ledger, feed->client, &feed->plan.last, flight->packet.is_fast);
    if (!appender_await(feed->client->qmgr->appender, &flight->journalled,
                        feed->client->reveal_index, send_flight))
        send_flight(&flight->journalled);
}

static void gather(struct feed *feed);

static void on_step(struct task *task)
{
    gather(QM_OWNER(task, struct feed, step));
}

static void on_rested(struct timer *timer)
{
    gather(QM_OWNER(timer, struct feed, rest));
}

static void set_obstacle(struct feed *feed, const char *cause)
{
    if (cause[0] != '\0')
        timer_set(&feed->rest, feed->client->qmgr->loop, OBSTACLE_RETRY_MS, on_rested);
    if (text_equal(feed->obstacle.text, cause))
        return;
    TEXT_COPY(feed->obstacle.text, cause);
    feed->plan.obstructed(feed->plan.owner);
}

/* The message is alone in the unit of work. */
static void dispose_of_long(struct feed *feed, const struct message *original)
{
    struct undeliverable undeliverable = {.message = message_copy(original),
                                          .destination = *original->route,
                                          .reason = MQRC_MSG_TOO_BIG_FOR_CHANNEL};
    fault_set(&undeliverable.cause, QM_TOO_BIG,
              "a message on %s has %zu bytes, and the channel's MAXMSGL is %u",
              feed->plan.queue->queue->object->name, transmission_length(original),
              feed->plan.terms.max_message_bytes);
    if (undeliverable.message != NULL)
        undeliverable.message->descriptor.Expiry = message_expiry_left(original, clock_wall_ms());
    bool is_gone = undeliverable.message != NULL &&
                   undeliverable_dispose(&undeliverable, feed->client, feed->plan.channel,
                                         feed->plan.terms.is_fast);
    message_release(undeliverable.message);
    if (is_gone) {
        client_commit(feed->client);
        log_warning(feed->plan.channel->name, "%s", undeliverable.cause.text);
    } else {
        unit_return(feed->client->syncpoint);
    }
    set_obstacle(feed, is_gone ? "" : undeliverable.cause.text);
}

static void add_message(struct feed *feed, struct message *message)
{
    const struct tuning *tuning = bundle_tuning(feed->plan.bundle);
    if (feed->gathering.messages.count == 0 && tuning->delay_us > 0)
        feed->due_us = clock_steady_us() + (int64_t)tuning->delay_us;
    *ARRAY_ADD(&feed->gathering.messages) = message;
    feed->gathered_bytes += message_footprint(message);
    feed->has_durable |= message_is_durable(message);
    set_obstacle(feed, "");
    object_take_token(feed->plan.channel);
    if (feed->gathering.messages.count >= feed->batch_messages ||
        feed->gathered_bytes >= tuning->block_bytes)
        close_batch(feed);
}

/* What precedes an obstacle is sent first. */
static void take_outcome(struct feed *feed)
{
    struct get *get = &feed->get;
    struct message *message = get->delivery.message;
    feed->takes_any_length = false;
    if (get->reason == MQRC_NONE &&
        transmission_length(message) <= feed->plan.terms.max_message_bytes) {
        add_message(feed, message);
        return;
    }
    if (get->reason == MQRC_NONE)
        dispose_of_long(feed, message);
    else if (feed->gathering.messages.count > 0)
        close_batch(feed);
    else if (get->reason == MQRC_TRUNCATED_MSG_FAILED)
        feed->takes_any_length = true;
    else
        set_obstacle(feed, client_cause(feed->client));
    delivery_free(&get->delivery);
}

static bool may_gather(struct feed *feed)
{
    if (get_is_parked(&feed->get) || feed->rest.event != NULL)
        return false;
    if (feed->gathering.messages.count == 0 &&
        (feed->is_blocked || feed->plan.last.number >= feed->plan.credit ||
         feed->bytes_in_flight >= WINDOW_BYTES))
        return false;
    const struct bucket *bucket = &feed->plan.channel->bucket;
    int64_t wait_ms = bucket->next_token_ns == 0 ? 0 : bucket_wait_ms(bucket, clock_steady_ms());
    if (wait_ms > 0) {
        close_batch(feed);
        timer_set(&feed->rest, feed->client->qmgr->loop, QM_MAX(wait_ms, SHORTEST_REST_MS),
                  on_rested);
    }
    return wait_ms == 0;
}

static void on_got(struct get *get)
{
    struct feed *feed = QM_OWNER(get, struct feed, get);
    take_outcome(feed);
    gather(feed);
}

/* It may be left over from a batch that has since filled. */
static void on_due(struct alarm *alarm)
{
    struct feed *feed = QM_OWNER(alarm, struct feed, due);
    if (feed->gathering.messages.count == 0)
        return;
    get_cancel(&feed->get);
    close_batch(feed);
    gather(feed);
}

/* Waits for the first message of a batch. For the others it waits only until the batch is due. */
static void gather(struct feed *feed)
{
    while (may_gather(feed)) {
        bool is_first = feed->gathering.messages.count == 0;
        int64_t left_us = is_first || feed->due_us == 0 ? 0 : feed->due_us - clock_steady_us();
        struct get_request request = {
            .options = MQGMO_SYNCPOINT | (is_first || left_us > 0 ? MQGMO_WAIT : 0),
            .wait_ms = MQWI_UNLIMITED,
            .is_for_channel = true,
            .buffer_bytes =
                feed->takes_any_length ? FRAME_MAX_BYTES : feed->plan.terms.max_message_bytes,
        };
        if (get_start(&feed->get, feed->plan.queue, &request, on_got)) {
            take_outcome(feed);
        } else if (is_first && feed->plan.queue->queue->available == 0) {
            set_obstacle(feed, "");
        } else if (left_us > 0 &&
                   !alarm_set(&feed->due, feed->client->qmgr->loop, left_us, on_due)) {
            get_cancel(&feed->get);
            close_batch(feed);
        }
    }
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
    feed_block(feed, false);
    return feed;
}

void feed_confirm(struct feed *feed, uint64_t number, uint64_t credit)
{
    LIST_EACH (flight, &feed->flights, struct flight, node)
        if (flight->number <= number)
            free_flight(flight);
    feed->plan.credit = QM_MAX(feed->plan.credit, credit);
    feed_block(feed, feed->is_blocked);
}

void feed_block(struct feed *feed, bool is_blocked)
{
    feed->is_blocked = is_blocked;
    if (is_blocked && feed->gathering.messages.count == 0)
        get_cancel(&feed->get);
    loop_defer(feed->client->qmgr->loop, &feed->step, on_step);
}

uint64_t feed_last_sent(const struct feed *feed)
{
    return feed->last_sent;
}

const char *feed_obstacle(const struct feed *feed)
{
    return feed->obstacle.text;
}

void feed_free(struct feed *feed)
{
    if (feed == NULL)
        return;
    get_cancel(&feed->get);
    loop_cancel_deferred(&feed->step);
    timer_cancel(&feed->rest);
    alarm_free(&feed->due);
    unit_return(feed->client->syncpoint);
    packet_clear(&feed->gathering);
    LIST_EACH (flight, &feed->flights, struct flight, node)
        free_flight(flight);
    free(feed);
}
