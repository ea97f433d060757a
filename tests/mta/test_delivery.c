/* Flow control between queue managers, and messages that can go no further. */
#include "base/bucket.h"
#include "base/clock.h"
#include "base/text.h"
#include "tests/support/scenes/pair.h"

#include <stdlib.h>

#define DEADQ "ALTER QMGR DEADQ(SCRAP)\n"

static const int socket_counts[] = {1, 4};

/* The consumer commits one at a time, and the retries would be used up many times over. */
TEST_EACH(a_slow_consumer_holds_the_backlog_back_at_the_sender, socket_counts)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot,
         DEADQ "ALTER QLOCAL(ORDERS) MAXDEPTH(1000)\n" ALTER_RECEIVER "MRRTY(10) MRTMR(500)");
    mqsc(&pair.shop, ALTER_SENDER "BATCHSZ(50) SOCKETS(%d)", socket_counts[_i]);
    pair_put_orders(&pair, 5000);
    mqsc(&pair.shop, START_CHANNEL);
    pair_await_status(&pair.shop, "STATUS", "PAUSED");
    ASSERT_CONTAINS(pair_status(&pair.shop, "LASTERR"), "MAXDEPTH(1000)");
    long long full_bytes = status_number(&pair.depot, "memory", "used_bytes");
    while (pair.orders_taken < 3600) {
        pair_take_orders(&pair, 150);
        ck_assert_int_le(depth_of(&pair.depot, "ORDERS"), 1000);
        ck_assert_int_le(status_number(&pair.depot, "memory", "used_bytes"), full_bytes * 11 / 10);
        ck_assert_int_ge(depth_of(&pair.shop, "DEPOT"), 5000 - pair.orders_taken - 1000 - 100);
    }
    pair_expect_all(&pair);
    ck_assert_int_eq(depth_of(&pair.depot, "SCRAP"), 0);
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), (size_t)socket_counts[_i]);
    pair_stop(&pair);
}

TEST(a_paused_channel_resumes_at_the_low_water_mark)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "ALTER QLOCAL(ORDERS) MAXDEPTH(100)\n" ALTER_RECEIVER "MRTMR(999999)");
    pair_put_orders(&pair, 150);
    mqsc(&pair.shop, START_CHANNEL);
    pair_await_status(&pair.depot, "STATUS", "PAUSED");
    pair_take_orders(&pair, 19);
    ck_assert_int_eq(depth_of(&pair.depot, "ORDERS"), 81);
    pair_take_orders(&pair, 1);
    AWAIT(depth_of(&pair.depot, "ORDERS") == 100);
    pair_expect_all(&pair);
    pair_await_status(&pair.shop, "STATUS", "RUNNING");
    pair_stop(&pair);
}

static MQLONG take_dead_letter(const struct daemon *daemon, const char *expected_text)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 30000;
    struct queue_handle scrap = mq_open(mq_connect(daemon), "SCRAP", MQOO_INPUT_SHARED);
    ASSERT_REASON(try_get(scrap, &letter), MQRC_NONE);
    mq_disconnect(scrap.connection);
    MQDLH header;
    memcpy(&header, letter.body, sizeof header);
    ck_assert_mem_eq(header.DestQName, "ORDERS ", 7);
    ck_assert_str_eq(letter.body + sizeof header, expected_text);
    return header.Reason;
}

static const struct {
    const char *harm;
    MQLONG reason;
    int64_t least_wait_ms;
} refusals[] = {
    {"ALTER QLOCAL(ORDERS) MAXDEPTH(0)", MQRC_Q_FULL, 300},
    {"ALTER QLOCAL(ORDERS) PUT(DISABLED)", MQRC_PUT_INHIBITED, 300},
    {"DELETE QLOCAL(ORDERS)\n" ALTER_RECEIVER "MRTMR(999999)", MQRC_UNKNOWN_OBJECT_NAME, 0},
    {"ALTER QLOCAL(ORDERS) MAXMSGL(3)\n" ALTER_RECEIVER "MRTMR(999999)", MQRC_MSG_TOO_BIG_FOR_Q, 0},
};

