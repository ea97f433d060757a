/* statistics - tells a real difference from noise, and chooses among measured values. All pure. */
#ifndef BENCH_TUNE_STATISTICS_H
#define BENCH_TUNE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

enum { MIN_REPEATS = 2, MAX_REPEATS = 20, MAX_SAMPLES = 2 * MAX_REPEATS, LEAST_GAIN_PERCENT = 5 };

enum goal { GOAL_THROUGHPUT, GOAL_LATENCY }; /* Higher is better; lower is. */

struct samples {
    double values[MAX_SAMPLES];
    size_t count;
};

struct spread {
    double low, median, high;
};

struct spread spread_of(const struct samples *samples);

/* Only if its repeats are better more often than chance explains, and its median by enough to
 * matter. Two of which neither beats the other are a tie. */
bool samples_beat(enum goal goal, const struct samples *one, const struct samples *other);

/* Keeps the current one unless it is beaten. Otherwise, of those that beat it and are themselves
 * unbeaten, takes the usual one, or else the first. `usual` may be past the end. */
size_t samples_choose(enum goal goal, const struct samples *all, size_t count, size_t current,
                      size_t usual);

#endif
