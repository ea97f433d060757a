/* Who calls whom, at which address, over how many sockets, and for how long. */
#include "base/clock.h"
#include "base/text.h"
#include "tests/support/failure.h"
#include "tests/support/scenes/pair.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define DELETE_CHANNEL "DELETE CHANNEL(" PAIR_CHANNEL ")\n"
#define DEFINE_CHANNEL "DEFINE CHANNEL(" PAIR_CHANNEL ") "

static long status_count(const struct daemon *end, const char *attribute)
{
    return strtol(pair_status(end, attribute), NULL, 10);
}

/* DEPOT's end becomes a requester, which calls SHOP. */
static void turn_round(const struct pair *pair, const char *requester_settings)
{
    int port = free_port();
    mqsc(&pair->shop,
         "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d) CONTROL(QMGR)\nSTART "
         "LISTENER(IN)",
         port);
    mqsc(&pair->depot,
         DELETE_CHANNEL DEFINE_CHANNEL
         "CHLTYPE(RQSTR) CONNAME('127.0.0.1(%d)') SHORTTMR(0) SHORTRTY(9999) %s",
         port, requester_settings);
}

static const int socket_counts[] = {1, 3};

TEST_EACH(a_requester_fetches_from_a_server_through_restarts, socket_counts)
{
    struct pair pair = pair_start("");
    turn_round(&pair, format("SOCKETS(%d)", socket_counts[_i]));
    mqsc(&pair.shop, DELETE_CHANNEL DEFINE_CHANNEL "CHLTYPE(SVR) XMITQ(DEPOT) BATCHSZ(3)");
    mqsc(&pair.depot, START_CHANNEL);
    AWAIT(status_count(&pair.shop, "SOCKETS") == socket_counts[_i]);
    for (int round = 0; round < 2; round++) {
        pair_put_orders(&pair, 200);
        daemon_kill(round == 0 ? &pair.shop : &pair.depot);
        daemon_resume(round == 0 ? &pair.shop : &pair.depot);
        pair_expect_all(&pair);
    }
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), 0);

    mqsc(&pair.shop, STOP_CHANNEL);
    AWAIT(strstr(pair_status(&pair.depot, "LASTERR"), "is stopped at SHOP") != NULL);
    mqsc(&pair.shop, START_CHANNEL);
    pair_expect_all(&pair);
    mqsc(&pair.depot, STOP_CHANNEL);
    pair_await_status(&pair.shop, "STATUS", "");
    mqsc(&pair.shop, DELETE_CHANNEL);
    mqsc(&pair.depot, DELETE_CHANNEL);
    pair_stop(&pair);
}

TEST(a_server_gives_its_messages_only_to_whom_they_are_routed)
{
    struct pair pair = pair_start("");
    turn_round(&pair, "");
    mqsc(&pair.shop, "DEFINE QLOCAL(OUT) USAGE(XMITQ)\n" DELETE_CHANNEL DEFINE_CHANNEL
                     "CHLTYPE(SVR) XMITQ(OUT) SSLPEER(' ')");
    mqsc(&pair.depot, START_CHANNEL);
    AWAIT(strstr(pair_status(&pair.depot, "LASTERR"), "for DEPOT alone") != NULL);
    mqsc(&pair.shop, "ALTER QREMOTE(ORDERS) XMITQ(OUT)");
    pair_expect_all(&pair);
    pair_stop(&pair);
}

static const char *const sharings[] = {"DEFINE QREMOTE(PAY) RNAME(PAY) RQMNAME(BANK) XMITQ(OUT)",
                                       "DEFINE QREMOTE(PAY) RNAME(PAY) RQMNAME(OUT)",
                                       "ALTER QMGR DEFXMITQ(OUT)"};

