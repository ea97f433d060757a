#include "qmgr/queue/run.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

#include <stdlib.h>

struct run *run_new(struct queue *queue, unsigned priority, uint64_t first_number)
{
    struct run *run = NEW(struct run);
    run->queue = queue;
    run->priority = (uint8_t)priority;
    run->first_number = first_number;
    run->opened_ms = clock_wall_ms();
    return run;
}

void run_free(struct run *run)
{
    run_drop_messages(run);
    free(run->backout_counts);
    free(run);
}

/* A long message gets a run to itself, so that paging in a short one never reads it. */
bool run_has_room(const struct run *run, uint64_t number, const struct message *message)
{
    return !run->sealed && number - run->first_number < RUN_SLOTS &&
           run->added_bytes + message->body.span.length <= RUN_FULL_BYTES;
}

void run_add(struct run *run, unsigned slot, struct message *message)
{
    QM_ASSERT(slot >= run->used_slots && slot < RUN_SLOTS);
    for (; run->used_slots <= slot; run->used_slots++) {
        run->slots =
            memory_grow(run->slots, sizeof *run->slots, run->used_slots, &run->slot_capacity);
        run->slots[run->used_slots] = (struct slot){0};
    }
    run->slots[slot] =
        (struct slot){.message = message_retain(message), .arrived_ms = clock_wall_ms()};
    run->added_bytes +=
        message->body.span.length + message->properties.span.length + message->heading.span.length;
    run->resident_bytes += message_footprint(message);
    bitmap_set(&run->present, slot, true);
    bitmap_set(&run->hidden, slot, true);
    bitmap_set(&run->transient, slot, !message_is_durable(message));
    if (message->expires_at_ms != 0 &&
        (run->earliest_expiry_ms == 0 || message->expires_at_ms < run->earliest_expiry_ms))
        run->earliest_expiry_ms = message->expires_at_ms;
}

void run_seal(struct run *run, struct bloom_racks *racks)
{
    const MQMD *descriptors[RUN_SLOTS];
    size_t count = 0;
    BITMAP_EACH (slot, &run->present)
        descriptors[count++] = &run->slots[slot].message->descriptor;
    run->filter = bloom_of(racks, descriptors, count);
    run->sealed = true;
}

void run_remove(struct run *run, unsigned slot)
{
    QM_ASSERT(bitmap_has(&run->present, slot));
    bitmap_set(&run->present, slot, false);
    if (run->slots == NULL)
        return;
    run->resident_bytes -= message_footprint(run->slots[slot].message);
    message_release(run->slots[slot].message);
    run->slots[slot].message = NULL;
}

void run_set_backout_count(struct run *run, unsigned slot, uint32_t count)
{
    if (run->backout_counts == NULL)
        run->backout_counts = memory_zeroed(RUN_SLOTS * sizeof *run->backout_counts);
    run->backout_counts[slot] = QM_MIN(count, (uint32_t)999999999);
}

struct bitmap run_members(const struct run *run, enum store_area area)
{
    struct bitmap persistent = bitmap_without(run->present, &run->transient);
    return area == STORE_DURABLE ? persistent : bitmap_without(run->present, &persistent);
}

void run_drop_messages(struct run *run)
{
    if (run->slots == NULL)
        return;
    BITMAP_EACH (slot, &run->present)
        message_release(run->slots[slot].message);
    free(run->slots);
    run->slots = NULL;
    run->slot_capacity = run->resident_bytes = 0;
}

void run_restore(struct run *run, struct message *const *messages)
{
    QM_ASSERT(run->slots == NULL && run->sealed);
    run->has_read_ahead = false;
    run->slot_capacity = run->used_slots;
    run->slots = memory_zeroed(run->slot_capacity * sizeof *run->slots);
    BITMAP_EACH (slot, &run->present) {
        run->slots[slot] =
            (struct slot){message_retain(messages[slot]), run->commit_index, run->opened_ms};
        run->resident_bytes += message_footprint(messages[slot]);
    }
}
