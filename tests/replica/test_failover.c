/* One group loses its active member, and then its majority. Its members share their ports. */
#include "tests/replica/rig/trio.h"
#include "tests/support/peers/speaker.h"
#include "tests/support/scenes/venue.h"

#include <signal.h>
#include <stdlib.h>

static struct trio trio;
static struct hutch hutch;

static void start_group(void)
{
    int port = free_port(), amqp_port = free_port();
    trio = trio_start(
        format(
            "DEFINE QLOCAL(Q)\nDEFINE QLOCAL(FOLLOWED)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
            "DEFINE CHANNEL(APP) CHLTYPE(CLNTCONN) CONNAME('%s') QMNAME(QM) DEFRECON(YES)\n"
            "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d)\nSTART LISTENER(IN)\n",
            address_of(port), port),
        format("[amqp]\nlisten = 127.0.0.1:%d", amqp_port));
    hutch.port = amqp_port;
    run_at(trio_await(&trio, 2),
           "echo " HUTCH_PASSWORD " | ferry user add " HUTCH_USER " --allow '**'");
}

/* It reconnects only because DEFRECON says so. */
static struct queue_handle start_follower(void)
{
    MQHCONN connection;
    output_of("ferry ccdt >ccdt.json && ferry cert >qm.pem");
    setenv("MQCCDTURL", "ccdt.json", true);
    setenv("MQSSLKEYR", "qm.pem", true);
    setenv("FERRY_USER", HUTCH_USER, true);
    setenv("FERRY_PASSWORD", HUTCH_PASSWORD, true);
    setenv("FERRY_RECONNECT_SILENCE", "60000", true);
    ASSERT_REASON(try_client("QM", NULL, NULL, &connection), MQRC_NONE);
    unsetenv("MQCCDTURL");
    unsetenv("FERRY_USER");
    unsetenv("FERRY_PASSWORD");
    struct queue_handle queue = mq_open(connection, "FOLLOWED", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "before", MQPMO_NO_SYNCPOINT);
    return queue;
}

/* It is left holding the first message, unacknowledged. */
static struct speaker start_amqp_work(void)
{
    struct speaker speaker = speaker_connect(&hutch);
    CALL(&speaker, EXCHANGE_DECLARE, .exchange = T("shop"), .type = T("direct"), .durable = true);
    declare_queue(&speaker, "orders", "");
    bind_queue(&speaker, "shop", "new", "orders");
    publish(&speaker, "shop", "new", "held");
    publish(&speaker, "shop", "new", "waiting");
    get_one(&speaker, "orders");
    return speaker;
}

static void start_local_work(const struct member *first)
{
    mqsc(at(first), "DEFINE QLOCAL(LATER) DESCR('made live')");
    struct queue_handle queue =
        mq_open(mq_connect(at(first)), "Q", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "one", MQPMO_NO_SYNCPOINT);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "one");
    put_text(queue, "never committed", MQPMO_SYNCPOINT);
    output_of(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout partner.key "
        "-subj /CN=PARTNER | ferry trust");
    output_of("ferry subscribe --durable NEWS --wait 0 'news/#' && "
              "ferry publish --retain news/old retained && ferry put Q two");
}

static void check_standby(const struct member *standby, const struct member *active)
{
    const char *advice = format("the active member, which is %s", active->name);
    AWAIT(strstr(read_file(format("%s.out", standby->name)), "ready, as a standby") != NULL);
    ck_assert_str_eq(run_at(standby, "ferry cert"), read_file("qm.pem"));
    member_await_status(standby, format("The active member is %s.", active->name));
    ASSERT_CONTAINS(output_of("dspmq"), "STATUS(Replica)");
    expect_failure(standby, "ferry put Q refused", advice);
    expect_failure(standby, "ferry replica handover", advice);
}

