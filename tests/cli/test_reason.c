/* ferry reason, with no queue manager anywhere. */
#include "tests/support/shell.h"

static const char *const spellings[] = {
    "2085",
    "0x825",
    "0X0825",
    "0825",
    "MQRC_UNKNOWN_OBJECT_NAME",
    "unknown_object_name",
    "MQRC-UNKNOWN-OBJECT-NAME",
};

TEST_EACH(a_code_may_be_spelt_in_many_ways, spellings)
{
    const char *out = output_of("ferry reason %s", spellings[_i]);
    ASSERT_CONTAINS(out, "2085 (0x0825) MQRC_UNKNOWN_OBJECT_NAME\nMeaning:    The queue manager");
    ASSERT_CONTAINS(out, "\nWhat to do: List the queues");
}

TEST(bare_hexadecimal_zero_and_second_names_are_understood)
{
    ASSERT_CONTAINS(output_of("ferry reason 7f3"), "2035 (0x07F3) MQRC_NOT_AUTHORIZED\n");
    ASSERT_CONTAINS(output_of("ferry reason 0"), "0 (0x0000) MQRC_NONE\n");
    ASSERT_CONTAINS(output_of("ferry reason PAGESET_FULL"), "2192 ");
    ASSERT_CONTAINS(output_of("ferry reason STORAGE_MEDIUM_FULL"), "2192 ");
}

TEST(a_rare_code_has_only_its_name)
{
    ck_assert_str_eq(output_of("ferry reason 2342"), "2342 (0x0926) MQRC_DB2_NOT_AVAILABLE\n");
}

TEST(the_common_codes_are_explained_in_80_columns)
{
    static const int codes[] = {
        2001, 2002, 2003, 2009, 2010, 2011, 2013, 2016, 2017, 2024, 2027, 2030, 2031, 2033, 2034,
        2036, 2037, 2038, 2039, 2040, 2041, 2042, 2045, 2046, 2048, 2049, 2050, 2051, 2052, 2053,
        2055, 2056, 2058, 2059, 2068, 2079, 2080, 2082, 2085, 2087, 2090, 2091, 2092, 2093, 2094,
        2095, 2096, 2097, 2098, 2100, 2110, 2111, 2115, 2119, 2120, 2161, 2185, 2190, 2196, 2197,
        2198, 2199, 2209, 2241, 2242, 2245, 2246, 2442, 2459, 2471, 2500, 2538, 2540};
    for (size_t i = 0; i < QM_COUNT(codes); i++) {
        const char *out = output_of("ferry reason %d", codes[i]);
        ASSERT_CONTAINS(out, "\nWhat to do: ");
        for (; *out != '\0'; out += strcspn(out, "\n") + 1)
            ck_assert_uint_le(strcspn(out, "\n"), 80);
    }
}

static const char *const nonsense[] = {
    "825", "2085x", "0x", "4294969381", "''", "MQRC_", "$(printf 'N%0999d' 0)"};

TEST_EACH(anything_else_is_refused, nonsense)
{
    struct ran ran = shell("ferry reason %s", nonsense[_i]);
    ck_assert_int_eq(ran.status, 1);
    ck_assert_str_eq(ran.out, "");
    ASSERT_CONTAINS(ran.err, "is not a reason code");
}

TEST(mistakes_get_help)
{
    ASSERT_CONTAINS(shell("ferry reason q_ful").err, "did you mean MQRC_Q_FULL?");
    ASSERT_CONTAINS(shell("ferry reason").err, "CODE is missing");
}
