/* publication - a message on its way from an exchange to its queues, in a session's batch.
 * Each copy is an ordinary put. If one queue refuses it, the others still get theirs. */
#ifndef QMGR_EXCHANGE_PUBLICATION_H
#define QMGR_EXCHANGE_PUBLICATION_H

#include "qmgr/exchange/session.h"

struct outcome_of_publication {
    bool is_routed;   /* To a queue that exists, or to a subscriber. */
    bool is_rejected; /* By a queue at its x-max-length, which is no failure. */
    int64_t wait_ms;  /* Before the next, for the MAXRATE of a queue. */
};

/* What can be checked without the body. */
QM_MUST_USE MQLONG publication_check(struct session *session, const struct heading *heading);

/* `home` is as for slice_keep(). */
QM_MUST_USE MQLONG publication_send(struct session *session, const struct heading *heading,
                                    struct span body, struct blob *home,
                                    struct outcome_of_publication *out);

/* For a message that is complete: puts it at the stops of the session's itinerary. */
QM_MUST_USE MQLONG publication_distribute(struct session *session, struct message *message,
                                          struct outcome_of_publication *out);

#endif
