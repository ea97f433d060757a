/* partner - the test itself as one end of a channel, free to break the protocol's rules. */
#ifndef TESTS_SUPPORT_PEERS_PARTNER_H
#define TESTS_SUPPORT_PEERS_PARTNER_H

#include "mta/transport/packet.h"
#include "security/identity.h"
#include "tests/support/scenes/pair.h"
#include "wire/stream.h"

struct partner {
    struct identity identity;
    struct party self;
    bool hides_certificate;

    struct stream stream;
    struct deframer input;
    struct batch_id id; /* The present epoch. */
    struct seal seal;
};

struct partner partner_new(const char *name);
void partner_free(struct partner *partner);
void partner_be_trusted(const struct partner *partner, const struct daemon *truster);

/* Each ends the previous connection, and goes as far as the TLS handshake. */
void partner_dial(struct partner *partner, int port);
void partner_answer(struct partner *partner, int listening_socket);

/* A greeting for the pair's channel, in the present epoch. */
struct packet partner_greeting(const struct partner *partner, enum packet_type type);

/* Dials and greets; returns the ACCEPT, which must come. */
struct packet partner_log_in(struct partner *partner, int port);

/* One persistent message. The caller clears the packet, or sends it. */
struct packet partner_batch(const struct partner *partner, uint64_t number, const char *text);

/* Sending clears the packet, or frees the rope. */
void partner_send(struct partner *partner, struct packet packet);
void partner_send_bytes(struct partner *partner, struct rope *bytes);

/* The next packet but for heartbeats. The end of the connection is a CLOSE without a cause. */
struct packet partner_receive(struct partner *partner);

/* A CLOSE must come next, and then the end of the connection; returns its cause. */
const char *partner_await_close(struct partner *partner);

#endif
