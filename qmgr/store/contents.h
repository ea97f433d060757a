/* contents - which volumes there are, and which of their contents are live.
 * The index has a record for each durable one. A file that it does not list means nothing. */
#ifndef QMGR_STORE_CONTENTS_H
#define QMGR_STORE_CONTENTS_H

#include "qmgr/store/database.h"

QM_MUST_USE qm_status contents_load(struct store *store, struct fault *fault);
void contents_free(struct store *store);

/* Before a commit: makes new volumes durable, and gives the changes to their records. */
QM_MUST_USE qm_status contents_prepare(struct store *store, struct writer *changes,
                                       struct fault *fault);

/* After it: removes the files that the index no longer lists. */
QM_MUST_USE qm_status contents_conclude(struct store *store, struct fault *fault);

/* Retires `count` volumes from that position on, and puts the draft in their place. */
QM_MUST_USE qm_status contents_install(struct store *store, struct area *area, size_t position,
                                       size_t count, struct fault *fault);

#endif
