/* crew - a process for each duty, which works without pause, connects again whenever it must, and
 * is replaced if it is killed. Producers wait while the backlog is long.
 * Start it before any thread: it forks. */
#ifndef TESTS_FAULTS_RIG_CREW_H
#define TESTS_FAULTS_RIG_CREW_H

#include "tests/faults/rig/worker.h"

enum { CREW_MAX_MEMBERS = 8 };

struct crew;

struct crew *crew_start(struct checker *checker, const struct duty *duties, size_t count,
                        unsigned seed);
void crew_free(struct crew *crew);

/* Units of work so far. Fails the test if a member has met a reason that no fault explains. */
unsigned crew_units(const struct crew *crew);

/* From now on they also try again after the reasons that a want of memory gives. */
void crew_expect_shortage(struct crew *crew);

void crew_kill(struct crew *crew, size_t member);

/* All rest at first. One that rests holds no unit open. */
void crew_rest(struct crew *crew, size_t member, bool rests);

/* A producer ends at once, and any other when it finds its queue empty. */
void crew_dismiss(struct crew *crew, size_t member);

#endif
