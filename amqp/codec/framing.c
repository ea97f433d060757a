#include "amqp/codec/framing.h"

#include "message/amqp/dictionary.h"

enum { END_MARK = 0xce, BASIC_CLASS = 60 };

qm_status framing_read(struct span bytes, size_t max_payload_bytes, struct framing *out)
{
    struct reader in = reader_of(bytes);
    out->type = read_u8(&in);
    out->channel = (uint16_t)read_big_endian(&in, 2);
    uint64_t length = read_big_endian(&in, 4);
    if (length > max_payload_bytes)
        return QM_TOO_BIG;
    out->payload = read_octets(&in, length);
    uint8_t end = read_u8(&in);
    if (in.failed)
        return QM_NOT_FOUND;
    return end == END_MARK ? QM_OK : QM_MALFORMED;
}

bool framing_read_header(struct span payload, uint64_t *body_bytes, struct heading *heading)
{
    struct reader in = reader_of(payload);
    uint64_t class = read_big_endian(&in, 2);
    read_take(&in, 2);
    *body_bytes = read_big_endian(&in, 8);
    return class == BASIC_CLASS && heading_read_properties(read_rest(&in), heading) &&
           dictionary_is_valid(heading->values[BASIC_HEADERS]);
}

static void write_start(struct writer *out, enum framing_type type, uint16_t channel)
{
    write_big_endian(out, (uint64_t)type << 16 | channel, 3);
}

static size_t begin(struct writer *out, enum framing_type type, uint16_t channel)
{
    write_start(out, type, channel);
    return write_count_later(out);
}

static void end(struct writer *out, size_t start)
{
    write_count_now(out, start);
    write_u8(out, END_MARK);
}

void framing_write_method(struct rope *out, uint16_t channel, const struct method *method)
{
    size_t start = begin(&out->own, FRAMING_METHOD, channel);
    method_encode(method, &out->own);
    end(&out->own, start);
}

void framing_write_content(struct rope *out, uint16_t channel, const struct heading *heading,
                           struct slice body, size_t frame_max)
{
    size_t start = begin(&out->own, FRAMING_HEADER, channel);
    write_big_endian(&out->own, BASIC_CLASS << 16, 4);
    write_big_endian(&out->own, body.span.length, 8);
    heading_write_properties(heading, &out->own);
    end(&out->own, start);
    for (struct reader rest = reader_of(body.span); rest.left > 0;) {
        struct span piece = read_octets(&rest, QM_MIN(rest.left, frame_max - AMQP_FRAMING_BYTES));
        write_start(&out->own, FRAMING_BODY, channel);
        write_big_endian(&out->own, piece.length, 4);
        if (body.blob == NULL)
            write_bytes(&out->own, piece.bytes, piece.length);
        else
            rope_add(out, (struct slice){body.blob, piece});
        write_u8(&out->own, END_MARK);
    }
}

void framing_write_heartbeat(struct rope *out)
{
    end(&out->own, begin(&out->own, FRAMING_HEARTBEAT, 0));
}