TEST_EACH(what_cannot_be_stored_is_dead_lettered_after_any_retries, refusals)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, DEADQ ALTER_RECEIVER "MRRTY(3) MRTMR(100)\n%s", refusals[_i].harm);
    pair_run(&pair);
    int64_t began_ms = clock_steady_ms();
    pair_put_orders(&pair, 2);
    ASSERT_REASON(take_dead_letter(&pair.depot, "order number 1"), refusals[_i].reason);
    ck_assert_int_ge(clock_steady_ms() - began_ms, refusals[_i].least_wait_ms);
    ASSERT_REASON(take_dead_letter(&pair.depot, "order number 2"), refusals[_i].reason);
    ASSERT_CONTAINS(daemon_log(&pair.depot), "dead-lettered");
    pair_await_status(&pair.shop, "MSGS", "2");
    pair_stop(&pair);
}

static const struct {
    const char *setting, *cause;
} no_graves[] = {
    {"", "DEPOT has no DEADQ"},
    {DEADQ ALTER_RECEIVER "USEDLQ(NO)", "USEDLQ(NO)"},
    {DEADQ "ALTER QLOCAL(SCRAP) MAXDEPTH(0)", "the dead-letter queue cannot take it"},
};

TEST_EACH(without_a_dead_letter_queue_a_persistent_message_waits_and_only_those_behind_it,
          no_graves)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "%s", no_graves[_i].setting);
    mqsc(&pair.shop, "DEFINE QREMOTE(STRAY) RNAME(STRAY) RQMNAME(DEPOT)");
    output_of("ferry put -m SHOP STRAY --non-persistent trifle");
    pair_put_orders(&pair, 6);
    output_of("ferry put -m SHOP STRAY precious");
    pair_put_orders(&pair, 30);
    mqsc(&pair.shop, START_CHANNEL);
    pair_await_log(&pair.shop, "paused");
    ASSERT_CONTAINS(pair_status(&pair.shop, "LASTERR"), no_graves[_i].cause);
    ck_assert_int_eq(depth_of(&pair.depot, "ORDERS"), 6);
    ASSERT_CONTAINS(daemon_log(&pair.depot), "discarded, as it is not persistent");

    /* A stop leaves nothing in doubt, so the message can be seen to where it is. */
    mqsc(&pair.shop, STOP_CHANNEL);
    pair_await_status(&pair.shop, "STATUS", "STOPPED");
    ck_assert_str_eq(pair_status(&pair.shop, "INDOUBT"), "NO");
    ck_assert_str_eq(output_of("ferry browse -m SHOP DEPOT --count 1"), "precious\n");
    ASSERT_LACKS(daemon_log(&pair.shop), "no longer paused");

    mqsc(&pair.shop, START_CHANNEL);
    pair_await_status(&pair.shop, "STATUS", "PAUSED");
    mqsc(&pair.depot, "DEFINE QLOCAL(STRAY)");
    pair_expect_all(&pair);
    ck_assert_str_eq(output_of("ferry get -m DEPOT STRAY"), "precious\n");
    pair_stop(&pair);
}

static void open_way_back(const struct pair *pair)
{
    int port = free_port();
    mqsc(&pair->shop,
         "DEFINE CHANNEL(BACK) CHLTYPE(RCVR)\nDEFINE QLOCAL(REPLIES)\n"
         "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d)\nSTART LISTENER(IN)",
         port);
    mqsc(&pair->depot,
         "DEFINE QLOCAL(SHOP) USAGE(XMITQ)\n"
         "DEFINE CHANNEL(BACK) CHLTYPE(SDR) XMITQ(SHOP) CONNAME('127.0.0.1(%d)')\nSTART "
         "CHANNEL(BACK)",
         port);
}

static const struct {
    const char *at_shop, *at_depot;
    MQLONG feedback;
} returns[] = {{"", "DELETE QLOCAL(ORDERS)", MQRC_UNKNOWN_OBJECT_NAME},
               {ALTER_SENDER "MAXMSGL(430)", "", MQRC_MSG_TOO_BIG_FOR_CHANNEL}};

