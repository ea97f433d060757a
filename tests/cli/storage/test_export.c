/* export and import. */
#include "tests/support/failure.h"
#include "tests/support/mqi.h"

static struct daemon start(void)
{
    return daemon_start("QM", "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)\n");
}

TEST(a_programs_message_keeps_its_descriptor_and_bytes)
{
    struct daemon daemon = start();
    MQHCONN connection = mq_connect(&daemon);
    struct letter sent = letter_of("\xff\x01 not text");
    sent.md.Priority = 7;
    sent.md.MsgFlags = MQMF_LAST_MSG_IN_GROUP;
    sent.md.MsgSeqNumber = 3;
    memcpy(sent.md.CorrelId, "\0\xfe id", 5);
    memcpy(sent.md.ReplyToQ, "ANSWERS", 7);
    ASSERT_REASON(try_put(mq_open(connection, "A", MQOO_OUTPUT), &sent), MQRC_NONE);
    ck_assert_str_eq(output_of("ferry export A | ferry import B"), "Messages imported: 1\n");
    struct letter original = letter_of(""), copy = letter_of("");
    ASSERT_REASON(try_get(mq_open(connection, "A", MQOO_INPUT_SHARED), &original), MQRC_NONE);
    ASSERT_REASON(try_get(mq_open(connection, "B", MQOO_INPUT_SHARED), &copy), MQRC_NONE);
    ck_assert_mem_eq(&copy.md, &original.md, sizeof copy.md);
    ck_assert_str_eq(copy.body, "\xff\x01 not text");
    mq_disconnect(connection);
    daemon_stop(&daemon);
}

TEST(properties_and_long_bodies_survive_a_round_trip)
{
    static const char *const properties[] = {
        "\"big\",\"type\":\"i8\",\"value\":\"9007199254740993\"",
        "\"ratio\",\"type\":\"r8\",\"value\":\"0.1\"",
        "\"raw\",\"type\":\"bin.hex\",\"value\":\"00FF\"",
        "\"none\",\"type\":\"null\",\"value\":\"\"",
        "\"space\",\"type\":\"string\",\"value\":\"\\u00A0\"",
        "\"kept\",\"type\":\"i1\",\"value\":\"-1\",\"support\":1,\"context\":1,\"copy_options\":0",
    };
    struct daemon daemon = start();
    for (size_t i = 0; i < QM_COUNT(properties); i++) {
        write_file("in", format("{\"body\":\"\",\"properties\":[{\"name\":%s}]}", properties[i]));
        ASSERT_CONTAINS(output_of("ferry import A in && ferry export A | tail -n 1"),
                        properties[i]);
    }
    ASSERT_LACKS(output_of("ferry export A | tail -n 1"), "none");
    output_of("{ head -c 300001 /dev/zero; echo; seq 300; } | ferry put A");
    output_of("ferry export A --remove >all && ferry import B all && ferry export B | cmp - all");
    ck_assert_int_eq(depth_of(&daemon, "A"), 0);
    ck_assert_int_eq(depth_of(&daemon, "B"), 307);
    daemon_stop(&daemon);
}

TEST(a_transmission_queue_keeps_its_routes)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(X) USAGE(XMITQ)\n"
                                              "DEFINE QREMOTE(R) RNAME(FAR) RQMNAME(X)\n");
    output_of("ferry put R hello && ferry export X --remove >all && ferry import X all");
    output_of("ferry export X | cmp - all");
    daemon_stop(&daemon);
}

TEST(a_file_may_be_saved_in_any_usual_way)
{
    struct daemon daemon = start();
    write_file("in",
               "\xef\xbb\xbf{\"body\":\"a\xc2\xa0\xf0\x9f\x8d\x90\"}\r\n\r\n{\"body\":\"b\"}");
    output_of("ferry import A in && for form in LE BE; do "
              "iconv -f UTF-8 -t UTF-16$form in | ferry import A || exit; done");
    const char *both = "a\xc2\xa0\xf0\x9f\x8d\x90\nb\n";
    ck_assert_str_eq(output_of("ferry get A"), format("%s%s%s", both, both, both));
    daemon_stop(&daemon);
}

TEST(a_bad_line_is_named_and_nothing_is_put)
{
    static const char *const mistakes[][2] = {
        {"{\"body\":\"cut sh", "not JSON"},
        {"{\"body\":\"\",\"bdoy\":1}", "bdoy"},
        {"{\"body\":{\"base64\":\"QQ==QQ==\"}}", "the body must be"},
        {"{\"body\":\"\",\"descriptor\":{\"Colour\":1}}", "no field 'Colour'"},
        {"{\"body\":\"\",\"descriptor\":{\"Priority\":4294967296}}", "Priority must be"},
        {"{\"body\":\"\",\"descriptor\":{\"Format\":\"123456789\"}}", "up to 8 bytes"},
        {"{\"body\":\"\",\"descriptor\":{\"MsgId\":\"xyz\"}}", "in hexadecimal"},
        {"{\"body\":\"\",\"properties\":[{\"name\":\"n\",\"type\":\"i1\",\"value\":\"300\"}]}",
         "property 1: the value does not suit"},
        {"{\"body\":\"\",\"descriptor\":{\"Persistence\":9}}", "MQRC_PERSISTENCE_ERROR"},
    };
    struct daemon daemon = start();
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        write_file("in", format("{\"body\":\"good\"}\n\n%s\n", mistakes[i][0]));
        const char *error = ASSERT_FAILS(shell("ferry import A in"), 1, mistakes[i][1]);
        ASSERT_CONTAINS(error, "line 3: ");
        ASSERT_CONTAINS(error, "Nothing was imported.");
    }
    ASSERT_FAILS(shell("ferry import A ."), 1, "Is a directory");
    ck_assert_int_eq(depth_of(&daemon, "A"), 0);
    daemon_stop(&daemon);
}

TEST(a_failure_half_way_loses_and_doubles_nothing)
{
    struct daemon daemon = start();
    mqsc(&daemon, "ALTER QMGR MAXUMSGS(2)\nALTER QLOCAL(B) MAXDEPTH(3)");
    output_of("seq 5 | ferry put A");
    ASSERT_FAILS(shell("ferry export A --remove >/dev/full"), 1, "The first 0 lines have left");
    output_of("ferry export A --remove >all");
    ASSERT_FAILS(shell("ferry import B all"), 1, "add --from-line 3\n");
    mqsc(&daemon, "ALTER QLOCAL(B) MAXDEPTH(9)");
    ck_assert_str_eq(output_of("ferry import B all --from-line 3 && ferry get B"),
                     "Messages imported: 3\n1\n2\n3\n4\n5\n");
    daemon_stop(&daemon);
}
