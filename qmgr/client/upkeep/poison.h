/* poison - moves a message that has been backed out BOTHRESH times, if its queue has BOMOVE(YES):
 * to BOQNAME, or failing that to the dead-letter queue. If neither takes it, it stays.
 * Promise: it is hidden in the step that backs it out, and counts in its queue's depth until one
 *          unit of work moves it. That it is due follows from its backout count alone, so nothing
 *          more is journalled, and a start finds it again without reading any message. */
#ifndef QMGR_CLIENT_UPKEEP_POISON_H
#define QMGR_CLIENT_UPKEEP_POISON_H

#include "qmgr/queue/queue.h"

/* Sets `qmgr->poison`, and hides what is due. Without it, the other functions do nothing. */
void poison_start(struct qmgr *qmgr);
void poison_stop(struct qmgr *qmgr);

/* Each only hides what is now due, so it is safe in the middle of other work. */
void poison_after_back_out(struct place shown);
void poison_after_alter(struct queue *queue, const struct object *before);

/* Moves the hidden messages, as far as they are in memory. Returns the index to wait for. */
uint64_t poison_move_due(struct qmgr *qmgr);

#endif
