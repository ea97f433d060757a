/* The generated headers give the layouts and defaults that compiled MQI programs rely on. */
#include "tests/support/test.h"

#include <cmqc.h>
#include <cmqxc.h>
#include <string.h>

static const struct {
    size_t actual_bytes;
    size_t expected_bytes;
} layouts[] = {
    {sizeof(MQMD), 364},
    {sizeof(MQOD), 424},
    {sizeof(MQGMO), 112},
    {sizeof(MQPMO), 184},
    {sizeof(MQXQH), 428},
    {sizeof(MQCD), 1992},
    {offsetof(MQMD, GroupId), MQMD_LENGTH_1},
    {offsetof(MQOD, ObjectString), MQOD_LENGTH_3},
};

static const struct {
    MQLONG code;
    const char *name;
} reasons[] = {
#include "reason_names.h"
};

TEST_EACH(struct_has_the_standard_layout, layouts)
{
    ck_assert_uint_eq(layouts[_i].actual_bytes, layouts[_i].expected_bytes);
}

TEST(message_descriptor_has_the_standard_defaults)
{
    MQMD descriptor = {MQMD_DEFAULT};
    ck_assert_mem_eq(descriptor.StrucId, "MD  ", 4);
    ck_assert_int_eq(descriptor.Version, 1);
    ck_assert_int_eq(descriptor.Expiry, -1);
    ck_assert_int_eq(descriptor.Encoding, 546);
    ck_assert_mem_eq(descriptor.Format, "        ", 8);
    ck_assert_mem_eq(descriptor.MsgId, MQMI_NONE, 24);
}

TEST(short_default_text_is_followed_by_nul_bytes)
{
    MQOD object = {MQOD_DEFAULT};
    const MQCHAR48 expected = "AMQ.*";
    ck_assert_mem_eq(object.DynamicQName, expected, sizeof expected);
}

TEST(named_initialiser_changes_only_its_own_fields)
{
    MQCD channel = {MQCD_CLIENT_CONN_DEFAULT};
    ck_assert_int_eq(channel.ChannelType, MQCHT_CLNTCONN);
    ck_assert_int_eq(channel.HdrCompList[0], -1);
    ck_assert_int_eq(channel.BatchSize, 50);

    MQCHARV pattern = {MQPROP_INQUIRE_ALL_USR};
    ck_assert_str_eq(pattern.VSPtr, "usr.%");
    ck_assert_int_eq(pattern.VSLength, 5);
    ck_assert_int_eq(pattern.VSCCSID, MQCCSI_APPL);
}

TEST(constants_have_the_standard_types)
{
    ck_assert(__builtin_types_compatible_p(__typeof__(MQHM_NONE), int));
    ck_assert(__builtin_types_compatible_p(__typeof__(MQRO_ACCEPT_UNSUP_MASK), unsigned));
    ck_assert_mem_eq(MQCI_NEW_SESSION, "AMQ!NEW_SESSION_CORRELID", 24);
}

TEST(reason_names_ascend_with_one_name_a_code)
{
    const char *name = "";
    for (size_t i = 1; i < sizeof reasons / sizeof reasons[0]; i++) {
        ck_assert_int_lt(reasons[i - 1].code, reasons[i].code);
        if (reasons[i].code == 2085)
            name = reasons[i].name;
    }
    ck_assert_str_eq(name, "MQRC_UNKNOWN_OBJECT_NAME");
}