TEST_EACH(a_message_that_asks_is_returned_to_its_sender, returns)
{
    struct pair pair = pair_start("");
    open_way_back(&pair);
    mqsc(&pair.depot, DEADQ "%s", returns[_i].at_depot);
    mqsc(&pair.shop, DEADQ "%s\n" START_CHANNEL, returns[_i].at_shop);
    MQHCONN connection = mq_connect(&pair.shop);
    struct letter letter = letter_of("return to sender");
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.md.Report = MQRO_EXCEPTION_WITH_FULL_DATA | MQRO_DISCARD_MSG;
    TEXT_TO_FIELD(letter.md.ReplyToQ, "REPLIES");
    ASSERT_REASON(try_put(mq_open(connection, "ORDERS", MQOO_OUTPUT), &letter), MQRC_NONE);
    AWAIT(depth_of(&pair.shop, "REPLIES") == 1);
    struct letter report = letter_of("");
    ASSERT_REASON(try_get(mq_open(connection, "REPLIES", MQOO_INPUT_SHARED), &report), MQRC_NONE);
    ASSERT_REASON(report.md.Feedback, returns[_i].feedback);
    ck_assert_str_eq(report.body, "return to sender");
    ck_assert_int_eq(depth_of(&pair.shop, "SCRAP") + depth_of(&pair.depot, "SCRAP"), 0);
    pair_stop(&pair);
}

TEST(the_sender_dead_letters_what_is_too_long_for_the_channel)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, DEADQ ALTER_SENDER "MAXMSGL(1000)");
    pair_put_orders(&pair, 3);
    output_of("ferry put -m SHOP ORDERS $(printf %%02000d 0)");
    pair_put_orders(&pair, 3);
    mqsc(&pair.shop, START_CHANNEL);
    pair_expect_all(&pair);
    ASSERT_REASON(take_dead_letter(&pair.shop, format("%02000d", 0)), MQRC_MSG_TOO_BIG_FOR_CHANNEL);
    pair_stop(&pair);
}

TEST(a_message_crosses_several_channels_but_not_round_a_loop_for_ever)
{
    struct pair pair = pair_start("");
    open_way_back(&pair);
    mqsc(&pair.depot,
         DEADQ "ALTER QMGR MAXHOPS(5)\nDEFINE QREMOTE(ECHO) RNAME(REPLIES) RQMNAME(SHOP)\n"
               "DELETE QLOCAL(ORDERS)\nDEFINE QREMOTE(ORDERS) RNAME(ORDERS) RQMNAME(SHOP)");
    mqsc(&pair.shop, "DEFINE QREMOTE(ECHO) RNAME(ECHO) RQMNAME(DEPOT)\n" START_CHANNEL);
    output_of("ferry put -m SHOP ECHO hello && ferry put -m SHOP ORDERS dizzy");
    ck_assert_str_eq(output_of("ferry get -m SHOP REPLIES --wait 30 --count 1"), "hello\n");
    ck_assert_int_eq(take_dead_letter(&pair.depot, "dizzy"), MQFB_MAX_ACTIVITIES);
    pair_await_status(&pair.shop, "MSGS", "4");
    ASSERT_CONTAINS(daemon_log(&pair.depot), "look for a loop");
    pair_stop(&pair);
}

TEST(a_sender_waits_out_a_closed_transmission_queue)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    mqsc(&pair.shop, "ALTER QLOCAL(DEPOT) GET(DISABLED)");
    pair_await_status(&pair.shop, "STATUS", "PAUSED");
    ASSERT_CONTAINS(pair_status(&pair.shop, "LASTERR"), "GET(DISABLED)");
    mqsc(&pair.shop, "ALTER QLOCAL(DEPOT) GET(ENABLED)");
    pair_await_status(&pair.shop, "STATUS", "RUNNING");
    pair_expect_all(&pair);
    pair_stop(&pair);
}

