/* carriage - what puts and gets ask of message handles. Each gives a reason, and keeps its cause.
 */
#ifndef API_CLIENT_PROPERTY_CARRIAGE_H
#define API_CLIENT_PROPERTY_CARRIAGE_H

#include "base/bytes.h"

#include <cmqc.h>

/* Appends the properties that OriginalMsgHandle, NewMsgHandle and Action call for, and applies to
 * the descriptor the fields that they imply. Without `has_descriptor`, it starts as MQMD_DEFAULT.
 */
QM_MUST_USE MQLONG carriage_load(MQHCONN connection, const MQPMO *options, bool has_descriptor,
                                 MQMD *descriptor, struct writer *properties);

/* After a put: lets NewMsgHandle show the ids and context that the message was given. */
void carriage_note_put(MQHCONN connection, const MQPMO *options, const MQMD *descriptor);

/* Before a get: whether the handle can be used on this connection, and the descriptor that it
 * holds, for a get that has no MQMD of its own. */
QM_MUST_USE MQLONG carriage_check(MQHCONN connection, MQHMSG handle, MQMD *descriptor);

/* After a get: replaces what the handle holds. */
QM_MUST_USE MQLONG carriage_unload(MQHCONN connection, MQHMSG handle, const MQMD *descriptor,
                                   struct span properties);

/* At MQDISC: deletes the connection's handles. */
void carriage_forget(MQHCONN connection);

#endif
