/* recovery - rebuilds memory from the store's image and the journal after it. Appends nothing. */
#ifndef QMGR_STATE_REPLAY_RECOVERY_H
#define QMGR_STATE_REPLAY_RECOVERY_H

#include "qmgr/state/replay/apply.h"

/* Leaves the queue manager with its store and its appender. */
QM_MUST_USE qm_status recovery_run(struct qmgr *qmgr, struct fault *fault);

/* Its first and last steps, for a replica. The first needs the gate. */
QM_MUST_USE qm_status recovery_load_store(struct applier *applier, struct fault *fault);
QM_MUST_USE qm_status recovery_adopt_journal(struct qmgr *qmgr, struct journal *journal,
                                             struct fault *fault);

#endif
