/* Links and queue managers fail with batches in doubt; each order still arrives once, in turn. */
#include "base/text.h"
#include "tests/support/scenes/pair.h"

#include <stdlib.h>

struct doubt {
    int stored; /* At DEPOT, whose confirms were lost. */
    int lost;   /* Sent after those, and never seen by DEPOT. */
};

static const struct doubt mixed = {25, 25};

/* Leaves the link broken, with five orders confirmed before the doubt and five waiting behind. */
static void cast_doubt(struct pair *pair, struct doubt doubt)
{
    pair_run(pair);
    pair_put_orders(pair, 5);
    AWAIT(depth_of(&pair->depot, "ORDERS") == 5);
    pair_await_status(&pair->shop, "INDOUBT", "NO");

    proxy_swallow(pair->proxy, PROXY_HOMEWARD);
    pair_put_orders(pair, doubt.stored);
    AWAIT(depth_of(&pair->depot, "ORDERS") == 5 + doubt.stored);
    proxy_swallow(pair->proxy, PROXY_OUTWARD);
    pair_put_orders(pair, doubt.lost);
    AWAIT(doubt.lost == 0 || proxy_swallowed_bytes(pair->proxy, PROXY_OUTWARD) > 0);
    AWAIT(depth_of(&pair->shop, "DEPOT") == 0);

    proxy_break(pair->proxy);
    pair_await_status(&pair->shop, "STATUS", "RETRYING");
    pair_put_orders(pair, 5);
    ck_assert_str_eq(pair_status(&pair->shop, "INDOUBT"), "YES");
    ck_assert_int_eq(depth_of(&pair->depot, "ORDERS"), 5 + doubt.stored);
}

static void expect_recovery(struct pair *pair)
{
    proxy_mend(pair->proxy);
    pair_expect_all(pair);
    ASSERT_LACKS(daemon_log(&pair->shop), "restored or rebuilt");
    pair_stop(pair);
}

static const struct doubt doubts[] = {{0, 25}, {25, 0}, {25, 25}};

TEST_EACH(a_dropped_link_neither_loses_nor_repeats, doubts)
{
    struct pair pair = pair_start("");
    cast_doubt(&pair, doubts[_i]);
    expect_recovery(&pair);
}

TEST(a_link_that_keeps_dropping_in_mid_batch_neither_loses_nor_repeats)
{
    struct pair pair = pair_start("");
    pair_put_orders(&pair, 900);
    proxy_ration(pair.proxy, 23456); /* The handshake, one whole TLS record, and a part. */
    mqsc(&pair.shop, "START CHANNEL(" PAIR_CHANNEL ")");
    pair_take_orders(&pair, 900);
    ck_assert_uint_gt(proxy_connection_count(pair.proxy), 4);
    proxy_ration(pair.proxy, 0);
    expect_recovery(&pair);
}

/* Fills the journal until a checkpoint holds all that has happened so far. */
static void force_checkpoint(const struct daemon *daemon)
{
    long long index = status_number(daemon, "journal", "committed");
    while (status_number(daemon, "journal", "checkpointed") < index)
        output_of("printf '%%070000d\\n' 0 | ferry put -m %s SCRAP", daemon->name);
}

static const struct {
    bool kills_shop, kills_depot, has_checkpoint;
} crashes[] = {
    {true, false, false}, {true, false, true}, {false, true, false},
    {false, true, true},  {true, true, false},
};

static void crash(struct daemon *daemon, bool has_checkpoint)
{
    if (has_checkpoint)
        force_checkpoint(daemon);
    else
        ck_assert_int_eq(status_number(daemon, "journal", "checkpointed"), 0);
    daemon_kill(daemon);
    daemon_resume(daemon);
}

TEST_EACH(a_kill_with_batches_in_doubt_neither_loses_nor_repeats, crashes)
{
    struct pair pair = pair_start(crashes[_i].has_checkpoint ? "checkpoint = 64K" : "");
    cast_doubt(&pair, mixed);
    if (crashes[_i].kills_shop)
        crash(&pair.shop, crashes[_i].has_checkpoint);
    if (crashes[_i].kills_depot)
        crash(&pair.depot, crashes[_i].has_checkpoint);
    ck_assert_str_eq(pair_status(&pair.shop, "INDOUBT"), "YES");
    expect_recovery(&pair);
}

static void (*const endings[])(struct daemon *) = {daemon_stop, daemon_kill};

