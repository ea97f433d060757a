/* broker - what AMQP adds to a queue manager: exchanges, bindings, and queues with terms of their
 * own. It knows nothing of the protocol. This header is its life, and its part in others' work.
 * Names:   AMQP's, of up to 255 bytes; message/amqp/alias.h says what the catalog calls a queue.
 * Promise: everything declared is a record, and what is not durable is deleted at the next start.
 */
#ifndef QMGR_EXCHANGE_BROKER_H
#define QMGR_EXCHANGE_BROKER_H

#include "qmgr/client/handle.h"

struct broker {
    struct exchanges *exchanges;
    struct correlations *correlations;
    int64_t started_ms; /* By the wall clock. */
};

/* Sets `qmgr->broker`, once the queue manager has recovered. */
void broker_start(struct qmgr *qmgr);
void broker_stop(struct qmgr *qmgr);

/* Every put's, once the descriptor is complete: the queue's terms, and the correlation id of a
 * reply. `deadline_ms` is an expiry more exact than the descriptor's, or 0. */
QM_MUST_USE MQLONG broker_complete_put(struct handle *handle, struct message *message,
                                       int64_t deadline_ms);

/* Whether an AMQP client declared it, to last no longer than this daemon. */
bool broker_queue_is_transient(const struct object *queue);

#endif
