#include "message/convert/conversion.h"

#include "message/convert/charset.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { EBCDIC_BLANK = 0x40 };

bool conversion_goes_on(const struct conversion *pass)
{
    return pass->reason == MQRC_NONE && !pass->has_run_out && !pass->out->failed;
}

void conversion_fail(struct conversion *pass, MQLONG reason, const char *format, ...)
{
    if (pass->reason != MQRC_NONE)
        return;
    pass->reason = reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pass->fault->text, sizeof pass->fault->text, format, arguments);
    va_end(arguments);
}

bool conversion_require(struct conversion *pass, bool holds, const char *complaint)
{
    if (!holds && conversion_goes_on(pass))
        conversion_fail(pass, MQRC_FORMAT_ERROR, "the data is not valid for format %s: %s",
                        pass->format, complaint);
    return conversion_goes_on(pass);
}

bool conversion_require_byte_orders(struct conversion *pass)
{
    if (!encoding_is_known(pass->from.encoding))
        conversion_fail(pass, MQRC_SOURCE_INTEGER_ENC_ERROR,
                        "the message's encoding, %d, names no byte order", pass->from.encoding);
    if (!encoding_is_known(pass->to.encoding))
        conversion_fail(pass, MQRC_TARGET_INTEGER_ENC_ERROR,
                        "the encoding asked for, %d, names no byte order", pass->to.encoding);
    return conversion_goes_on(pass);
}

struct span conversion_take(struct conversion *pass, size_t count)
{
    if (!conversion_require(pass, count <= pass->in.left || pass->is_truncated, "it ends too soon"))
        return span_of("", 0);
    pass->has_run_out = count > pass->in.left;
    count = QM_MIN(count, pass->in.left);
    return span_of(read_take(&pass->in, count), count);
}

void conversion_copy(struct conversion *pass, size_t count)
{
    struct span taken = conversion_take(pass, count);
    write_bytes(pass->out, taken.bytes, taken.length);
}

static uint64_t load_integer(const uint8_t *bytes, size_t width, MQLONG encoding)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | bytes[encoding_is_big_endian(encoding) ? i : width - 1 - i];
    return value;
}

void conversion_amend(struct conversion *pass, size_t offset, size_t width, uint64_t value)
{
    if (offset + width > pass->out->length)
        return;
    bool is_big_endian = encoding_is_big_endian(pass->to.encoding);
    for (size_t i = 0; i < width; i++, value >>= 8)
        pass->out->bytes[offset + (is_big_endian ? width - 1 - i : i)] = (uint8_t)value;
}

uint64_t conversion_integer(struct conversion *pass, size_t width)
{
    struct span taken = conversion_take(pass, width);
    if (taken.length < width)
        return 0;
    uint64_t value = load_integer(taken.bytes, width, pass->from.encoding);
    size_t offset = pass->out->length;
    write_zeros(pass->out, width);
    conversion_amend(pass, offset, width, value);
    return value;
}

MQLONG conversion_long(struct conversion *pass)
{
    return (MQLONG)conversion_integer(pass, sizeof(MQLONG));
}

void conversion_integers(struct conversion *pass, size_t count, size_t width)
{
    for (size_t i = 0; i < count && conversion_goes_on(pass); i++)
        conversion_integer(pass, width);
}

MQLONG conversion_long_at(const struct conversion *pass, const uint8_t *bytes)
{
    return (MQLONG)load_integer(bytes, sizeof(MQLONG), pass->from.encoding);
}

void conversion_write_text(struct conversion *pass, struct span text, MQLONG ccsid)
{
    struct representation from = {pass->from.encoding, ccsid};
    MQLONG reason = charset_convert(text, from, pass->to, pass->has_run_out, pass->out);
    if (reason == MQRC_SOURCE_CCSID_ERROR || reason == MQRC_TARGET_CCSID_ERROR)
        conversion_fail(pass, reason, "CCSID %d is not one that ferry converts",
                        reason == MQRC_SOURCE_CCSID_ERROR ? ccsid : pass->to.ccsid);
    else if (reason == MQRC_NOT_CONVERTED)
        conversion_fail(pass, reason,
                        "the text is not valid in CCSID %d, or has a character that CCSID %d "
                        "lacks, or iconv's module for one of them is not installed",
                        ccsid, pass->to.ccsid);
    else if (reason == MQRC_STORAGE_NOT_AVAILABLE)
        conversion_fail(pass, reason, "there is no memory for the converted text");
    else if (reason != MQRC_NONE)
        conversion_fail(pass, reason, "UTF-16 needs a byte order, and encoding %d names none",
                        reason == MQRC_SOURCE_INTEGER_ENC_ERROR ? from.encoding
                                                                : pass->to.encoding);
}

static uint8_t target_blank(const struct conversion *pass)
{
    return charset_family_of(pass->to.ccsid) == CHARSET_EBCDIC ? EBCDIC_BLANK : ' ';
}

void conversion_pad(struct conversion *pass, size_t length)
{
    size_t width = charset_family_of(pass->to.ccsid) == CHARSET_UTF16 ? 2 : 1;
    uint8_t blank = target_blank(pass);
    for (size_t offset = pass->out->length; offset < length; offset += width) {
        write_zeros(pass->out, width);
        conversion_amend(pass, offset, width, blank);
    }
}

void conversion_field(struct conversion *pass, size_t width)
{
    struct writer *out = pass->out;
    size_t end = out->length + width;
    struct span text = conversion_take(pass, width);
    /* C programs leave rubbish after the NUL, which need not be valid in any character set. */
    text.length = strnlen((const char *)text.bytes, text.length);
    conversion_write_text(pass, text, pass->from.ccsid);
    while (out->length > end && out->bytes[out->length - 1] == target_blank(pass))
        out->length--;
    if (out->length > end)
        conversion_fail(pass, MQRC_CONVERTED_STRING_TOO_BIG,
                        "in CCSID %d, a field of format %s outgrows its %zu bytes", pass->to.ccsid,
                        pass->format, width);
    if (!conversion_goes_on(pass))
        return;
    if (text.length < width)
        write_zeros(out, end - out->length);
    else
        conversion_pad(pass, end);
}
