/* method - the body of a method frame, read and written by the table in methods.def. */
#ifndef AMQP_CODEC_METHOD_H
#define AMQP_CODEC_METHOD_H

#include "message/amqp/octets.h"

enum method_id {
#define METHOD(id, ...) METHOD_##id,
#include "amqp/codec/methods.def"
#undef METHOD
    METHOD_COUNT
};

/* The fields of every method; one has only those that its row lists. Spans are borrowed. */
struct method {
    enum method_id id;
    bool active, auto_delete, durable, exclusive, global, if_empty, if_unused, immediate, internal,
        mandatory, multiple, no_ack, no_local, no_wait, passive, redelivered, requeue, unused_bit;
    uint64_t channel_max, consumer_count, delivery_tag, frame_max, heartbeat, message_count,
        prefetch_count, prefetch_size, reply_code, version_major, version_minor, unused_number;
    uint64_t culprit; /* Of a close: as method_number() gives it, or 0. */
    struct span consumer_tag, destination, exchange, locale, mechanism, queue, routing_key, secret,
        table, text, type, virtual_host, unused_text;
};

const char *method_name(enum method_id id);
uint32_t method_number(enum method_id id); /* The class is the upper half. */

/* QM_NOT_FOUND for an unknown method, and QM_MALFORMED for wrong fields or a wrong table. */
QM_MUST_USE qm_status method_decode(struct span bytes, struct method *out);
void method_encode(const struct method *method, struct writer *out);

#endif
