#include "base/logging/repeats.h"

#include "base/text.h"

static void report(const struct repeats *repeats, struct repeat *repeat)
{
    if (repeat->folded > 0)
        repeats->write(&repeat->entry, repeat->folded);
    repeat->folded = 0;
}

bool repeats_report(struct repeats *repeats, int64_t now_ms)
{
    bool others_wait = false;
    for (struct repeat *repeat = repeats->watched; repeat < repeats->watched + REPEATS_WATCHED;
         repeat++) {
        bool has_stopped = now_ms - repeat->last_seen_ms >= REPEATS_QUIET_MS;
        if (has_stopped || now_ms - repeat->first_folded_ms >= REPEATS_REPORT_MS)
            report(repeats, repeat);
        if (has_stopped)
            repeat->written = 0;
        others_wait |= repeat->folded > 0;
    }
    return others_wait;
}

static bool is_same(const struct log_entry *first, const struct log_entry *second)
{
    return first->level == second->level && text_equal(first->cause, second->cause) &&
           text_equal(first->object, second->object);
}

/* One that has repeated less goes first, so that a stream of single events cannot hide a flood. */
static bool is_more_dispensable(const struct repeat *first, const struct repeat *second)
{
    return first->written != second->written ? first->written < second->written
                                             : first->last_seen_ms < second->last_seen_ms;
}

static struct repeat *watch(struct repeats *repeats, const struct log_entry *entry)
{
    struct repeat *spare = repeats->watched;
    for (struct repeat *repeat = spare; repeat < repeats->watched + REPEATS_WATCHED; repeat++) {
        if (repeat->written > 0 && is_same(&repeat->entry, entry))
            return repeat;
        if (is_more_dispensable(repeat, spare))
            spare = repeat;
    }
    report(repeats, spare);
    *spare = (struct repeat){.entry = *entry};
    return spare;
}

bool repeats_add(struct repeats *repeats, const struct log_entry *entry, int64_t now_ms)
{
    repeats_report(repeats, now_ms);
    struct repeat *repeat = watch(repeats, entry);
    repeat->last_seen_ms = now_ms;
    if (repeat->written < REPEATS_WRITTEN) {
        repeat->written++;
        repeats->write(entry, 0);
        return false;
    }
    if (repeat->folded++ == 0)
        repeat->first_folded_ms = now_ms;
    return true;
}
