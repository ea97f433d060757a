/* dispatcher - MQCTL, and the loop that delivers messages to a connection's consumers in turn. */
#ifndef API_CLIENT_CALLBACK_DISPATCHER_H
#define API_CLIENT_CALLBACK_DISPATCHER_H

#include "api/client/callback/consumers.h"

/* Unless it is called from a callback, returns once the last callback has. */
void dispatcher_stop(struct conversation *conversation);

QM_MUST_USE MQLONG dispatcher_check_quiescing(struct conversation *conversation, bool asked);

#endif
