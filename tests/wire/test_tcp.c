/* Addresses as MQSC writes them. */
#include "tests/support/shell.h"
#include "wire/tcp.h"

TEST(good_addresses_are_read)
{
    static const struct {
        const char *text;
        struct endpoint endpoint;
    } rows[] = {
        {"depot", {"depot", 1414}},
        {"depot.example(1)", {"depot.example", 1}},
        {"127.0.0.1(65535)", {"127.0.0.1", 65535}},
        {"  depot ( 1415 ) ", {"depot", 1415}},
        {"::1", {"::1", 1414}},
        {"fe80::1%lo(2000)", {"fe80::1%lo", 2000}},
    };
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct endpoint endpoint;
        struct fault fault = {""};
        ck_assert_msg(endpoint_parse(rows[i].text, &endpoint, &fault) == QM_OK, "%s", fault.text);
        ck_assert_str_eq(endpoint.host, rows[i].endpoint.host);
        ck_assert_uint_eq(endpoint.port, rows[i].endpoint.port);
    }
}

TEST(bad_addresses_are_refused_with_the_right_form)
{
    const char *rows[] = {
        "",
        " ",
        "(1414)",
        "depot(",
        "depot()",
        "depot(14",
        "depot(0)",
        "depot(65536)",
        "depot(-1)",
        "depot(1x)",
        "depot(1)x",
        "depot:1414",
        "depot(1),hub(2)",
        "two words",
        "depot(99999999999)",
        "depot)",
        format("%0256d", 0),
    };
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct endpoint endpoint;
        struct fault fault;
        ck_assert_msg(endpoint_parse(rows[i], &endpoint, &fault) == QM_INVALID, "'%s' passed",
                      rows[i]);
        ASSERT_CONTAINS(fault.text, "write host(port)");
    }
}
