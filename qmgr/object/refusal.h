/* refusal - rules that no single attribute can state, because they span objects. */
#ifndef QMGR_OBJECT_REFUSAL_H
#define QMGR_OBJECT_REFUSAL_H

#include "qmgr/object/object.h"
#include "qmgr/qmgr.h"

/* Why the draft may not be saved beside the objects that exist, or NULL. */
const char *object_refusal(const struct qmgr *qmgr, const struct object *draft);

#endif
