/* Message handles and the property verbs, through the public library. */
#include "tests/support/mqi.h"

#include <pthread.h>
#include <unistd.h>

static MQHCONN connection = MQHC_UNASSOCIATED_HCONN;
static MQHMSG handle;
static MQLONG completion, reason;

/* The arguments of the next call, and the results of the latest. */
static MQSMPO set_options = {MQSMPO_DEFAULT};
static MQIMPO inquire_options = {MQIMPO_DEFAULT};
static MQPD descriptor = {MQPD_DEFAULT};
static MQLONG type, length;
static char value[64], returned_name[32];

#define ASSERT_CALL(call, expected) ((call), ASSERT_REASON(reason, expected))
#define NAME(text) (&(MQCHARV){(void *)(text), 0, 0, MQVS_NULL_TERMINATED, MQCCSI_APPL})

static void create(MQLONG options)
{
    MQCRTMH(connection, &(MQCMHO){{MQCMHO_STRUC_ID_ARRAY}, 1, options}, &handle, &completion,
            &reason);
}

static struct daemon start(void)
{
    struct daemon daemon = daemon_start("QM", "");
    connection = mq_connect(&daemon);
    ASSERT_CALL(create(MQCMHO_NONE), MQRC_NONE);
    return daemon;
}

static MQLONG set(const char *name, MQLONG its_type, const void *bytes, MQLONG count)
{
    MQSETMP(connection, handle, &set_options, NAME(name), &descriptor, its_type, count,
            (void *)bytes, &completion, &reason);
    return reason;
}

static MQLONG set_text(const char *name, const char *text)
{
    return set(name, MQTYPE_STRING, text, MQVL_NULL_TERMINATED);
}

static MQLONG inquire(const char *name, MQLONG options)
{
    memset(value, 0, sizeof value);
    memset(returned_name, 0, sizeof returned_name);
    inquire_options.Options = options;
    inquire_options.ReturnedName = (MQCHARV){returned_name, 0, sizeof returned_name - 1, 0, 0};
    MQINQMP(connection, handle, &inquire_options, NAME(name), &descriptor, &type, sizeof value - 1,
            value, &length, &completion, &reason);
    return reason;
}

static MQLONG delete_named(const char *name, MQLONG options)
{
    MQDLTMP(connection, handle, &(MQDMPO){{MQDMPO_STRUC_ID_ARRAY}, 1, options}, NAME(name),
            &completion, &reason);
    return reason;
}

static const char *listed(const char *pattern)
{
    const char *list = "";
    for (MQLONG options = MQIMPO_INQ_FIRST; inquire(pattern, options) == MQRC_NONE;
         options = MQIMPO_INQ_NEXT)
        list = format("%s%s=%s;", list, returned_name, value);
    ASSERT_REASON(reason, MQRC_PROPERTY_NOT_AVAILABLE);
    return list;
}

TEST(a_handle_belongs_to_one_connection_and_one_process)
{
    struct daemon daemon = start();
    MQHCONN first = connection;
    connection = mq_connect(&daemon);
    ASSERT_REASON(set_text("a", "1"), MQRC_HMSG_ERROR);
    mq_disconnect(connection);
    ASSERT_REASON(set_text("a", "1"), MQRC_HCONN_ERROR);
    connection = first;
    MQHMSG stale = handle;
    ASSERT_CALL(MQDLTMH(connection, &handle, &(MQDMHO){MQDMHO_DEFAULT}, &completion, &reason),
                MQRC_NONE);
    ck_assert(handle == MQHM_UNUSABLE_HMSG);
    connection = MQHC_UNASSOCIATED_HCONN;
    ASSERT_CALL(create(MQCMHO_NONE), MQRC_NONE);
    ASSERT_CALL(MQDLTMH(first, &stale, &(MQDMHO){MQDMHO_DEFAULT}, &completion, &reason),
                MQRC_HMSG_ERROR);
    mq_disconnect(first);
    ASSERT_REASON(set_text("a", "1"), MQRC_NONE);
    pid_t child = fork();
    if (child == 0)
        _exit(set_text("a", "2") != MQRC_HMSG_ERROR);
    ck_assert_int_eq(await_exit(child), 0);
}

