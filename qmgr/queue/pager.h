/* pager - keeps messages within the memory budget, whatever the depth of the queues.
 * A run in memory is unsaved, being saved by a checkpoint, or saved. Only saved ones can be paged
 * out; the rest are pinned, and the checkpoint's business is to keep them few. Filters
 * never leave memory, so they take their room from the saved runs. */
#ifndef QMGR_QUEUE_PAGER_H
#define QMGR_QUEUE_PAGER_H

#include "qmgr/qmgr.h"
#include "qmgr/queue/run.h"

enum residence { RUN_IN_MEMORY, RUN_ON_ITS_WAY, RUN_UNREADABLE };

struct pager *pager_new(struct qmgr *qmgr);
void pager_free(struct pager *pager);

void pager_add(struct pager *pager, struct place place, struct message *message);
void pager_remove(struct pager *pager, struct place place);
void pager_forget(struct pager *pager, struct run *run);

/* Each gives the run its filter, unless it has one: made from its messages, or from the store. */
void pager_seal(struct pager *pager, struct run *run);
void pager_adopt_filter(struct pager *pager, struct run *run, struct span bytes);

/* Marks the run as in use. If it is paged out, has the pool read it and then stirs its queue. */
enum residence pager_request(struct pager *pager, struct run *run);

/* For the checkpoint: runs linked by `residence`, and their way from there to being saved. */
struct list *pager_unsaved(struct pager *pager);
void pager_begin_saving(struct pager *pager, struct run *run);
void pager_finish_saving(struct pager *pager);

size_t pager_resident_bytes(const struct pager *pager);
size_t pager_pinned_bytes(const struct pager *pager);
size_t pager_filter_bytes(const struct pager *pager);
uint64_t pager_runs_read(const struct pager *pager);

#endif
