/* inspection - what verifying and salvaging share. */
#ifndef QMGR_CARE_INSPECTION_H
#define QMGR_CARE_INSPECTION_H

#include "qmgr/care/care.h"
#include "qmgr/queue/queue.h"

#define TORN_TAIL_FINDING \
    "the journal's last write is unfinished, as after a crash, and does not count"

/* Visits each queue's runs, the queues in order of name. A visitor may empty its run. */
typedef qm_status run_visitor(void *context, struct run *run, struct fault *fault);
QM_MUST_USE qm_status inspection_each_run(struct qmgr *qmgr, run_visitor *visit, void *context,
                                          struct fault *fault);

void inspection_note_lost(struct care *care, const struct run *run, const char *cause);

#endif
