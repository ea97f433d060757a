#include "message/property/value.h"

#include "message/property/spans.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { REAL_TEXT_BYTES = 400 };

static const struct value_type types[] = {
    {MQTYPE_STRING, FAMILY_STRING, 0, "string"},
    {MQTYPE_INT32, FAMILY_INTEGER, 4, "i4"},
    {MQTYPE_INT64, FAMILY_INTEGER, 8, "i8"},
    {MQTYPE_BOOLEAN, FAMILY_BOOLEAN, 4, "boolean"},
    {MQTYPE_BYTE_STRING, FAMILY_BYTES, 0, "bin.hex"},
    {MQTYPE_INT8, FAMILY_INTEGER, 1, "i1"},
    {MQTYPE_INT16, FAMILY_INTEGER, 2, "i2"},
    {MQTYPE_FLOAT32, FAMILY_REAL, 4, "r4"},
    {MQTYPE_FLOAT64, FAMILY_REAL, 8, "r8"},
    {MQTYPE_INT64, FAMILY_INTEGER, 8, "int"},
    {MQTYPE_NULL, FAMILY_NULL, 0, NULL},
};

const struct value_type *value_type_of(MQLONG type)
{
    for (size_t i = 0; i < QM_COUNT(types); i++)
        if (types[i].type == type)
            return &types[i];
    return NULL;
}

const struct value_type *value_type_named(struct span name)
{
    for (size_t i = 0; i < QM_COUNT(types); i++)
        if (types[i].name != NULL && span_is_any_case(name, types[i].name))
            return &types[i];
    return NULL;
}

bool value_fits(MQLONG type, size_t length)
{
    const struct value_type *known = value_type_of(type);
    return known != NULL && (known->family == FAMILY_STRING || known->family == FAMILY_BYTES ||
                             length == known->bytes);
}

int64_t value_integer(struct span value)
{
    uint64_t bits = span_at(value, value.length - 1) >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = value.length; i > 0; i--)
        bits = bits << 8 | value.bytes[i - 1];
    return (int64_t)bits;
}

union real_bits {
    float narrow;
    double wide;
    int32_t narrow_bits;
    int64_t wide_bits;
};

double value_real(struct span value)
{
    if (value.length == sizeof(float))
        return (union real_bits){.narrow_bits = (int32_t)value_integer(value)}.narrow;
    return (union real_bits){.wide_bits = value_integer(value)}.wide;
}

void value_write_integer(struct writer *out, int64_t number, size_t bytes)
{
    uint8_t stored[sizeof number];
    store_u64(stored, (uint64_t)number);
    write_bytes(out, stored, bytes);
}

void value_write_real(struct writer *out, double number, size_t bytes)
{
    if (bytes == sizeof(float))
        value_write_integer(out, (union real_bits){.narrow = (float)number}.narrow_bits, bytes);
    else
        value_write_integer(out, (union real_bits){.wide = number}.wide_bits, bytes);
}

/* The program may have chosen a decimal comma. Returns what restore_locale() needs. */
static locale_t use_plain_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void restore_locale(locale_t previous)
{
    locale_t plain = uselocale(previous);
    if (plain != previous)
        freelocale(plain);
}

static double read_real(const char *text, char **end, size_t bytes)
{
    return bytes == sizeof(float) ? strtof(text, end) : strtod(text, end);
}

