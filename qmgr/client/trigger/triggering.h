/* triggering - gathers the facts for the trigger rules, and puts the trigger messages.
 * Promise: a restart loses trigger messages, and no trigger: a monitor that opens an initiation
 *          queue hears of every queue that waits, even one that a DEPTH trigger left NOTRIGGER. */
#ifndef QMGR_CLIENT_TRIGGER_TRIGGERING_H
#define QMGR_CLIENT_TRIGGER_TRIGGERING_H

#include "qmgr/object/object.h"
#include "qmgr/state/unit.h"
#include "trigger/rules.h"

#define CHANNEL_INITIATION_QUEUE "SYSTEM.CHANNEL.INITQ"

struct trigger_facts triggering_facts(const struct queue *queue, enum trigger_event event);

/* MQRC_NONE if the initiation queue could take a trigger message. */
MQLONG triggering_check_room(const struct object *initq);

/* The trigger message appears when the unit ends; for FIRST and DEPTH, even by a back-out. */
void triggering_after_put(struct queue *queue, unsigned priority, struct unit *unit);

/* Triggers if messages are waiting with nobody to serve them. `causes` are stir_causes. */
void triggering_attend(struct queue *queue, unsigned causes);

/* A monitor that opens an initiation queue hears of every queue that is already waiting. */
void triggering_after_first_open(struct queue *queue);
void triggering_after_alter(struct queue *queue, const struct object *before);
void triggering_after_process(struct qmgr *qmgr, const char *name); /* Has been defined. */

#endif
