/* channel - one of a connection's channels, and the handlers of its methods. Private to this
 * folder. */
#ifndef AMQP_CHANNEL_H
#define AMQP_CHANNEL_H

#include "amqp/connection.h"
#include "amqp/unacked.h"
#include "qmgr/exchange/queue/declaration.h"

enum content_stage { CONTENT_NONE, CONTENT_AWAITS_HEADER, CONTENT_AWAITS_BODY };

/* A message that is arriving, or that waits for a tx.commit. */
struct arrival {
    struct writer heading; /* As a message keeps it. */
    bool is_mandatory;
    size_t body_bytes, filled_bytes;
    struct blob *body; /* NULL if it is empty, or is used straight from its one frame. */
    size_t reserved_bytes;
};

struct amqp_channel {
    struct amqp_connection *connection;
    uint16_t number;
    bool is_closing; /* We have sent a close. */
    struct task stop;
    char last_queue[SHORT_STRING_BYTES]; /* That was declared; a blank name means it. */
    struct purge purge;

    enum content_stage content_stage;
    struct arrival arrival;
    bool confirms;
    uint64_t published, confirmed;

    bool is_transactional;
    ARRAY(struct arrival) uncommitted_arrivals;
    ARRAY(uint64_t) uncommitted_tags;

    struct map consumers; /* By tag. */
    size_t consumer_prefetch, channel_prefetch;
    char reply_queue[NAME_BYTES]; /* While it consumes direct replies. */
    struct fetch *fetch;          /* A basic.get that waits for the disk. */
    uint64_t last_delivery_tag;
    struct unacked unacked;
    size_t prefetched; /* Those of them that went to consumers. */
};

typedef void method_handler(struct amqp_channel *channel, const struct method *method);

void amqp_channel_serve_method(struct amqp_connection *connection, uint16_t number,
                               const struct method *method);
void amqp_channel_serve_content(struct amqp_connection *connection, const struct framing *frame);
void amqp_channel_free(struct amqp_channel *channel);

bool amqp_channel_is_open(const struct amqp_channel *channel);
void amqp_channel_send(struct amqp_channel *channel, const struct method *method);

/* Sends it unless the request has no_wait. */
void amqp_answer(struct amqp_channel *channel, const struct method *request,
                 const struct method *answer);

void amqp_fail_channel(struct amqp_channel *channel, enum reply_code code, const char *format, ...)
    QM_PRINTF(3);

/* Whether the reason is MQRC_NONE; otherwise the channel fails with it and the client's cause. */
bool amqp_succeeds(struct amqp_channel *channel, MQLONG reason);

/* Each fails the channel unless it returns true. A blank queue is the last one declared. */
bool amqp_read_name(struct amqp_channel *channel, struct span name, char out[SHORT_STRING_BYTES]);
bool amqp_read_queue(struct amqp_channel *channel, struct span name, char out[SHORT_STRING_BYTES]);

/* serve/declaring.c */
method_handler serve_exchange_declare, serve_exchange_delete, serve_binding, serve_queue_declare,
    serve_queue_purge, serve_queue_delete;

/* serve/publishing.c */
method_handler serve_publish, serve_confirm_select;
void publishing_take_header(struct amqp_channel *channel, struct span payload);
void publishing_take_body(struct amqp_channel *channel, struct span payload);
void publishing_confirm(struct amqp_connection *connection);

/* Routes it, and returns it if need be. A queue's x-max-length gives MQRC_SUPPRESSED_BY_EXIT. */
QM_MUST_USE MQLONG arrival_publish(struct amqp_channel *channel, const struct arrival *arrival,
                                   struct span body);
void arrival_free(struct amqp_connection *connection, struct arrival *arrival);

/* serve/consuming.c */
method_handler serve_qos, serve_consume, serve_cancel_consumer;
void consuming_stop(struct amqp_channel *channel);
void consuming_note_settled(struct amqp_channel *channel, struct amqp_consumer *consumer);

/* serve/delivering.c */
method_handler serve_basic_get;
void delivering_stop(struct amqp_channel *channel);

/* Leases what the get found, and sends it behind the method, whose common fields it fills in. */
void delivering_send(struct amqp_channel *channel, const struct get *get, struct method *method,
                     bool needs_ack, struct amqp_consumer *consumer);

/* serve/settling.c */
method_handler serve_settlement, serve_recover;
void settling_apply(struct amqp_channel *channel, struct pending *pending, enum lease_end end);
void settling_requeue_all(struct amqp_channel *channel);

/* serve/transaction.c */
method_handler serve_tx_select, serve_tx_commit, serve_tx_rollback;
void transaction_keep(struct amqp_channel *channel);
void transaction_discard(struct amqp_channel *channel);

#endif
