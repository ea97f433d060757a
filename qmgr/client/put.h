/* put - the rules that every message passes on its way onto a queue. */
#ifndef QMGR_CLIENT_PUT_H
#define QMGR_CLIENT_PUT_H

#include "qmgr/client/handle.h"

/* Completes the message's descriptor, which the caller may then read but no longer change.
 * The queue takes its own reference. A warning means that the message was put. */
QM_MUST_USE MQLONG put_message(struct handle *handle, MQLONG options, struct message *message);

/* The open options that a put with these options needs. */
MQLONG put_open_options(MQLONG options);

/* The lane that a message of that priority joins. */
unsigned put_lane(const struct queue *queue, MQLONG priority);

#endif
