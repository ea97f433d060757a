/* stamp - what the queue manager writes into a message's descriptor: ids and context. */
#ifndef QMGR_CLIENT_PUT_STAMP_H
#define QMGR_CLIENT_PUT_STAMP_H

#include "qmgr/client/client.h"

/* "AMQ ", twelve characters of the queue manager's name, and eight bytes that do not repeat. */
void stamp_new_id(struct qmgr *qmgr, MQBYTE24 id);

void stamp_identity(MQMD *descriptor, const struct principal *principal);
void stamp_identity_from(MQMD *descriptor, const MQMD *original);
void stamp_origin_from(MQMD *descriptor, const MQMD *original);
void stamp_origin(MQMD *descriptor, MQLONG application_type, const char *application);
void stamp_no_context(MQMD *descriptor);

#endif
