#include "message/convert/charset.h"

#include <errno.h>
#include <iconv.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { EBCDIC_NEW_LINE = 0x15, EBCDIC_LINE_FEED = 0x25, IDLE_SLOTS = 61, SPARE_BYTES = 16 };

struct charset {
    MQLONG ccsid;
    const char *iconv_name;
};

/* 932 and 943 use CP932 because glibc's IBM932 and IBM943 exchange three control characters. */
static const struct charset ascii_sets[] = {
    {367, "ANSI_X3.4-1968"}, {437, "IBM437"},     {813, "ISO-8859-7"}, {819, "ISO-8859-1"},
    {850, "IBM850"},         {852, "IBM852"},     {855, "IBM855"},     {857, "IBM857"},
    {858, "IBM858"},         {866, "IBM866"},     {874, "IBM874"},     {878, "KOI8-R"},
    {912, "ISO-8859-2"},     {915, "ISO-8859-5"}, {916, "ISO-8859-8"}, {920, "ISO-8859-9"},
    {923, "ISO-8859-15"},    {932, "CP932"},      {943, "CP932"},      {950, "BIG5"},
    {954, "EUC-JP"},         {964, "EUC-TW"},     {970, "EUC-KR"},     {1089, "ISO-8859-6"},
    {1208, "UTF-8"},         {1250, "CP1250"},    {1251, "CP1251"},    {1252, "CP1252"},
    {1253, "CP1253"},        {1254, "CP1254"},    {1255, "CP1255"},    {1256, "CP1256"},
    {1257, "CP1257"},        {1258, "CP1258"},    {1363, "CP949"},     {1383, "EUC-CN"},
    {1386, "GBK"},           {1392, "GB18030"},   {5050, "EUC-JP"},    {5346, "CP1250"},
    {5347, "CP1251"},        {5348, "CP1252"},    {5349, "CP1253"},    {5350, "CP1254"},
    {5351, "CP1255"},        {5352, "CP1256"},    {5353, "CP1257"},    {5354, "CP1258"},
    {5488, "GB18030"},       {33722, "EUC-JP"},
};

static const struct charset ebcdic_sets[] = {
    {37, "IBM037"},    {273, "IBM273"},   {277, "IBM277"},   {278, "IBM278"},   {280, "IBM280"},
    {284, "IBM284"},   {285, "IBM285"},   {297, "IBM297"},   {424, "IBM424"},   {500, "IBM500"},
    {870, "IBM870"},   {871, "IBM871"},   {875, "IBM875"},   {930, "IBM930"},   {933, "IBM933"},
    {935, "IBM935"},   {937, "IBM937"},   {939, "IBM939"},   {1025, "IBM1025"}, {1026, "IBM1026"},
    {1047, "IBM1047"}, {1140, "IBM1140"}, {1141, "IBM1141"}, {1142, "IBM1142"}, {1143, "IBM1143"},
    {1144, "IBM1144"}, {1145, "IBM1145"}, {1146, "IBM1146"}, {1147, "IBM1147"}, {1148, "IBM1148"},
    {1149, "IBM1149"}, {1153, "IBM1153"}, {1364, "IBM1364"}, {1388, "IBM1388"}, {1390, "IBM1390"},
    {1399, "IBM1399"}, {5026, "IBM930"},  {5035, "IBM939"},
};

static const struct charset utf16_sets[] = {
    {1200, "UTF-16BE"},
    {13488, "UTF-16BE"},
    {17584, "UTF-16BE"},
};

static const struct {
    const struct charset *sets;
    size_t count;
} families[] = {
    [CHARSET_ASCII] = {ascii_sets, QM_COUNT(ascii_sets)},
    [CHARSET_EBCDIC] = {ebcdic_sets, QM_COUNT(ebcdic_sets)},
    [CHARSET_UTF16] = {utf16_sets, QM_COUNT(utf16_sets)},
};

/* A character set in one byte order. */
struct coding {
    enum charset_family family;
    const char *iconv_name;
    size_t hash;
};

struct converter {
    const char *from, *to;
    iconv_t descriptor;
};

/* Opening a descriptor costs far more than converting a short message. One in use is out of its
 * slot, so threads never share it. */
static _Atomic(struct converter *) idle_converters[IDLE_SLOTS];

bool encoding_is_big_endian(MQLONG encoding)
{
    return (encoding & MQENC_INTEGER_MASK) == MQENC_INTEGER_NORMAL;
}

bool encoding_is_known(MQLONG encoding)
{
    return encoding_is_big_endian(encoding) ||
           (encoding & MQENC_INTEGER_MASK) == MQENC_INTEGER_REVERSED;
}

static struct coding coding_of_ccsid(MQLONG ccsid)
{
    for (enum charset_family family = 0; family < QM_COUNT(families); family++)
        for (size_t i = 0; i < families[family].count; i++)
            if (families[family].sets[i].ccsid == ccsid)
                return (struct coding){family, families[family].sets[i].iconv_name, (size_t)ccsid};
    return (struct coding){.family = CHARSET_UNKNOWN};
}

