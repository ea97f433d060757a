/* defaults - the SYSTEM.* objects that scripts and programs take for granted. */
#ifndef QMGR_OBJECT_DEFAULTS_H
#define QMGR_OBJECT_DEFAULTS_H

#include "qmgr/qmgr.h"

#define PROTECTION_ERROR_QUEUE "SYSTEM.PROTECTION.ERROR.QUEUE"
#define COMMAND_QUEUE "SYSTEM.ADMIN.COMMAND.QUEUE"

/* Defines those that are missing, so that a newer ferry adds its new ones to an old store. */
void defaults_supply(struct qmgr *qmgr);

#endif
