/* Whole messages in the built-in formats: intact, cut short and garbled. */
#include "base/text.h"
#include "tests/support/data/specimen.h"
#include "tests/support/mqi.h"

#include <stdlib.h>

#define CAFE "CAF\xe9"

static const struct representation forms[] = {{MQENC_NORMAL, 500},
                                              {MQENC_REVERSED, 1208},
                                              {MQENC_REVERSED, 500},
                                              {MQENC_NORMAL, 819},
                                              {MQENC_NORMAL, 1208}};

static void end_structure(struct specimen *specimen, size_t start, size_t length_offset)
{
    write_zeros(&specimen->data, (start - specimen->data.length) % 4);
    specimen_set(specimen, start + length_offset, specimen->data.length - start);
}

static void build_string(struct specimen *specimen)
{
    specimen_text(specimen, CAFE " 42", 0);
}

static void build_trigger(struct specimen *specimen)
{
    specimen_header(specimen, "MQTM", "");
}

static void build_chain(struct specimen *specimen)
{
    specimen_header(specimen, "MQDLH", MQFMT_XMIT_Q_HEADER);
    specimen_header(specimen, "MQXQH", MQFMT_MD_EXTENSION);
    specimen_header(specimen, "MQMDE", MQFMT_WORK_INFO_HEADER);
    specimen_header(specimen, "MQWIH", MQFMT_CICS);
    specimen_header(specimen, "MQCIH", MQFMT_STRING);
    build_string(specimen);
}

static void build_first_cics(struct specimen *specimen)
{
    specimen_header(specimen, "MQCIH", MQFMT_STRING);
    specimen->data.length = MQCIH_LENGTH_1;
    end_structure(specimen, 0, offsetof(MQCIH, StrucLength));
    build_string(specimen);
}

static void build_ims(struct specimen *specimen)
{
    specimen_header(specimen, "MQIIH", MQFMT_IMS_VAR_STRING);
    for (int segment = 0; segment < 2; segment++) {
        specimen_integer(specimen, 4 + specimen_text_bytes(specimen, CAFE), 2);
        write_bytes(&specimen->data, "\1\2", 2);
        specimen_text(specimen, CAFE, 0);
    }
}

static void build_rules(struct specimen *specimen)
{
    size_t start = specimen_header(specimen, "MQRFH", MQFMT_RF_HEADER_2);
    specimen_text(specimen, "NAME " CAFE, 0);
    end_structure(specimen, start, offsetof(MQRFH, StrucLength));

    start = specimen_header(specimen, "MQRFH2", MQFMT_RF_HEADER_2);
    specimen_set(specimen, start + offsetof(MQRFH2, NameValueCCSID), 1208);
    for (int folder = 0; folder < 2; folder++) {
        SPECIMEN_LONGS(specimen, 12);
        write_bytes(&specimen->data, "<usr></usr> ", 12);
    }
    end_structure(specimen, start, offsetof(MQRFH2, StrucLength));

    start = specimen_header(specimen, "MQRFH2", MQFMT_STRING);
    specimen_set(specimen, start + offsetof(MQRFH2, NameValueCCSID), 1200);
    SPECIMEN_LONGS(specimen, 8);
    for (const char *next = "<a/>"; *next != '\0'; next++)
        specimen_integer(specimen, (uint8_t)*next, 2);
    end_structure(specimen, start, offsetof(MQRFH2, StrucLength));
    build_string(specimen);
}

static void build_distribution(struct specimen *specimen)
{
    specimen_header(specimen, "MQDH", MQFMT_STRING);
    specimen_set(specimen, offsetof(MQDH, PutMsgRecFields), MQPMRF_CORREL_ID | MQPMRF_FEEDBACK);
    specimen_set(specimen, offsetof(MQDH, RecsPresent), 2);
    specimen_set(specimen, offsetof(MQDH, PutMsgRecOffset), specimen->data.length);
    for (int record = 0; record < 2; record++) {
        write_bytes(&specimen->data, "an id, never converted..", MQ_CORREL_ID_LENGTH);
        SPECIMEN_LONGS(specimen, MQFB_COA);
    }
    specimen_set(specimen, offsetof(MQDH, ObjectRecOffset), specimen->data.length);
    specimen_header(specimen, "MQOR", "");
    specimen_header(specimen, "MQOR", "");
    end_structure(specimen, 0, offsetof(MQDH, StrucLength));
    build_string(specimen);
}

