#include "base/text.h"
#include "message/descriptor.h"
#include "message/property/rfh2.h"
#include "message/property/value.h"
#include "tests/support/mqi.h"

#include <stdlib.h>

/* A message on its way through rfh2_absorb() and rfh2_present(). */
struct specimen {
    MQMD descriptor;
    struct writer data, properties;
};

struct shape {
    MQLONG encoding, folder_ccsid, next_encoding;
    const char *next_format;
};

static const struct shape plain = {MQENC_REVERSED, 1208, MQENC_REVERSED, MQFMT_STRING};

static void add_ordered(struct writer *out, MQLONG encoding, size_t number, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        write_u8(out, (uint8_t)(number >> 8 * (encoding == MQENC_NORMAL ? bytes - 1 - i : i)));
}

/* Folders are separated by '|'. For CCSID 1200, each byte becomes one character. */
static void add_header(struct specimen *specimen, struct shape shape, const char *folders)
{
    struct writer rest = {0}, *out = &specimen->data;
    size_t width = shape.folder_ccsid == 1200 ? 2 : 1;
    while (*folders != '\0') {
        size_t length = strcspn(folders, "|"), padded = (length + 3) / 4 * 4;
        add_ordered(&rest, shape.encoding, padded * width, 4);
        for (size_t i = 0; i < padded; i++)
            add_ordered(&rest, shape.encoding, i < length ? (uint8_t)folders[i] : ' ', width);
        folders += length + (folders[length] == '|');
    }
    if (out->length == 0) {
        specimen->descriptor = descriptor_initial();
        specimen->descriptor.Encoding = shape.encoding;
        specimen->descriptor.CodedCharSetId = 819;
        TEXT_TO_FIELD(specimen->descriptor.Format, MQFMT_RF_HEADER_2);
    }
    write_bytes(out, MQRFH_STRUC_ID, 4);
    const size_t numbers[] = {2, 36 + rest.length, (size_t)shape.next_encoding,
                              (size_t)MQCCSI_INHERIT};
    for (size_t i = 0; i < QM_COUNT(numbers); i++)
        add_ordered(out, shape.encoding, numbers[i], 4);
    write_bytes(out, shape.next_format, 8);
    write_zeros(out, 4);
    add_ordered(out, shape.encoding, (size_t)shape.folder_ccsid, 4);
    write_bytes(out, rest.bytes, rest.length);
    writer_free(&rest);
}

static void replace_data(struct specimen *specimen, struct writer front, struct span body)
{
    write_bytes(&front, body.bytes, body.length);
    writer_free(&specimen->data);
    specimen->data = front;
}

static MQLONG absorb(struct specimen *specimen)
{
    struct writer front = {0};
    struct span body = writer_span(&specimen->data);
    MQLONG reason = rfh2_absorb(&specimen->descriptor, &body, &front, &specimen->properties,
                                &(struct fault){0});
    replace_data(specimen, front, body);
    return reason;
}

static void present(struct specimen *specimen)
{
    struct writer front = {0};
    struct span body = writer_span(&specimen->data);
    rfh2_present(&specimen->descriptor, &body, &front, writer_span(&specimen->properties));
    replace_data(specimen, front, body);
    specimen->properties.length = 0;
}

static void discard(struct specimen *specimen)
{
    writer_free(&specimen->data);
    writer_free(&specimen->properties);
}

static const char *listed(const struct specimen *specimen)
{
    struct writer out = {0};
    struct reader in = reader_of(writer_span(&specimen->properties));
    for (struct property property; property_read(&in, &property);) {
        const char *type = value_type_of(property.type)->name;
        write_format(&out, "%.*s:%s=", (int)property.name.length, property.name.bytes,
                     type == NULL ? "null" : type);
        value_format(property.type, property.value, &out);
        if (property.copy_options != MQCOPY_DEFAULT)
            write_format(&out, "(%d,%d,%d)", property.support, property.context,
                         property.copy_options);
        write_u8(&out, ';');
    }
    const char *text = format("%s", writer_text(&out));
    writer_free(&out);
    return text;
}

