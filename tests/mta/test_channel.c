/* Starting, stopping and retrying; what crosses, and what happens when it cannot. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/support/scenes/pair.h"

#include <stdlib.h>

TEST(a_channel_retries_on_its_timers_and_then_stops)
{
    struct pair pair = pair_start("");
    proxy_break(pair.proxy);
    pair_put_orders(&pair, 3);
    int64_t start_ms = clock_steady_ms();
    mqsc(&pair.shop, ALTER_SENDER "SHORTRTY(1) SHORTTMR(1) LONGRTY(2) LONGTMR(0)\n" START_CHANNEL);
    pair_await_log(&pair.shop, "will retry");
    pair_await_log(&pair.shop, "stopped after 4 attempts");
    ck_assert_int_ge(clock_steady_ms() - start_ms, 1000);
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), 4);
    ck_assert_str_eq(pair_status(&pair.shop, "STATUS"), "STOPPED");
    ck_assert_str_ne(pair_status(&pair.shop, "LASTERR"), "");
    ASSERT_CONTAINS(daemon_log(&pair.shop), START_CHANNEL " tries again");

    mqsc(&pair.shop, ALTER_SENDER "SHORTRTY(3) SHORTTMR(0) LONGRTY(0)\n" START_CHANNEL);
    pair_await_status(&pair.shop, "STATUS", "STOPPED");
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), 8);

    /* START cuts a long wait short. */
    mqsc(&pair.shop, ALTER_SENDER "SHORTTMR(999)\n" START_CHANNEL);
    pair_await_status(&pair.shop, "STATUS", "RETRYING");
    proxy_mend(pair.proxy);
    pair_run(&pair);
    pair_expect_all(&pair);
    ASSERT_CONTAINS(try_mqsc(&pair.shop, START_CHANNEL).out, "AMQ9514");
    pair_stop(&pair);
}

static void (*const endings[])(struct daemon *) = {daemon_stop, daemon_kill};

TEST_EACH(started_stays_started_and_stopped_stays_stopped, endings)
{
    struct pair pair = pair_start("");
    ASSERT_CONTAINS(try_mqsc(&pair.shop, "DISPLAY CHSTATUS(*)").out, "AMQ8420");
    pair_run(&pair);
    endings[_i](&pair.shop);
    daemon_resume(&pair.shop);
    pair_expect_all(&pair);

    mqsc(&pair.shop, STOP_CHANNEL);
    mqsc(&pair.depot, STOP_CHANNEL);
    endings[_i](&pair.shop);
    endings[_i](&pair.depot);
    daemon_resume(&pair.depot);
    daemon_resume(&pair.shop);
    pair_put_orders(&pair, 3);
    ck_assert_str_eq(pair_status(&pair.shop, "STATUS"), "STOPPED");
    ck_assert_str_eq(pair_status(&pair.depot, "STATUS"), "STOPPED");

    mqsc(&pair.shop, START_CHANNEL);
    pair_await_log(&pair.shop, "is stopped at DEPOT");
    ck_assert_int_eq(depth_of(&pair.shop, "DEPOT"), 3);
    mqsc(&pair.depot, START_CHANNEL);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

static const struct {
    const char *harm, *cure, *cause;
} obstacles[] = {
    {"DELETE QLOCAL(ORDERS)", "DEFINE QLOCAL(ORDERS)", "has no queue named ORDERS (2085"},
    {"ALTER QLOCAL(ORDERS) MAXDEPTH(7)", "ALTER QLOCAL(ORDERS) MAXDEPTH(99)", "MAXDEPTH(7) (2053"},
    {"ALTER QLOCAL(ORDERS) PUT(DISABLED)", "ALTER QLOCAL(ORDERS) PUT(ENABLED)", "DISABLED) (2051"},
};

TEST_EACH(a_destination_that_refuses_loses_nothing_and_says_why, obstacles)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "%s", obstacles[_i].harm);
    pair_put_orders(&pair, 25);
    mqsc(&pair.shop, START_CHANNEL);
    pair_await_log(&pair.shop, obstacles[_i].cause);
    ASSERT_CONTAINS(output_of("grep -i warn DEPOT.log"), obstacles[_i].cause);
    AWAIT(strstr(pair_status(&pair.shop, "LASTERR"), obstacles[_i].cause) != NULL);
    mqsc(&pair.depot, "%s", obstacles[_i].cure);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(a_queue_shallower_than_a_batch_still_gets_its_messages)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "ALTER QLOCAL(ORDERS) MAXDEPTH(4)");
    pair_put_orders(&pair, 12);
    mqsc(&pair.shop, START_CHANNEL);
    while (pair.orders_taken < 12)
        pair_take_orders(&pair, 1);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(batches_fit_the_receivers_unit_of_work)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "ALTER QMGR MAXUMSGS(4)");
    pair_put_orders(&pair, 25);
    mqsc(&pair.shop, START_CHANNEL);
    AWAIT(depth_of(&pair.depot, "ORDERS") == 25);
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), 1);
    pair_stop(&pair);
}

