/* route - the queues that a message reaches from an exchange: by its routing key and its CC and BCC
 * headers, through other exchanges and alternates. Each queue comes once, and a cycle ends. */
#ifndef QMGR_EXCHANGE_ROUTING_ROUTE_H
#define QMGR_EXCHANGE_ROUTING_ROUTE_H

#include "base/memory.h"
#include "message/amqp/heading.h"
#include "qmgr/exchange/routing/exchange.h"

struct stop {
    struct span address; /* Borrowed, as for address_resolve(). */
    bool is_bound;       /* Otherwise the message itself named it, to the default exchange. */
};

/* Starts out zeroed, and may be used again. */
struct itinerary {
    ARRAY(struct stop) stops;
    ARRAY(struct span) keys;
    ARRAY(struct exchange *) exchanges; /* Those that it passes. */
    bool passes_tree;                   /* amq.topic is among them. */
    uint64_t visit;
};

void route_find(struct qmgr *qmgr, struct exchange *exchange, const struct heading *heading,
                struct itinerary *out);

/* From amq.topic, by one key of any length, for which it finds only bound queues. */
void route_find_from_tree(struct qmgr *qmgr, struct span key, struct span headers,
                          struct itinerary *out);
void itinerary_free(struct itinerary *itinerary);

#endif