TEST(synonyms_and_wildcards_find_the_same_properties)
{
    start();
    static const char *const names[] = {"usr.colour", "JMSType", "shop.to.town", "colour",
                                        "jms.Cid"};
    for (size_t i = 0; i < QM_COUNT(names); i++)
        ASSERT_REASON(set_text(names[i], format("%zu", i)), MQRC_NONE);
    ck_assert_str_eq(listed("%"), "colour=3;JMSType=1;shop.to.town=2;JMSCorrelationID=4;");
    ck_assert_str_eq(listed("usr.%"), "colour=3;");
    ck_assert_str_eq(listed("JMS%"), "JMSType=1;JMSCorrelationID=4;");
    ck_assert_str_eq(listed("mcd.Type"), "JMSType=1;");
    ASSERT_REASON(set_text("shop.to", "x"), MQRC_MIXED_CONTENT_NOT_ALLOWED);
    ASSERT_REASON(set_text("shop.to.town.x", "x"), MQRC_MIXED_CONTENT_NOT_ALLOWED);
}

TEST(names_are_validated_unless_the_handle_says_not_to)
{
    static const char *const bad[] = {"a b",     "1a",          "a..b",     "a.",
                                      ".a",      "JMSPriority", "usr.JMSx", "Like",
                                      "usr.not", "mqx.a.b",     "Root.x",   "Body.x"};
    start();
    for (size_t i = 0; i < QM_COUNT(bad); i++)
        ck_assert_msg(set_text(bad[i], "") == MQRC_PROPERTY_NAME_ERROR, "%s", bad[i]);
    ASSERT_REASON(set_text("", ""), MQRC_PROPERTY_NAME_LENGTH_ERR);
    ASSERT_REASON(set_text(format("a%04095d", 0), ""), MQRC_PROPERTY_NAME_LENGTH_ERR);
    ASSERT_REASON(set_text(format("a%04094d", 0), ""), MQRC_NONE);
    ASSERT_REASON(inquire("a%", 0), MQRC_PROPERTY_NAME_TOO_BIG);
    ck_assert_int_eq(inquire_options.ReturnedName.VSLength, 4095);
    for (size_t i = 0; i < QM_COUNT(bad); i++) {
        ASSERT_CALL(create(MQCMHO_NO_VALIDATION), MQRC_NONE);
        ASSERT_REASON(set_text(bad[i], ""), MQRC_NONE);
    }
    ASSERT_REASON(set_text("a%", ""), MQRC_PROPERTY_NAME_ERROR);
}

TEST(the_cursor_places_and_deletes)
{
    static const MQLONG positions[] = {MQSMPO_SET_PROP_BEFORE_CURSOR, MQSMPO_SET_PROP_AFTER_CURSOR,
                                       MQSMPO_APPEND_PROPERTY, MQSMPO_SET_PROP_UNDER_CURSOR};
    start();
    set_text("a", "first");
    ASSERT_REASON(inquire("a", MQIMPO_INQ_PROP_UNDER_CURSOR), MQRC_PROPERTY_NOT_AVAILABLE);
    ASSERT_REASON(inquire("a", MQIMPO_INQ_NEXT), MQRC_NONE);
    for (size_t i = 0; i < QM_COUNT(positions); i++) {
        set_options.Options = positions[i];
        ASSERT_REASON(set_text("a", format("%zu", i)), MQRC_NONE);
    }
    ck_assert_str_eq(listed("%"), "a=0;a=3;a=1;a=2;");
    inquire("%", MQIMPO_INQ_FIRST);
    ASSERT_REASON(delete_named("a", MQDMPO_DEL_PROP_UNDER_CURSOR), MQRC_NONE);
    ASSERT_REASON(delete_named("a", MQDMPO_DEL_PROP_UNDER_CURSOR), MQRC_PROPERTY_NOT_AVAILABLE);
    ASSERT_REASON(set_text("a", "x"), MQRC_PROPERTY_NOT_AVAILABLE);
    inquire("%", MQIMPO_INQ_NEXT);
    ck_assert_str_eq(value, "3");
    ASSERT_REASON(delete_named("b", MQDMPO_DEL_FIRST), MQRC_PROPERTY_NOT_AVAILABLE);
    ck_assert_int_eq(completion, MQCC_WARNING);
}

