/* session - an AMQP connection as the queue manager knows it: a client, and what it owns.
 * Batches: publishes and acknowledgements gather in the client's unit of work. Its owner ends the
 *          batch before any other change, and before it gives the core back to the loop.
 * Failure: as in client.h. Reasons other than the first three below are failed preconditions. */
#ifndef QMGR_EXCHANGE_SESSION_H
#define QMGR_EXCHANGE_SESSION_H

#include "qmgr/client/handle.h"
#include "qmgr/exchange/routing/route.h"

#define REFUSED_ACCESS MQRC_NOT_AUTHORIZED
#define REFUSED_NOT_FOUND MQRC_UNKNOWN_OBJECT_NAME
#define REFUSED_LOCKED MQRC_OBJECT_IN_USE
#define REFUSED_PRECONDITION MQRC_OPTIONS_ERROR

struct session {
    struct client *client;
    struct list exclusive_queues;

    /* They last for a batch, so that an idle publisher keeps no queue from being deleted. */
    struct map named_handles, bound_handles, topic_handles;
    struct itinerary itinerary;

    /* What it may publish to, as of that generation of authority: by name, and by id. */
    struct map approved_exchanges, approved_queues;
    uint64_t approved_generation;
};

/* Takes over the client. */
struct session *session_new(struct client *client);

/* Its consumers and leases must have ended. Deletes its exclusive queues. */
void session_free(struct session *session);

/* Returns the index at which the batch is safe, which it leaves to the caller to wait for. */
uint64_t session_end_batch(struct session *session);
void session_undo_batch(struct session *session);

/* A queue under a protection policy is refused, and a model queue is not found. */
QM_MUST_USE MQLONG session_open(struct session *session, struct span address, MQLONG options,
                                struct handle **out);

/* Whether it may publish to the exchange. */
QM_MUST_USE MQLONG session_check_exchange(struct session *session, const struct exchange *exchange);

/* An output handle that lasts for the batch. */
QM_MUST_USE MQLONG session_outlet(struct session *session, struct stop stop, struct handle **out);

#endif