static struct coding coding_of(struct representation representation)
{
    struct coding coding = coding_of_ccsid(representation.ccsid);
    if (coding.family == CHARSET_UTF16 && !encoding_is_big_endian(representation.encoding))
        return (struct coding){CHARSET_UTF16, "UTF-16LE", coding.hash + 1};
    return coding;
}

enum charset_family charset_family_of(MQLONG ccsid)
{
    return coding_of_ccsid(ccsid).family;
}

static void converter_close(struct converter *converter)
{
    if (converter != NULL)
        iconv_close(converter->descriptor);
    free(converter);
}

static struct converter *converter_open(const char *from, const char *to)
{
    struct converter *converter = malloc(sizeof *converter);
    if (converter == NULL)
        return NULL;
    *converter = (struct converter){from, to, iconv_open(to, from)};
    if ((intptr_t)converter->descriptor != -1)
        return converter;
    free(converter);
    return NULL;
}

static struct converter *converter_take(size_t slot, const char *from, const char *to)
{
    struct converter *converter = atomic_exchange(&idle_converters[slot], NULL);
    if (converter != NULL && converter->from == from && converter->to == to) {
        iconv(converter->descriptor, NULL, NULL, NULL, NULL); /* It may have failed in mid-shift. */
        return converter;
    }
    converter_close(converter);
    return converter_open(from, to);
}

/* A program may unload the library. */
__attribute__((destructor)) static void close_idle_converters(void)
{
    for (size_t slot = 0; slot < IDLE_SLOTS; slot++)
        converter_close(atomic_exchange(&idle_converters[slot], NULL));
}

/* Returns an errno value. A NULL `*next` asks for the bytes that end a shifted run. */
static int pour(iconv_t descriptor, char **next, size_t *left, struct writer *out)
{
    for (;;) {
        char *target = (char *)write_room(out, *left + SPARE_BYTES);
        if (target == NULL)
            return ENOMEM;
        size_t room = out->capacity - out->length;
        size_t result = iconv(descriptor, next, left, &target, &room);
        out->length = out->capacity - room;
        if (result != (size_t)-1)
            return 0;
        if (errno != E2BIG)
            return errno;
    }
}

static MQLONG transcode(struct span text, struct coding from, struct coding to, bool is_truncated,
                        struct writer *out)
{
    size_t slot = (from.hash * 7 + to.hash) % IDLE_SLOTS;
    struct converter *converter = converter_take(slot, from.iconv_name, to.iconv_name);
    if (converter == NULL)
        return MQRC_NOT_CONVERTED;
    int error = pour(converter->descriptor, &(char *){(char *)text.bytes}, &text.length, out);
    if (error == 0 || (error == EINVAL && is_truncated))
        error = pour(converter->descriptor, &(char *){NULL}, &(size_t){0}, out);
    converter_close(atomic_exchange(&idle_converters[slot], converter));
    if (error == ENOMEM)
        return MQRC_STORAGE_NOT_AVAILABLE;
    return error == 0 ? MQRC_NONE : MQRC_NOT_CONVERTED;
}

/* iconv turns EBCDIC's new line into U+0085, which ends no line on Unix. Neither byte can be half
 * of a double-byte character. */
static MQLONG transcode_lines(struct span text, struct coding from, struct coding to,
                              bool is_truncated, struct writer *out)
{
    if (from.family != CHARSET_EBCDIC || to.family == CHARSET_EBCDIC ||
        memchr(text.bytes, EBCDIC_NEW_LINE, text.length) == NULL)
        return transcode(text, from, to, is_truncated, out);
    uint8_t *copy = malloc(text.length);
    if (copy == NULL)
        return MQRC_STORAGE_NOT_AVAILABLE;
    for (size_t i = 0; i < text.length; i++)
        copy[i] = text.bytes[i] == EBCDIC_NEW_LINE ? EBCDIC_LINE_FEED : text.bytes[i];
    MQLONG reason = transcode(span_of(copy, text.length), from, to, is_truncated, out);
    free(copy);
    return reason;
}

static MQLONG copy_text(struct span text, struct writer *out)
{
    write_bytes(out, text.bytes, text.length);
    return out->failed ? MQRC_STORAGE_NOT_AVAILABLE : MQRC_NONE;
}

MQLONG charset_convert(struct span text, struct representation from, struct representation to,
                       bool is_truncated, struct writer *out)
{
    struct coding source = coding_of(from), target = coding_of(to);
    if (from.ccsid == to.ccsid && source.family != CHARSET_UTF16)
        return copy_text(text, out);
    if (source.family == CHARSET_UNKNOWN)
        return MQRC_SOURCE_CCSID_ERROR;
    if (target.family == CHARSET_UNKNOWN)
        return MQRC_TARGET_CCSID_ERROR;
    if (source.family == CHARSET_UTF16 && !encoding_is_known(from.encoding))
        return MQRC_SOURCE_INTEGER_ENC_ERROR;
    if (target.family == CHARSET_UTF16 && !encoding_is_known(to.encoding))
        return MQRC_TARGET_INTEGER_ENC_ERROR;
    if (text.length == 0 || strcmp(source.iconv_name, target.iconv_name) == 0)
        return copy_text(text, out);
    size_t start = out->length;
    MQLONG reason = transcode_lines(text, source, target, is_truncated, out);
    if (reason != MQRC_NONE)
        out->length = start;
    return reason;
}