static void build_pcf_strings(struct specimen *specimen)
{
    MQLONG width = (MQLONG)specimen_text_bytes(specimen, CAFE);
    size_t start = specimen->data.length;
    SPECIMEN_LONGS(specimen, 4, 0, 2016, MQCCSI_DEFAULT, width); /* MQCFST */
    specimen_text(specimen, CAFE, 0);
    end_structure(specimen, start, 4);
    start = specimen->data.length;
    SPECIMEN_LONGS(specimen, 14, 0, 2013, 18, specimen->form.ccsid, width); /* MQCFSF */
    specimen_text(specimen, CAFE, 0);
    end_structure(specimen, start, 4);
    start = specimen->data.length;
    SPECIMEN_LONGS(specimen, 6, 0, 2020, specimen->form.ccsid, 2, width); /* MQCFSL */
    specimen_text(specimen, CAFE, 0);
    specimen_text(specimen, CAFE, 0);
    end_structure(specimen, start, 4);
}

static void build_pcf(struct specimen *specimen)
{
    SPECIMEN_LONGS(specimen, 1, 36, 3, 13, 1, 1, 0, 0, 8); /* MQCFH */
    SPECIMEN_LONGS(specimen, 20, 16, 8001, 3);             /* MQCFGR */
    build_pcf_strings(specimen);
    SPECIMEN_LONGS(specimen, 3, 16, 20, -5);         /* MQCFIN */
    SPECIMEN_LONGS(specimen, 13, 20, 3, 4, 100);     /* MQCFIF */
    SPECIMEN_LONGS(specimen, 5, 24, 1002, 2, 3, 15); /* MQCFIL */
    SPECIMEN_LONGS(specimen, 23, 24, 747, 0);        /* MQCFIN64 */
    specimen_integer(specimen, 0x0102030405060708, 8);
    SPECIMEN_LONGS(specimen, 25, 24, 748, 1); /* MQCFIL64 */
    specimen_integer(specimen, 0x1112131415161718, 8);
    SPECIMEN_LONGS(specimen, 9, 20, 7001, 3); /* MQCFBS */
    write_bytes(&specimen->data, "abc", 4);
    SPECIMEN_LONGS(specimen, 15, 24, 7006, 2, 4); /* MQCFBF */
    write_bytes(&specimen->data, "abcd", 4);
}

static void build_embedded_pcf(struct specimen *specimen)
{
    specimen_text(specimen, "EPH", 4);
    SPECIMEN_LONGS(specimen, 1, 0, specimen->form.encoding, specimen->form.ccsid);
    specimen_text(specimen, MQFMT_STRING, 8);
    SPECIMEN_LONGS(specimen, 0);
    build_pcf(specimen);
    end_structure(specimen, 0, 8);
    build_string(specimen);
}

static const struct recipe {
    const char *format;
    void (*build)(struct specimen *specimen);
} recipes[] = {
    {MQFMT_STRING, build_string},
    {MQFMT_TRIGGER, build_trigger},
    {MQFMT_DEAD_LETTER_HEADER, build_chain},
    {MQFMT_CICS, build_first_cics},
    {MQFMT_IMS, build_ims},
    {MQFMT_RF_HEADER, build_rules},
    {MQFMT_DIST_HEADER, build_distribution},
    {MQFMT_ADMIN, build_pcf},
    {MQFMT_EVENT, build_pcf},
    {MQFMT_PCF, build_pcf},
    {MQFMT_EMBEDDED_PCF, build_embedded_pcf},
};

static struct specimen built(void (*build)(struct specimen *specimen), struct representation form)
{
    struct specimen specimen = {.form = form};
    build(&specimen);
    return specimen;
}

/* Replaces `out`'s data, and checks what convert_message() promises whatever the input. The data is
 * first copied to a block of its own size, so that a sanitizer sees any overrun. */
