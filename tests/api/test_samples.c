/* The sample programs, run as a user would. */
#include "tests/support/mqi.h"

#include <signal.h>

static struct daemon start(void)
{
    return daemon_start("QM1", "DEFINE QLOCAL(A)\n");
}

static struct queue_handle open_a(const struct daemon *daemon)
{
    return mq_open(mq_connect(daemon), "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
}

/* Waits for a program to write `text` to the file "got", and gives up if it reports a reason. */
static void await_output(const char *text)
{
    AWAIT(strstr(read_file("got"), text) != NULL ||
          strstr(read_file("got"), "reason code") != NULL);
    ASSERT_LACKS(read_file("got"), "reason code");
}

/* amqsget would wait 15 seconds for more, so it is ended once it has printed `last`. */
static const char *get_until(const char *last)
{
    pid_t getter = spawn("exec amqsget A QM1 >got");
    await_output(last);
    kill(getter, SIGTERM);
    await_exit(getter);
    return read_file("got");
}

TEST(put_sends_lines_until_an_empty_one)
{
    struct daemon daemon = start();
    ck_assert_str_eq(output_of("printf 'one\\ntwo\\n\\nthree\\n' | amqsput A QM1"),
                     "Sample AMQSPUT0 start\ntarget queue is A\nSample AMQSPUT0 end\n");
    output_of("printf unended | amqsput A");
    struct queue_handle queue = open_a(&daemon);
    struct letter first = letter_of("");
    ASSERT_REASON(try_get(queue, &first), MQRC_NONE);
    ck_assert_mem_eq(first.md.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    ck_assert_str_eq(first.body, "one");
    ck_assert_str_eq(drain(queue), "two,unended");
}

TEST(put_stops_at_a_failure)
{
    daemon_start("QM1", "DEFINE QLOCAL(A) MAXDEPTH(1)\n");
    struct ran ran = shell("seq 3 | amqsput A");
    ck_assert_int_eq(ran.status, 1);
    ASSERT_CONTAINS(ran.out, "is A\nMQPUT ended with reason code 2053\nSample AMQSPUT0 end\n");
}

static const char *const programs[] = {"amqsput", "amqsget", "amqsbcg", "request", "callback"};

TEST_EACH(failures_give_their_reason_code, programs)
{
    start();
    struct ran ran = shell("%s MISSING QM1 </dev/null", programs[_i]);
    ck_assert_int_eq(ran.status, 1);
    ASSERT_CONTAINS(ran.out, "MQOPEN ended with reason code 2085\n");
    ran = shell("%s A OTHER </dev/null", programs[_i]);
    ck_assert_int_eq(ran.status, 1);
    ASSERT_CONTAINS(ran.out, "MQCONN ended with reason code 2058\n");
    ASSERT_CONTAINS(shell("%s", programs[_i]).err, "QUEUE [QMGR]");
}

TEST(get_prints_each_message)
{
    struct daemon daemon = start();
    output_of("printf 'one\\ntwo\\n' | amqsput A");
    ck_assert_str_eq(get_until("two>\n"), "Sample AMQSGET0 start\nmessage <one>\nmessage <two>\n");
    ck_assert_int_eq(depth_of(&daemon, "A"), 0);
}

TEST(get_converts_ebcdic)
{
    struct daemon daemon = start();
    struct letter letter = letter_of("\xc3\x81\x86\x51");
    memcpy(letter.md.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    letter.md.CodedCharSetId = 37;
    ASSERT_REASON(try_put(open_a(&daemon), &letter), MQRC_NONE);
    ASSERT_CONTAINS(get_until(">\n"), "message <Café>\n");
}

TEST(long_messages_are_shown_whole)
{
    start();
    output_of("printf '%%01100000d\\nlast\\n' 7 | amqsput A");
    ck_assert_str_eq(output_of("amqsbcg A | grep 'length -'"),
                     " length - 1100000 of 1100000 bytes\n length - 4 of 4 bytes\n");
    ck_assert_uint_eq(strlen(get_until("last>\n")),
                      1100000 + strlen("Sample AMQSGET0 start\nmessage <>\nmessage <last>\n"));
}

TEST(browse_dumps_and_takes_nothing)
{
    struct daemon daemon = start();
    output_of("printf 'one\\n0123456789abcdef\\tZ!\\n' | amqsput A");
    const char *out = output_of("amqsbcg A QM1");
    ASSERT_CONTAINS(out, "AMQSBCG0 - starts here\n");
    ASSERT_CONTAINS(out, " MQGET of message number 2, CompCode:0 Reason:0\n");
    ASSERT_CONTAINS(out, "  Format : 'MQSTR   '\n");
    ASSERT_CONTAINS(out, "  MsgId : X'414D5120514D31");
    ASSERT_CONTAINS(
        out, "00000000:  3031 3233 3435 3637 3839 6162 6364 6566           '0123456789abcdef'\n"
             "00000010:  095A 21                                           '.Z!             '\n");
    ASSERT_CONTAINS(out, " No more messages \n MQCLOSE\n MQDISC\n");
    ck_assert_int_eq(depth_of(&daemon, "A"), 2);
}

TEST(request_is_answered_by_the_triggered_server)
{
    daemon_start("QM1", "DEFINE PROCESS(FULFIL) APPLICID('fulfil')\n"
                        "DEFINE QLOCAL(A) TRIGGER PROCESS(FULFIL) +\n"
                        "INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE)\n");
    spawn("exec runmqtrm -m QM1 >monitor.log 2>&1");
    ck_assert_str_eq(output_of("printf 'tea\\nrice\\n' | request A QM1"),
                     "response <tea shipped>\nresponse <rice shipped>\n");
}

TEST(callback_consumes_until_enter_is_pressed)
{
    struct daemon daemon = start();
    struct queue_handle queue = open_a(&daemon);
    put_text(queue, "early", MQPMO_NONE);
    output_of("mkfifo keys");
    pid_t consumer = spawn("exec callback A QM1 <>keys >got");
    await_output("message <early>\n");
    put_text(queue, "late", MQPMO_NONE);
    await_output("message <late>\n");
    write_file("keys", "\n");
    ck_assert_int_eq(await_exit(consumer), 0);
    ASSERT_CONTAINS(read_file("got"), "consumed 2\n");
}
