/* framing - AMQP's frames: type (1), channel (2), length (4), payload, and an end mark. A message
 * is a method frame, a header frame, and as many body frames as it needs. */
#ifndef AMQP_CODEC_FRAMING_H
#define AMQP_CODEC_FRAMING_H

#include "amqp/codec/method.h"
#include "base/rope.h"
#include "message/amqp/heading.h"

#define AMQP_PROTOCOL_HEADER "AMQP\0\0\x09\x01"

enum {
    AMQP_PROTOCOL_HEADER_BYTES = 8,
    AMQP_FRAMING_BYTES = 8,
    AMQP_LEAST_FRAME_MAX = 4096,
    AMQP_GREATEST_FRAME_MAX = 131072,
};

enum framing_type {
    FRAMING_METHOD = 1,
    FRAMING_HEADER = 2,
    FRAMING_BODY = 3,
    FRAMING_HEARTBEAT = 8
};

struct framing {
    uint8_t type;
    uint16_t channel;
    struct span payload;
};

/* The frame that the bytes start with. QM_NOT_FOUND until it has all come; QM_TOO_BIG as soon as
 * its length has. */
QM_MUST_USE qm_status framing_read(struct span bytes, size_t max_payload_bytes,
                                   struct framing *out);

/* The payload of a header frame. False if it, or any table in it, is malformed. */
QM_MUST_USE bool framing_read_header(struct span payload, uint64_t *body_bytes,
                                     struct heading *heading);

void framing_write_method(struct rope *out, uint16_t channel, const struct method *method);
void framing_write_content(struct rope *out, uint16_t channel, const struct heading *heading,
                           struct slice body, size_t frame_max);
void framing_write_heartbeat(struct rope *out);

#endif