static MQLONG convert(const char *name, const struct specimen *in, bool is_truncated,
                      struct specimen *out)
{
    MQMD descriptor = {MQMD_DEFAULT};
    struct fault fault = {""};
    TEXT_TO_FIELD(descriptor.Format, name);
    descriptor.Encoding = in->form.encoding;
    descriptor.CodedCharSetId = in->form.ccsid;
    uint8_t *copy = memcpy(malloc(in->data.length), in->data.bytes, in->data.length);
    out->data.length = 0;
    MQLONG reason = convert_message(&descriptor, out->form, span_of(copy, in->data.length),
                                    is_truncated, &out->data, &fault);
    free(copy);
    struct representation form = reason == MQRC_NONE ? out->form : in->form;
    if (descriptor.Encoding != form.encoding || descriptor.CodedCharSetId != form.ccsid)
        ck_abort_msg("the descriptor is wrong after reason %d", reason);
    if (reason != MQRC_NONE && (out->data.length > 0 || fault.text[0] == '\0'))
        ck_abort_msg("reason %d came with data, or without a cause", reason);
    return reason;
}

/* This and the next free their specimens. */
static void assert_converts(const char *name, struct specimen in, struct specimen expected)
{
    struct specimen out = {.form = expected.form};
    ASSERT_REASON(convert(name, &in, false, &out), MQRC_NONE);
    ck_assert_uint_eq(out.data.length, expected.data.length);
    ck_assert_mem_eq(out.data.bytes, expected.data.bytes, out.data.length);
    writer_free(&in.data);
    writer_free(&out.data);
    writer_free(&expected.data);
}

static void assert_refused(const char *name, struct specimen in, struct representation to,
                           MQLONG reason)
{
    struct specimen out = {.form = to};
    ASSERT_REASON(convert(name, &in, false, &out), reason);
    writer_free(&in.data);
    writer_free(&out.data);
}

TEST_EACH(each_format_converts_between_any_two_forms, recipes)
{
    for (size_t from = 0; from < QM_COUNT(forms); from++)
        for (size_t to = 0; to < QM_COUNT(forms); to++)
            assert_converts(recipes[_i].format, built(recipes[_i].build, forms[from]),
                            built(recipes[_i].build, forms[to]));
}

TEST_EACH(truncated_data_converts_as_far_as_it_goes, recipes)
{
    for (size_t from = 0; from < 2; from++) {
        struct specimen in = built(recipes[_i].build, forms[from]), out = {.form = forms[!from]};
        for (; in.data.length > 0; in.data.length--) {
            MQLONG reason = convert(recipes[_i].format, &in, false, &out);
            ck_assert(reason == MQRC_NONE || reason == MQRC_FORMAT_ERROR ||
                      reason == MQRC_NOT_CONVERTED);
            ASSERT_REASON(convert(recipes[_i].format, &in, true, &out), MQRC_NONE);
            /* Strings shrink a little, and half an integer is dropped. */
            ck_assert_uint_ge(out.data.length + 20, in.data.length);
        }
        writer_free(&in.data);
        writer_free(&out.data);
    }
}

TEST_EACH(garbled_data_does_no_harm, recipes)
{
    static const uint8_t flips[] = {0x01, 0x04, 0x40, 0x7f, 0x80, 0xff};
    for (size_t from = 0; from < 2; from++) {
        struct specimen in = built(recipes[_i].build, forms[from]), out = {.form = forms[!from]};
        for (size_t at = 0; at < in.data.length; at++)
            for (size_t i = 0; i < 2 * QM_COUNT(flips); i++) {
                in.data.bytes[at] ^= flips[i / 2];
                convert(recipes[_i].format, &in, i % 2, &out);
                in.data.bytes[at] ^= flips[i / 2];
                if (out.data.length > 4 * in.data.length)
                    ck_abort_msg("garbling byte %zu made %zu bytes", at, out.data.length);
            }
        writer_free(&in.data);
        writer_free(&out.data);
    }
}

/* A dead-letter header in one form, and text in another. */
static struct specimen dead_letter(struct representation form, const char *name,
                                   struct representation text_form)
{
    struct specimen specimen = {.form = form};
    specimen_header(&specimen, "MQDLH", name);
    specimen_set(&specimen, offsetof(MQDLH, Encoding), (size_t)text_form.encoding);
    specimen_set(&specimen, offsetof(MQDLH, CodedCharSetId), (size_t)text_form.ccsid);
    specimen.form = text_form;
    build_string(&specimen);
    specimen.form = form;
    return specimen;
}

static const struct representation mainframe = {MQENC_NORMAL, 500}, local = {MQENC_REVERSED, 1208},
                                   utf16 = {MQENC_NORMAL, 1200};

TEST(each_part_has_its_own_representation)
{
    assert_converts("MQDEAD", dead_letter(mainframe, "MQSTR", utf16),
                    dead_letter(local, "MQSTR", local));
}

