/* workload - a few clients that work on a real queue manager at once, and tell the checker what
 * they were told. They put, get, back out and prepare; with priorities, long messages and
 * non-persistent ones; and keep records in a table, which the checker follows as it does messages.
 */
#ifndef TESTS_SIMULATION_RIG_WORKLOAD_H
#define TESTS_SIMULATION_RIG_WORKLOAD_H

#include "qmgr/qmgr.h"
#include "tests/simulation/rig/dice.h"
#include "tests/support/checker.h"

enum { WORKLOAD_CLIENTS = 4 };

/* What the clients know across restarts. Keep it in shared memory. */
struct workload {
    struct checker *checker;
    struct dice dice;
    bool expects_refusals;
    uint32_t in_doubt[WORKLOAD_CLIENTS]; /* Known to be prepared, and not yet decided. */
    uint32_t decided[WORKLOAD_CLIENTS];  /* The last unit that is known to have ended. */
};

/* Each leaves no client open, and ends the process if it meets the unexpected. */
void workload_run(struct workload *workload, struct qmgr *qmgr, unsigned steps);
void workload_drain(struct workload *workload, struct qmgr *qmgr);

#endif
