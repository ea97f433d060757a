/* put - the rules that every message passes on its way onto a queue. */
#ifndef QMGR_CLIENT_PUT_PUT_H
#define QMGR_CLIENT_PUT_PUT_H

#include "qmgr/client/handle.h"

/* Completes the message's descriptor, which the caller may then read but no longer change.
 * On a handle with a topic, and so with no queue, it publishes.
 * The queue takes its own reference. A warning means that the message was put.
 * `context` is the input handle that MQPMO_PASS_*_CONTEXT copies from. */
QM_MUST_USE MQLONG put_message(struct handle *handle, MQLONG options, MQHOBJ context,
                               struct message *message);

/* For what the queue manager itself sends: opens, puts in that unit of work, and closes. */
QM_MUST_USE MQLONG put_as(struct qmgr *qmgr, const struct principal *principal, struct unit *unit,
                          const struct route *destination, struct message *message,
                          struct fault *fault);

/* A put in two steps, for a complete message that is never cut into segments. The first looks at
 * neither authority nor disk space. */
QM_MUST_USE MQLONG put_admit(struct handle *handle, struct message *message);
void put_deposit(struct handle *handle, struct unit *unit, struct message *message);

/* The open options that an MQPUT1 with these options needs. */
MQLONG put_open_options(MQLONG options);

/* The lane that a message of that priority joins. */
unsigned put_lane(const struct queue *queue, MQLONG priority);

#endif
