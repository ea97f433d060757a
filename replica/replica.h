/* replica - makes a queue manager one member of a group, of which one is active.
 * Life:    a replica lasts for one opening of its queue manager. Memory that ran ahead of the
 * commit is never undone: a member that stops being active, or that has been given a new store,
 *          asks for the queue manager to be closed and opened again. To Raft that is a restart.
 * Promise: an index counts as committed once a majority, and this member, have synced it.
 * Threads: the core. */
#ifndef REPLICA_REPLICA_H
#define REPLICA_REPLICA_H

#include "qmgr/qmgr.h"
#include "replica/settings.h"

struct replica;

enum replica_cue {
    CUE_WAIT,      /* No member is known to be active. */
    CUE_STAND_BY,  /* Another is. */
    CUE_SERVE,     /* This one may be, once it has called replica_take_over(). */
    CUE_HAND_OVER, /* It should stop serving, and call replica_hand_over(). */
    CUE_REOPEN,
};

/* The queue manager is open, and not active. Stop and free `*out` even if this fails. */
QM_MUST_USE qm_status replica_start(struct qmgr *qmgr, const struct replica_settings *settings,
                                    struct replica **out, struct fault *fault);

/* Ask between turns of the loop. */
enum replica_cue replica_cue(struct replica *replica);
void replica_take_over(struct replica *replica);

/* Once nothing more is being appended: runs the loop until another leads, or for a short time. */
void replica_hand_over(struct replica *replica);

/* qmgr_settle() comes between these two. */
void replica_stop(struct replica *replica);
void replica_free(struct replica *replica);

#endif