TEST(a_message_too_long_for_the_channel_waits_and_says_why)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, ALTER_RECEIVER "MAXMSGL(1000)");
    output_of("ferry put -m SHOP ORDERS before $(printf %%02000d 0) after");
    mqsc(&pair.shop, START_CHANNEL);
    pair_await_log(&pair.shop, "the channel's MAXMSGL is 1000");
    ck_assert_str_eq(output_of("ferry get -m DEPOT ORDERS"), "before\n");
    mqsc(&pair.depot, ALTER_RECEIVER "MAXMSGL(5000)");
    ck_assert_str_eq(output_of("ferry get -m DEPOT ORDERS --wait 30 --count 2"),
                     format("%02000d\nafter\n", 0));
    pair_stop(&pair);
}

static struct letter ornate_letter(const char *text, MQLONG priority, MQLONG persistence)
{
    struct letter letter = letter_of(text);
    MQMD *md = &letter.md;
    letter.pmo.Options = MQPMO_SET_ALL_CONTEXT;
    md->Priority = priority;
    md->Persistence = persistence;
    md->MsgType = MQMT_REQUEST;
    md->Report = MQRO_PASS_CORREL_ID;
    md->Feedback = MQFB_APPL_FIRST;
    md->CodedCharSetId = 819;
    md->PutApplType = MQAT_CICS;
    random_fill(md->MsgId, sizeof md->MsgId);
    random_fill(md->CorrelId, sizeof md->CorrelId);
    random_fill(md->AccountingToken, sizeof md->AccountingToken);
    TEXT_TO_FIELD(md->Format, MQFMT_STRING);
    TEXT_TO_FIELD(md->ReplyToQ, "REPLIES");
    TEXT_TO_FIELD(md->ReplyToQMgr, "ELSEWHERE");
    TEXT_TO_FIELD(md->UserIdentifier, "alice");
    TEXT_TO_FIELD(md->ApplIdentityData, "identity");
    TEXT_TO_FIELD(md->PutApplName, "till");
    TEXT_TO_FIELD(md->PutDate, "19991231");
    TEXT_TO_FIELD(md->PutTime, "23595999");
    TEXT_TO_FIELD(md->ApplOriginData, "orig");
    return letter;
}

TEST(a_descriptor_crosses_intact)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "ALTER QLOCAL(ORDERS) DEFPSIST(YES) DEFPRTY(4)");
    struct letter sent[] = {ornate_letter("", 0, MQPER_PERSISTENT),
                            ornate_letter("fleeting", 5, MQPER_NOT_PERSISTENT),
                            ornate_letter("urgent", 9, MQPER_PERSISTENT)};
    sent[2].md.Expiry = 6000;
    struct queue_handle out =
        mq_open(mq_connect(&pair.shop), "ORDERS", MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT);
    for (size_t i = 0; i < QM_COUNT(sent); i++)
        ASSERT_REASON(try_put(out, &sent[i]), MQRC_NONE);
    pair_run(&pair);

    struct queue_handle in = mq_open(mq_connect(&pair.depot), "ORDERS", MQOO_INPUT_SHARED);
    AWAIT(depth_of(&pair.depot, "ORDERS") == QM_COUNT(sent));
    for (size_t i = QM_COUNT(sent); i-- > 0;) {
        struct letter got = letter_of("");
        ASSERT_REASON(try_get(in, &got), MQRC_NONE);
        ck_assert_str_eq(got.body, sent[i].body);
        if (sent[i].md.Expiry != MQEI_UNLIMITED) {
            ck_assert(got.md.Expiry > 5400 && got.md.Expiry <= 6000);
            got.md.Expiry = 6000;
        }
        ck_assert_mem_eq(&got.md, &sent[i].md, sizeof got.md);
    }
    mq_disconnect(in.connection);
    mq_disconnect(out.connection);
    pair_stop(&pair);
}

