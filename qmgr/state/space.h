/* space - refuses puts before the disk is full, so that gets and administration can go on.
 * A worker looks at the disk now and then while puts come, and regularly during a shortage; a put
 * only consults the last look. That may be out of date, so the reserve is large enough to save all
 * that has been accepted and then to drain it. Puts stop as soon as any of the reserve is spent. */
#ifndef QMGR_STATE_SPACE_H
#define QMGR_STATE_SPACE_H

#include "qmgr/qmgr.h"

struct space_report {
    uint64_t free_bytes; /* At the last look. */
    uint64_t reserve_bytes;
    const char *shortage; /* What is lacking, in words; "" unless puts are refused. */
};

/* Before recovery, which may need the reserve. */
struct space *space_new(struct qmgr *qmgr);
void space_free(struct space *space);

/* After recovery: fills the reserve and takes the first look, waiting for both. */
void space_start(struct space *space);

/* Whether a message of that footprint may be put; if not, says why. `is_own` is for what the queue
 * manager puts as it serves a get, such as a report, which would be lost if it were refused. */
QM_MUST_USE qm_status space_admit(struct space *space, size_t bytes, bool is_durable, bool is_own,
                                  struct fault *fault);

/* Asks for a new look. */
void space_review(struct space *space);

bool space_is_short(const struct space *space);
struct space_report space_report(const struct space *space);

#endif
