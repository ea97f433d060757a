/* spans - small questions about borrowed text, for the parsers of names, folders and selectors.
 * Letters and blanks are ASCII's, whatever locale the program has set. */
#ifndef MESSAGE_PROPERTY_SPANS_H
#define MESSAGE_PROPERTY_SPANS_H

#include "base/bytes.h"

#include <string.h>

static inline bool byte_is_blank(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool byte_is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline uint8_t byte_lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte;
}

/* 16 for a byte that is no hexadecimal digit. */
static inline unsigned byte_digit_value(uint8_t byte)
{
    if (byte_is_digit(byte))
        return byte - '0';
    return byte_lower(byte) >= 'a' && byte_lower(byte) <= 'f' ? byte_lower(byte) - 'a' + 10 : 16;
}

/* 0 past the end. */
static inline uint8_t span_at(struct span span, size_t index)
{
    return index < span.length ? span.bytes[index] : 0;
}

static inline struct span span_after(struct span span, size_t count)
{
    return count == 0 ? span : span_of(span.bytes + count, span.length - count);
}

/* Up to the first such byte, or all of it. */
static inline struct span span_until(struct span span, uint8_t byte)
{
    const uint8_t *found = span.length == 0 ? NULL : memchr(span.bytes, byte, span.length);
    return found == NULL ? span : span_of(span.bytes, (size_t)(found - span.bytes));
}

static inline struct span span_skip_blanks(struct span span)
{
    while (byte_is_blank(span_at(span, 0)))
        span = span_after(span, 1);
    return span;
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equal(span, span_of_text(text));
}

static inline bool span_is_any_case(struct span span, const char *text)
{
    if (span.length != strlen(text))
        return false;
    for (size_t i = 0; i < span.length; i++)
        if (byte_lower(span.bytes[i]) != byte_lower((uint8_t)text[i]))
            return false;
    return true;
}

static inline bool span_begins(struct span span, struct span prefix)
{
    return span.length >= prefix.length && span_equal(span_of(span.bytes, prefix.length), prefix);
}

/* Steps over the prefix, if it is there. */
static inline bool span_take(struct span *span, const char *prefix)
{
    if (!span_begins(*span, span_of_text(prefix)))
        return false;
    *span = span_after(*span, strlen(prefix));
    return true;
}

#endif