TEST(a_message_that_expires_while_it_waits_is_not_sent)
{
    struct pair pair = pair_start("");
    struct queue_handle out = mq_open(mq_connect(&pair.shop), "ORDERS", MQOO_OUTPUT);
    struct letter letter = letter_of("stale");
    letter.md.Expiry = 1;
    ASSERT_REASON(try_put(out, &letter), MQRC_NONE);
    int64_t expiry_ms = clock_wall_ms() + 100;
    mq_disconnect(out.connection);
    AWAIT(clock_wall_ms() > expiry_ms);
    pair_run(&pair);
    pair_expect_all(&pair);
    ck_assert_str_eq(pair_status(&pair.depot, "MSGS"), "1");
    pair_stop(&pair);
}

TEST(messages_of_many_megabytes_cross_intact)
{
    enum { LONGEST = 12 * 1024 * 1024 };
    static const MQLONG lengths[] = {3000000, 1, 16384, LONGEST, 70000};
    struct pair pair = pair_start("");
    mqsc(&pair.shop,
         "ALTER QMGR MAXMSGL(13000000)\nALTER QLOCAL(DEPOT) MAXMSGL(13000000)\n" ALTER_SENDER
         "MAXMSGL(0)");
    mqsc(&pair.depot,
         "ALTER QMGR MAXMSGL(13000000)\nALTER QLOCAL(ORDERS) MAXMSGL(13000000)\n" ALTER_RECEIVER
         "MAXMSGL(0)");
    pair_run(&pair);
    struct queue_handle out = mq_open(mq_connect(&pair.shop), "ORDERS", MQOO_OUTPUT);
    struct queue_handle in = mq_open(mq_connect(&pair.depot), "ORDERS", MQOO_INPUT_SHARED);
    uint8_t *sent = memory_zeroed(LONGEST), *got = memory_zeroed(LONGEST);
    random_fill(sent, LONGEST);
    MQLONG reason;
    for (size_t i = 0; i < QM_COUNT(lengths); i++) {
        struct letter letter = letter_of("");
        letter.md.Persistence = i == 0 ? MQPER_NOT_PERSISTENT : MQPER_PERSISTENT;
        MQPUT(out.connection, out.object, &letter.md, &letter.pmo, lengths[i], sent,
              &letter.completion, &reason);
        ASSERT_REASON(reason, MQRC_NONE);
    }
    for (size_t i = 0; i < QM_COUNT(lengths); i++) {
        struct letter letter = letter_of("");
        letter.gmo.Options = MQGMO_WAIT;
        letter.gmo.WaitInterval = 30000;
        MQGET(in.connection, in.object, &letter.md, &letter.gmo, LONGEST, got, &letter.length,
              &letter.completion, &reason);
        ASSERT_REASON(reason, MQRC_NONE);
        ck_assert_int_eq(letter.length, lengths[i]);
        ck_assert(memcmp(got, sent, (size_t)lengths[i]) == 0);
    }
    free(sent);
    free(got);
    mq_disconnect(in.connection);
    mq_disconnect(out.connection);
    pair_stop(&pair);
}

TEST(an_idle_channel_sends_heartbeats_both_ways)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, ALTER_SENDER "HBINT(1)");
    mqsc(&pair.depot, ALTER_RECEIVER "HBINT(0)");
    pair_run(&pair);
    size_t outward = proxy_recorded_bytes(pair.proxy, PROXY_OUTWARD);
    size_t homeward = proxy_recorded_bytes(pair.proxy, PROXY_HOMEWARD);
    AWAIT(proxy_recorded_bytes(pair.proxy, PROXY_OUTWARD) > outward &&
          proxy_recorded_bytes(pair.proxy, PROXY_HOMEWARD) > homeward);
    pair_expect_all(&pair);
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), 1);
    pair_stop(&pair);
}
