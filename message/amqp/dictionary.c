#include "message/amqp/dictionary.h"

#include <string.h>

enum { COUNTED = UINT8_MAX };

static const struct tag_def {
    bool exists;
    uint8_t width;
    enum value_family family;
    bool is_signed;
} tags[UINT8_MAX + 1] = {
    ['t'] = {true, 1, FAMILY_BOOLEAN, false},      ['b'] = {true, 1, FAMILY_INTEGER, true},
    ['B'] = {true, 1, FAMILY_INTEGER, false},      ['s'] = {true, 2, FAMILY_INTEGER, true},
    ['u'] = {true, 2, FAMILY_INTEGER, false},      ['I'] = {true, 4, FAMILY_INTEGER, true},
    ['i'] = {true, 4, FAMILY_INTEGER, false},      ['l'] = {true, 8, FAMILY_INTEGER, true},
    ['L'] = {true, 8, FAMILY_INTEGER, true},       ['T'] = {true, 8, FAMILY_INTEGER, false},
    ['f'] = {true, 4, FAMILY_REAL, false},         ['d'] = {true, 8, FAMILY_REAL, false},
    ['D'] = {true, 5, FAMILY_BYTES, false},        ['V'] = {true, 0, FAMILY_NULL, false},
    ['S'] = {true, COUNTED, FAMILY_STRING, false}, ['x'] = {true, COUNTED, FAMILY_BYTES, false},
    ['A'] = {true, COUNTED, FAMILY_BYTES, false},  ['F'] = {true, COUNTED, FAMILY_BYTES, false},
};

static bool read_datum(struct reader *in, struct datum *out)
{
    out->tag = read_u8(in);
    const struct tag_def *def = &tags[out->tag];
    in->failed |= !def->exists;
    out->bytes = def->width == COUNTED ? read_counted(in, 4) : read_octets(in, def->width);
    return !in->failed;
}

bool datum_read(struct reader *in, struct datum *out)
{
    return in->left > 0 && read_datum(in, out);
}

bool dictionary_next(struct reader *in, struct span *name, struct datum *out)
{
    if (in->left == 0)
        return false;
    *name = read_counted(in, 1);
    return read_datum(in, out);
}

static bool is_valid(struct datum whole, unsigned depth)
{
    if (whole.tag != 'F' && whole.tag != 'A')
        return true;
    struct reader in = reader_of(whole.bytes);
    struct span name;
    for (struct datum part;
         whole.tag == 'F' ? dictionary_next(&in, &name, &part) : datum_read(&in, &part);)
        if (depth == DICTIONARY_MAX_DEPTH || !is_valid(part, depth + 1))
            return false;
    return !in.failed;
}

bool dictionary_is_valid(struct span dictionary)
{
    return is_valid((struct datum){'F', dictionary}, 0);
}

struct datum dictionary_find(struct span dictionary, const char *name)
{
    struct reader in = reader_of(dictionary);
    struct span wanted = span_of_text(name), found;
    for (struct datum datum; dictionary_next(&in, &found, &datum);)
        if (span_equal(found, wanted))
            return datum;
    return (struct datum){0};
}

enum value_family datum_family(struct datum datum)
{
    return tags[datum.tag].family;
}

int64_t datum_integer(struct datum datum)
{
    const struct tag_def *def = &tags[datum.tag];
    if (def->family != FAMILY_INTEGER && def->family != FAMILY_BOOLEAN)
        return 0;
    uint64_t sign = def->is_signed ? UINT64_C(1) << (8 * def->width - 1) : 0;
    return (int64_t)((big_endian_value(datum.bytes) ^ sign) - sign);
}

double datum_real(struct datum datum)
{
    uint8_t stored[sizeof(uint64_t)];
    store_u64(stored, big_endian_value(datum.bytes));
    return value_real(span_of(stored, datum.bytes.length));
}

struct span datum_of_tag(struct datum datum, uint8_t tag)
{
    return datum.tag == tag ? datum.bytes : span_of(NULL, 0);
}

void datum_write(struct writer *out, struct datum datum)
{
    write_u8(out, datum.tag);
    if (tags[datum.tag].width == COUNTED)
        write_counted(out, datum.bytes, 4);
    else
        write_bytes(out, datum.bytes.bytes, datum.bytes.length);
}

void dictionary_add(struct writer *out, struct span name, struct datum datum)
{
    write_counted(out, name, 1);
    datum_write(out, datum);
}

void dictionary_add_text(struct writer *out, const char *name, struct span text)
{
    dictionary_add(out, span_of_text(name), (struct datum){'S', text});
}

void dictionary_add_number(struct writer *out, struct span name, uint8_t tag, uint64_t bits)
{
    write_counted(out, name, 1);
    write_u8(out, tag);
    write_big_endian(out, bits, tags[tag].width);
}

size_t dictionary_begin(struct writer *out, const char *name, uint8_t tag)
{
    write_counted(out, span_of_text(name), 1);
    write_u8(out, tag);
    return write_count_later(out);
}
