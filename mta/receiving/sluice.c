#include "mta/receiving/sluice.h"

#include "base/clock.h"
#include "base/text.h"
#include "mta/receiving/intake.h"
#include "qmgr/object/catalog.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LOW_WATER_PERCENT = 80, SHORTEST_RETRY_MS = 10, STUCK_RETRY_MS = 1000 };

struct arrival {
    struct list_node node;
    struct packet batch;
    size_t bytes;
    int64_t arrived_ms;
};

static void discard(struct sluice *sluice, struct arrival *arrival)
{
    sluice->held_bytes -= arrival->bytes;
    list_remove(&arrival->node);
    packet_clear(&arrival->batch);
    free(arrival);
}

static void stop_waiting(struct sluice *sluice)
{
    timer_cancel(&sluice->timer);
    room_wait_cancel(&sluice->room);
    turn_cancel(&sluice->pace);
}

static bool is_waiting(const struct sluice *sluice)
{
    return sluice->timer.event != NULL || turn_is_awaited(&sluice->pace);
}

void sluice_close(struct sluice *sluice)
{
    stop_waiting(sluice);
    LIST_EACH (arrival, &sluice->arrivals, struct arrival, node)
        discard(sluice, arrival);
}

static void advance(struct sluice *sluice);

static void on_timer(struct timer *timer)
{
    struct sluice *sluice = QM_OWNER(timer, struct sluice, timer);
    sluice->tries += sluice->obstacle.text[0] != '\0';
    advance(sluice);
}

static void on_room(struct task *task)
{
    advance(QM_OWNER(task, struct sluice, room.task));
}

static void on_pace(struct turn *turn)
{
    advance(QM_OWNER(turn, struct sluice, pace));
}

static void set_obstacle(struct sluice *sluice, const char *cause)
{
    if (text_equal(sluice->obstacle.text, cause))
        return;
    TEXT_COPY(sluice->obstacle.text, cause);
    sluice->handler->obstructed(sluice);
}

static void commit(struct sluice *sluice, struct arrival *arrival, const struct intake *intake)
{
    const struct packet *batch = &arrival->batch;
    if (!batch->is_fast)
        history_record(sluice->history, sluice->client->syncpoint, &batch->id);
    client_commit(sluice->client);
    sluice->history->seen = batch->id;
    sluice->number = batch->id.number;
    sluice->batches++;
    sluice->messages += batch->messages.count;
    sluice->least_room = intake->least_room;
    sluice->tries = 0;
    if (intake->pause_ms > 0)
        timer_set(&sluice->timer, sluice->client->qmgr->loop, intake->pause_ms, on_timer);
    else if (intake->last_queue != NULL)
        turn_keeps_pace(&sluice->pace, intake->last_queue, arrival->bytes / batch->messages.count,
                        on_pace);
    discard(sluice, arrival);
    set_obstacle(sluice, "");
    sluice->handler->stored(sluice);
}

/* A full queue must drain to its low-water mark, or the channel would stop and start at each get.
 */
static void wait_for(struct sluice *sluice, const struct intake *intake, const char *cause,
                     int64_t retry_ms)
{
    struct queue *queue = intake->full_queue;
    timer_set(&sluice->timer, sluice->client->qmgr->loop, retry_ms, on_timer);
    if (queue != NULL) {
        size_t limit = (size_t)object_number(queue->object, ATTR_MAXDEPTH);
        room_await(&sluice->room, queue,
                   QM_MAX(intake->count, limit - limit * LOW_WATER_PERCENT / 100), on_room);
    }
    set_obstacle(sluice, cause);
}

/* Patience lasts for as long as somebody takes messages from the full queue, however slowly. */
static bool has_lost_patience(struct sluice *sluice, const struct intake *intake)
{
    if (intake->full_queue != NULL && intake->full_queue->last_get_ms != sluice->last_progress_ms) {
        sluice->last_progress_ms = intake->full_queue->last_get_ms;
        sluice->tries = 0;
    }
    return sluice->tries >= (uint64_t)object_number(intake->channel, ATTR_MRRTY);
}

/* Returns false if the sluice has been closed. */
static bool attempt(struct sluice *sluice, struct arrival *arrival)
{
    struct intake first = {.client = sluice->client,
                           .channel =
                               catalog_find(sluice->client->qmgr, FAMILY_CHANNEL, sluice->channel),
                           .liaison = sluice->liaison,
                           .terms = &sluice->terms,
                           .waited_ms = clock_steady_ms() - arrival->arrived_ms};
    struct intake second = first, *last = &first;
    first.is_patient = true;
    enum intake_verdict verdict = intake_store(&first, &arrival->batch);
    if (verdict == INTAKE_WAIT && has_lost_patience(sluice, &first))
        verdict = intake_store(last = &second, &arrival->batch);
    if (verdict == INTAKE_TOO_MANY)
        sluice->history->batch_limit = (uint32_t)last->count;
    if (verdict == INTAKE_TOO_MANY || (verdict == INTAKE_STUCK && last->stored > 0)) {
        sluice->handler->outgrown(sluice, last->cause.text);
        return false;
    }
    int64_t retry_ms = QM_MAX(object_number(first.channel, ATTR_MRTMR), SHORTEST_RETRY_MS);
    if (verdict == INTAKE_STORED)
        commit(sluice, arrival, last);
    else
        wait_for(sluice, &first, last->cause.text,
                 verdict == INTAKE_STUCK ? STUCK_RETRY_MS : retry_ms);
    return true;
}

static void advance(struct sluice *sluice)
{
    stop_waiting(sluice);
    struct arrival *next;
    do
        next = LIST_HEAD_OF(&sluice->arrivals, struct arrival, node);
    while (next != NULL && next->batch.id.number == sluice->number + 1 && attempt(sluice, next) &&
           !is_waiting(sluice));
}

qm_status sluice_add(struct sluice *sluice, struct packet *batch, struct fault *fault)
{
    uint64_t number = batch->id.number;
    struct arrival *later = LIST_HEAD_OF(&sluice->arrivals, struct arrival, node);
    while (later != NULL && later->batch.id.number < number)
        later = LIST_OWNER(later->node.next, struct arrival, node);
    if (number <= sluice->number || (later != NULL && later->batch.id.number == number))
        return fault_set(fault, QM_MALFORMED, "batch %" PRIu64 " is out of turn after %" PRIu64,
                         number, sluice->number);
    if (sluice->held_bytes > WINDOW_BYTES + sluice->terms.max_message_bytes + BATCH_SLACK_BYTES)
        return fault_set(fault, QM_TOO_BIG,
                         "the sender has sent more than it may leave unconfirmed");
    struct arrival *arrival = NEW(struct arrival);
    *arrival = (struct arrival){.batch = *batch, .arrived_ms = clock_steady_ms()};
    *batch = (struct packet){0};
    for (size_t i = 0; i < arrival->batch.messages.count; i++)
        arrival->bytes += message_footprint(arrival->batch.messages.items[i]);
    sluice->held_bytes += arrival->bytes;
    list_insert_before(&sluice->arrivals, later == NULL ? NULL : &later->node, &arrival->node);
    if (!is_waiting(sluice))
        advance(sluice);
    return QM_OK;
}
