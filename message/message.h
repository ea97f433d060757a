/* message - a small header and a shared body, encoded alike for journal, store and channels.
 * Format:    a head (descriptor, route, deliverer, heading, time of expiry, properties, body
 *            length), then the body.
 * Ownership: counted. Whoever makes a message may change it until it is put; then nobody does, so
 *            that any thread may read it. */
#ifndef MESSAGE_MESSAGE_H
#define MESSAGE_MESSAGE_H

#include "base/blob.h"
#include "message/descriptor.h"
#include "message/name.h"

#define MESSAGE_MAX_BYTES (100 * MIB)

/* Where a message on a transmission queue is bound for. */
struct route {
    char queue[NAME_BYTES];
    char qmgr[NAME_BYTES];
};

struct message {
    atomic_uint references;
    MQMD descriptor;
    struct route *route;   /* NULL once it has arrived. */
    uint8_t hops;          /* Channels that it has crossed; kept only with a route. */
    bool is_movable;       /* Any host of a cluster's queue will do; kept only with a route. */
    char *deliverer;       /* Whose rights its reports are put with; NULL for full ones. */
    bool is_hardened;      /* Kept like a persistent message, whatever the descriptor says. */
    int64_t expires_at_ms; /* By the wall clock; 0 for never. */
    struct slice heading;  /* For AMQP, as amqp/heading.h says; empty for most that were put. */
    struct slice properties;
    struct slice body;
};

/* These three return NULL for want of memory. `home` is as for slice_keep(). */
struct message *message_new(const MQMD *descriptor, struct span body, struct blob *home);
struct message *message_copy(const struct message *original);
struct message *message_decode(struct reader *in, struct blob *home); /* Or with `in` failed. */

struct message *message_retain(struct message *message);
void message_release(struct message *message);

/* NULL takes the route away. */
QM_MUST_USE bool message_set_route(struct message *message, const struct route *route);

QM_MUST_USE bool message_set_deliverer(struct message *message, const char *deliverer);

void message_encode_head(const struct message *message, struct writer *out);
void message_encode(const struct message *message, struct writer *out);

bool message_is_persistent(const struct message *message);
bool message_is_durable(const struct message *message);
bool message_has_expired(const struct message *message, int64_t now_ms);

/* The MQMD's Expiry as it stands now: tenths of a second, never zero. */
MQLONG message_expiry_left(const struct message *message, int64_t now_ms);

/* What it counts against the memory budget. */
size_t message_footprint(const struct message *message);

#endif
