/* correlation - gives an AMQP client its own correlation id back, though the reply comes from an
 * MQI program, which has only 24 bytes for it and may copy either the MsgId or the CorrelId.
 * Promise: an entry is journalled if its request is persistent. It serves any number of replies,
 *          until it is too old or is the oldest of too many.
 * Format:  the key is the id; the value is the time of the entry (8), and then the text. */
#ifndef QMGR_EXCHANGE_CORRELATION_H
#define QMGR_EXCHANGE_CORRELATION_H

#include "qmgr/client/client.h"

struct correlations *correlations_new(struct qmgr *qmgr);
void correlations_free(struct correlations *correlations);

/* An MQI program or a channel is being given the message. */
void correlation_note(struct client *client, const struct message *message);

/* For a message that is being put. False for want of memory. */
QM_MUST_USE bool correlation_restore(struct qmgr *qmgr, struct message *message);

#endif
