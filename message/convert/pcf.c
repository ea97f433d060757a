#include "message/convert/pcf.h"

enum { PCF_HEADER_BYTES = 36, LONG_BYTES = sizeof(MQLONG) };

enum parameter_type {
    TYPE_INTEGER = 3,
    TYPE_STRING = 4,
    TYPE_INTEGER_LIST = 5,
    TYPE_STRING_LIST = 6,
    TYPE_BYTE_STRING = 9,
    TYPE_INTEGER_FILTER = 13,
    TYPE_STRING_FILTER = 14,
    TYPE_BYTE_STRING_FILTER = 15,
    TYPE_GROUP = 20,
    TYPE_INTEGER64 = 23,
    TYPE_INTEGER64_LIST = 25,
};

/* After Type and StrucLength come `plain_longs` MQLONGs, and then a value made of items. */
struct parameter_def {
    enum parameter_type type;
    unsigned plain_longs;
    unsigned item_bytes; /* 0 for strings, which state their CCSID and length. */
    bool is_counted;     /* Otherwise there is one item. */
};

static const struct parameter_def parameter_defs[] = {
    {TYPE_INTEGER, 1, 4, false},
    {TYPE_INTEGER_FILTER, 2, 4, false},
    {TYPE_INTEGER_LIST, 1, 4, true},
    {TYPE_INTEGER64, 2, 8, false},
    {TYPE_INTEGER64_LIST, 1, 8, true},
    {TYPE_BYTE_STRING, 1, 1, true},
    {TYPE_BYTE_STRING_FILTER, 2, 1, true},
    {TYPE_STRING, 1, 0, false},
    {TYPE_STRING_FILTER, 2, 0, false},
    {TYPE_STRING_LIST, 1, 0, true},
    {TYPE_GROUP, 1, 4, false},
};

static const struct parameter_def *find_parameter(MQLONG type)
{
    for (size_t i = 0; i < QM_COUNT(parameter_defs); i++)
        if ((MQLONG)parameter_defs[i].type == type)
            return &parameter_defs[i];
    return NULL;
}

static size_t convert_size(struct conversion *pass)
{
    MQLONG size = conversion_long(pass);
    return conversion_require(pass, size >= 0, "a count or length is negative") ? (size_t)size : 0;
}

/* Writes each string padded to `new_width`, and returns the length of the longest. */
static size_t write_strings(struct conversion *pass, struct span strings, size_t width,
                            MQLONG ccsid, size_t new_width)
{
    size_t longest = 0;
    for (size_t at = 0; at < strings.length && pass->reason == MQRC_NONE; at += width) {
        size_t start = pass->out->length;
        size_t length = QM_MIN(width, strings.length - at);
        conversion_write_text(pass, span_of(strings.bytes + at, length), ccsid);
        longest = QM_MAX(longest, pass->out->length - start);
        if (length == width)
            conversion_pad(pass, start + new_width);
    }
    return longest;
}

static void convert_strings(struct conversion *pass, bool is_list)
{
    size_t ccsid_offset = pass->out->length;
    MQLONG ccsid = conversion_long(pass);
    if (ccsid == MQCCSI_DEFAULT)
        ccsid = pass->from.ccsid;
    else
        conversion_amend(pass, ccsid_offset, LONG_BYTES, (uint64_t)pass->to.ccsid);
    size_t count = is_list ? convert_size(pass) : 1;
    size_t width = convert_size(pass);
    if (!conversion_goes_on(pass) || count == 0)
        return;
    size_t start = pass->out->length;
    struct span strings = conversion_take(pass, count * width);
    size_t new_width = write_strings(pass, strings, width, ccsid, 0);
    if (count > 1) { /* A list's strings share one length, which only now is known. */
        pass->out->length = start;
        write_strings(pass, strings, width, ccsid, new_width);
    }
    if (strings.length >= width)
        conversion_amend(pass, start - LONG_BYTES, LONG_BYTES, new_width);
}

/* Returns how many more parameters belong to this one. */
static size_t convert_value(struct conversion *pass, const struct parameter_def *def)
{
    if (def->type == TYPE_GROUP)
        return convert_size(pass);
    if (def->item_bytes == 0)
        convert_strings(pass, def->is_counted);
    else if (def->item_bytes == 1)
        conversion_copy(pass, convert_size(pass));
    else
        conversion_integers(pass, def->is_counted ? convert_size(pass) : 1, def->item_bytes);
    return 0;
}

static size_t convert_parameter(struct conversion *pass)
{
    size_t left_before = pass->in.left, start = pass->out->length;
    const struct parameter_def *def = find_parameter(conversion_long(pass));
    size_t length = convert_size(pass);
    if (!conversion_require(pass, def != NULL, "a parameter's Type is unknown") || def == NULL)
        return 0;
    conversion_integers(pass, def->plain_longs, LONG_BYTES);
    size_t members = convert_value(pass, def);
    size_t used = left_before - pass->in.left;
    if (!conversion_require(pass, used <= length, "a parameter is longer than its StrucLength"))
        return 0;
    write_zeros(pass->out, (start - pass->out->length) % LONG_BYTES);
    conversion_amend(pass, start + LONG_BYTES, LONG_BYTES, pass->out->length - start);
    conversion_take(pass, length - used);
    return members;
}

void pcf_convert(struct conversion *pass)
{
    if (!conversion_require_byte_orders(pass))
        return;
    conversion_long(pass); /* Type */
    conversion_require(pass, conversion_long(pass) == PCF_HEADER_BYTES,
                       "the MQCFH's StrucLength is not 36");
    conversion_integers(pass, 6, LONG_BYTES); /* Version to Reason */
    for (uint64_t awaited = convert_size(pass); awaited > 0 && conversion_goes_on(pass); awaited--)
        awaited += convert_parameter(pass);
}