/* Few digits if they read back as the same number. What is not finite is spelled as in Java. */
static void format_real(struct span value, struct writer *out)
{
    double number = value_real(value);
    if (!isfinite(number)) {
        write_format(out, "%s", isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
        return;
    }
    bool is_narrow = value.length == sizeof(float);
    char text[32];
    locale_t previous = use_plain_locale();
    snprintf(text, sizeof text, "%.*G", is_narrow ? FLT_DIG : DBL_DIG, number);
    if (read_real(text, NULL, value.length) != number)
        snprintf(text, sizeof text, "%.*G", is_narrow ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG, number);
    restore_locale(previous);
    write_bytes(out, text, strlen(text));
}

void value_format(MQLONG type, struct span value, struct writer *out)
{
    static const char digits[] = "0123456789ABCDEF";
    enum value_family family = value_type_of(type)->family;
    if (family == FAMILY_BOOLEAN) {
        write_u8(out, span_is_zero(value) ? '0' : '1');
    } else if (family == FAMILY_INTEGER) {
        write_format(out, "%" PRId64, value_integer(value));
    } else if (family == FAMILY_REAL) {
        format_real(value, out);
    } else if (family == FAMILY_BYTES) {
        for (size_t i = 0; i < value.length; i++)
            write_bytes(out, (char[]){digits[value.bytes[i] >> 4], digits[value.bytes[i] & 15]}, 2);
    } else {
        write_bytes(out, value.bytes, value.length);
    }
}

static bool parse_boolean(struct span *text, size_t bytes, struct writer *out)
{
    static const char *const words[] = {"0", "1", "false", "true"};
    struct span word = span_of(text->bytes, 0);
    while (span_at(*text, word.length) > ' ')
        word.length++;
    for (size_t i = 0; i < QM_COUNT(words); i++) {
        if (span_is_any_case(word, words[i])) {
            value_write_integer(out, (int64_t)(i % 2), bytes);
            *text = span_after(*text, word.length);
            return true;
        }
    }
    return false;
}

static bool parse_integer(struct span *text, size_t bytes, struct writer *out)
{
    bool is_negative = !span_take(text, "+") && span_take(text, "-");
    uint64_t limit = (UINT64_C(1) << (8 * bytes - 1)) - !is_negative;
    uint64_t magnitude = 0;
    if (!byte_is_digit(span_at(*text, 0)))
        return false;
    for (; byte_is_digit(span_at(*text, 0)); *text = span_after(*text, 1)) {
        unsigned digit = byte_digit_value(span_at(*text, 0));
        if (magnitude > (limit - digit) / 10)
            return false;
        magnitude = magnitude * 10 + digit;
    }
    value_write_integer(out, (int64_t)(is_negative ? 0 - magnitude : magnitude), bytes);
    return true;
}

static bool parse_real(struct span *text, size_t bytes, struct writer *out)
{
    char copy[REAL_TEXT_BYTES] = "", *end;
    if (text->length > 0)
        memcpy(copy, text->bytes, QM_MIN(text->length, sizeof copy - 1));
    locale_t previous = use_plain_locale();
    errno = 0;
    double number = read_real(copy, &end, bytes);
    bool is_too_big = errno == ERANGE && isinf(number);
    restore_locale(previous);
    if (end == copy || end == copy + sizeof copy - 1 || is_too_big)
        return false;
    *text = span_after(*text, (size_t)(end - copy));
    value_write_real(out, number, bytes);
    return true;
}

static bool parse_bytes(struct span *text, struct writer *out)
{
    for (; byte_digit_value(span_at(*text, 0)) < 16; *text = span_after(*text, 2)) {
        unsigned low = byte_digit_value(span_at(*text, 1));
        if (low == 16)
            return false;
        write_u8(out, (uint8_t)(byte_digit_value(span_at(*text, 0)) << 4 | low));
    }
    return true;
}

bool value_parse(MQLONG type, struct span *text, struct writer *out)
{
    const struct value_type *known = value_type_of(type);
    if (known->family == FAMILY_STRING) {
        write_bytes(out, text->bytes, text->length);
        *text = span_after(*text, text->length);
        return true;
    }
    *text = span_skip_blanks(*text);
    if (known->family == FAMILY_BOOLEAN)
        return parse_boolean(text, known->bytes, out);
    if (known->family == FAMILY_INTEGER)
        return parse_integer(text, known->bytes, out);
    if (known->family == FAMILY_REAL)
        return parse_real(text, known->bytes, out);
    return known->family == FAMILY_NULL || parse_bytes(text, out);
}
