/* unacked - a channel's deliveries that await their acknowledgement, in the order of their tags.
 * One is found by bisection, and leaves a gap; gaps are closed once they are the greater part. */
#ifndef AMQP_UNACKED_H
#define AMQP_UNACKED_H

#include "qmgr/exchange/queue/lease.h"

enum pending_state { PENDING_OPEN, PENDING_UNCOMMITTED, PENDING_GONE };

struct pending {
    uint64_t tag;
    struct lease lease;
    struct amqp_consumer *consumer; /* NULL after a basic.get. */
    enum pending_state state;
    enum lease_end end; /* What a tx.commit will do to it. */
};

/* Zeroed means none. Those before `first` have all gone. */
struct unacked {
    struct pending *items;
    size_t count, capacity;
    size_t first, gone;
};

/* Its tag must be the highest. The others may move. */
void unacked_add(struct unacked *unacked, struct pending pending);

/* NULL if it has gone. */
struct pending *unacked_find(const struct unacked *unacked, uint64_t tag);
void unacked_remove(struct unacked *unacked, struct pending *pending);

#endif
