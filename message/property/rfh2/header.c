#include "message/property/rfh2/header.h"

#include "base/text.h"

#include <string.h>

static const char ebcdic_id[] = "\xd9\xc6\xc8\x40";

/* The characters of format names, which all EBCDIC code pages place alike. */
static const struct {
    uint8_t ascii, ebcdic, count;
} runs[] = {
    {'A', 0xc1, 9},  {'J', 0xd1, 9}, {'S', 0xe2, 8}, {'a', 0x81, 9}, {'j', 0x91, 9}, {'s', 0xa2, 8},
    {'0', 0xf0, 10}, {' ', 0x40, 1}, {'_', 0x6d, 1}, {'.', 0x4b, 1}, {'-', 0x60, 1},
};

static void recode_format(MQCHAR8 format, bool to_ebcdic)
{
    for (size_t i = 0; i < sizeof(MQCHAR8); i++) {
        uint8_t byte = (uint8_t)format[i];
        for (size_t run = 0; run < QM_COUNT(runs); run++) {
            uint8_t from = to_ebcdic ? runs[run].ascii : runs[run].ebcdic;
            uint8_t to = to_ebcdic ? runs[run].ebcdic : runs[run].ascii;
            if (byte >= from && byte - from < runs[run].count)
                format[i] = (char)(to + byte - from);
        }
    }
}

struct sequel sequel_of(const MQMD *descriptor)
{
    struct sequel sequel = {descriptor->Encoding, descriptor->CodedCharSetId, MQFMT_NONE};
    memcpy(sequel.format, descriptor->Format,
           text_field_length(descriptor->Format, sizeof(MQCHAR8)));
    return sequel;
}

void sequel_apply(const struct sequel *sequel, MQMD *descriptor)
{
    descriptor->Encoding = sequel->encoding;
    descriptor->CodedCharSetId = sequel->ccsid;
    memcpy(descriptor->Format, sequel->format, sizeof(MQCHAR8));
}

bool sequel_is_rfh2(const struct sequel *sequel)
{
    return memcmp(sequel->format, MQFMT_RF_HEADER_2, sizeof(MQCHAR8)) == 0;
}

static uint32_t ordered(const struct rfh2_header *header, uint32_t number)
{
    return header->is_big_endian ? __builtin_bswap32(number) : number;
}

static MQLONG read_long(const struct rfh2_header *header, struct reader *in)
{
    return (MQLONG)ordered(header, read_u32(in));
}

static void read_format(const struct rfh2_header *header, struct reader *in, MQCHAR8 format)
{
    read_bytes(in, format, sizeof(MQCHAR8));
    if (header->is_ebcdic)
        recode_format(format, false);
    size_t length = text_field_length(format, sizeof(MQCHAR8));
    memset(format + length, ' ', sizeof(MQCHAR8) - length);
}

const char *rfh2_header_read(struct span bytes, MQLONG encoding, struct rfh2_header *out)
{
    *out = (struct rfh2_header){.is_big_endian =
                                    (encoding & MQENC_INTEGER_MASK) == MQENC_INTEGER_NORMAL};
    if (bytes.length < MQRFH_STRUC_LENGTH_FIXED_2)
        return "the data is shorter than its fixed part";
    struct reader in = reader_of(bytes);
    struct span id = span_of(read_take(&in, sizeof(MQCHAR4)), sizeof(MQCHAR4));
    out->is_ebcdic = span_equal(id, span_of_text(ebcdic_id));
    if (!out->is_ebcdic && !span_equal(id, span_of_text(MQRFH_STRUC_ID)))
        return "its StrucId is wrong";
    if (read_long(out, &in) != MQRFH_VERSION_2)
        return "its Version is not 2 in the byte order that Encoding states";
    out->length = (uint32_t)read_long(out, &in);
    out->sequel.encoding = read_long(out, &in);
    out->sequel.ccsid = read_long(out, &in);
    read_format(out, &in, out->sequel.format);
    out->flags = read_long(out, &in);
    out->folder_ccsid = read_long(out, &in);
    if (out->length < MQRFH_STRUC_LENGTH_FIXED_2 || out->length > bytes.length)
        return "its StrucLength does not fit the data";
    out->folders = span_of(in.next, out->length - MQRFH_STRUC_LENGTH_FIXED_2);
    in = reader_of(out->folders);
    struct span folder;
    while (rfh2_folder_next(out, &in, &folder))
        continue;
    return in.failed ? "a NameValueLength does not fit its StrucLength" : NULL;
}

void rfh2_header_store(const struct rfh2_header *header, struct writer *out, size_t offset)
{
    const struct {
        size_t offset;
        MQLONG value;
    } numbers[] = {
        {offsetof(MQRFH2, Version), MQRFH_VERSION_2},
        {offsetof(MQRFH2, StrucLength), (MQLONG)header->length},
        {offsetof(MQRFH2, Encoding), header->sequel.encoding},
        {offsetof(MQRFH2, CodedCharSetId), header->sequel.ccsid},
        {offsetof(MQRFH2, Flags), header->flags},
        {offsetof(MQRFH2, NameValueCCSID), header->folder_ccsid},
    };
    if (out->failed)
        return;
    uint8_t *target = out->bytes + offset;
    memcpy(target, header->is_ebcdic ? ebcdic_id : MQRFH_STRUC_ID, sizeof(MQCHAR4));
    for (size_t i = 0; i < QM_COUNT(numbers); i++)
        store_u32(target + numbers[i].offset, ordered(header, (uint32_t)numbers[i].value));
    char *format = (char *)target + offsetof(MQRFH2, Format);
    memcpy(format, header->sequel.format, sizeof(MQCHAR8));
    if (header->is_ebcdic)
        recode_format(format, true);
}

bool rfh2_folder_next(const struct rfh2_header *header, struct reader *in, struct span *folder)
{
    if (in->left == 0)
        return false;
    size_t length = (uint32_t)read_long(header, in);
    *folder = span_of(read_take(in, length), length);
    return !in->failed;
}

void rfh2_folder_write(const struct rfh2_header *header, struct span folder, struct writer *out)
{
    write_u32(out, ordered(header, (uint32_t)folder.length));
    write_bytes(out, folder.bytes, folder.length);
}
