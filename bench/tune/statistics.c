#include "bench/tune/statistics.h"

#include <stdlib.h>

static int compare_values(const void *first, const void *second)
{
    double one = *(const double *)first, other = *(const double *)second;
    return (one > other) - (one < other);
}

struct spread spread_of(const struct samples *samples)
{
    struct samples sorted = *samples;
    const double *values = sorted.values;
    size_t count = sorted.count;
    if (count == 0)
        return (struct spread){0};
    qsort(sorted.values, count, sizeof *values, compare_values);
    return (struct spread){values[0], (values[(count - 1) / 2] + values[count / 2]) / 2,
                           values[count - 1]};
}

/* Mann and Whitney's test, one-sided at 5%, by its normal approximation. A clean sweep always
 * passes, though with two repeats it is as likely as one in six. */
static bool ranks_above(const struct samples *higher, const struct samples *lower)
{
    const double quantile = 1.645;
    size_t pairs = higher->count * lower->count, wins = 0;
    for (size_t i = 0; i < higher->count; i++)
        for (size_t j = 0; j < lower->count; j++)
            wins += higher->values[i] > lower->values[j];
    double excess = (double)wins - (double)(pairs + 1) / 2;
    double variance = (double)(pairs * (higher->count + lower->count + 1)) / 12;
    return pairs > 0 &&
           (wins == pairs || (excess > 0 && excess * excess >= quantile * quantile * variance));
}

bool samples_beat(enum goal goal, const struct samples *one, const struct samples *other)
{
    const struct samples *higher = goal == GOAL_THROUGHPUT ? one : other;
    const struct samples *lower = goal == GOAL_THROUGHPUT ? other : one;
    return ranks_above(higher, lower) &&
           spread_of(higher).median * 100 >= spread_of(lower).median * (100 + LEAST_GAIN_PERCENT);
}

static bool is_unbeaten(enum goal goal, const struct samples *all, size_t count, size_t position)
{
    for (size_t i = 0; i < count; i++)
        if (samples_beat(goal, &all[i], &all[position]))
            return false;
    return true;
}

size_t samples_choose(enum goal goal, const struct samples *all, size_t count, size_t current,
                      size_t usual)
{
    size_t chosen = current;
    for (size_t i = 0; i < count; i++)
        if (samples_beat(goal, &all[i], &all[current]) && is_unbeaten(goal, all, count, i) &&
            (chosen == current || i == usual))
            chosen = i;
    return chosen;
}
