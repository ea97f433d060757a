/* request - what `ferry replica` asks of the member on its machine, active or not. They meet at a
 * Unix socket in the folder `replica`, which only the queue manager's owner may enter.
 * Format: one frame each way. The request's type says what is wanted and its body is the operand;
 *         the answer's type is a qm_status, and its body is JSON or the cause of failure. */
#ifndef REPLICA_CONTROL_REQUEST_H
#define REPLICA_CONTROL_REQUEST_H

#include "base/bytes.h"

#include <jansson.h>

#define REQUEST_FOLDER "replica"

enum request_type {
    REQUEST_STATUS = 1,
    REQUEST_HAND_OVER,
    REQUEST_ADD,
    REQUEST_REMOVE,
    REQUEST_TYPE_LIMIT
};

/* Blocks. Gives the member's status once it is done; QM_IO if no member listens there. */
QM_MUST_USE qm_status request_make(const char *qmgr_folder, enum request_type type,
                                   const char *operand, json_t **out, struct fault *fault);

#endif
