/* packet - the frames that two transmission agents exchange. docs/protocol.md specifies them.
 * Threads: any. Signing and verifying are slow, so they happen on a transmit thread. */
#ifndef MTA_TRANSPORT_PACKET_H
#define MTA_TRANSPORT_PACKET_H

#include "base/memory.h"
#include "base/random.h"
#include "message/message.h"
#include "wire/frame.h"

#include <openssl/types.h>

enum { CHANNEL_PROTOCOL_VERSION = 1, EPOCH_BYTES = 16, MAX_BATCH_MESSAGES = 9999 };

enum packet_type {
    PACKET_HELLO = 101,
    PACKET_ACCEPT,
    PACKET_BATCH,
    PACKET_CONFIRM,
    PACKET_HEARTBEAT,
    PACKET_CLOSE,
    PACKET_TYPE_LIMIT,
};

/* Names a batch for ever. */
struct batch_id {
    uint8_t epoch[EPOCH_BYTES];
    uint64_t number;
};

struct party {
    char name[NAME_BYTES];
    uint8_t uuid[UUID_BYTES];
};

/* What each end proposes; ACCEPT carries what is agreed. */
struct terms {
    uint32_t max_message_bytes;
    uint32_t batch_messages;
    uint32_t heartbeat_seconds;
};

struct packet {
    enum packet_type type;
    struct batch_id id; /* The present epoch; the number only in BATCH and CONFIRM. */

    char channel[CHANNEL_NAME_BYTES]; /* HELLO */
    struct party from;                /* HELLO, ACCEPT */
    struct terms terms;               /* HELLO, ACCEPT */
    struct batch_id last;             /* ACCEPT: the last batch that the receiver stored */
    uint64_t credit;                  /* ACCEPT, CONFIRM: the highest number that may be sent */
    ARRAY(struct message *) messages; /* BATCH */
    char cause[512];                  /* CLOSE */
};

/* What a batch's signature covers besides the batch, and the key that makes or checks it. */
struct seal {
    char channel[CHANNEL_NAME_BYTES];
    struct party sender, receiver;
    EVP_PKEY *key; /* The sender's own. */
    X509 *signer;  /* For the receiver. */
};

/* Only a BATCH needs the seal. A failure sticks in the rope. */
void packet_encode(const struct packet *packet, const struct seal *seal, struct rope *out);

/* A BATCH is verified before any of it is decoded; without a signer it is refused. */
QM_MUST_USE qm_status packet_decode(const struct frame *frame, const struct seal *seal,
                                    struct packet *packet, struct fault *fault);

/* Releases its messages. */
void packet_clear(struct packet *packet);

void batch_id_encode(const struct batch_id *id, struct writer *out);
void batch_id_decode(struct reader *in, struct batch_id *id);
bool batch_id_same_epoch(const struct batch_id *first, const struct batch_id *second);

#endif
