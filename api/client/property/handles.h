/* handles - the table of message handles.
 * Threads: a call has a handle to itself from handles_enter() to handles_leave(), and others wait.
 *          It must hold only one at a time. A forked child inherits none. */
#ifndef API_CLIENT_PROPERTY_HANDLES_H
#define API_CLIENT_PROPERTY_HANDLES_H

#include "api/client/property/holder.h"

/* As conversation_check(), but it also accepts MQHC_UNASSOCIATED_HCONN. */
QM_MUST_USE MQLONG handles_check_connection(MQHCONN connection);

QM_MUST_USE MQLONG handles_create(MQHCONN connection, bool validates_names, MQHMSG *handle);

/* NULL, with a reason, unless the handle belongs to that connection or to none. */
struct holder *handles_enter(MQHCONN connection, MQHMSG handle, MQLONG *reason);
void handles_leave(struct holder *holder);

/* In place of handles_leave(). */
void handles_delete(struct holder *holder);
void handles_delete_all(MQHCONN connection);

#endif
