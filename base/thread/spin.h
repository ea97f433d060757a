/* spin - looks for what is about to happen, rather than sleeping until it has.
 * Waking a thread on an idle processor can take as long as a fast disk's sync. A spin gives way to
 * any thread that has work, and once one has kept the processor for long, spinning rests for a
 * while: on a busy machine a sleeper is served sooner.
 * Threads: each struct belongs to one. Zeroed means that nothing is expected. */
#ifndef BASE_THREAD_SPIN_H
#define BASE_THREAD_SPIN_H

#include <stdbool.h>
#include <stdint.h>

struct spin {
    int64_t until_us;
    int64_t rests_until_us;
};

/* For the whole process: no spin is longer. It starts at 0, which allows none. */
void spin_set_limit(int64_t limit_us);

/* Replaces what was expected before. Nothing is, if that is beyond the limit. */
void spin_expect(struct spin *spin, int64_t within_us);

/* Lets other threads run, and returns whether to look again. After false, sleep. */
bool spin_again(struct spin *spin);

#endif