#define BYTES(text) text, sizeof(text) - 1

static const struct {
    MQLONG from;
    const char *given;
    MQLONG given_length, to;
    const char *expected;
    MQLONG expected_length, reason;
} conversions[] = {
    {MQTYPE_INT8, BYTES("\xfe"), MQTYPE_INT32, BYTES("\xfe\xff\xff\xff"), MQRC_NONE},
    {MQTYPE_INT16, BYTES("\x00\x80"), MQTYPE_STRING, BYTES("-32768"), MQRC_NONE},
    {MQTYPE_BOOLEAN, BYTES("\2\0\0\0"), MQTYPE_STRING, BYTES("TRUE"), MQRC_NONE},
    {MQTYPE_BOOLEAN, BYTES("\2\0\0\0"), MQTYPE_INT8, BYTES("\1"), MQRC_NONE},
    {MQTYPE_BYTE_STRING, BYTES("\x0a\xff"), MQTYPE_STRING, BYTES("0AFF"), MQRC_NONE},
    {MQTYPE_FLOAT32, BYTES("\0\0\xc0\x3f"), MQTYPE_FLOAT64, BYTES("\0\0\0\0\0\0\xf8\x3f"),
     MQRC_NONE},
    {MQTYPE_STRING, BYTES("1.5"), MQTYPE_FLOAT32, BYTES("\0\0\xc0\x3f"), MQRC_NONE},
    {MQTYPE_STRING, BYTES(" 12 kg"), MQTYPE_INT8, BYTES("\x0c"), MQRC_NONE},
    {MQTYPE_NULL, BYTES(""), MQTYPE_AS_SET, BYTES(""), MQRC_NONE},
    {MQTYPE_STRING, BYTES("128"), MQTYPE_INT8, BYTES(""), MQRC_PROP_NUMBER_FORMAT_ERROR},
    {MQTYPE_INT16, BYTES("\1\0"), MQTYPE_INT8, BYTES(""), MQRC_PROP_CONV_NOT_SUPPORTED},
};

TEST(types_convert)
{
    start();
    for (size_t i = 0; i < QM_COUNT(conversions); i++) {
        ASSERT_REASON(
            set("a", conversions[i].from, conversions[i].given, conversions[i].given_length),
            MQRC_NONE);
        type = conversions[i].to;
        length = 0;
        ASSERT_REASON(inquire("a", MQIMPO_CONVERT_TYPE), conversions[i].reason);
        ck_assert_int_eq(length, conversions[i].expected_length);
        ck_assert_mem_eq(value, conversions[i].expected, (size_t)length);
        ck_assert_int_eq(type, length > 0 ? conversions[i].to : conversions[i].from);
    }
}

TEST(values_convert_between_representations)
{
    start();
    set_options.ValueCCSID = 819;
    set_options.ValueEncoding = MQENC_NORMAL;
    set_text("a", "\xe9");
    set("n", MQTYPE_INT16, "\1\2", 2);
    ck_assert_str_eq(listed("%"), "a=é;n=\2\1;");
    inquire_options.RequestedCCSID = 500;
    inquire_options.RequestedEncoding = MQENC_NORMAL;
    ASSERT_REASON(inquire("a", MQIMPO_CONVERT_VALUE), MQRC_NONE);
    ck_assert_str_eq(format("%s%s", returned_name, value), "\x81\x51");
    ASSERT_REASON(inquire("n", MQIMPO_CONVERT_VALUE), MQRC_NONE);
    ck_assert_str_eq(value, "\1\2");
    inquire_options.RequestedCCSID = 12345;
    ASSERT_REASON(inquire("a", MQIMPO_CONVERT_VALUE), MQRC_PROP_VALUE_NOT_CONVERTED);
    ck_assert(completion == MQCC_WARNING && inquire_options.ReturnedCCSID == 1208);
}

