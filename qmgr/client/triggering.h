/* triggering - gathers the facts for the trigger rules, and puts the trigger messages. */
#ifndef QMGR_CLIENT_TRIGGERING_H
#define QMGR_CLIENT_TRIGGERING_H

#include "qmgr/object/object.h"
#include "qmgr/state/unit.h"

/* The trigger message appears when the unit ends, however it ends. */
void triggering_after_put(struct queue *queue, unsigned priority, struct unit *unit);

/* Triggers if messages are waiting with nobody to serve them. */
void triggering_recheck(struct queue *queue);

/* A monitor that opens an initiation queue hears of every queue that is already waiting. */
void triggering_after_first_open(struct queue *queue);
void triggering_after_alter(struct queue *queue, const struct object *before);

#endif
