/* subscribe - MQSUB, MQSUBRQ, and the closing of a subscription's handle.
 * Promise: none of them is part of a unit of work, and a call that fails leaves no new
 *          subscription. One program at a time has a subscription open. */
#ifndef QMGR_CLIENT_TOPIC_SUBSCRIBE_H
#define QMGR_CLIENT_TOPIC_SUBSCRIBE_H

#include "qmgr/client/handle.h"
#include "wire/subscription.h"

struct subscribed {
    struct handle *subscription;
    struct handle *queue; /* NULL unless it is managed. */
};

QM_MUST_USE MQLONG subscribe(struct client *client, const struct mqi_subscription *asked,
                             struct subscribed *out);

QM_MUST_USE MQLONG subscribe_request_retained(struct handle *handle, MQLONG options, size_t *count);

/* For handle_close(). */
QM_MUST_USE MQLONG subscribe_close(struct handle *handle, MQLONG options);

/* For handle_free(), once the handle has let go of the object. */
void subscribe_let_go(struct qmgr *qmgr, struct object *subscription);

#endif
