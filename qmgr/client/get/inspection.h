/* inspection - a get from a protected queue, between finding a message and taking it. Only the
 * library can tell how long the message really is, and whether it is genuine, so it is asked first.
 * Promise: it changes nothing durable. If the program dies, the message is simply there. */
#ifndef QMGR_CLIENT_GET_INSPECTION_H
#define QMGR_CLIENT_GET_INSPECTION_H

#include "qmgr/client/get/delivery.h"

/* Hides the message from others, unless this is a plain browse. */
void inspection_begin(struct handle *handle, const struct get_request *request,
                      const struct offer *offer);
void inspection_cancel(struct handle *handle); /* There need be none. */

/* Each ends the inspection, and gives the get's reason. */
QM_MUST_USE MQLONG inspection_accept(struct handle *handle);
QM_MUST_USE MQLONG inspection_leave(struct handle *handle);

/* A browse goes past the message. A get moves it to the error queue, outside any unit of work, so
 * that it cannot come back; if that queue will not have it, it stays. */
QM_MUST_USE MQLONG inspection_reject(struct handle *handle, const char *cause,
                                     bool *is_passed_over);

#endif
