/* tally - what one thread received: which numbers, and how long each message took. */
#ifndef BENCH_LOAD_TALLY_H
#define BENCH_LOAD_TALLY_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* Each doubling of a time has this many buckets, so a percentile is within 2% of the truth. */
enum { TALLY_STEPS = 64, TALLY_BUCKETS = 28 * TALLY_STEPS };

/* Zeroed, it is empty. */
struct tally {
    ARRAY(uint64_t) seen; /* A bit for each number. */
    uint64_t repeats;
    uint64_t timed, buckets[TALLY_BUCKETS];
};

void tally_number(struct tally *tally, uint64_t number);
void tally_time(struct tally *tally, int64_t elapsed_us);

/* A number that is in both counts as a repeat. */
void tally_merge(struct tally *total, const struct tally *part);

uint64_t tally_distinct(const struct tally *tally);

/* -1 if nothing was timed. */
int64_t tally_percentile_us(const struct tally *tally, unsigned percent);

void tally_free(struct tally *tally);

#endif