static const struct {
    const char *folders, *properties;
    bool is_expected;
} readings[] = {
    {"<usr><a>1</a><b> x </b><c/></usr>", "a:string=1;b:string= x ;c:string=;", true},
    {"<usr>\n <a dt=\"i1\">-128</a> <b dt = 'int' > +7 </b ></usr>", "a:i1=-128;b:i8=7;", true},
    {"<usr><a dt='r4'>0.1</a><b dt='r8'>-1.5E300</b><c dt='r8'>NaN</c></usr>",
     "a:r4=0.1;b:r8=-1.5E+300;c:r8=NaN;", true},
    {"<usr><a dt='boolean'>true</a><b dt='bin.hex'>0aFF</b></usr>", "a:boolean=1;b:bin.hex=0AFF;",
     true},
    {"<usr><a xsi:nil='true'></a><b dt='i4' xsi:nil='true'/></usr>", "a:null=;b:null=;", true},
    {"<usr><a>&lt;&gt;&amp;&quot;&apos;&#65;&#xe9;&#1;&what</a></usr>", "a:string=<>&\"'Aé\1&what;",
     true},
    {"<mcd><Msd>jms_text</Msd></mcd>|<jms><Dlv>2</Dlv></jms>",
     "mcd.Msd:string=jms_text;jms.Dlv:i4=2;", true},
    {"<mqext><Dly>1</Dly></mqext>", "mqext.Dly:string=1;", true},
    {"<mqps><Top>t</Top></mqps>|<mq_usr><a>1</a></mq_usr>", "mqps.Top:string=t;mq_usr.a:string=1;",
     false},
    {"<f content='properties'><g><h><a>1</a></h><b>2</b></g><gg><c>3</c></gg><d>4</d></f>",
     "f.g.h.a:string=1;f.g.b:string=2;f.gg.c:string=3;f.d:string=4;", false},
    {"<mq><a sr='required' context='user' copy='reply,report'>1</a><b copy='none'/></mq>",
     "mq.a:string=1(1048576,1,24);mq.b:string=(1,0,0);", false},
    {"<usr></usr>|<jms/>", "", false},
};

TEST_EACH(folders_become_properties_and_come_back, readings)
{
    for (int variant = 0; variant < 4; variant++) {
        struct specimen specimen = {0};
        struct shape shape = {variant & 1 ? MQENC_NORMAL : MQENC_REVERSED,
                              variant & 2 ? 1200 : 1208, MQENC_NORMAL, MQFMT_STRING};
        add_header(&specimen, shape, readings[_i].folders);
        write_format(&specimen.data, "body");
        for (int round = 0; round < 2; round++) {
            ASSERT_REASON(absorb(&specimen), MQRC_NONE);
            ck_assert_str_eq(listed(&specimen), readings[_i].properties);
            ck_assert_str_eq(writer_text(&specimen.data), "body");
            ck_assert_mem_eq(specimen.descriptor.Format, MQFMT_STRING, 8);
            ck_assert(specimen.descriptor.Encoding == MQENC_NORMAL &&
                      specimen.descriptor.CodedCharSetId == 819);
            ck_assert(rfh2_is_expected(writer_span(&specimen.properties)) ==
                      readings[_i].is_expected);
            present(&specimen);
        }
        discard(&specimen);
    }
}

static const char *const bad_folders[] = {
    "<usr><a>1</b></usr>",
    "<usr><a>1</a>",
    "<usr>text</usr>",
    "<usr><a>1<b>2</b></a></usr>",
    "<usr><a dt='i1'>128</a></usr>",
    "<usr><a dt='i4'>1x</a></usr>",
    "<usr><a dt='bin.hex'>ABC</a></usr>",
    "<usr><a dt=i4>1</a></usr>",
    "<usr><a xsi:nil='true'>1</a></usr>",
    "<usr></usr><usr></usr>",
};

TEST_EACH(a_bad_folder_changes_nothing, bad_folders)
{
    struct specimen specimen = {0};
    add_header(&specimen, plain, format("<jms><Dst>q</Dst></jms>|%s", bad_folders[_i]));
    size_t length = specimen.data.length;
    ASSERT_REASON(absorb(&specimen), MQRC_RFH_FORMAT_ERROR);
    ck_assert(specimen.data.length == length && specimen.properties.length == 0);
    discard(&specimen);
}

static struct specimen chain_of_three(void)
{
    struct specimen specimen = {0};
    add_header(&specimen, (struct shape){MQENC_REVERSED, 1208, MQENC_NORMAL, MQFMT_RF_HEADER_2},
               "<usr><a dt='r8'>1</a><g><b>&#65;</b></g></usr>");
    add_header(&specimen, (struct shape){MQENC_NORMAL, 1208, MQENC_REVERSED, MQFMT_RF_HEADER_2},
               "<own>not <xml|<jms><Dst>q</Dst></jms>");
    add_header(&specimen, (struct shape){MQENC_REVERSED, 1200, MQENC_S390, MQFMT_STRING},
               "<usr><c>\xe9</c></usr>");
    return specimen;
}

