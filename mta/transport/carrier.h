/* carrier - a channel's link, on a transmit thread. It encodes, signs, verifies and decodes, keeps
 * the heartbeat, and decides nothing.
 * Threads: called, and calls back, on the core. */
#ifndef MTA_TRANSPORT_CARRIER_H
#define MTA_TRANSPORT_CARRIER_H

#include "mta/mta.h"
#include "wire/link.h"

struct carrier;

struct carrier_handler {
    /* May take the packet's messages. Neither heartbeats nor other epochs' packets get this far. */
    void (*received)(void *owner, struct packet *packet);

    /* The link has failed, or the partner has closed it. The owner must then close the carrier. */
    void (*ended)(void *owner, const char *cause);

    /* Likewise, when the partner has sent something that cannot be accepted. */
    void (*refused)(void *owner, const char *cause);
};

/* Takes over a detached link. Without a handler it is good only for carrier_close(). */
struct carrier *carrier_new(struct mta *mta, struct link *link, const uint8_t epoch[EPOCH_BYTES],
                            const struct carrier_handler *handler, void *owner);

/* Once the partner is known: lifts the limits for strangers. It signs with the link's own key. */
void carrier_establish(struct carrier *carrier, const struct seal *seal, const struct terms *terms);

/* Takes the packet's messages, and fills in its epoch. */
void carrier_send(struct carrier *carrier, struct packet *packet);

/* Tells the partner the cause, if there is one. There are no more callbacks. */
void carrier_close(struct carrier *carrier, const char *cause);

/* For closed carriers: stop waiting for partners to close their side. */
void carriers_hurry(struct mta *mta);

#endif
