/* history - one queue manager on a simulated disk, through many lives and then a judgement.
 * A life is a forked process that recovers, works, and meets its mishap or else stops cleanly.
 * Promise: the same seed and the same calls give the same I/O and the same verdict.
 * Failure: the first thing wrong is kept, with the queue manager's last words; no life follows. */
#ifndef TESTS_SIMULATION_RIG_HISTORY_H
#define TESTS_SIMULATION_RIG_HISTORY_H

#include "tests/simulation/rig/drive.h"
#include "tests/simulation/rig/workload.h"

enum ending {
    ENDED_CLEANLY,
    ENDED_HALTED,
    ENDED_REFUSING, /* It would not start. */
    ENDED_STOPPING, /* It stopped itself. */
    ENDED_CRASHING,
};

struct history {
    uint64_t seed;
    struct dice dice;
    char *folder; /* The queue manager's. */
    struct qmgr_settings settings;
    struct drive drive;
    struct workload workload;
    bool is_damaged; /* The test has spoilt a file, so the queue manager may refuse or stop. */
    bool is_judged;
    unsigned lives;
    char last_words[1024]; /* The end of the last life's log. */
    struct checker_verdict verdict;
    char failure[2048]; /* Empty if there is none. */
};

struct history *history_new(uint64_t seed);
void history_free(struct history *history);

/* The page cache outlives the process, unless the power is then cut. */
enum ending history_live(struct history *history, struct mishap mishap, unsigned steps);
void history_cut_power(struct history *history);

/* Drains the queue manager in one more life and, if that ends cleanly, asks the checker. */
enum ending history_judge(struct history *history);

void history_fail(struct history *history, const char *format, ...) QM_PRINTF(2);

#endif
