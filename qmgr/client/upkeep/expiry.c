#include "qmgr/client/upkeep/expiry.h"

#include "base/clock.h"
#include "qmgr/client/put/report.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/object/catalog.h"
#include "qmgr/queue/pager.h"

#include <stdlib.h>

enum { SLICE_STEPS = 2048, PAGING_PAUSE_MS = 100 };

struct sweeper {
    struct qmgr *qmgr;
    struct timer timer;
    ARRAY(uint64_t) queue_ids; /* Those still to sweep; the last is in hand. */
    unsigned priority;
    uint64_t number;
    bool awaits_run;
};

void expiry_discard(struct place place)
{
    if (warden_claims(place, DEATH_EXPIRED))
        return;
    struct qmgr *qmgr = place.run->queue->qmgr;
    struct unit *unit = unit_new(qmgr);
    unit_get(unit, place);
    report_event(qmgr, unit, place.run->slots[place.slot].message, MQFB_EXPIRATION);
    unit_commit(unit, (struct origin){0});
    unit_free(unit);
}

/* Returns how many it discarded. The run goes with its last message. */
static size_t sweep_run(struct run *run, int64_t now_ms)
{
    struct bitmap expired = {0};
    run->earliest_expiry_ms = 0;
    BITMAP_EACH (slot, &run->present) {
        int64_t at_ms = run->slots[slot].message->expires_at_ms;
        if (at_ms != 0 && at_ms <= now_ms && !bitmap_has(&run->hidden, slot))
            bitmap_set(&expired, slot, true);
        else if (at_ms != 0 && (run->earliest_expiry_ms == 0 || at_ms < run->earliest_expiry_ms))
            run->earliest_expiry_ms = at_ms;
    }
    BITMAP_EACH (slot, &expired)
        expiry_discard((struct place){run, slot});
    return bitmap_count(expired);
}

/* The next run of the queue in hand, or NULL when that queue is done. */
static struct run *next_run(struct sweeper *sweeper)
{
    struct queue *queue =
        catalog_queue_by_id(sweeper->qmgr, sweeper->queue_ids.items[sweeper->queue_ids.count - 1]);
    for (; queue != NULL && sweeper->priority < LANE_COUNT;
         sweeper->priority++, sweeper->number = 0) {
        const struct lane *lane = queue->lanes[sweeper->priority];
        struct run *run = lane == NULL ? NULL : lane_run_from(lane, sweeper->number);
        if (run != NULL)
            return run;
    }
    sweeper->queue_ids.count--;
    sweeper->priority = 0;
    sweeper->number = 0;
    return NULL;
}

static void sweep_slice(struct timer *timer)
{
    struct sweeper *sweeper = QM_OWNER(timer, struct sweeper, timer);
    int64_t now_ms = clock_wall_ms();
    enum residence residence = RUN_IN_MEMORY;
    for (size_t steps = 0;
         residence != RUN_ON_ITS_WAY && steps < SLICE_STEPS && sweeper->queue_ids.count > 0;
         steps++) {
        struct run *run = next_run(sweeper);
        if (run == NULL)
            continue;
        bool is_due = run->earliest_expiry_ms != 0 && run->earliest_expiry_ms <= now_ms;
        residence = is_due ? pager_request(sweeper->qmgr->pager, run) : RUN_IN_MEMORY;
        if (residence != RUN_ON_ITS_WAY)
            sweeper->number = run->first_number + run->used_slots;
        if (is_due && residence == RUN_IN_MEMORY)
            steps += sweep_run(run, now_ms);
    }
    sweeper->awaits_run = residence == RUN_ON_ITS_WAY;
    if (sweeper->queue_ids.count == 0)
        sweeper_reschedule(sweeper);
    else /* The pause is for a queue that is deleted meanwhile, and so is never stirred. */
        timer_set(timer, sweeper->qmgr->loop, sweeper->awaits_run ? PAGING_PAUSE_MS : 0,
                  sweep_slice);
}

void sweeper_resume(struct sweeper *sweeper)
{
    if (sweeper != NULL && sweeper->awaits_run)
        sweep_slice(&sweeper->timer);
}

static void begin_sweep(struct timer *timer)
{
    struct sweeper *sweeper = QM_OWNER(timer, struct sweeper, timer);
    struct map_cursor cursor = {0};
    for (const struct object *object;
         (object = catalog_next(sweeper->qmgr, FAMILY_QUEUE, &cursor)) != NULL;)
        if (object->queue != NULL && object->queue->available > 0)
            *ARRAY_ADD(&sweeper->queue_ids) = object->id;
    sweep_slice(timer);
}

void sweeper_reschedule(struct sweeper *sweeper)
{
    int64_t seconds = object_number(catalog_qmgr(sweeper->qmgr), ATTR_EXPRYINT);
    if (sweeper->queue_ids.count > 0)
        return;
    if (seconds == 0)
        timer_cancel(&sweeper->timer);
    else
        timer_set(&sweeper->timer, sweeper->qmgr->loop, seconds * 1000, begin_sweep);
}

struct sweeper *sweeper_start(struct qmgr *qmgr)
{
    struct sweeper *sweeper = NEW(struct sweeper);
    sweeper->qmgr = qmgr;
    sweeper_reschedule(sweeper);
    return sweeper;
}

void sweeper_free(struct sweeper *sweeper)
{
    if (sweeper == NULL)
        return;
    timer_cancel(&sweeper->timer);
    free(sweeper->queue_ids.items);
    free(sweeper);
}