/* The stop outlasts the delay before a pause is logged. */
TEST(a_channel_can_be_stopped_just_as_it_pauses)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    proxy_freeze(pair.proxy);
    pair_put_orders(&pair, 5);
    pair_await_status(&pair.shop, "INDOUBT", "YES");
    mqsc(&pair.shop, "ALTER QLOCAL(DEPOT) GET(DISABLED)\n" STOP_CHANNEL);
    pair_await_status(&pair.shop, "STATUS", "STOPPED");
    ASSERT_LACKS(daemon_log(&pair.shop), "no longer paused");
    mqsc(&pair.shop, "ALTER QLOCAL(DEPOT) GET(ENABLED)\n" START_CHANNEL);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(a_sender_opens_a_transmission_queue_anew_that_was_changed_by_force)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    mqsc(&pair.shop, "ALTER QLOCAL(DEPOT) USAGE(NORMAL) FORCE");
    AWAIT(strstr(pair_status(&pair.shop, "LASTERR"), "USAGE(XMITQ)") != NULL);
    mqsc(&pair.shop, "ALTER QLOCAL(DEPOT) USAGE(XMITQ)");
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(a_sender_outlives_a_dynamic_transmission_queue)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, "DELETE QLOCAL(DEPOT)\nDEFINE QMODEL(MOULD) DEFTYPE(PERMDYN) USAGE(XMITQ)");
    MQOD model = object_named("MOULD");
    TEXT_TO_FIELD(model.DynamicQName, "DEPOT");
    struct queue_handle made;
    ASSERT_REASON(try_open(mq_connect(&pair.shop), &model, MQOO_INQUIRE, &made), MQRC_NONE);
    mqsc(&pair.shop, ALTER_SENDER "DISCINT(2)");
    pair_run(&pair);
    ASSERT_REASON(try_close(made, MQCO_DELETE), MQRC_NONE);
    pair_await_status(&pair.shop, "STATUS", "RETRYING");
    mqsc(&pair.shop, "DEFINE QLOCAL(DEPOT) USAGE(XMITQ)");
    pair_expect_all(&pair);
    pair_stop(&pair);
}

/* Were the tries charged, the second put would wait for minutes. */
TEST(tries_at_a_batch_that_does_not_fit_use_none_of_the_queues_rate)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot,
         "ALTER QLOCAL(ORDERS) MAXDEPTH(10) MAXRATE(1)\n" ALTER_RECEIVER "MRTMR(10) MRRTY(999999)");
    struct queue_handle orders = mq_open(mq_connect(&pair.depot), "ORDERS", MQOO_OUTPUT);
    put_text(orders, "first", 0);
    pair_put_orders(&pair, 10);
    mqsc(&pair.shop, START_CHANNEL);
    pair_await_log(&pair.depot, "paused");
    put_text(orders, "second", 0);
    ck_assert_int_eq(depth_of(&pair.shop, "DEPOT"), 0);
    ck_assert_str_eq(output_of("ferry get -m DEPOT ORDERS --count 2"), "first\nsecond\n");
    pair_take_orders(&pair, 10);
    pair_stop(&pair);
}

/* A queue's limit lets a whole batch in, and makes the next one wait. */
static const struct {
    const char *at_shop, *at_depot;
} limits[] = {{ALTER_SENDER "MAXRATE(100)", ""}, {"", "ALTER QLOCAL(ORDERS) MAXRATE(100)"}};

TEST_EACH(a_rate_limit_holds_a_channel_back, limits)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "%s", limits[_i].at_depot);
    mqsc(&pair.shop, "%s", limits[_i].at_shop);
    pair_put_orders(&pair, 101);
    int64_t began_ms = clock_steady_ms();
    mqsc(&pair.shop, START_CHANNEL);
    pair_take_orders(&pair, 101);
    ck_assert_int_ge(clock_steady_ms() - began_ms, 1000 - BUCKET_BURST_MS - 20);
    pair_stop(&pair);
}