/* A ration keeps the backlog from crossing before the daemons have been ended in its midst. */
TEST_EACH(ending_either_end_under_load_neither_loses_nor_repeats, endings)
{
    struct pair pair = pair_start("checkpoint = 64K");
    pair_put_orders(&pair, 4000);
    proxy_ration(pair.proxy, 40000);
    mqsc(&pair.shop, "START CHANNEL(" PAIR_CHANNEL ")");
    for (int round = 0; round < 4; round++) {
        struct daemon *victim = round % 2 == 0 ? &pair.shop : &pair.depot;
        size_t carried_bytes = proxy_recorded_bytes(pair.proxy, PROXY_OUTWARD);
        AWAIT(proxy_recorded_bytes(pair.proxy, PROXY_OUTWARD) > carried_bytes + 5000);
        endings[_i](victim);
        daemon_resume(victim);
        pair_put_orders(&pair, 500);
    }
    proxy_ration(pair.proxy, 0);
    expect_recovery(&pair);
}

TEST(a_channel_in_doubt_cannot_be_deleted)
{
    struct pair pair = pair_start("");
    cast_doubt(&pair, mixed);
    mqsc(&pair.shop, "STOP CHANNEL(" PAIR_CHANNEL ")");
    ASSERT_CONTAINS(try_mqsc(&pair.shop, "DELETE CHANNEL(" PAIR_CHANNEL ")").out, "in doubt");
    daemon_stop(&pair.shop);
    daemon_resume(&pair.shop);
    ASSERT_CONTAINS(try_mqsc(&pair.shop, "DELETE CHANNEL(" PAIR_CHANNEL ")").out, "in doubt");
    mqsc(&pair.shop, "START CHANNEL(" PAIR_CHANNEL ")");
    expect_recovery(&pair);
}

static void redirect(const struct pair *pair, int port)
{
    mqsc(&pair->shop, "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(SDR) CONNAME('127.0.0.1(%d)')",
         port);
}

TEST(only_the_queue_manager_that_was_sent_a_batch_may_settle_it)
{
    struct pair pair = pair_start("");
    int port = free_port();
    struct daemon annex = pair_start_receiver("ANNEX", port, "");
    daemon_trust(&annex, &pair.shop);
    daemon_trust(&pair.shop, &annex);
    cast_doubt(&pair, mixed);
    crash(&pair.shop, false);

    redirect(&pair, port);
    pair_await_log(&pair.shop, "ANNEX answered");
    ASSERT_CONTAINS(daemon_log(&pair.shop), "in doubt with DEPOT");
    redirect(&pair, proxy_port(pair.proxy));
    expect_recovery(&pair);
    daemon_stop(&annex);
}

static void rebuild(struct pair *pair, struct daemon *daemon)
{
    daemon_kill(daemon);
    output_of("rm -r home/%s", daemon->name);
    daemon_resume(daemon);
    daemon_trust(&pair->shop, &pair->depot);
    daemon_trust(&pair->depot, &pair->shop);
    proxy_mend(pair->proxy);
}

TEST(a_rebuilt_receiver_is_sent_all_that_was_not_confirmed)
{
    struct pair pair = pair_start("");
    cast_doubt(&pair, mixed);
    rebuild(&pair, &pair.depot);
    pair.orders_taken = 5; /* Only the old DEPOT held these. */
    pair_expect_all(&pair);
    ASSERT_CONTAINS(daemon_log(&pair.shop), "restored or rebuilt");
    pair_stop(&pair);
}

TEST(a_rebuilt_sender_starts_afresh)
{
    struct pair pair = pair_start("");
    cast_doubt(&pair, mixed);
    rebuild(&pair, &pair.shop);
    pair.orders_put = 5 + mixed.stored; /* Only the old SHOP held the rest. */
    pair_put_orders(&pair, 25);
    pair_run(&pair);
    ASSERT_CONTAINS(daemon_log(&pair.depot), "SHOP has been rebuilt");
    expect_recovery(&pair);
}

TEST(a_restored_receiver_loses_only_what_came_after_its_copy)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    pair_expect_all(&pair);
    daemon_stop(&pair.depot);
    output_of("cp -a home/DEPOT copy");
    daemon_resume(&pair.depot);
    pair_put_orders(&pair, 25);
    pair_expect_all(&pair);

    daemon_stop(&pair.depot);
    output_of("rm -r home/DEPOT && mv copy home/DEPOT");
    daemon_resume(&pair.depot);
    pair_put_orders(&pair, 25);
    pair_expect_all(&pair);
    ASSERT_CONTAINS(daemon_log(&pair.shop), "restored or rebuilt");
    pair_stop(&pair);
}

