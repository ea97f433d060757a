/* publish - a put to a topic. Subscribers, and queues that amq.topic leads to, are chosen at the
 * put, and their copies appear when its unit of work commits. A put that fails has put nothing. */
#ifndef QMGR_CLIENT_TOPIC_PUBLISH_H
#define QMGR_CLIENT_TOPIC_PUBLISH_H

#include "qmgr/client/handle.h"

/* For handle_open(): fills in the draft's path and topic string. */
QM_MUST_USE MQLONG publish_find_topic(struct handle *draft, const struct open_request *request);
QM_MUST_USE MQLONG publish_follow_alias(struct handle *draft);

/* For put_message(). */
QM_MUST_USE MQLONG publish_message(struct handle *handle, MQLONG options, MQHOBJ context,
                                   struct message *message);

bool publish_is_asynchronous(const struct handle *handle);

#endif