TEST(an_inherited_ccsid_is_spelt_out)
{
    struct specimen text = dead_letter(mainframe, "MQSTR", mainframe);
    specimen_set(&text, offsetof(MQDLH, CodedCharSetId), (size_t)MQCCSI_INHERIT);
    assert_converts("MQDEAD", text, dead_letter(local, "MQSTR", local));

    struct specimen opaque = dead_letter(mainframe, "", mainframe);
    specimen_set(&opaque, offsetof(MQDLH, CodedCharSetId), (size_t)MQCCSI_INHERIT);
    assert_converts("MQDEAD", opaque, dead_letter(local, "", mainframe));
}

TEST(other_formats_are_refused_if_they_need_converting)
{
    assert_refused("", built(build_string, mainframe), local, MQRC_FORMAT_ERROR);
    assert_refused("MINE", built(build_string, mainframe), local, MQRC_FORMAT_ERROR);
    assert_refused("MQDEAD", dead_letter(mainframe, "MINE", mainframe), local, MQRC_FORMAT_ERROR);
    assert_converts("MQDEAD", dead_letter(mainframe, "MINE", local),
                    dead_letter(local, "MINE", local));
}

TEST(headers_need_narrow_characters_and_a_byte_order)
{
    struct specimen unordered = built(build_trigger, local), wide = built(build_trigger, local);
    unordered.form.encoding = 0;
    wide.form = utf16;
    assert_refused("MQTRIG", unordered, mainframe, MQRC_SOURCE_INTEGER_ENC_ERROR);
    assert_refused("MQTRIG", wide, mainframe, MQRC_SOURCE_CCSID_ERROR);
    assert_refused("MQTRIG", built(build_trigger, local), utf16, MQRC_TARGET_CCSID_ERROR);
    assert_refused("MQPCF", built(build_pcf, local), (struct representation){0, 500},
                   MQRC_TARGET_INTEGER_ENC_ERROR);
    assert_refused("MQDEAD", built(build_trigger, local), mainframe, MQRC_FORMAT_ERROR);
}

TEST(a_field_keeps_its_width_and_ends_at_a_nul)
{
    struct specimen full = built(build_trigger, mainframe);
    memset(full.data.bytes + offsetof(MQTM, QName), 0x51, MQ_Q_NAME_LENGTH);
    assert_refused("MQTRIG", full, local, MQRC_CONVERTED_STRING_TOO_BIG);

    struct specimen in = built(build_trigger, local), expected = built(build_trigger, mainframe);
    memcpy(in.data.bytes + offsetof(MQTM, QName), "Q\0\xff", 3);
    strncpy((char *)expected.data.bytes + offsetof(MQTM, QName), "\xd8", MQ_Q_NAME_LENGTH);
    assert_converts("MQTRIG", in, expected);
}

TEST(pcf_strings_may_name_their_own_ccsid_and_be_utf16)
{
    struct specimen in = {.form = local}, expected = {.form = mainframe};
    SPECIMEN_LONGS(&in, 1, 36, 3, 13, 1, 1, 0, 0, 1, 6, 32, 2020, 1208, 2, 4);
    specimen_text(&in,
                  "\xe9\xe9"
                  "ABCD",
                  0);
    in.form.ccsid = MQCCSI_EMBEDDED;
    SPECIMEN_LONGS(&expected, 1, 36, 3, 13, 1, 1, 0, 0, 1, 6, 32, 2020, 500, 2, 4);
    specimen_text(&expected, "\xe9\xe9  ABCD", 0);
    assert_converts("MQPCF", in, expected);
    assert_converts("MQPCF", built(build_pcf, mainframe), built(build_pcf, utf16));
}

TEST(conversion_is_needed_only_for_data_in_another_form)
{
    MQMD descriptor = {MQMD_DEFAULT};
    ck_assert(!convert_is_needed(&descriptor, local, span_of("A", 1)));
    ck_assert(!convert_is_needed(&descriptor, (struct representation){MQENC_NATIVE, MQCCSI_APPL},
                                 span_of("A", 1)));
    ck_assert(!convert_is_needed(&descriptor, mainframe, span_of("A", 0)));
    ck_assert(convert_is_needed(&descriptor, (struct representation){MQENC_NORMAL, 1208},
                                span_of("A", 1)));
    ck_assert(convert_is_needed(&descriptor, (struct representation){MQENC_NATIVE, 819},
                                span_of("A", 1)));
}