TEST_EACH(a_server_that_carries_others_messages_too_needs_sslpeer, sharings)
{
    struct pair pair = pair_start("");
    turn_round(&pair, "");
    mqsc(&pair.shop,
         "DEFINE QLOCAL(OUT) USAGE(XMITQ)\nALTER QREMOTE(ORDERS) XMITQ(OUT)\n" DELETE_CHANNEL
             DEFINE_CHANNEL "CHLTYPE(SVR) XMITQ(OUT)\n%s",
         sharings[_i]);
    pair_put_orders(&pair, 1);
    mqsc(&pair.depot, START_CHANNEL);
    AWAIT(strstr(pair_status(&pair.depot, "LASTERR"), "for DEPOT alone") != NULL);
    ck_assert_int_eq(depth_of(&pair.depot, "ORDERS"), 0);
    mqsc(&pair.shop, "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(SVR) SSLPEER('CN=DEPOT')");
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(a_sender_calls_a_requester_back)
{
    struct pair pair = pair_start("");
    turn_round(&pair, "");
    mqsc(&pair.depot, START_CHANNEL);
    pair_expect_all(&pair);
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), 1);
    pair_await_log(&pair.depot, "SHOP will call back");
    ck_assert_str_eq(pair_status(&pair.depot, "STATUS"), "RUNNING");
    pair_stop(&pair);
}

TEST(a_server_with_an_address_calls_like_a_sender)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop,
         DELETE_CHANNEL DEFINE_CHANNEL "CHLTYPE(SVR) XMITQ(DEPOT) CONNAME('localhost(%d)')\n"
                                       "PING CHANNEL(" PAIR_CHANNEL ")",
         pair.depot_port);
    pair_run(&pair);
    pair_expect_all(&pair);
    ASSERT_MQSC_FAILS(&pair.shop, "DEFINE CHANNEL(A) CHLTYPE(SVR)", "needs XMITQ");
    ASSERT_MQSC_FAILS(&pair.shop, "DEFINE CHANNEL(A) CHLTYPE(RQSTR)", "needs CONNAME");
    ASSERT_MQSC_FAILS(&pair.shop, "DEFINE CHANNEL(A) CHLTYPE(RQSTR) CONNAME('a(1),b:2')",
                      "'b:2' is not an address");
    pair_stop(&pair);
}

TEST(each_address_is_tried_in_turn)
{
    struct pair pair = pair_start("");
    int dead_port = free_port(), stranger_port = free_port();
    struct daemon stranger = pair_start_receiver("ANNEX", stranger_port, "");
    proxy_break(pair.proxy);
    mqsc(&pair.shop,
         ALTER_SENDER
         "SHORTTMR(999) CONNAME('127.0.0.1(%d), 127.0.0.1(%d),127.0.0.1(%d)')\n" START_CHANNEL,
         dead_port, stranger_port, proxy_port(pair.proxy));
    pair_await_status(&pair.shop, "STATUS", "RETRYING");
    ASSERT_CONTAINS(pair_status(&pair.shop, "LASTERR"), format("(%d): cannot connect", dead_port));
    ASSERT_CONTAINS(pair_status(&pair.shop, "LASTERR"),
                    format("(%d): SHOP does not trust", stranger_port));
    proxy_mend(pair.proxy);
    pair_run(&pair);
    pair_expect_all(&pair);

    /* After a healthy run, the first retry does not wait for the timer. */
    proxy_break(pair.proxy);
    proxy_mend(pair.proxy);
    pair_expect_all(&pair);
    daemon_stop(&stranger);
    pair_stop(&pair);
}

TEST(a_channel_runs_over_ipv6)
{
    int probe = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in6 loopback = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    if (probe < 0 || bind(probe, (struct sockaddr *)&loopback, sizeof loopback) != 0)
        test_skip("this machine has no IPv6 loopback");
    close(probe);
    struct pair pair = pair_start("");
    int port = free_port();
    mqsc(&pair.depot,
         "DEFINE LISTENER(SIX) TRPTYPE(TCP) IPADDR('::1') PORT(%d)\nSTART LISTENER(SIX)", port);
    mqsc(&pair.shop, ALTER_SENDER "CONNAME('::1(%d)') SOCKETS(2)\n" START_CHANNEL, port);
    pair_await_status(&pair.depot, "SOCKETS", "2");
    ck_assert_str_eq(pair_status(&pair.depot, "CONNAME"), "::1");
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(an_idle_channel_disconnects_and_wakes_without_a_trigger)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, ALTER_SENDER "DISCINT(1)\n" START_CHANNEL);
    pair_await_log(&pair.depot, "idle for DISCINT");
    ASSERT_CONTAINS(try_mqsc(&pair.shop, "DISPLAY CHSTATUS(*)").out, "AMQ8420");
    pair_put_orders(&pair, 3);
    pair_take_orders(&pair, 3);
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), 2);
    pair_await_status(&pair.shop, "STATUS", "");
    mqsc(&pair.shop, DELETE_CHANNEL "DELETE QLOCAL(DEPOT)");
    pair_stop(&pair);
}

