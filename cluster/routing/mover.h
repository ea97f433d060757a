/* mover - takes messages off the transmission queue of a host that is stuck, and routes them anew.
 * Promise: each move is a get and a put in one unit of work. A message that is bound to the host
 *          goes to no other, nor does one in doubt, which its batch keeps hidden. */
#ifndef CLUSTER_ROUTING_MOVER_H
#define CLUSTER_ROUTING_MOVER_H

#include "cluster/parts.h"
#include "qmgr/client/get/search.h"

/* Zeroed means at rest. */
struct mover {
    struct cluster *cluster;
    uint64_t queue_id, successor_id;
    struct timer slice;
    struct search search;
    bool has_finished;
    size_t passed_over, moved; /* In this pass. */
    bool has_stranded;         /* Some had no better host, */
    uint64_t generation;       /* as of this. */
};

/* Goes through the queue, a slice at a time. It does so again only if that could move more.
 * Bound messages go to `successor`, another queue to the same host, unless that is NULL. */
void mover_run(struct mover *mover, struct cluster *cluster, struct queue *queue,
               const struct queue *successor);
void mover_stop(struct mover *mover);

#endif
