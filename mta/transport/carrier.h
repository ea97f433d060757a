/* carrier - one socket of a channel, on a transmit thread. It encodes, signs, verifies and decodes,
 * keeps the heartbeat, and decides nothing.
 * Threads: called, and calls back, on the core. */
#ifndef MTA_TRANSPORT_CARRIER_H
#define MTA_TRANSPORT_CARRIER_H

#include "mta/mta.h"
#include "wire/link.h"

/* A sender that awaits a confirm probes this often, whatever HBINT says. */
enum { PROBE_INTERVAL_MS = 2000 };

struct carrier;

struct carrier_handler {
    /* May take the packet's messages. Neither heartbeats nor other epochs' packets get this far. */
    void (*received)(void *owner, struct packet *packet);
    /* The owner must then close the carrier. */
    void (*ended)(void *owner, const struct farewell *farewell);
};

struct carrier_report {
    size_t send_buffer_bytes, receive_buffer_bytes; /* As the kernel tells them. */
    int64_t silent_ms;
    size_t unsent_note_bytes; /* At most: all since it last had nothing left to send. */
};

/* Each takes over a detached link. */
struct carrier *carrier_new(struct mta *mta, struct link *link, const uint8_t epoch[EPOCH_BYTES],
                            const struct carrier_handler *handler, void *owner);
void carrier_turn_away(struct mta *mta, struct link *link, const uint8_t epoch[EPOCH_BYTES],
                       struct farewell farewell);

/* Once the partner is known: lifts the limits for strangers. Batches are signed and verified with
 * the keys of the link's own handshake. */
void carrier_establish(struct carrier *carrier, const struct seal *seal, const struct terms *terms,
                       bool receives);

/* For a sending end: lets in frames as long as a note may be. */
void carrier_expect_notes(struct carrier *carrier);

/* Takes the packet's messages, and fills in its epoch. */
void carrier_send(struct carrier *carrier, struct packet *packet);

/* Asks for a sign of life; ends the link if earlier probes have gone unanswered for too long. */
void carrier_probe(struct carrier *carrier);

struct carrier_report carrier_report(const struct carrier *carrier);

/* Says farewell, unless the cause is blank. There are no more callbacks. */
void carrier_close(struct carrier *carrier, struct farewell farewell);

/* For closed carriers: stop waiting for partners to close their side. */
void carriers_hurry(struct mta *mta);

#endif