TEST(a_long_value_gives_its_length)
{
    start();
    descriptor.CopyOptions = MQCOPY_REPLY;
    struct {
        MQCHARV name;
        char text[4];
    } by_offset = {{NULL, sizeof(MQCHARV), 0, 1, MQCCSI_APPL}, "abc"};
    ASSERT_CALL(MQSETMP(connection, handle, &set_options, &by_offset, &descriptor, MQTYPE_STRING,
                        100, (char *)format("%0100d", 0), &completion, &reason),
                MQRC_NONE);
    descriptor = (MQPD){0};
    ASSERT_REASON(inquire("a", 0), MQRC_PROPERTY_VALUE_TOO_BIG);
    ck_assert(length == 100 && strlen(value) == sizeof value - 1);
    ASSERT_REASON(inquire("a", MQIMPO_QUERY_LENGTH | MQIMPO_INQ_PROP_UNDER_CURSOR), MQRC_NONE);
    ck_assert(length == 100 && value[0] == '\0' && descriptor.CopyOptions == MQCOPY_REPLY);
}

TEST(descriptor_fields_are_properties)
{
    start();
    ASSERT_REASON(set_text("Root.MQMD.Format", "MQSTR"), MQRC_NONE);
    ck_assert_str_eq(listed("Root.MQMD.Format"), "Root.MQMD.Format=MQSTR   ;");
    ck_assert_str_eq(listed("%"), "");
    ASSERT_REASON(set_text("Root.MQMD.Format", "123456789"), MQRC_PROPERTY_VALUE_TOO_BIG);
    ASSERT_REASON(set_text("Root.MQMD.Priority", "1"), MQRC_PROPERTY_TYPE_ERROR);
    ASSERT_REASON(set_text("Root.MQMD.Colour", "1"), MQRC_PROPERTY_NAME_ERROR);
    ASSERT_REASON(delete_named("Root.MQMD.Format", 0), MQRC_NONE);
    ck_assert_str_eq(listed("Root.MQMD.Form%"), "Root.MQMD.Format=        ;");
}

TEST(properties_go_to_a_buffer_and_back)
{
    start();
    set_text("a", "<1>");
    set_text("shop.b", "2");
    MQMD message = {MQMD_DEFAULT};
    message.Priority = 'A';
    MQMHBO out = {MQMHBO_DEFAULT};
    out.Options |= MQMHBO_DELETE_PROPERTIES;
    char buffer[200] = "";
    MQLONG size;
    ASSERT_CALL(MQMHBUF(connection, handle, &out, NAME("x%"), &message, 200, buffer, &size,
                        &completion, &reason),
                MQRC_PROPERTY_NOT_AVAILABLE);
    ASSERT_CALL(MQMHBUF(connection, handle, &out, NAME("usr.%"), &message, 0, NULL, &size,
                        &completion, &reason),
                MQRC_PROPERTY_VALUE_TOO_BIG);
    ASSERT_CALL(MQMHBUF(connection, handle, &out, NAME("usr.%"), &message, size, buffer, &size,
                        &completion, &reason),
                MQRC_NONE);
    ck_assert_str_eq(buffer + 40, "<usr><a>&lt;1&gt;</a></usr> ");
    ck_assert_str_eq(listed("%"), "shop.b=2;");
    memcpy(buffer + size, "body", 4);
    MQBMHO in = {MQBMHO_DEFAULT};
    in.Options = MQBMHO_NONE;
    ASSERT_CALL(
        MQBUFMH(connection, handle, &in, &message, size - 1, buffer, &length, &completion, &reason),
        MQRC_RFH_ERROR);
    ASSERT_CALL(
        MQBUFMH(connection, handle, &in, &message, size + 4, buffer, &size, &completion, &reason),
        MQRC_NONE);
    ck_assert_mem_eq(message.Format, MQFMT_RF_HEADER_2, 8);
    in.Options = MQBMHO_DELETE_PROPERTIES;
    ASSERT_CALL(
        MQBUFMH(connection, handle, &in, &message, size, buffer, &size, &completion, &reason),
        MQRC_NONE);
    ck_assert_str_eq(format("%.8s%.*s", message.Format, size, buffer), "        body");
    ck_assert_str_eq(listed("%"), "a=<1>;shop.b=2;");
    ck_assert_str_eq(listed("JMSPriority"), "JMSPriority=A;");
}

