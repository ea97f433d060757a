/* terms - a subscription's attributes as an MQSD states them, both ways. */
#ifndef QMGR_CLIENT_TOPIC_TERMS_H
#define QMGR_CLIENT_TOPIC_TERMS_H

#include "qmgr/client/handle.h"
#include "wire/subscription.h"

/* What can be judged without looking at any subscription. */
QM_MUST_USE MQLONG terms_check(struct client *client, const struct mqi_subscription *asked);

/* Sets what an MQSO_CREATE or an MQSO_ALTER states. `old` is NULL for the first. */
QM_MUST_USE MQLONG terms_apply(struct client *client, const struct mqi_subscription *asked,
                               const struct object *old, struct object *draft);

struct mqi_subscription terms_of(const struct object *subscription);

#endif
