/* undeliverable - what either end of a channel does with a message that can go no further. */
#ifndef MTA_UNDELIVERABLE_H
#define MTA_UNDELIVERABLE_H

#include "qmgr/client/client.h"
#include "qmgr/object/object.h"

struct undeliverable {
    struct message *message;
    struct route destination;
    MQLONG reason;      /* Or a feedback code. */
    struct fault cause; /* In words; what became of the message is added. */
};

/* In the client's unit of work: dead-letters or discards it, and sends any exception report.
 * Returns false if it must stay where it is. A persistent message is discarded only if it asks to
 * be. */
bool undeliverable_dispose(struct undeliverable *undeliverable, struct client *client,
                           const struct object *channel, bool is_fast);

#endif
