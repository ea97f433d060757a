/* program - what the stand-alone benchmarks beside this file share. They see only the public MQI
 * and the C library, as a user's program does. */
#ifndef BENCH_PROGRAM_H
#define BENCH_PROGRAM_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Ends the program unless `problem`, which is often a reason code, is 0. */
static inline void check(const char *action, long problem)
{
    if (problem == 0)
        return;
    fprintf(stderr, "%s failed (%ld)\n", action, problem);
    exit(1);
}

static inline double seconds_by(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* In seconds. */
static inline double now(void)
{
    return seconds_by(CLOCK_MONOTONIC);
}

#endif
