#include "base/bytes.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct span span_of_text(const char *text)
{
    return span_of(text, strlen(text));
}

bool span_equal(struct span first, struct span second)
{
    return first.length == second.length &&
           (first.length == 0 || memcmp(first.bytes, second.bytes, first.length) == 0);
}

bool span_is_zero(struct span span)
{
    return span.length == 0 ||
           (span.bytes[0] == 0 && memcmp(span.bytes, span.bytes + 1, span.length - 1) == 0);
}

const uint8_t *read_take(struct reader *in, size_t count)
{
    if (in->failed || count > in->left) {
        in->failed = true;
        return NULL;
    }
    const uint8_t *bytes = in->next;
    if (count > 0) {
        in->next += count;
        in->left -= count;
    }
    return bytes;
}

void read_bytes(struct reader *in, void *target, size_t count)
{
    const uint8_t *bytes = read_take(in, count);
    if (bytes == NULL)
        memset(target, 0, count);
    else
        memcpy(target, bytes, count);
}

uint8_t read_u8(struct reader *in)
{
    const uint8_t *byte = read_take(in, 1);
    return byte == NULL ? 0 : *byte;
}

uint16_t read_u16(struct reader *in)
{
    uint16_t value;
    read_bytes(in, &value, sizeof value);
    return le16toh(value);
}

uint32_t read_u32(struct reader *in)
{
    uint32_t value;
    read_bytes(in, &value, sizeof value);
    return le32toh(value);
}

uint64_t read_u64(struct reader *in)
{
    uint64_t value;
    read_bytes(in, &value, sizeof value);
    return le64toh(value);
}

__attribute__((noinline)) static uint64_t read_long_number(struct reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t digit = read_u8(in);
        if (shift == 63 && digit > 1)
            break;
        value |= (uint64_t)(digit & 0x7f) << shift;
        if (digit < 0x80)
            return in->failed ? 0 : value;
    }
    in->failed = true;
    return 0;
}

/* Nearly every number has one digit. */
uint64_t read_number(struct reader *in)
{
    if (in->failed || in->left == 0 || *in->next >= 0x80)
        return read_long_number(in);
    in->left--;
    return *in->next++;
}

uint64_t read_number_up_to(struct reader *in, uint64_t maximum)
{
    uint64_t value = read_number(in);
    if (value <= maximum)
        return value;
    in->failed = true;
    return 0;
}

/* The sign travels in the lowest bit, so that -1 takes one byte. */
int32_t read_signed(struct reader *in)
{
    uint32_t folded = (uint32_t)read_number_up_to(in, UINT32_MAX);
    return (int32_t)((folded >> 1) ^ (0U - (folded & 1)));
}

struct span read_span(struct reader *in)
{
    size_t length = read_number(in);
    const uint8_t *bytes = read_take(in, length);
    return span_of(bytes, bytes == NULL ? 0 : length);
}

struct span read_rest(struct reader *in)
{
    size_t length = in->failed ? 0 : in->left;
    return span_of(read_take(in, length), length);
}

void read_text(struct reader *in, char *target, size_t target_bytes)
{
    struct span text = read_span(in);
    target[0] = '\0';
    if (text.length == 0)
        return;
    if (text.length >= target_bytes || memchr(text.bytes, '\0', text.length) != NULL) {
        in->failed = true;
        return;
    }
    memcpy(target, text.bytes, text.length);
    target[text.length] = '\0';
}

bool read_finished(const struct reader *in)
{
    return !in->failed && in->left == 0;
}

__attribute__((noinline)) static bool enlarge(struct writer *out, size_t count)
{
    if (count > PTRDIFF_MAX - out->length)
        return false;
    size_t capacity = QM_MAX(out->capacity * 2, (size_t)512);
    capacity = QM_MAX(capacity, out->length + count);
    uint8_t *bytes = realloc(out->bytes, capacity);
    if (bytes == NULL)
        return false;
    out->bytes = bytes;
    out->capacity = capacity;
    return true;
}

uint8_t *write_room(struct writer *out, size_t count)
{
    if (!out->failed && (out->bytes == NULL || count > out->capacity - out->length))
        out->failed = !enlarge(out, count);
    return out->failed ? NULL : out->bytes + out->length;
}

void write_bytes(struct writer *out, const void *bytes, size_t count)
{
    uint8_t *room = count == 0 ? NULL : write_room(out, count);
    if (room == NULL)
        return;
    memcpy(room, bytes, count);
    out->length += count;
}

void write_zeros(struct writer *out, size_t count)
{
    uint8_t *room = write_room(out, count);
    if (room == NULL)
        return;
    memset(room, 0, count);
    out->length += count;
}

void write_u8(struct writer *out, uint8_t value)
{
    write_bytes(out, &value, sizeof value);
}

void write_u16(struct writer *out, uint16_t value)
{
    value = htole16(value);
    write_bytes(out, &value, sizeof value);
}

void write_u32(struct writer *out, uint32_t value)
{
    value = htole32(value);
    write_bytes(out, &value, sizeof value);
}

void write_u64(struct writer *out, uint64_t value)
{
    value = htole64(value);
    write_bytes(out, &value, sizeof value);
}

void write_number(struct writer *out, uint64_t value)
{
    uint8_t *room = write_room(out, NUMBER_MAX_BYTES);
    if (room == NULL)
        return;
    out->length += (size_t)(store_number(room, value) - room);
}

void write_signed(struct writer *out, int32_t value)
{
    write_number(out, fold_sign(value));
}

void write_span(struct writer *out, struct span span)
{
    write_number(out, span.length);
    write_bytes(out, span.bytes, span.length);
}

void write_text(struct writer *out, const char *text)
{
    write_span(out, span_of_text(text));
}

void write_format(struct writer *out, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        out->failed = true;
        return;
    }
    write_bytes(out, text, (size_t)length);
    free(text);
    writer_text(out);
}

const char *writer_text(struct writer *out)
{
    uint8_t *end = write_room(out, 1);
    if (end == NULL)
        return "";
    *end = '\0';
    return (const char *)out->bytes;
}

void writer_wipe(struct writer *out)
{
    if (out->bytes != NULL)
        explicit_bzero(out->bytes, out->capacity);
    writer_free(out);
}

void writer_free(struct writer *out)
{
    free(out->bytes);
    *out = (struct writer){0};
}

void store_u32(uint8_t *target, uint32_t value)
{
    value = htole32(value);
    memcpy(target, &value, sizeof value);
}

void store_u64(uint8_t *target, uint64_t value)
{
    value = htole64(value);
    memcpy(target, &value, sizeof value);
}
