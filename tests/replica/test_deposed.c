/* A member that has been deposed, and does not know it yet, must not say what became of work that
 * is in doubt: its successor may have committed that work. */
#include "tests/replica/rig/trio.h"
#include "tests/support/scenes/pair.h"
#include "tests/support/scenes/venue.h"

#include <stdlib.h>

static struct trio trio;
static struct member deposed, *successor;
static int old_port, new_port;

static void start_group(void)
{
    old_port = free_port();
    new_port = free_port();
    trio = trio_start(format("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(ORDERS)\nALTER QMGR CONNAUTH(' ')\n"
                             "DEFINE CHANNEL(" PAIR_CHANNEL ") CHLTYPE(RCVR)\n"
                             "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app')\n"
                             "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)\n"
                             "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT)\n"
                             "DEFINE LISTENER(OLD) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d)\n"
                             "DEFINE LISTENER(NEW) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d)\n",
                             old_port, new_port),
                      "");
}

static struct daemon start_partner(const struct proxy *proxy)
{
    at_partner();
    struct daemon shop = pair_start_sender(proxy_port(proxy), "");
    mqsc(&shop, "ALTER QREMOTE(ORDERS) RQMNAME(QM) XMITQ(DEPOT)");
    mqsc(&shop, ALTER_SENDER "CONNAME('%s,%s')", address_of(old_port),
         address_of(proxy_port(proxy)));
    run_at(trio_await(&trio, 2), "ferry cert | tee qm.pem | FERRY_HOME=$PWD/home ferry trust && "
                                 "FERRY_HOME=$PWD/home ferry cert | ferry trust");

    /* A first call is journalled, which would hold up the answer in any case. */
    mqsc(at(trio_await(&trio, 2)), "START LISTENER(NEW)");
    at_partner();
    mqsc(&shop, START_CHANNEL);
    pair_await_status(&shop, "STATUS", "RUNNING");
    return shop;
}

/* It takes a minute to notice silence, and the others move to addresses that it does not know. */
static void depose_one(void)
{
    struct member *first = trio_await(&trio, 2);
    trio_configure(&trio, TRIO, "election = 60s");
    for (int step = 1; step < TRIO; step++) {
        member_stop(trio_other(&trio, first, step));
        member_launch(trio_other(&trio, first, step));
        trio_await(&trio, 2);
    }
    member_stop(first); /* Which hands over. */
    struct member *slow = trio_await(&trio, 1);
    deposed = *slow;
    slow->process = 0;
    member_kill(trio_other(&trio, slow, trio_other(&trio, slow, 1) == first ? 2 : 1));
    for (int i = 0; i < TRIO; i++)
        trio.members[i].address = format("127.0.0.1:%d", free_port());
    trio_configure(&trio, TRIO, "");
    for (int step = 1; step < TRIO; step++)
        member_launch(trio_other(&trio, slow, step));
    successor = trio_await(&trio, 1);
    mqsc(at(successor), "START LISTENER(NEW)");
    AWAIT(strstr(try_mqsc(at(successor), "DISPLAY CHSTATUS(*)").out, "RUNNING") != NULL);
    mqsc(at(&deposed), "START LISTENER(OLD)");
}

/* The reply is lost, and the library asks the deposed member first. */
static void put_from_program(void)
{
    struct proxy *proxy = proxy_start(new_port);
    MQCD channel =
        channel_to("APP", format("%s,%s", address_of(proxy_port(proxy)), address_of(old_port)));
    MQHCONN connection;
    setenv("MQSSLKEYR", "qm.pem", true);
    setenv("FERRY_RECONNECT", "YES", true);
    ASSERT_REASON(try_client("QM", &channel, NULL, &connection), MQRC_NONE);
    unsetenv("FERRY_RECONNECT");
    struct queue_handle queue = mq_open(connection, "Q", MQOO_OUTPUT);
    proxy_cut_at(proxy, 2);
    put_text(queue, "once", MQPMO_NO_SYNCPOINT);
    ck_assert_uint_eq(proxy_cut_at(proxy, 0), 0);
    mq_disconnect(connection);
    proxy_stop(proxy);
    ck_assert_str_eq(run_at(successor, "ferry get Q"), "once\n");
}

/* The confirmation is lost, and the sender calls the deposed member first. */
static void send_from_partner(const struct daemon *shop, struct proxy *proxy)
{
    at_partner();
    pair_await_status(shop, "STATUS", "RUNNING");
    proxy_swallow(proxy, PROXY_HOMEWARD);
    output_of("ferry put ORDERS once");
    AWAIT(depth_of(at(successor), "ORDERS") == 1);
    proxy_break(proxy);
    member_await_log(&deposed, "running, from SHOP");
    ASSERT_CONTAINS(run_at(&deposed, "ferry replica status"),
                    "active member is"); /* Time to answer. */
    proxy_mend(proxy);
    member_kill(&deposed);
    at_partner();
    output_of("ferry put ORDERS next");
    ck_assert_str_eq(run_at(successor, "ferry get ORDERS --count 2 --wait 30"), "once\nnext\n");
}

TEST(neither_a_program_nor_a_partner_is_told_to_repeat_what_the_successor_has)
{
    start_group();
    struct proxy *proxy = proxy_start(new_port);
    struct daemon shop = start_partner(proxy);
    depose_one();
    put_from_program();
    send_from_partner(&shop, proxy);
    daemon_stop(&shop);
    proxy_stop(proxy);
    trio_stop(&trio);
}
