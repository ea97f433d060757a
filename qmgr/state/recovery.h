/* recovery - rebuilds memory from the store's image and the journal after it. Appends nothing. */
#ifndef QMGR_STATE_RECOVERY_H
#define QMGR_STATE_RECOVERY_H

#include "qmgr/qmgr.h"

/* Leaves the queue manager with its store and its appender. */
QM_MUST_USE qm_status recovery_run(struct qmgr *qmgr, struct fault *fault);

#endif
