/* program - what the stand-alone benchmarks beside this file share. They see only the public MQI
 * and the C library, as a user's program does. */
#ifndef BENCH_PROGRAM_H
#define BENCH_PROGRAM_H

#include <cmqc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static inline MQHCONN connect_to(char *qmgr, MQLONG how)
{
    MQCNO options = {MQCNO_DEFAULT};
    MQHCONN connection;
    MQLONG completion, reason;
    options.Options = how;
    MQCONNX(qmgr, &options, &connection, &completion, &reason);
    check("MQCONNX", reason);
    return connection;
}

/* Returns the reason code. */
static inline MQLONG open_queue(MQHCONN connection, const char *name, MQLONG options, MQHOBJ *queue)
{
    MQOD object = {MQOD_DEFAULT};
    MQLONG completion, reason;
    memcpy(object.ObjectName, name, strnlen(name, sizeof object.ObjectName));
    MQOPEN(connection, &object, options, queue, &completion, &reason);
    return reason;
}

static volatile sig_atomic_t is_ending;

/* A handler for SIGTERM. */
static inline void note_ending(int number)
{
    (void)number;
    is_ending = 1;
}

#endif
