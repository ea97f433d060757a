/* rebuild - replaces the store and the journal of a copy by new ones that hold what is readable. */
#ifndef QMGR_CARE_REBUILD_H
#define QMGR_CARE_REBUILD_H

#include "base/map.h"
#include "qmgr/care/care.h"

/* The index is kept whole. `lost` gains a cause, to be freed, for each content id left behind. */
QM_MUST_USE qm_status rebuild_store(struct care *care, uint64_t *journal_index, struct map *lost,
                                    struct fault *fault);

/* Keeps the entries after `journal_index`, with empty ones in place of those that are lost. */
QM_MUST_USE qm_status rebuild_journal(struct care *care, uint64_t journal_index,
                                      struct fault *fault);

#endif
