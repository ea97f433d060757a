#include "message/amqp/heading.h"

#include <string.h>

enum { UNUSED_FLAGS = 3 };

/* Either the width of the value, or that of its count. */
static const struct {
    uint8_t value_width, count_width;
} forms[BASIC_PROPERTY_COUNT] = {
    [BASIC_CONTENT_TYPE] = {0, 1}, [BASIC_CONTENT_ENCODING] = {0, 1},
    [BASIC_HEADERS] = {0, 4},      [BASIC_DELIVERY_MODE] = {1, 0},
    [BASIC_PRIORITY] = {1, 0},     [BASIC_CORRELATION_ID] = {0, 1},
    [BASIC_REPLY_TO] = {0, 1},     [BASIC_EXPIRATION] = {0, 1},
    [BASIC_MESSAGE_ID] = {0, 1},   [BASIC_TIMESTAMP] = {8, 0},
    [BASIC_TYPE] = {0, 1},         [BASIC_USER_ID] = {0, 1},
    [BASIC_APP_ID] = {0, 1},       [BASIC_CLUSTER_ID] = {0, 1},
};

static uint16_t flag_of(enum basic_property which)
{
    return 0x8000 >> which;
}

bool heading_has(const struct heading *heading, enum basic_property which)
{
    return heading->flags & flag_of(which);
}

uint64_t heading_number(const struct heading *heading, enum basic_property which)
{
    return big_endian_value(heading->values[which]);
}

void heading_set(struct heading *heading, enum basic_property which, struct span value)
{
    heading->flags |= flag_of(which);
    heading->values[which] = value;
    heading->raw = span_of(NULL, 0);
}

void heading_unset(struct heading *heading, enum basic_property which)
{
    heading_set(heading, which, span_of(NULL, 0));
    heading->flags &= ~flag_of(which);
}

bool heading_read_properties(struct span bytes, struct heading *heading)
{
    struct reader in = reader_of(bytes);
    heading->raw = bytes;
    heading->flags = (uint16_t)read_big_endian(&in, 2);
    memset(heading->values, 0, sizeof heading->values);
    for (unsigned left = heading->flags & ~UNUSED_FLAGS, which; left != 0; left ^= flag_of(which)) {
        which = (unsigned)__builtin_clz(left << 16);
        if (forms[which].count_width > 0)
            heading->values[which] = read_counted(&in, forms[which].count_width);
        else
            heading->values[which] = read_octets(&in, forms[which].value_width);
    }
    return read_finished(&in) && !(heading->flags & UNUSED_FLAGS);
}

void heading_write_properties(const struct heading *heading, struct writer *out)
{
    if (heading->raw.length > 0) {
        write_bytes(out, heading->raw.bytes, heading->raw.length);
        return;
    }
    write_big_endian(out, heading->flags, 2);
    for (enum basic_property which = 0; which < BASIC_PROPERTY_COUNT; which++) {
        struct span value = heading->values[which];
        if (heading_has(heading, which) && forms[which].count_width > 0)
            write_counted(out, value, forms[which].count_width);
        else
            write_bytes(out, value.bytes, value.length);
    }
}

size_t heading_property_bytes(const struct heading *heading)
{
    size_t bytes = sizeof heading->flags;
    if (heading->raw.length > 0)
        return heading->raw.length;
    for (enum basic_property which = 0; which < BASIC_PROPERTY_COUNT; which++)
        if (heading_has(heading, which))
            bytes += forms[which].count_width + heading->values[which].length;
    return bytes;
}

void heading_decode(struct span stored, struct heading *out)
{
    struct reader in = reader_of(stored);
    out->is_whole = read_u8(&in);
    out->exchange = read_counted(&in, 1);
    out->routing_key = read_counted(&in, 1);
    if (in.failed || !heading_read_properties(read_rest(&in), out))
        *out = (struct heading){0};
}

static void write_start(bool is_whole, struct span exchange, struct span routing_key,
                        struct writer *out)
{
    write_u8(out, is_whole);
    write_counted(out, exchange, 1);
    write_counted(out, routing_key, 1);
}

void heading_encode(const struct heading *heading, struct writer *out)
{
    write_start(heading->is_whole, heading->exchange, heading->routing_key, out);
    heading_write_properties(heading, out);
}

void heading_encode_address(struct span exchange, struct span routing_key, struct writer *out)
{
    write_start(true, exchange, routing_key, out);
}