TEST(a_restored_sender_repeats_only_what_its_copy_held)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    pair_expect_all(&pair);
    mqsc(&pair.shop, STOP_CHANNEL);
    pair_put_orders(&pair, 3);
    daemon_stop(&pair.shop);
    output_of("cp -a home/SHOP copy");
    daemon_resume(&pair.shop);
    pair_run(&pair);
    pair_put_orders(&pair, 25);
    pair_expect_all(&pair);

    daemon_stop(&pair.shop);
    output_of("rm -r home/SHOP && mv copy home/SHOP");
    daemon_resume(&pair.shop);
    pair.orders_put = 4;
    pair.orders_taken = 1;
    pair_run(&pair);
    pair_put_orders(&pair, 40);
    pair_expect_all(&pair);
    ASSERT_CONTAINS(daemon_log(&pair.shop), "restored or rebuilt");
    pair_stop(&pair);
}

/* It holds batches with the very numbers that the new epoch uses. */
TEST(a_stale_connection_that_comes_back_to_life_stores_nothing)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    pair_expect_all(&pair);
    proxy_freeze(pair.proxy);
    pair_put_orders(&pair, 25);
    AWAIT(depth_of(&pair.shop, "DEPOT") == 0);
    mqsc(&pair.shop, STOP_CHANNEL " MODE(FORCE)\n" ALTER_SENDER "MAXRATE(20)");
    pair_run(&pair);
    pair_await_log(&pair.depot, "the sender has connected again");
    proxy_thaw(pair.proxy);
    mqsc(&pair.shop, ALTER_SENDER "MAXRATE(NOLIMIT)");
    expect_recovery(&pair);
}

TEST(a_link_that_swallows_batches_does_not_stay_running)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    proxy_freeze(pair.proxy);
    pair_put_orders(&pair, 5);
    AWAIT(strtol(pair_status(&pair.shop, "SILENCE"), NULL, 10) >= 2);
    ck_assert_int_ge(strtol(pair_status(&pair.shop, "MSGAGE"), NULL, 10), 1);
    ck_assert_str_eq(pair_status(&pair.shop, "MSGS"), "0");
    pair_await_log(&pair.shop, "neither confirms nor answers");
    expect_recovery(&pair);
}

static const char *const stops[] = {STOP_CHANNEL, STOP_CHANNEL " MODE(FORCE)"};

TEST_EACH(a_stop_finishes_though_the_partner_never_answers, stops)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    proxy_freeze(pair.proxy);
    pair_put_orders(&pair, 5);
    pair_await_status(&pair.shop, "INDOUBT", "YES");
    ASSERT_CONTAINS(mqsc(&pair.shop, "%s\nDISPLAY CHSTATUS(*)", stops[_i]),
                    _i == 0 ? "STATUS(STOPPING)" : "STATUS(STOPPED)");
    pair_await_status(&pair.shop, "STATUS", "STOPPED");
    mqsc(&pair.shop, START_CHANNEL);
    expect_recovery(&pair);
}

static const struct {
    const char *speed, *arrivals;
    bool restarts;
} fast_cases[] = {{"FAST", "stored\nswallowed\nlast\n", false},
                  {"FAST", "last\n", true},
                  {"NORMAL", "swallowed\nlast\n", true}};

TEST_EACH(fast_messages_are_never_repeated_and_lost_only_with_the_receiver, fast_cases)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, ALTER_RECEIVER "NPMSPEED(%s)", fast_cases[_i].speed);
    pair_run(&pair);
    ck_assert_str_eq(pair_status(&pair.shop, "NPMSPEED"), fast_cases[_i].speed);
    long long journalled = status_number(&pair.shop, "journal", "appended") +
                           status_number(&pair.depot, "journal", "appended");
    proxy_swallow(pair.proxy, PROXY_HOMEWARD);
    output_of("ferry put -m SHOP ORDERS --non-persistent stored");
    AWAIT(depth_of(&pair.depot, "ORDERS") == 1);
    proxy_swallow(pair.proxy, PROXY_OUTWARD);
    output_of("ferry put -m SHOP ORDERS --non-persistent swallowed");
    AWAIT(proxy_swallowed_bytes(pair.proxy, PROXY_OUTWARD) > 100);
    ck_assert_int_eq(status_number(&pair.shop, "journal", "appended") +
                             status_number(&pair.depot, "journal", "appended") ==
                         journalled,
                     _i < 2);
    proxy_break(pair.proxy);
    if (fast_cases[_i].restarts) {
        daemon_stop(&pair.depot);
        daemon_resume(&pair.depot);
    }
    proxy_mend(pair.proxy);
    output_of("ferry put -m SHOP ORDERS last");
    AWAIT(depth_of(&pair.shop, "DEPOT") == 0 &&
          text_equal(pair_status(&pair.shop, "INDOUBT"), "NO"));
    ck_assert_str_eq(output_of("ferry get -m DEPOT ORDERS"), fast_cases[_i].arrivals);
    expect_recovery(&pair);
}
