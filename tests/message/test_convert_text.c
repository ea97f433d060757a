/* Text between character sets. The expected bytes come from Python's codecs. */
#include "base/text.h"
#include "message/convert/convert.h"
#include "tests/support/mqi.h"

#include <pthread.h>

static const struct {
    MQLONG ccsid;
    const char *text;
    const char *hex;
} vectors[] = {
    {37, "Aé[]!¢", "C151BABB5A4A"},
    {273, "Aäöüß[", "C1C06AD0A163"},
    {500, "Aé[]!", "C1514A5A4F"},
    {1140, "A€[]", "C19FBABB"},
    {875, "Aαβ", "C18A8B"},
    {1026, "Ağş", "C1D06A"},
    {424, "Aאב", "C14142"},
    {367, "A~[", "417E5B"},
    {437, "Aé░", "4182B0"},
    {819, "Aé¤", "41E9A4"},
    {850, "AéØ", "41829D"},
    {858, "A€", "41D5"},
    {866, "AЖя", "4186EF"},
    {912, "AŁř", "41A3F8"},
    {923, "A€œ", "41A4BD"},
    {1250, "AŁš", "41A39A"},
    {1251, "AЖя", "41C6FF"},
    {1252, "Aé“", "41E993"},
    {5348, "A€", "4180"},
    {943, "A日本\\", "4193FA967B5C"},
    {954, "A日本", "41C6FCCBDC"},
    {970, "A한국", "41C7D1B1B9"},
    {1363, "A똠", "418C63"},
    {950, "A中文", "41A4A4A4E5"},
    {1383, "A中文", "41D6D0CEC4"},
    {1386, "A中國", "41D6D087F8"},
    {5488, "A中😀", "41D6D09439FC36"},
    {1200, "Aé😀", "004100E9D83DDE00"},
    {13488, "Aé", "004100E9"},
    {17584, "A€", "004120AC"},
};

static const struct representation utf8 = {MQENC_NATIVE, 1208};

static struct representation big_endian(MQLONG ccsid)
{
    return (struct representation){MQENC_NORMAL, ccsid};
}

static struct span bytes_of(const char *hex)
{
    uint8_t *bytes = (uint8_t *)format("%s", hex);
    ck_assert(text_to_bytes(hex, bytes, strlen(hex) / 2));
    return span_of(bytes, strlen(hex) / 2);
}

static bool converts(struct span text, struct representation from, struct representation to,
                     struct span expected)
{
    struct writer out = {0};
    bool is_right =
        convert_text(text, from, to, &out) == MQRC_NONE && span_equal(writer_span(&out), expected);
    writer_free(&out);
    return is_right;
}

TEST_EACH(text_converts_both_ways, vectors)
{
    struct span text = span_of_text(vectors[_i].text), coded = bytes_of(vectors[_i].hex);
    ck_assert(converts(text, utf8, big_endian(vectors[_i].ccsid), coded));
    ck_assert(converts(coded, big_endian(vectors[_i].ccsid), utf8, text));
}

TEST(every_ccsid_in_the_table_has_an_iconv_module)
{
    int known = 0;
    struct writer out = {0};
    for (MQLONG ccsid = 1; ccsid <= UINT16_MAX; ccsid++) {
        out.length = 0;
        MQLONG reason = convert_text(span_of_text("MQ 09"), utf8, big_endian(ccsid), &out);
        if (reason == MQRC_TARGET_CCSID_ERROR)
            continue;
        ck_assert_msg(reason == MQRC_NONE, "CCSID %d: reason %d", ccsid, reason);
        ck_assert(converts(writer_span(&out), big_endian(ccsid), utf8, span_of_text("MQ 09")));
        known++;
    }
    ck_assert_int_eq(known, 91);
    writer_free(&out);
}

