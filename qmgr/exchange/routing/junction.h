/* junction - where the exchange amq.topic meets the MQI's topic tree. A routing key is a topic
 * string with its dots and slashes swapped, and the rights over that topic govern it.
 * Failure: as session.h says. */
#ifndef QMGR_EXCHANGE_ROUTING_JUNCTION_H
#define QMGR_EXCHANGE_ROUTING_JUNCTION_H

#include "qmgr/exchange/session.h"

/* Whether the client may bind to amq.topic with that key. */
QM_MUST_USE MQLONG junction_check_binding(struct client *client, const char *key);

/* Whether the session may send by its itinerary, which need not pass amq.topic. */
QM_MUST_USE MQLONG junction_check_itinerary(struct session *session);

/* The same, and then gives the message to the tree's subscribers if it does pass. */
QM_MUST_USE MQLONG junction_publish(struct session *session, const struct message *message,
                                    bool *is_heard);

/* Whether WILDCARD(BLOCK) keeps a message with that key from a binding of amq.topic. */
bool junction_blocks(const struct qmgr *qmgr, struct span key, const struct binding *binding);

/* From the tree: whether amq.topic has any binding; and the queues that they lead a publication to,
 * which is given its exchange and routing key. The second is false for want of memory. */
bool junction_is_in_use(const struct qmgr *qmgr);
QM_MUST_USE bool junction_route(struct qmgr *qmgr, const char *topic, struct message *message,
                                struct itinerary *out);

#endif
