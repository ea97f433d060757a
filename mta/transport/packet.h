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

/* In batches. Until it has stored one, a receiver does not know how much room their queues have. */
enum { FIRST_CREDIT = 8, MAX_CREDIT = 32 };

/* A sender begins no batch while this much is unconfirmed. */
#define WINDOW_BYTES (8 * MIB)

/* What a batch may hold besides the body of its last message: a block, and that one's head. */
#define BATCH_SLACK_BYTES (WINDOW_BYTES + FRAME_MAX_BYTES - MESSAGE_MAX_BYTES)

enum packet_type {
    PACKET_HELLO = 101,
    PACKET_ACCEPT,
    PACKET_BATCH,
    PACKET_CONFIRM,
    PACKET_HEARTBEAT,
    PACKET_CLOSE,
    PACKET_JOIN,
    PACKET_SUMMON,
    PACKET_BLOCK,
    PACKET_RESUME,
    PACKET_FINISH,
    PACKET_TRIAL,
    PACKET_NOTE,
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
    bool is_fast; /* Batches without a persistent message bypass both journals. */
};

/* What a trial asks of its partner; and, in the answer, how the partner stands. */
struct trial_terms {
    bool is_bare;
    uint32_t life_ms;
    uint32_t receive_buffer_bytes; /* In the answer, what the kernel granted. */
    uint32_t own_receive_buffer_bytes, own_batch_messages;
    bool is_requester;
};

enum manner {
    MANNER_ABRUPT,
    MANNER_SETTLED,    /* The receiver has committed up to `last_number`, and will store no more. */
    MANNER_COME_AGAIN, /* Likewise, and it would welcome a new epoch at once. */
    MANNER_CALLING_BACK, /* A sender's answer to a requester. */
};

/* How and why a connection ends. */
struct farewell {
    enum manner manner;
    uint64_t last_number;
    bool is_refusal; /* Not sent: the partner has broken the protocol. */
    char cause[512];
};

struct packet {
    enum packet_type type;
    struct batch_id id; /* The present epoch; the number only in BATCH and CONFIRM. */

    char channel[CHANNEL_NAME_BYTES]; /* HELLO, ACCEPT, JOIN, SUMMON */
    struct party from;                /* The same */
    struct terms terms;               /* HELLO, ACCEPT */
    struct batch_id last;             /* ACCEPT: the last batch that the receiver recorded */
    struct batch_id seen; /* ACCEPT: the last, fast or not, that it stored in this run */
    uint64_t run;         /* ACCEPT: changes when the receiver restarts */
    uint64_t credit;      /* ACCEPT, CONFIRM: the highest number that may be sent */
    bool is_fast;         /* BATCH */
    ARRAY(struct message *) messages; /* BATCH */
    struct trial_terms trial;         /* TRIAL, which has the terms and the credit too */
    struct slice note;                /* NOTE */
    struct farewell farewell;         /* CLOSE; just the cause in BLOCK and FINISH */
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

/* Releases its messages, or its note. */
void packet_clear(struct packet *packet);

struct farewell farewell_of(enum manner manner, const char *cause);
struct farewell abruptly(const char *cause);
bool farewell_settles(const struct farewell *farewell);

void batch_id_encode(const struct batch_id *id, struct writer *out);
void batch_id_decode(struct reader *in, struct batch_id *id);
bool batch_id_same_epoch(const struct batch_id *first, const struct batch_id *second);

#endif