TEST(the_euro_code_pages_have_a_euro)
{
    for (MQLONG ccsid = 1140; ccsid <= 1149; ccsid++)
        ck_assert(converts(span_of_text("€"), utf8, big_endian(ccsid),
                           bytes_of(ccsid == 1142 || ccsid == 1143 ? "5A" : "9F")));
}

TEST(utf16_follows_the_integer_encoding)
{
    struct representation little = {MQENC_REVERSED, 1200};
    ck_assert(converts(span_of_text("A😀"), utf8, little, bytes_of("41003DD800DE")));
    ck_assert(
        converts(bytes_of("41003DD800DE"), little, big_endian(1200), bytes_of("0041D83DDE00")));
}

TEST(an_ebcdic_new_line_becomes_a_line_feed)
{
    ck_assert(converts(bytes_of("C115C225"), big_endian(1047), utf8, span_of_text("A\nB\n")));
    ck_assert(converts(bytes_of("C115"), big_endian(37), big_endian(500), bytes_of("C115")));
    ck_assert(converts(span_of_text("\n"), utf8, big_endian(37), bytes_of("25")));
}

TEST(shifted_text_ends_unshifted_even_after_a_failure)
{
    struct writer out = {0};
    ASSERT_REASON(convert_text(span_of_text("日\xff"), utf8, big_endian(939), &out),
                  MQRC_NOT_CONVERTED);
    writer_free(&out);
    ck_assert(converts(span_of_text("\u3000"), utf8, big_endian(939), bytes_of("0E40400F")));
}

static const struct {
    const char *text;
    struct representation from, to;
    MQLONG reason;
} refusals[] = {
    {"a", {546, 4}, {546, 1208}, MQRC_SOURCE_CCSID_ERROR},
    {"a", {546, 1208}, {546, 4}, MQRC_TARGET_CCSID_ERROR},
    {"aa", {0, 1200}, {546, 1208}, MQRC_SOURCE_INTEGER_ENC_ERROR},
    {"a", {546, 1208}, {3, 1200}, MQRC_TARGET_INTEGER_ENC_ERROR},
    {"a€", {546, MQCCSI_APPL}, {546, 819}, MQRC_NOT_CONVERTED},
    {"a\xff", {546, MQCCSI_Q_MGR}, {546, 37}, MQRC_NOT_CONVERTED},
    {"a\xc3", {546, 1208}, {546, 37}, MQRC_NOT_CONVERTED},
};

TEST_EACH(a_refusal_appends_nothing, refusals)
{
    struct writer out = {0};
    write_u8(&out, 1);
    ASSERT_REASON(
        convert_text(span_of_text(refusals[_i].text), refusals[_i].from, refusals[_i].to, &out),
        refusals[_i].reason);
    ck_assert_uint_eq(out.length, 1);
    writer_free(&out);
}

TEST(long_text_may_treble)
{
    struct writer text = {0}, expected = {0};
    for (size_t i = 0; i < MIB; i++) {
        write_u8(&text, 0x80);
        write_bytes(&expected, "€", 3);
    }
    ck_assert(converts(writer_span(&text), big_endian(1252), utf8, writer_span(&expected)));
    writer_free(&text);
    writer_free(&expected);
}

static void *convert_often(void *coded)
{
    for (size_t round = 0; round < 3000; round++) {
        size_t i = round % QM_COUNT(vectors);
        if (!converts(span_of_text(vectors[i].text), utf8, big_endian(vectors[i].ccsid),
                      ((struct span *)coded)[i]))
            return NULL;
    }
    return coded;
}

TEST(threads_convert_at_once)
{
    struct span coded[QM_COUNT(vectors)];
    pthread_t threads[4];
    for (size_t i = 0; i < QM_COUNT(vectors); i++)
        coded[i] = bytes_of(vectors[i].hex);
    for (size_t i = 0; i < QM_COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, convert_often, coded), 0);
    for (size_t i = 0; i < QM_COUNT(threads); i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
    }
}
