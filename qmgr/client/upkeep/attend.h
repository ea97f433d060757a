/* attend - what follows when a queue or a definition changes: gets wake, and triggers fire. */
#ifndef QMGR_CLIENT_UPKEEP_ATTEND_H
#define QMGR_CLIENT_UPKEEP_ATTEND_H

#include "qmgr/object/object.h"
#include "qmgr/queue/queue.h"

/* `causes` are the stir_causes that gathered during the turn. */
void attend_queue(struct queue *queue, unsigned causes);
void attend_altered(struct qmgr *qmgr, const struct object *before, const struct object *after);

/* The catalog has just gained an object, or lost a local queue. */
void attend_defined(struct qmgr *qmgr, const struct object *object);

#endif
