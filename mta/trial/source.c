#include "mta/trial/source.h"

#include "base/clock.h"
#include "base/thread/alarm.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 20000 };
#define SECOND_US INT64_C(1000000)

struct flight {
    struct list_node node;
    uint64_t number;
    size_t messages;
};

/* How far the confirms had got. */
struct mark {
    int64_t time_us;
    size_t messages, batches;
};

struct source {
    struct loop *loop;
    struct bundle *bundle;
    const struct trial_plan *plan;
    struct message *message;
    uint64_t number, credit;
    struct list flights;
    size_t taken; /* Messages, since the start. */

    struct packet gathering;
    int64_t due_us;
    struct alarm alarm;
    struct timer late_alarm;

    int64_t start_us;
    struct mark first, last; /* The first confirm after the warm-up, and the latest. */
    bool is_complete;
    ARRAY(int64_t) latencies_us;
};

/* At a set rate a message is put on time, however late it is taken. */
static int64_t put_time_us(const struct source *source, size_t position)
{
    size_t rate = source->plan->rate;
    return source->start_us + (rate == 0 ? 0 : (int64_t)position * SECOND_US / (int64_t)rate);
}

static void close_batch(struct source *source)
{
    struct flight *flight = NEW(struct flight);
    flight->number = ++source->number;
    flight->messages = source->gathering.messages.count;
    list_append(&source->flights, &flight->node);
    source->gathering.type = PACKET_BATCH;
    source->gathering.id.number = flight->number;
    bundle_send(source->bundle, &source->gathering);
}

static void add_message(struct source *source, int64_t now_us)
{
    const struct trial_plan *plan = source->plan;
    if (source->gathering.messages.count == 0)
        source->due_us = now_us + (int64_t)plan->tuning.delay_us;
    *ARRAY_ADD(&source->gathering.messages) = message_retain(source->message);
    source->taken++;
    size_t count = source->gathering.messages.count;
    if (count >= plan->batch_messages ||
        count * message_footprint(source->message) >= plan->tuning.block_bytes)
        close_batch(source);
}

static bool may_gather(const struct source *source)
{
    size_t unconfirmed = source->taken - source->last.messages;
    return source->gathering.messages.count > 0 ||
           (source->number < source->credit &&
            unconfirmed * message_footprint(source->message) < WINDOW_BYTES);
}

static void gather(struct source *source);

static void on_alarm(struct alarm *alarm)
{
    gather(QM_OWNER(alarm, struct source, alarm));
}

static void on_late_alarm(struct timer *timer)
{
    gather(QM_OWNER(timer, struct source, late_alarm));
}

static void gather(struct source *source)
{
    int64_t now_us = clock_steady_us();
    while (may_gather(source)) {
        bool is_begun = source->gathering.messages.count > 0;
        int64_t next_us = put_time_us(source, source->taken);
        if (next_us <= now_us) {
            add_message(source, now_us);
        } else if (is_begun && source->due_us <= now_us) {
            close_batch(source);
        } else {
            int64_t wait_us = (is_begun ? QM_MIN(next_us, source->due_us) : next_us) - now_us;
            if (!alarm_set(&source->alarm, source->loop, wait_us, on_alarm))
                timer_set(&source->late_alarm, source->loop, wait_us / 1000 + 1, on_late_alarm);
            return;
        }
    }
}

struct source *source_start(struct loop *loop, struct bundle *bundle, const struct trial_plan *plan,
                            struct message *message, uint64_t credit)
{
    struct source *source = NEW(struct source);
    *source = (struct source){.loop = loop,
                              .bundle = bundle,
                              .plan = plan,
                              .message = message,
                              .credit = credit,
                              .start_us = clock_steady_us()};
    gather(source);
    return source;
}

static void land(struct source *source, struct flight *flight, int64_t now_us)
{
    const struct trial_plan *plan = source->plan;
    size_t stride = plan->rate * plan->measure_ms / 1000 / MOST_SAMPLES + 1;
    size_t end = source->last.messages + flight->messages;
    for (size_t i = source->last.messages; plan->rate > 0 && source->first.time_us != 0 && i < end;
         i++)
        if (i % stride == 0)
            *ARRAY_ADD(&source->latencies_us) = now_us - put_time_us(source, i);
    source->last = (struct mark){now_us, end, source->last.batches + 1};
    list_remove(&flight->node);
    free(flight);
}

/* Confirms come in bursts, so the measurement both begins and ends with one. Large batches on
 * parallel sockets arrive almost together, so it also takes in a whole round of those. */
static bool has_measured(const struct source *source)
{
    const struct trial_plan *plan = source->plan;
    size_t abreast = QM_MIN(plan->tuning.sockets, WINDOW_BYTES / plan->tuning.block_bytes);
    return source->last.time_us - source->first.time_us >= (int64_t)plan->measure_ms * 1000 &&
           (plan->rate > 0 || source->last.batches - source->first.batches >= abreast);
}

bool source_confirm(struct source *source, uint64_t number, uint64_t credit)
{
    const struct trial_plan *plan = source->plan;
    int64_t now_us = clock_steady_us();
    LIST_EACH (flight, &source->flights, struct flight, node)
        if (flight->number <= number)
            land(source, flight, now_us);
    if (source->first.time_us != 0)
        source->is_complete = has_measured(source);
    else if (source->last.time_us - source->start_us >= (int64_t)plan->warm_up_ms * 1000)
        source->first = source->last;
    source->credit = QM_MAX(source->credit, credit);
    if (!source->is_complete)
        gather(source);
    return source->is_complete;
}

static int compare_times(const void *first, const void *second)
{
    int64_t one = *(const int64_t *)first, other = *(const int64_t *)second;
    return (one > other) - (one < other);
}

void source_read(struct source *source, struct trial_figures *figures)
{
    struct mark first = source->first, last = source->last;
    if (!source->is_complete) {
        first = (struct mark){.time_us = source->start_us};
        last.time_us = clock_steady_us();
    }
    figures->elapsed_us = (size_t)(last.time_us - first.time_us);
    figures->messages = last.messages - first.messages;
    figures->batches = last.batches - first.batches;
    figures->bytes = figures->messages * source->plan->message_bytes;
    if (source->plan->rate == 0)
        return;
    /* With none confirmed, the oldest message shows the least that it takes. */
    if (source->latencies_us.count == 0)
        *ARRAY_ADD(&source->latencies_us) = last.time_us - put_time_us(source, last.messages);
    size_t count = source->latencies_us.count;
    qsort(source->latencies_us.items, count, sizeof(int64_t), compare_times);
    figures->median_us = (size_t)QM_MAX(source->latencies_us.items[count / 2], 0);
    figures->p99_us = (size_t)QM_MAX(source->latencies_us.items[count * 99 / 100], 0);
}

void source_free(struct source *source)
{
    if (source == NULL)
        return;
    LIST_EACH (flight, &source->flights, struct flight, node)
        free(flight);
    alarm_free(&source->alarm);
    timer_cancel(&source->late_alarm);
    packet_clear(&source->gathering);
    free(source->latencies_us.items);
    free(source);
}
