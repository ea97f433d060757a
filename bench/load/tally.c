#include "bench/load/tally.h"

#include <stdlib.h>

static void mark(struct tally *tally, size_t word, uint64_t bits)
{
    while (tally->seen.count <= word)
        *ARRAY_ADD(&tally->seen) = 0;
    if (tally->seen.items[word] & bits)
        tally->repeats += (uint64_t)__builtin_popcountll(tally->seen.items[word] & bits);
    tally->seen.items[word] |= bits;
}

void tally_number(struct tally *tally, uint64_t number)
{
    mark(tally, number / 64, UINT64_C(1) << number % 64);
}

void tally_time(struct tally *tally, int64_t elapsed_us)
{
    uint32_t value = (uint32_t)QM_MIN(QM_MAX(elapsed_us, 0), UINT32_MAX);
    unsigned halvings = 0;
    for (; value >= 2 * TALLY_STEPS; value /= 2)
        halvings++;
    tally->buckets[halvings * TALLY_STEPS + value]++;
    tally->timed++;
}

static int64_t least_time_in(size_t bucket)
{
    size_t halvings = bucket < 2 * TALLY_STEPS ? 0 : bucket / TALLY_STEPS - 1;
    return (int64_t)(bucket - halvings * TALLY_STEPS) << halvings;
}

void tally_merge(struct tally *total, const struct tally *part)
{
    for (size_t word = 0; word < part->seen.count; word++)
        mark(total, word, part->seen.items[word]);
    for (size_t bucket = 0; bucket < TALLY_BUCKETS; bucket++)
        total->buckets[bucket] += part->buckets[bucket];
    total->repeats += part->repeats;
    total->timed += part->timed;
}

uint64_t tally_distinct(const struct tally *tally)
{
    uint64_t count = 0;
    for (size_t word = 0; word < tally->seen.count; word++)
        count += (uint64_t)__builtin_popcountll(tally->seen.items[word]);
    return count;
}

int64_t tally_percentile_us(const struct tally *tally, unsigned percent)
{
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < TALLY_BUCKETS; bucket++) {
        count += tally->buckets[bucket];
        if (count > 0 && count * 100 >= tally->timed * percent)
            return least_time_in(bucket);
    }
    return -1;
}

void tally_free(struct tally *tally)
{
    free(tally->seen.items);
}