TEST(socket_settings_change_under_load_and_order_holds)
{
    struct pair pair = pair_start("[socket]\ncount = 2\nblock_size = 2K\ndelay = 300us\n[qmgr]");
    pair_run(&pair);
    pair_await_status(&pair.depot, "SOCKETS", "2");
    ck_assert_int_eq(status_count(&pair.shop, "BLOCKSIZE"), 2048);
    ck_assert_int_eq(status_count(&pair.shop, "SENDDELAY"), 300);

    pair_put_orders(&pair, 2000);
    mqsc(&pair.shop, ALTER_SENDER "SOCKETS(4) SNDBUF(40000)");
    mqsc(&pair.depot, ALTER_RECEIVER "RCVBUF(50000)");
    pair_put_orders(&pair, 2000);
    pair_expect_all(&pair);
    pair_await_status(&pair.shop, "SOCKETS", "4");
    ck_assert_int_eq(status_count(&pair.shop, "SNDBUF"), 80000);
    ck_assert_int_eq(status_count(&pair.depot, "RCVBUF"), 100000);

    output_of("sed -i 's/block_size = 2K/block_size = 64K/' SHOP.ini");
    kill(pair.shop.process, SIGHUP);
    pair_await_status(&pair.shop, "BLOCKSIZE", "65536");
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(a_buffer_that_the_kernel_clamps_is_shown_as_granted)
{
    long most = strtol(output_of("cat /proc/sys/net/core/wmem_max"), NULL, 10);
    if (most >= 536870912)
        test_skip("this kernel grants any buffer");
    struct pair pair = pair_start("");
    mqsc(&pair.shop, ALTER_SENDER "SNDBUF(536870912)");
    pair_run(&pair);
    ck_assert_int_eq(status_count(&pair.shop, "SNDBUF"), 2 * most);
    ASSERT_CONTAINS(daemon_log(&pair.shop), "net.core.wmem_max");
    pair_stop(&pair);
}

static const struct {
    const char *settings, *batches;
} batchings[] = {
    {"BATCHSZ(4) BATCHINT(999999)", "3"},
    {"BATCHSZ(50) BLOCKSIZE(1024)", "6"},
    {"BATCHSZ(50) BATCHLIM(1)", "6"},
};

TEST_EACH(a_batch_closes_when_it_is_full, batchings)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, ALTER_SENDER "%s", batchings[_i].settings);
    pair_run(&pair);
    for (int i = 0; i < (_i == 0 ? 12 : 1); i++)
        pair_put_orders(&pair, _i == 0 ? 1 : 12);
    pair_await_status(&pair.shop, "MSGS", "12");
    ck_assert_str_eq(pair_status(&pair.shop, "BATCHES"), batchings[_i].batches);
    pair_stop(&pair);
}

static const char *const delays[] = {"SENDDELAY(400000)", "BATCHINT(400)"};

TEST_EACH(a_part_filled_batch_leaves_when_it_is_due, delays)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, ALTER_SENDER "%s", delays[_i]);
    pair_run(&pair);
    int64_t began_ms = clock_steady_ms();
    pair_put_orders(&pair, 2);
    pair_take_orders(&pair, 2);
    ck_assert_int_ge(clock_steady_ms() - began_ms, 400);
    pair_stop(&pair);
}
