/* works - a pair of queue managers with little memory and frequent checkpoints, and a crew that
 * keeps messages flowing through both and through the channel between them. */
#ifndef TESTS_FAULTS_RIG_WORKS_H
#define TESTS_FAULTS_RIG_WORKS_H

#include "tests/faults/rig/crew.h"
#include "tests/support/scenes/pair.h"

#define TIGHT_SETTINGS "memory = 1M\ncheckpoint = 128K"

enum { WORKS_MEMBERS = 7 };

struct works {
    struct pair pair;
    struct checker *checker;
    struct crew *crew;
};

struct works works_start(unsigned seed);

/* Returns once that many more bytes have crossed the channel. */
void works_await_traffic(struct works *works, size_t bytes);

/* Whether the daemon has ended; if so, gives its exit status, or 128 and the signal. */
bool daemon_has_ended(struct daemon *daemon, int *status);

/* Drains every queue, stops everything, and judges. */
struct checker_verdict works_finish(struct works *works);

#endif
