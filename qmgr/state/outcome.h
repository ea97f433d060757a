/* outcome - the reply to the last call of a reconnectable program that must not be made twice.
 * It is a table record in that call's own unit of work, so it is recovered, checkpointed and
 * replicated exactly when the work is. Work that the journal never hears of costs it nothing here
 * either: its outcome changes memory alone.
 * Format: the time (8), and then the caller's bytes. */
#ifndef QMGR_STATE_OUTCOME_H
#define QMGR_STATE_OUTCOME_H

#include "qmgr/state/unit.h"

/* The caller commits the unit next. */
void outcome_keep(struct qmgr *qmgr, struct unit *unit, struct span session, struct span bytes);

/* Borrowed; empty if there is none. */
struct span outcome_find(const struct qmgr *qmgr, struct span session);
void outcome_forget(struct qmgr *qmgr, struct span session);
void outcomes_expire(struct qmgr *qmgr, int64_t kept_before_ms);

#endif
