/* Generic profiles, address patterns, the order of channel rules and the group mqm, with no queue
 * manager. */
#include "security/authority/profile.h"
#include "security/login/address_pattern.h"
#include "security/login/local_user.h"
#include "security/login/screening.h"
#include "tests/support/shell.h"

#include <unistd.h>

struct pairing {
    const char *pattern, *text;
    bool matches;
};

TEST(profiles_match_by_qualifier)
{
    static const struct pairing cases[] = {
        {"A.B", "A.B", true},    {"A.B", "A.BC", false},  {"A.?", "A.B", true},
        {"A.?", "A.BC", false},  {"A?B", "A.B", false},   {"A.*", "A.BC", true},
        {"A.*", "A.B.C", false}, {"A.*", "A", false},     {"A*", "A", true},
        {"A*", "AB.C", false},   {"*", "A.B", false},     {"**", "A.B", true},
        {"A.**", "A", true},     {"A.**", "A.B.C", true}, {"A.**", "AB.C", false},
        {"**.C", "A.B.C", true}, {"A.**.C", "A.C", true}, {"A.**.C", "A.C.D", false},
        {"A.**.A", "A", false},  {"a.**", "A.B", false},  {"A.*.C", "A.B.C", true},
    };
    for (size_t i = 0; i < QM_COUNT(cases); i++)
        ck_assert_msg(profile_matches(cases[i].pattern, cases[i].text) == cases[i].matches,
                      "%s against %s", cases[i].pattern, cases[i].text);
    static const char *const bad[] = {"", "A**", "A.**B", "**.A.**", "A B", "A.***", "A[B]"};
    struct fault fault;
    for (size_t i = 0; i < QM_COUNT(bad); i++)
        ck_assert_msg(profile_check(bad[i], &fault) != QM_OK, "%s passed", bad[i]);
}

TEST(profiles_are_compared_from_the_left)
{
    static const char *const falling[] = {"AB.CD", "AB.CD.**", "AB.CD*", "AB.C?", "AB.C*", "AB.?D",
                                          "AB.*",  "AB.**.CD", "AB.**",  "A?.CD", "*.CD",  "**"};
    for (size_t i = 0; i < QM_COUNT(falling); i++) {
        ck_assert_msg(profile_matches(falling[i], "AB.CD"), "%s", falling[i]);
        for (size_t j = i + 1; j < QM_COUNT(falling); j++)
            ck_assert_msg(profile_compare(falling[i], falling[j]) > 0 &&
                              profile_compare(falling[j], falling[i]) < 0,
                          "%s and %s", falling[i], falling[j]);
    }
}

TEST(addresses_match_by_part)
{
    static const struct pairing cases[] = {
        {"*", "::1", true},
        {"10.1.2.3", "10.1.2.3", true},
        {"10.1.2.3", "10.1.2.30", false},
        {"10.*", "10.9.8.7", true},
        {"10.*", "100.9.8.7", false},
        {"10.*.7", "10.9.8.7", true},
        {"10.*.*", "10.9.8.7", true},
        {"10.1.2.8-15", "10.1.2.15", true},
        {"10.1.2.8-15", "10.1.2.16", false},
        {"*.*.*.*", "::1", false},
        {"::1", "0:0:0:0:0:0:0:1", true},
        {"2001:DB8:*", "2001:db8::7", true},
        {"2001:db8:*", "2001:db9::7", false},
        {"fe80::1", "fe80::1%eth0", true},
        {"10.*", "an unknown address", false},
    };
    for (size_t i = 0; i < QM_COUNT(cases); i++)
        ck_assert_msg(address_pattern_matches(cases[i].pattern, cases[i].text) == cases[i].matches,
                      "%s against %s", cases[i].pattern, cases[i].text);
    static const char *const bad[] = {"10.1",       "10.1.2.256", "1.2.3.4.5",  "host.example.com",
                                      "10.1.2.9-8", "10.1.2.",    "10.0.0.0/8", "1::2::3"};
    struct fault fault;
    for (size_t i = 0; i < QM_COUNT(bad); i++)
        ck_assert_msg(address_pattern_check(bad[i], &fault) != QM_OK, "%s passed", bad[i]);
}

TEST(the_most_specific_channel_rule_wins)
{
    static const struct {
        const char *channel, *type;
        enum rule_field field;
        const char *value;
    } falling[] = {
        {"APP.ONE", "SSLPEERMAP", RULE_SSLPEER, "CN=ann"},
        {"APP.ONE", "SSLPEERMAP", RULE_SSLPEER, "O=Acme Limited"},
        {"APP.ONE", "USERMAP", RULE_CLNTUSER, "ann"},
        {"APP.ONE", "ADDRESSMAP", RULE_ADDRESS, "10.1.2.3"},
        {"APP.ONE", "ADDRESSMAP", RULE_ADDRESS, "10.1.2.0-9"},
        {"APP.ONE", "ADDRESSMAP", RULE_ADDRESS, "10.*"},
        {"APP.ONE", "ADDRESSMAP", RULE_ADDRESS, "*"},
        {"APP.*", "SSLPEERMAP", RULE_SSLPEER, "CN=ann"},
        {"*", "USERMAP", RULE_CLNTUSER, "ann"},
    };
    struct channel_rule items[QM_COUNT(falling)];
    struct caller caller = {"APP.ONE", "10.1.2.3", "O=Acme Limited,CN=ann", "", "ann", "", ""};
    for (size_t i = 0; i < QM_COUNT(falling); i++) {
        for (enum rule_field field = 0; field < RULE_FIELD_COUNT; field++)
            items[i].fields[field] = field == falling[i].field ? falling[i].value : "";
        items[i].fields[RULE_CHANNEL] = falling[i].channel;
        items[i].fields[RULE_TYPE] = falling[i].type;
    }
    for (size_t first = 0; first < QM_COUNT(falling); first++) {
        struct channel_rule reversed[QM_COUNT(falling)];
        size_t count = QM_COUNT(falling) - first;
        for (size_t i = 0; i < count; i++)
            reversed[i] = items[QM_COUNT(falling) - 1 - i];
        ck_assert_ptr_eq(
            screen_caller(&(struct channel_rules){items + first, count, 0}, &caller).map,
            items + first);
        ck_assert_ptr_eq(screen_caller(&(struct channel_rules){reversed, count, 0}, &caller).map,
                         reversed + count - 1);
    }
}

TEST(only_the_owner_and_the_group_mqm_are_local_administrators)
{
    struct local_user owner = {.user = geteuid()}, other = {.user = geteuid() + 1, .name = "mqm"};
    name_list_add(&other.groups, "mqmusers");
    ck_assert(local_user_principal(&owner).is_administrator);
    ck_assert(!local_user_principal(&other).is_administrator);
    name_list_add(&other.groups, "mqm");
    ck_assert(local_user_principal(&other).is_administrator);
    writer_free(&owner.groups);
    writer_free(&other.groups);
}
