/* following - a replica's queue manager while another is active. It applies what the group has
 * committed, as recovery would, and cuts checkpoints of its own, so that it can take over at once.
 */
#ifndef QMGR_STATE_REPLAY_FOLLOWING_H
#define QMGR_STATE_REPLAY_FOLLOWING_H

#include "qmgr/qmgr.h"

/* Stands in for recovery. It loads the store alone, as the journal's tail may not be committed. */
QM_MUST_USE qm_status following_load(struct qmgr *qmgr, struct fault *fault);

/* Takes over the journal, even if it fails. */
QM_MUST_USE qm_status following_begin(struct qmgr *qmgr, struct journal *journal,
                                      struct keeper *keeper, struct fault *fault);

/* The entry must be the next, committed, and synced here. */
void following_apply(struct qmgr *qmgr, const struct entry *entry);

/* If not, checkpoint_await_room() says when there is. */
bool following_has_room(const struct qmgr *qmgr);
bool following_may_cut(const struct qmgr *qmgr);

void following_end(struct qmgr *qmgr);

#endif