/* It freezes first, so that its successor finds the ports taken. */
static struct member *fail_over(struct member *first)
{
    struct member frozen = *first;
    kill(first->process, SIGSTOP);
    first->process = 0;
    struct member *second = trio_await(&trio, 1);
    ASSERT_CONTAINS(run_at(second, "ferry status"), "STOPPED");
    ASSERT_CONTAINS(output_of("ferry status"), frozen.address);
    member_kill(&frozen);
    member_await_log(second, "IN: now listening");
    member_await_log(second, format("now listening on port %d", hutch.port));
    return second;
}

static void check_local_work(const struct member *second)
{
    ck_assert_str_eq(run_at(second, "ferry get Q"), "one\ntwo\n");
    ck_assert_str_eq(shown(at(second), "QLOCAL(LATER)", "DESCR"), "made live");
    ck_assert_str_eq(output_of("ferry cert"), read_file("qm.pem"));
    ASSERT_CONTAINS(output_of("ferry trust --list"), "CN=PARTNER");
    ck_assert_str_eq(output_of("ferry publish news/new fresh && "
                               "ferry subscribe --durable NEWS --wait 0 'news/#'"),
                     "retained\nfresh\n");
    ck_assert_str_eq(output_of("ferry subscribe --wait 0 'news/+'"), "retained\n");
}

static void check_amqp_work(struct speaker *speaker)
{
    publish(speaker, "shop", "new", "later");
    struct heard again = get_one(speaker, "orders");
    ck_assert_str_eq(text_of(again.body), "held");
    ck_assert(again.method.redelivered);
    SAY(speaker, BASIC_ACK, .delivery_tag = again.method.delivery_tag);
    ck_assert_str_eq(get_all(speaker, "orders"), "waiting,later");
}

/* Returns once the member has stepped down, with entries that no other has. */
static void lose_majority(struct member *second, struct member *third, struct speaker *speaker)
{
    struct queue_handle queue = mq_open(mq_connect(at(second)), "Q", MQOO_OUTPUT);
    CALL(speaker, CONFIRM_SELECT);
    put_text(queue, "kept", MQPMO_NO_SYNCPOINT);
    member_kill(third);
    publish(speaker, "", "Q", "doomed");
    struct letter letter = letter_of("doomed");
    letter.md.Persistence = MQPER_PERSISTENT;
    ASSERT_REASON(try_put(queue, &letter), MQRC_CONNECTION_BROKEN);
    ck_assert_int_ne(speaker_hear(speaker).method.id, METHOD_BASIC_ACK);
    member_await_log(second, "lost the majority");
    member_await_status(second, "no active member");
}

TEST(what_was_committed_survives_and_nothing_is_acknowledged_without_a_majority)
{
    start_group();
    struct member *first = trio_await(&trio, 2);
    struct queue_handle follower = start_follower();
    struct speaker speaker = start_amqp_work();
    start_local_work(first);
    check_standby(trio_other(&trio, first, 1), first);

    struct member *second = fail_over(first);
    struct member *third = trio_other(&trio, second, trio_other(&trio, second, 1) == first ? 2 : 1);
    put_text(follower, "after", MQPMO_NO_SYNCPOINT);
    ck_assert_str_eq(drain(follower), "before,after");
    mq_disconnect(follower.connection);
    check_local_work(second);
    speaker_close(&speaker);
    speaker = speaker_connect(&hutch);
    check_amqp_work(&speaker);
    expect_failure(first, "ferry run QM", "needs its [replica] section");
    expect_failure(first, format("ferry run QM --config %s.ini", second->name),
                   format("holds the data of member %s", first->name));

    lose_majority(second, third, &speaker);
    speaker_close(&speaker);
    member_kill(second);
    member_launch(first);
    member_launch(third);
    run_at(trio_await(&trio, 1), "ferry put Q later");
    member_launch(second);
    trio_await(&trio, 2);
    hand_over(&trio, second);
    ck_assert_str_eq(run_at(second, "ferry get Q"), "kept\nlater\n");
    trio_stop(&trio);
}