TEST(other_folders_stay_and_are_joined_again)
{
    struct specimen specimen = chain_of_three();
    ASSERT_REASON(absorb(&specimen), MQRC_NONE);
    ck_assert_str_eq(listed(&specimen), "a:r8=1;usr.g.b:string=A;jms.Dst:string=q;c:string=é;");
    ck_assert_int_eq(specimen.descriptor.Encoding, MQENC_NORMAL);
    present(&specimen);
    struct specimen expected = {0};
    add_header(
        &expected, (struct shape){MQENC_NORMAL, 1208, MQENC_S390, MQFMT_STRING},
        "<own>not <xml|<jms><Dst>q</Dst></jms>|<usr><a dt='r8'>1</a><g><b>A</b></g><c>é</c></usr>");
    memcpy(expected.data.bytes + offsetof(MQRFH2, CodedCharSetId), "\0\0\x03\x33", 4);
    ck_assert(span_equal(writer_span(&specimen.data), writer_span(&expected.data)));
    discard(&specimen);
    discard(&expected);
}

TEST(a_header_may_be_in_ebcdic)
{
    struct specimen specimen = {0};
    add_header(&specimen,
               (struct shape){MQENC_NORMAL, 1208, MQENC_NORMAL, "\xd4\xd8\xe2\xe3\xd9\x40\x40\x40"},
               "<usr><a>1</a></usr>");
    memcpy(specimen.data.bytes, "\xd9\xc6\xc8\x40", 4);
    specimen.descriptor.CodedCharSetId = 500;
    for (int round = 0; round < 2; round++) {
        ASSERT_REASON(absorb(&specimen), MQRC_NONE);
        ck_assert_mem_eq(specimen.descriptor.Format, MQFMT_STRING, 8);
        ck_assert_int_eq(specimen.descriptor.CodedCharSetId, 500);
        present(&specimen);
        ck_assert_int_eq(specimen.descriptor.CodedCharSetId, 1208);
    }
    discard(&specimen);
}

TEST(long_group_names_cannot_multiply_without_limit)
{
    struct writer folder = {0};
    write_format(&folder, "<usr><g%04000d>", 0);
    for (int i = 0; i < 2000; i++)
        write_format(&folder, "<a/>");
    struct specimen specimen = {0};
    add_header(&specimen, plain, writer_text(&folder));
    ASSERT_REASON(absorb(&specimen), MQRC_PROPERTIES_TOO_BIG);
    discard(&specimen);
    writer_free(&folder);
}

/* Whatever is accepted must survive the way back. */
static MQLONG try_bytes(MQMD descriptor, struct span data, struct span properties)
{
    struct specimen specimen = {.descriptor = descriptor};
    uint8_t *exact = malloc(data.length + 1);
    specimen.data = (struct writer){exact, data.length, data.length + 1, false};
    if (data.length > 0)
        memcpy(exact, data.bytes, data.length);
    MQLONG reason = absorb(&specimen);
    if (!properties_are_valid(writer_span(&specimen.properties)))
        ck_abort_msg("the absorbed properties are not valid");
    write_bytes(&specimen.properties, properties.bytes, properties.length);
    present(&specimen);
    if (reason == MQRC_NONE)
        ASSERT_REASON(absorb(&specimen), MQRC_NONE);
    discard(&specimen);
    return reason;
}

TEST(a_header_may_be_cut_or_garbled_at_any_byte)
{
    struct specimen specimen = chain_of_three();
    struct span none = {0};
    for (size_t at = 0; at < specimen.data.length; at++) {
        ASSERT_REASON(try_bytes(specimen.descriptor, span_of(specimen.data.bytes, at), none),
                      MQRC_RFH_ERROR);
        for (int change = 0; change < 256; change++) {
            specimen.data.bytes[at]++;
            try_bytes(specimen.descriptor, writer_span(&specimen.data), none);
        }
    }
    discard(&specimen);
}

TEST(properties_may_be_cut_or_garbled_at_any_byte)
{
    struct specimen specimen = chain_of_three();
    ASSERT_REASON(absorb(&specimen), MQRC_NONE);
    struct writer *properties = &specimen.properties;
    size_t valid_cuts = 0;
    for (size_t at = 0; at < properties->length; at++) {
        valid_cuts += properties_are_valid(span_of(properties->bytes, at));
        try_bytes(specimen.descriptor, writer_span(&specimen.data), span_of(properties->bytes, at));
        for (int change = 0; change < 256; change++) {
            properties->bytes[at]++;
            try_bytes(specimen.descriptor, writer_span(&specimen.data), writer_span(properties));
        }
    }
    ck_assert_uint_eq(valid_cuts, 4);
    discard(&specimen);
}
