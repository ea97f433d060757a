/* defaults - the SYSTEM.* objects that scripts and programs take for granted. */
#ifndef QMGR_OBJECT_DEFAULTS_H
#define QMGR_OBJECT_DEFAULTS_H

#include "qmgr/qmgr.h"

#define PROTECTION_ERROR_QUEUE "SYSTEM.PROTECTION.ERROR.QUEUE"
#define COMMAND_QUEUE "SYSTEM.ADMIN.COMMAND.QUEUE"
#define ROOT_TOPIC "SYSTEM.BASE.TOPIC"

struct object;

/* Defines those that are missing, so that a newer ferry adds its new ones to an old store. */
void defaults_supply(struct qmgr *qmgr);

/* The root has no parent to take its attributes from. */
void defaults_make_root_topic(struct object *draft);

#endif
