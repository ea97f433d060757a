/* pace - keeps a flood of puts from running away from consumers that are nearly as fast.
 * Left alone, the producer wins, as it needs fewer syncs. Its surplus then goes to the store and
 * comes back, which slows both ends, and every message waits behind it. So puts pause while the
 * consumers catch up. Consumers that prove slow are not waited for: taking in what they cannot is
 * what a queue is for.
 * It decides from figures alone. Zeroed means that nothing has been learnt. */
#ifndef QMGR_QUEUE_PACE_H
#define QMGR_QUEUE_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PACE_SLICE_MS = 10 };

/* A queue's. */
struct pacing {
    size_t backlog; /* What was there before the flood, and is not waited for. */
    int64_t rest_ms, rests_until_ms;
    int64_t paused_at_ms; /* 0 unless puts are waiting. */
    size_t available_at_pause;
};

struct pace_facts {
    size_t available;     /* Messages that could be got now. */
    size_t message_bytes; /* Of the put. */
    int64_t since_get_ms;
    int64_t now_ms;
};

/* The usual answer, which needs no clock. */
bool pace_is_kept(struct pacing *pace, size_t available, size_t message_bytes);

/* How many messages should be got before the put goes ahead. Unless that is 0, ask again when they
 * have been, or after a slice. */
size_t pace_judge(struct pacing *pace, const struct pace_facts *facts);

#endif
