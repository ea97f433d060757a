/* sabotage - faults inside a real daemon. The build links a second copy of `ferry` with
 * saboteur.c, which stands between the program and some of the functions that it calls. Daemon NAME
 * obeys the file NAME.sabotage, which the test has mapped too. */
#ifndef TESTS_FAULTS_RIG_SABOTAGE_H
#define TESTS_FAULTS_RIG_SABOTAGE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum sabotaged_call { CALL_WRITE, CALL_SYNC, CALL_RENAME, CALL_SEND };
enum moment { BEFORE, AFTER };

struct death_point {
    enum moment moment;
    enum sabotaged_call call;
    char file[24]; /* Part of the path of the file that the call is about. */
};

/* A countdown strikes as it falls to zero. */
struct sabotage {
    struct death_point point;
    atomic_int passes_to_death;
    atomic_bool stalls, has_stalled;   /* At that point, for as long as the first is set. */
    atomic_int allocations_to_failure; /* Of ferry's own, and not its libraries'. */
    _Atomic int64_t wall_offset_seconds;
    atomic_bool forgets_batches; /* A receiver keeps no record of what it has stored. */
};

/* From now on the test runs that copy. Call it for each daemon, before that starts. */
struct sabotage *sabotage_prepare(const char *name);

#endif
