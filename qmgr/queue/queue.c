#include "qmgr/queue/queue.h"

#include "base/clock.h"
#include "base/log.h"
#include "qmgr/client/upkeep/attend.h"
#include "qmgr/exchange/queue/scale.h"
#include "qmgr/queue/pager.h"
#include "qmgr/queue/room.h"
#include "qmgr/state/checkpoint.h"

#include <stdlib.h>

struct queue *queue_new(struct qmgr *qmgr, struct object *object, uint64_t id)
{
    struct queue *queue = NEW(struct queue);
    queue->qmgr = qmgr;
    queue->object = object;
    queue->id = id;
    return queue;
}

static void discard_run(struct queue *queue, struct run *run)
{
    lane_remove(queue->lanes[run->priority], run);
    pager_forget(queue->qmgr->pager, run);
    checkpoint_forget(queue->qmgr->checkpointer, run);
    run_free(run);
}

void queue_free(struct queue *queue)
{
    if (queue == NULL)
        return;
    QM_ASSERT(queue->particular_gets.count == 0 && queue->general_gets.count == 0);
    loop_cancel_deferred(&queue->stir);
    list_remove(&queue->lacks_process);
    room_call(queue, true);
    for (unsigned priority = 0; priority < LANE_COUNT; priority++) {
        struct lane *lane = queue->lanes[priority];
        for (struct run *run; lane != NULL && (run = lane_last(lane)) != NULL;)
            discard_run(queue, run);
        lane_free(lane);
    }
    free(queue);
}

struct lane *queue_lane(struct queue *queue, unsigned priority)
{
    if (queue->lanes[priority] == NULL)
        queue->lanes[priority] = lane_new();
    return queue->lanes[priority];
}

bool queue_find(const struct queue *queue, unsigned priority, uint64_t number, struct place *out)
{
    return queue->lanes[priority] != NULL && lane_find(queue->lanes[priority], number, out);
}

static void note_change(struct place place)
{
    if (place_is_persistent(place))
        checkpoint_note_change(place.run->queue->qmgr->checkpointer, place.run);
}

struct place queue_add(struct queue *queue, unsigned priority, uint64_t number,
                       struct message *message)
{
    struct lane *lane = queue_lane(queue, priority);
    QM_ASSERT(number >= lane->next_number);
    lane->next_number = number + 1;
    struct run *run = lane_last(lane);
    if (run == NULL || !run_has_room(run, number, message)) {
        if (run != NULL)
            pager_seal(queue->qmgr->pager, run);
        run = run_new(queue, priority, number);
        lane_append(lane, run);
    }
    struct place place = {run, (unsigned)(number - run->first_number)};
    pager_add(queue->qmgr->pager, place, message);
    queue_count_in_depth(place, true);
    scale_add(place);
    note_change(place);
    return place;
}

void queue_adopt(struct queue *queue, struct run *run)
{
    struct lane *lane = queue_lane(queue, run->priority);
    size_t count = bitmap_count(run->present);
    lane_append(lane, run);
    lane->next_number = run->first_number + run->used_slots;
    lane->depth += count;
    queue->depth += count;
    queue->available += count;
}

void queue_show(struct place place, uint64_t commit_index)
{
    struct run *run = place.run;
    struct lane *lane = run->queue->lanes[run->priority];
    QM_ASSERT(bitmap_has(&run->hidden, place.slot));
    bitmap_set(&run->hidden, place.slot, false);
    run->commit_index = QM_MAX(run->commit_index, commit_index);
    if (run->slots != NULL && commit_index != 0)
        run->slots[place.slot].commit_index = commit_index;
    run->queue->available++;
    scale_add(place);
    lane->lowest_shown = QM_MIN(lane->lowest_shown, place_number(place));
    queue_stir(run->queue, STIR_SHOWN);
}

void queue_hide(struct place place)
{
    QM_ASSERT(!bitmap_has(&place.run->hidden, place.slot));
    bitmap_set(&place.run->hidden, place.slot, true);
    place.run->queue->available--;
    scale_subtract(place);
}

void queue_count_in_depth(struct place place, bool counted)
{
    struct queue *queue = place.run->queue;
    size_t change = counted ? 1 : (size_t)-1;
    queue->depth += change;
    queue->lanes[place.run->priority]->depth += change;
    if (!counted && queue->room_waits.count > 0)
        queue_stir(queue, STIR_ROOM);
}

void queue_count_backout(struct place place)
{
    run_set_backout_count(place.run, place.slot, place_backout_count(place) + 1);
    note_change(place);
}

void queue_remove(struct place place)
{
    struct queue *queue = place.run->queue;
    QM_ASSERT(bitmap_has(&place.run->hidden, place.slot));
    note_change(place);
    scale_forget(place);
    pager_remove(queue->qmgr->pager, place);
    if (bitmap_is_empty(place.run->present))
        discard_run(queue, place.run);
}

static void attend(struct task *task)
{
    struct queue *queue = QM_OWNER(task, struct queue, stir);
    unsigned causes = queue->stir_causes;
    queue->stir_causes = 0;
    room_call(queue, causes & STIR_CHANGED);
    attend_queue(queue, causes);
}

void queue_stir(struct queue *queue, enum stir_cause cause)
{
    if (!queue->qmgr->is_active)
        return;
    queue->stir_causes |= cause;
    loop_defer(queue->qmgr->loop, &queue->stir, attend);
}

int64_t queue_oldest_age_ms(const struct queue *queue)
{
    int64_t now_ms = clock_wall_ms(), oldest_ms = now_ms;
    for (unsigned priority = 0; priority < LANE_COUNT; priority++) {
        const struct run *run =
            queue->lanes[priority] == NULL ? NULL : lane_run_from(queue->lanes[priority], 0);
        if (run != NULL)
            oldest_ms =
                QM_MIN(oldest_ms, run->slots == NULL
                                      ? run->opened_ms
                                      : run->slots[bitmap_next(&run->present, 0)].arrived_ms);
    }
    return now_ms - oldest_ms;
}

void queue_rewind(struct queue *queue)
{
    for (unsigned priority = 0; priority < LANE_COUNT; priority++)
        if (queue->lanes[priority] != NULL)
            queue->lanes[priority]->lowest_shown = 0;
    queue_stir(queue, STIR_SHOWN);
}
