/* put, get and browse. */
#include "tests/support/failure.h"

static struct daemon start(const char *attributes)
{
    return daemon_start("QM", format("DEFINE QLOCAL(A) %s\n", attributes));
}

TEST(arguments_and_lines_become_messages)
{
    struct daemon daemon = start("");
    ck_assert_str_eq(output_of("ferry put A 'two words' '' -- -5"), "");
    output_of("printf '\\357\\273\\277first\\r\\n\\nlast' | ferry put A");
    output_of("ferry put A --priority 9 urgent && ferry put A </dev/null");
    ck_assert_str_eq(output_of("ferry browse A"), "urgent\ntwo words\n\n-5\nfirst\n\nlast\n");
    ck_assert_str_eq(output_of("ferry browse A --count 1"), "urgent\n");
    ck_assert_str_eq(output_of("ferry get -m QM A --count 2"), "urgent\ntwo words\n");
    ck_assert_str_eq(output_of("ferry get A"), "\n-5\nfirst\n\nlast\n");
    ck_assert_str_eq(output_of("ferry get A --wait 0.01"), "");
    daemon_stop(&daemon);
}

TEST(long_binary_and_many_lines_come_back_exactly)
{
    struct daemon daemon = start("");
    output_of("{ seq 600; head -c 1000000 /dev/zero; printf '\\n\\033\\377\\n'; } >lines");
    output_of("ferry put A <lines && ferry browse A | cmp - lines");
    output_of(
        "ferry get A --count 600 >/dev/null && tail -n 2 lines >rest && ferry get A | cmp - rest");
    daemon_stop(&daemon);
}

TEST(put_is_persistent_unless_told_otherwise)
{
    struct daemon daemon = start("DEFPSIST(NO)");
    output_of("ferry put A kept && ferry put A --non-persistent lost");
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    ck_assert_str_eq(output_of("ferry get A"), "kept\n");
    daemon_stop(&daemon);
}

TEST(put_says_how_far_it_got)
{
    struct daemon daemon = start("MAXDEPTH(3)");
    mqsc(&daemon, "ALTER QMGR MAXUMSGS(2)");
    const char *error =
        ASSERT_FAILS(shell("seq 5 | ferry put A"), 1, "put the first 3, but not message 4");
    ASSERT_CONTAINS(error, "(2053 MQRC_Q_FULL)\nGet some messages");
    ck_assert_str_eq(output_of("ferry get A"), "1\n2\n3\n");
    ASSERT_FAILS(shell("timeout 30 ferry put A <&-"), 1, "cannot read the input");
    daemon_stop(&daemon);
}

TEST(a_line_reaches_a_waiting_get_while_the_pipe_is_still_open)
{
    struct daemon daemon = start("");
    pid_t getter = spawn("exec ferry get A --wait 50 --count 1 >got");
    AWAIT(strcmp(shown(&daemon, "QLOCAL(A)", "IPPROCS"), "1") == 0);
    pid_t putter = spawn("mkfifo hold && { echo early; cat hold; } | ferry put A");
    ck_assert_int_eq(await_exit(getter), 0);
    ck_assert_str_eq(read_file("got"), "early\n");
    write_file("hold", "");
    ck_assert_int_eq(await_exit(putter), 0);
    daemon_stop(&daemon);
}

TEST(a_waiting_get_fails_when_the_queue_manager_dies)
{
    struct daemon daemon = start("");
    pid_t getter = spawn("exec ferry get A --wait 50 2>error");
    AWAIT(strcmp(shown(&daemon, "QLOCAL(A)", "IPPROCS"), "1") == 0);
    daemon_kill(&daemon);
    ck_assert_int_eq(await_exit(getter), 1);
    ASSERT_CONTAINS(read_file("error"), "(2009 MQRC_CONNECTION_BROKEN)\nSee why in its log");
}

TEST(get_loses_nothing_when_its_output_fails)
{
    struct daemon daemon = start("");
    output_of("ferry put A one two && mkfifo pipe");
    const char *no_reader = "3<>pipe >pipe 3<&-";
    const char *const outputs[] = {">/dev/full", ">&-", no_reader};
    for (size_t i = 0; i < QM_COUNT(outputs); i++)
        ASSERT_FAILS(shell("timeout 30 ferry get A %s", outputs[i]), 1, "cannot write the output");
    ck_assert_str_eq(shell("exec ferry browse A %s", no_reader).err, "");
    ck_assert_str_eq(output_of("ferry get A"), "one\ntwo\n");
    daemon_stop(&daemon);
}

TEST(a_transmission_queue_shows_bodies_without_their_headers)
{
    struct daemon daemon = start("USAGE(XMITQ)\nDEFINE QREMOTE(R) RNAME(B) RQMNAME(A)");
    ck_assert_str_eq(output_of("ferry put R routed && ferry browse A"), "routed\n");
    ASSERT_FAILS(shell("ferry get R"), 1, "(2045 MQRC_OPTION_NOT_VALID_FOR_TYPE)\nRead it at");
    daemon_stop(&daemon);
}

TEST(errors_give_cause_reason_and_next_step)
{
    struct daemon daemon = start("MAXMSGL(4) GET(DISABLED)");
    ASSERT_FAILS(shell("ferry put A longer"), 1, "(2030 MQRC_MSG_TOO_BIG_FOR_Q)\nRaise");
    ASSERT_FAILS(shell("ferry get A"), 1, "(2016 MQRC_GET_INHIBITED)\nAlter it to GET(ENABLED)");
    ASSERT_FAILS(shell("ferry browse 'a b'"), 1, "'a b' is not a name");
    ASSERT_FAILS(shell("ferry put a text"), 1, "(2085 MQRC_UNKNOWN_OBJECT_NAME)\nDid you mean A?");
    const char *error = ASSERT_FAILS(shell("ferry put new text"), 1,
                                     "no queue named new (2085 MQRC_UNKNOWN_OBJECT_NAME)\n");
    const char *advice = strstr(error, "echo ");
    ck_assert_ptr_nonnull(advice);
    output_of("%sferry put new text", advice);
    daemon_stop(&daemon);
}
