/* protection - which policy governs a program's handle. The queue manager holds no key: it tells
 * the library the policy, and keeps a program from putting in the clear where one applies. */
#ifndef QMGR_CLIENT_PROTECTION_H
#define QMGR_CLIENT_PROTECTION_H

#include "qmgr/client/handle.h"

/* For a program's new handle: makes it follow its policy from now on, if there is or comes one. */
QM_MUST_USE MQLONG protection_adopt(struct handle *handle);

/* Appends nothing if the handle is not protected. */
void protection_describe(const struct handle *handle, struct writer *out);
QM_MUST_USE MQLONG protection_check_put(struct handle *handle, const MQMD *descriptor);

/* After a policy is saved, or before it is deleted: makes the programs under it open again. */
void protection_spoil_handles(struct qmgr *qmgr, const struct object *policy);

#endif
