/* worker - a program that does random units of work through the MQI, and tells the checker.
 * It asserts nothing, so it may run in a process that is killed. */
#ifndef TESTS_FAULTS_RIG_WORKER_H
#define TESTS_FAULTS_RIG_WORKER_H

#include "tests/support/checker.h"

#include <cmqc.h>

enum { WORKER_PRIORITIES = 2 };

/* With only `to` it produces, with only `from` it consumes, and with both it moves. */
struct duty {
    const char *qmgr, *from, *to;
    bool has_rivals;   /* Others get from `from` too. */
    bool feeds_rivals; /* Several get from `to`, so no order can be expected. */
};

struct worker {
    struct checker *checker;
    struct duty duty;
    unsigned seed;
    uint8_t first_stream; /* It uses one for each priority. */
    MQHCONN connection;
    MQHOBJ from, to;
};

/* Each returns the first reason that was not MQRC_NONE. Always leave after trying to join. */
MQLONG worker_join(struct worker *worker);
void worker_leave(struct worker *worker);

/* One unit. MQRC_NO_MSG_AVAILABLE means that `from` stayed empty for a moment. `growth` is the most
 * that can be relied on to have been added to the queues; it is negative for a consumer. */
MQLONG worker_work(struct worker *worker, int *growth);

/* Joins, does that many units or all there are to do, and leaves. */
MQLONG worker_do_shift(struct worker *worker, unsigned units);

/* The history must be sound, and not empty. This does assert. */
void expect_sound(struct checker_verdict verdict);

#endif
