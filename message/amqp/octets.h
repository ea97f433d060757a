/* octets - AMQP's big-endian integers and counted strings, on the bounded reader and writer. */
#ifndef MESSAGE_AMQP_OCTETS_H
#define MESSAGE_AMQP_OCTETS_H

#include "base/bytes.h"

enum { SHORT_STRING_LENGTH = 255, SHORT_STRING_BYTES = SHORT_STRING_LENGTH + 1 };

/* For "%.*s". */
#define SPAN_FORMAT(span) (int)(span).length, (span).length == 0 ? "" : (const char *)(span).bytes

static inline uint64_t big_endian_value(struct span bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.length; i++)
        value = value << 8 | bytes.bytes[i];
    return value;
}

static inline void store_big_endian(uint8_t *target, uint64_t value, size_t width)
{
    for (; width > 0; value >>= 8)
        target[--width] = (uint8_t)value;
}

static inline struct span read_octets(struct reader *in, size_t count)
{
    const uint8_t *bytes = read_take(in, count);
    return span_of(bytes, bytes == NULL ? 0 : count);
}

static inline uint64_t read_big_endian(struct reader *in, size_t width)
{
    return big_endian_value(read_octets(in, width));
}

/* Bytes that follow their count, which has that width. */
static inline struct span read_counted(struct reader *in, size_t width)
{
    return read_octets(in, read_big_endian(in, width));
}

static inline void write_big_endian(struct writer *out, uint64_t value, size_t width)
{
    uint8_t *room = write_room(out, width);
    if (room == NULL)
        return;
    store_big_endian(room, value, width);
    out->length += width;
}

/* A short string is cut to fit. */
static inline void write_counted(struct writer *out, struct span bytes, size_t width)
{
    size_t length = width == 1 ? QM_MIN(bytes.length, SHORT_STRING_LENGTH) : bytes.length;
    write_big_endian(out, length, width);
    write_bytes(out, bytes.bytes, length);
}

/* For bytes whose four-byte count is known only once they are written. */
static inline size_t write_count_later(struct writer *out)
{
    write_zeros(out, 4);
    return out->length;
}

static inline void write_count_now(struct writer *out, size_t start)
{
    if (!out->failed)
        store_big_endian(out->bytes + start - 4, out->length - start, 4);
}

static inline bool span_says(struct span span, const char *text)
{
    return span_equal(span, span_of_text(text));
}

#endif
