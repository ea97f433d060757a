/* binding - finds the queue manager and logs in. It alone differs between libmqm and libmqic:
 * libmqm tries this machine's queue managers before any channel, and libmqic only if it has none.
 */
#ifndef API_CLIENT_BINDING_H
#define API_CLIENT_BINDING_H

#include "api/client/conversation.h"

/* `theirs` is the program's own MQCNO, which offsets count from. */
QM_MUST_USE MQLONG binding_open(struct conversation *conversation, const char *qmgr_name,
                                const MQCNO *options, const void *theirs);

#endif
