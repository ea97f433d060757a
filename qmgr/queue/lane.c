#include "qmgr/queue/lane.h"

#include "base/log.h"

#include <stdlib.h>
#include <string.h>

struct lane *lane_new(void)
{
    struct lane *lane = NEW(struct lane);
    lane->next_number = 1;
    lane->lowest_shown = NUMBER_NONE;
    return lane;
}

void lane_free(struct lane *lane)
{
    if (lane != NULL)
        free(lane->runs.items);
    free(lane);
}

static uint64_t end_number(const struct run *run)
{
    return run->first_number + run->used_slots;
}

/* The position of the first run that ends after the number. */
static size_t position_from(const struct lane *lane, uint64_t number)
{
    size_t low = lane->head;
    size_t high = lane->runs.count;
    if (low < high && end_number(lane->runs.items[low].run) > number)
        return low;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (end_number(lane->runs.items[middle].run) > number)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void lane_append(struct lane *lane, struct run *run)
{
    if (lane->head > 0 && lane->head >= lane->runs.count / 2) {
        lane->runs.count -= lane->head;
        memmove(lane->runs.items, lane->runs.items + lane->head,
                lane->runs.count * sizeof(struct lane_entry));
        lane->head = 0;
    }
    *ARRAY_ADD(&lane->runs) = (struct lane_entry){run, run->filter};
}

void lane_note_filter(struct lane *lane, const struct run *run)
{
    lane->runs.items[position_from(lane, run->first_number)].filter = run->filter;
}

void lane_remove(struct lane *lane, const struct run *run)
{
    size_t position = position_from(lane, run->first_number);
    struct lane_entry *runs = lane->runs.items;
    QM_ASSERT(position < lane->runs.count && runs[position].run == run);
    if (position == lane->head)
        lane->head++;
    else
        memmove(runs + position, runs + position + 1,
                (--lane->runs.count - position) * sizeof(struct lane_entry));
}

struct run *lane_last(const struct lane *lane)
{
    return lane->head == lane->runs.count ? NULL : lane->runs.items[lane->runs.count - 1].run;
}

struct run *lane_run_from(const struct lane *lane, uint64_t number)
{
    size_t position = position_from(lane, number);
    return position == lane->runs.count ? NULL : lane->runs.items[position].run;
}

bool lane_find(const struct lane *lane, uint64_t number, struct place *out)
{
    struct run *run = lane_run_from(lane, number);
    if (run == NULL || run->first_number > number)
        return false;
    *out = (struct place){run, (unsigned)(number - run->first_number)};
    return bitmap_has(&run->present, out->slot);
}

bool lane_next_available(const struct lane *lane, uint64_t from_number, struct place *out)
{
    for (size_t i = position_from(lane, from_number); i < lane->runs.count; i++) {
        struct run *run = lane->runs.items[i].run;
        struct bitmap available = bitmap_without(run->present, &run->hidden);
        uint64_t from_slot = from_number > run->first_number ? from_number - run->first_number : 0;
        *out = (struct place){run, bitmap_next(&available, (unsigned)from_slot)};
        if (out->slot < RUN_SLOTS)
            return true;
    }
    return false;
}

uint64_t lane_skip(const struct lane *lane, uint64_t from_number, const struct bloom_probe *probe,
                   size_t *allowance)
{
    const struct lane_entry *runs = lane->runs.items;
    size_t first = position_from(lane, from_number);
    size_t end = QM_MIN(lane->runs.count, first + *allowance);
    size_t i = first;
    while (i < end && !bloom_passes(runs[i].filter, probe))
        i++;
    *allowance -= i - first;
    return i == first ? from_number : end_number(runs[i - 1].run);
}
