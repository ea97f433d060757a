#include "base/unicode.h"

/* The least character that needs each number of continuation bytes. */
static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};

bool utf8_read(struct reader *in, uint32_t *character)
{
    struct reader ahead = *in;
    uint8_t lead = read_u8(&ahead);
    unsigned following = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t value = following == 0 ? lead : lead & (0x3fU >> following);
    for (unsigned i = 0; i < following; i++) {
        uint8_t next = read_u8(&ahead);
        ahead.failed |= (next & 0xc0) != 0x80;
        value = value << 6 | (next & 0x3f);
    }
    if (ahead.failed || (lead & 0xc0) == 0x80 || lead >= 0xf8 || value < least[following] ||
        value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return false;
    *in = ahead;
    *character = value;
    return true;
}

void utf8_write(struct writer *out, uint32_t character)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned following =
        (character >= least[1]) + (character >= least[2]) + (character >= least[3]);
    write_u8(out, (uint8_t)(leads[following] | character >> 6 * following));
    while (following-- > 0)
        write_u8(out, (uint8_t)(0x80 | (character >> 6 * following & 0x3f)));
}

void utf8_write_printable(struct writer *out, struct span text)
{
    for (struct reader in = reader_of(text); in.left > 0;) {
        struct reader ahead = in;
        uint32_t character;
        if (utf8_read(&ahead, &character) && (character >= ' ' || character == '\t') &&
            (character < 0x7f || character >= 0xa0)) {
            utf8_write(out, character);
            in = ahead;
        } else {
            write_format(out, "\\x%02x", read_u8(&in));
        }
    }
}
