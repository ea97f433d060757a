/* keepsake - what a reconnectable connection keeps of each handle, so as to open it again under the
 * same number. On any other connection nothing is kept. */
#ifndef API_CLIENT_RECONNECT_KEEPSAKE_H
#define API_CLIENT_RECONNECT_KEEPSAKE_H

#include "api/client/conversation.h"
#include "wire/subscription.h"

/* Straight after the MQI_OPEN that gave these. */
QM_MUST_USE MQLONG keepsake_add_object(struct conversation *conversation,
                                       const struct mqi_opened *facts, struct span policy);

/* Straight after the MQI_SUBSCRIBE. A durable one will be resumed, and any other made anew. */
QM_MUST_USE MQLONG keepsake_add_subscription(struct conversation *conversation,
                                             const struct mqi_subscribed *answer);
void keepsake_remove(struct conversation *conversation, MQHOBJ handle);
void keepsakes_free(struct list *keepsakes);

/* In the order of opening. The handle of an object that has gone gives MQRC_Q_DELETED from then on;
 * any other refusal is a failure, and names the object. */
QM_MUST_USE MQLONG keepsakes_restore(struct conversation *conversation, struct mqi_names *culprit);

#endif
