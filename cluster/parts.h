/* parts - what the files under cluster/ share.
 * Hooks from below run in the middle of other work, so they only name a chore. Chores are done at
 * the end of the turn. */
#ifndef CLUSTER_PARTS_H
#define CLUSTER_PARTS_H

#include "cluster/directory/directory.h"
#include "cluster/routing/affinity.h"
#include "mta/liaison.h"
#include "mta/mta.h"
#include "qmgr/client/router.h"

/* In the order in which they are done. */
enum chore {
    CHORE_MEMBERSHIP = 1, /* Which clusters there are, and the card and the receivers in each. */
    CHORE_QUEUES = 2,
    CHORE_TOPICS = 4,
    CHORE_MIRRORS = 8,
    CHORE_SUBSCRIPTIONS = 16,
    CHORE_ROUTES = 32,
    CHORE_REFUSED = 64, /* Those that could not register may try again. */
    EVERY_CHORE = 127,
};

struct note_tally {
    uint64_t notes, bytes;
};

struct cluster {
    struct qmgr *qmgr;
    struct mta *mta;
    struct router router;
    struct liaison liaison;

    unsigned chores;
    bool has_stale_mirrors;
    struct task doing;
    struct timer rest;
    struct timer tick;   /* Only while it is in a cluster, or has routes left. */
    uint64_t generation; /* Rises whenever the choice of a host may come out differently. */

    struct list directories;
    struct list talks;
    struct list outbox;
    struct task posting;
    struct commit_wait posted;
    struct note_tally sent, received;

    struct map ways;                    /* By channel name. */
    struct map queue_pools, qmgr_pools; /* By name. */
    struct map backlogs;                /* Of its own queues, as last reported. */
    struct affinities affinities;
};

void cluster_plan(struct cluster *cluster, unsigned chores);

/* A listing of that kind has come or gone, in any member. */
void cluster_note_listing(struct cluster *cluster, enum listing_kind kind);

#endif