TEST(bad_arguments_get_their_reasons)
{
    start();
    MQLONG *c = &completion, *r = &reason;
    MQCHARV *name = NAME("a");
    MQMD *message = &(MQMD){MQMD_DEFAULT};
    MQBMHO *in = &(MQBMHO){MQBMHO_DEFAULT};
    ASSERT_CALL(MQCRTMH(connection, &descriptor, &(MQHMSG){0}, c, r), MQRC_CMHO_ERROR);
    ASSERT_CALL(MQCRTMH(connection, &(MQCMHO){MQCMHO_DEFAULT}, NULL, c, r), MQRC_HMSG_ERROR);
    ASSERT_CALL(MQDLTMH(connection, &handle, NULL, c, r), MQRC_DMHO_ERROR);
    ASSERT_CALL(MQDLTMP(connection, handle, NULL, name, c, r), MQRC_DMPO_ERROR);
    ASSERT_CALL(MQDLTMP(connection, handle, &(MQDMPO){MQDMPO_DEFAULT}, NULL, c, r),
                MQRC_PROPERTY_NAME_ERROR);
    ASSERT_CALL(MQSETMP(connection, handle, NULL, name, &descriptor, MQTYPE_NULL, 0, NULL, c, r),
                MQRC_SMPO_ERROR);
    ASSERT_CALL(MQSETMP(connection, handle, &set_options, name, NULL, MQTYPE_NULL, 0, NULL, c, r),
                MQRC_PD_ERROR);
    ASSERT_CALL(MQINQMP(connection, handle, NULL, name, &descriptor, &type, 0, NULL, &length, c, r),
                MQRC_IMPO_ERROR);
    ASSERT_CALL(MQINQMP(connection, handle, &inquire_options, name, &descriptor, &type, 0, NULL,
                        NULL, c, r),
                MQRC_DATA_LENGTH_ERROR);
    ASSERT_CALL(MQMHBUF(connection, handle, NULL, name, message, 0, NULL, &length, c, r),
                MQRC_MHBO_ERROR);
    ASSERT_CALL(MQBUFMH(connection, handle, NULL, message, 0, NULL, &length, c, r),
                MQRC_BMHO_ERROR);
    ASSERT_CALL(MQBUFMH(connection, handle, in, NULL, 0, NULL, &length, c, r), MQRC_MD_ERROR);
    ASSERT_CALL(MQBUFMH(connection, handle, in, message, -1, NULL, &length, c, r),
                MQRC_BUFFER_LENGTH_ERROR);
    ASSERT_REASON(set("a", 3, "", 0), MQRC_PROPERTY_TYPE_ERROR);
    ASSERT_REASON(set("a", MQTYPE_INT32, "12", 2), MQRC_BUFFER_LENGTH_ERROR);
    ASSERT_REASON(set_text("a", NULL), MQRC_BUFFER_ERROR);
    ASSERT_REASON(inquire("a", MQIMPO_INQ_NEXT | MQIMPO_INQ_PROP_UNDER_CURSOR), MQRC_OPTIONS_ERROR);
    ASSERT_CALL(create(MQCMHO_VALIDATE | MQCMHO_NO_VALIDATION), MQRC_OPTIONS_ERROR);
}

static void *append_many(void *unused)
{
    for (int i = 0; i < 200; i++) {
        MQHMSG own;
        MQCRTMH(connection, &(MQCMHO){MQCMHO_DEFAULT}, &own, NULL, NULL);
        MQSETMP(connection, handle, &set_options, NAME("a"), &descriptor, MQTYPE_NULL, 0, NULL,
                NULL, NULL);
        if (i % 2 == 0)
            MQDLTMH(connection, &own, &(MQDMHO){MQDMHO_DEFAULT}, NULL, NULL);
    }
    return unused;
}

TEST(threads_share_a_handle)
{
    start();
    set_options.Options = MQSMPO_APPEND_PROPERTY;
    pthread_t threads[4];
    for (size_t i = 0; i < QM_COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, append_many, NULL), 0);
    for (size_t i = 0; i < QM_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_eq(strlen(listed("%")), 800 * strlen("a=;"));
}
