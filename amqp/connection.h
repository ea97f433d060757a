/* connection - one client of the AMQP listener. Private to this folder.
 * Frames are served in order, in batches of as many as have come. A failure takes effect on the
 * wire at once, but frees nothing until the turn's end, so any handler may cause one and go on. */
#ifndef AMQP_CONNECTION_H
#define AMQP_CONNECTION_H

#include "amqp/codec/framing.h"
#include "amqp/duct.h"
#include "amqp/reply.h"
#include "qmgr/exchange/session.h"
#include "wire/tcp.h"

#define AMQP_LOG_SUBJECT "amqp"

struct amqp {
    struct qmgr *qmgr;
    SSL_CTX *tls;
    struct acceptor *acceptors[2];
    struct list connections;
    struct list strangers; /* Those of them that have not logged in, oldest first. */
    size_t reserved_bytes; /* For bodies that are being read, or that await a tx.commit. */
    size_t most_prefetch;  /* Of a channel that asks for no limit. */
};

enum stage {
    STAGE_AWAITS_HEADER,
    STAGE_AWAITS_START_OK,
    STAGE_AWAITS_TUNE_OK,
    STAGE_AWAITS_OPEN,
    STAGE_OPEN,
    STAGE_CLOSING, /* We have sent a close, or answered one. */
    STAGE_CLOSED,
};

/* Why no more frames are served until amqp_resume(). */
enum hold { HOLD_NONE, HOLD_AFTER_FRAME, HOLD_FRAME_AGAIN };

/* What the client has said that it understands. */
struct abilities {
    bool cancel, blocked, login_close;
    bool qos_is_for_channel; /* Whatever `global` says. */
};

struct amqp_connection {
    struct amqp *amqp;
    struct list_node node, stranger;
    struct duct duct;
    char address[ADDRESS_TEXT_BYTES];
    enum stage stage;
    struct abilities abilities;
    size_t frame_max, channel_max, heartbeat_seconds;
    struct timer timer; /* For the login, then heartbeats, then the close. */
    int64_t last_heard_ms;
    struct login *login;
    struct session *session; /* From the login until the close. */
    struct map channels;
    size_t consumer_count;
    struct task release;

    enum hold hold;
    struct task resume;
    struct timer pause;
    bool awaits_room;
    size_t answered_bytes; /* Unsent answers to its frames, at most. */
    uint32_t serving;      /* The number of the method in hand, or 0. */

    struct amqp_channel *confirming; /* It has publishes in this batch to confirm. */
    bool reveals_batch;
    uint64_t reveal_index;
    struct list stalled; /* The tasks of consumers that wait for the duct to have room. */
    size_t reserved_bytes;
    int64_t held_since_ms; /* When its publishing was held up; 0 if it is not. */
    bool is_told_blocked;
};

void amqp_connection_accept(struct amqp *amqp, struct stream stream);
void amqp_connection_free(struct amqp_connection *connection);

/* The two steps of its opening that follow a login and a tune-ok. */
void amqp_connection_adopt(struct amqp_connection *connection, struct client *client);
void amqp_connection_beat(struct amqp_connection *connection);

void amqp_send(struct amqp_connection *connection, uint16_t channel, const struct method *method);

/* Commits the session's batch, and confirms it. */
void amqp_end_batch(struct amqp_connection *connection);

void amqp_hold_for(struct amqp_connection *connection, enum hold hold, int64_t delay_ms);
void amqp_resume(struct amqp_connection *connection);
void amqp_on_resume(struct task *task);

void amqp_fail_connection(struct amqp_connection *connection, enum reply_code code,
                          const char *format, ...) QM_PRINTF(3);

/* Both end its work now. The second also ends the socket, once all is sent. */
void amqp_retire(struct amqp_connection *connection);
void amqp_hang_up(struct amqp_connection *connection);

/* Defined in intake.c and handshake.c. */
void amqp_serve_input(struct amqp_connection *connection);
void amqp_greet(struct amqp_connection *connection);
void amqp_serve_handshake(struct amqp_connection *connection, const struct method *method);

#endif
