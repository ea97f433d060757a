/* dynamic - queues that are made by opening a model. A temporary one goes with its maker's handle.
 */
#ifndef QMGR_CLIENT_OPEN_DYNAMIC_H
#define QMGR_CLIENT_OPEN_DYNAMIC_H

#include "qmgr/client/handle.h"

/* Puts the new queue in place of the model that the handle's path ends at. */
QM_MUST_USE MQLONG dynamic_create(struct handle *handle, const char *name_pattern);

bool dynamic_is_temporary(const struct object *queue);
QM_MUST_USE MQLONG dynamic_check_deletable(struct handle *handle, bool purging);

/* Handles that are still open fail from then on. */
void dynamic_delete(struct qmgr *qmgr, struct object *queue);

/* At a start: those whose makers went with the previous daemon. */
void dynamic_delete_temporary(struct qmgr *qmgr);

#endif
