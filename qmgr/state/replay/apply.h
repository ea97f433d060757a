/* apply - makes memory agree with journal entries that something else wrote: an earlier run of
 * this daemon or, for a replica, the leader. It appends nothing. */
#ifndef QMGR_STATE_REPLAY_APPLY_H
#define QMGR_STATE_REPLAY_APPLY_H

#include "base/map.h"
#include "qmgr/qmgr.h"
#include "qmgr/state/record.h"

/* Starts out zeroed, but for the queue manager. */
struct applier {
    struct qmgr *qmgr;
    struct map open_units;
    struct writer parts; /* Of a record that is spread over several entries. */
    uint64_t applied_index;
};

QM_MUST_USE qm_status apply_entry(struct applier *applier, const struct entry *entry,
                                  struct fault *fault);
QM_MUST_USE qm_status apply_records(struct applier *applier, struct span records,
                                    struct fault *fault);

/* Returns false if the record does not fit what memory holds. */
bool apply_record(struct applier *applier, const struct record *record);

/* Stands in for apply_record() where records are known to be missing. */
struct mender {
    bool (*apply)(struct mender *mender, struct applier *applier, const struct record *record);
};

/* Units that are still open stay with the queue manager. */
void applier_finish(struct applier *applier);

#endif
