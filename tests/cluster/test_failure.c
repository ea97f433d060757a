/* Hosts and name servers that die. */
#include "base/text.h"
#include "tests/support/checker.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/league.h"

#include <signal.h>
#include <stdlib.h>

enum { MOST_A_ROUND = 300, GETS_A_COMMIT = 1000 };

struct league {
    struct node hub, till, east, west;
    struct checker *checker;
};

static struct league start(void)
{
    struct league league = {.hub = league_start_name_server("HUB", ""),
                            .checker = checker_new(20000)};
    league.east = league_join(&league.hub, "EAST", "BATCHSZ(5)", SHARED_ORDERS);
    league.west = league_join(&league.hub, "WEST", "BATCHSZ(5)", SHARED_ORDERS);
    league.till = league_join(&league.hub, "TILL", "", "");
    AWAIT_QUEUE(league.till, "EAST", "ORDERS", "UP");
    AWAIT_QUEUE(league.till, "WEST", "ORDERS", "UP");
    AWAIT_FACT(league.east, "TILL", "state", "UP");
    AWAIT_FACT(league.west, "TILL", "state", "UP");
    return league;
}

static struct queue_handle open_orders(const struct league *league, MQLONG binding)
{
    return mq_open(mq_connect(&league->till.daemon), "ORDERS", MQOO_OUTPUT | binding);
}

/* In one unit of work, and then disconnects. Returns how many were sent towards EAST. */
static int put_through(struct league *league, struct queue_handle orders, int count)
{
    uint32_t unit = checker_begin(league->checker);
    int eastward = 0;
    for (int i = 0; i < count; i++) {
        struct letter letter = letter_of("");
        letter.length = 16;
        letter.md.MsgFlags = MQMF_SEGMENTATION_ALLOWED;
        letter.pmo.Options |= MQPMO_SYNCPOINT;
        checker_put(league->checker, unit, CHECKER_UNORDERED, (uint8_t *)letter.body, 16);
        ASSERT_REASON(try_put(orders, &letter), MQRC_NONE);
        eastward += letter.pmo.ResolvedQMgrName[0] == 'E';
    }
    mq_disconnect(orders.connection);
    checker_settle(league->checker, unit, CHECKER_DONE);
    return eastward;
}

static int put_orders(struct league *league, int count, MQLONG binding)
{
    return put_through(league, open_orders(league, binding), count);
}

static void take_orders(struct league *league, const struct node *host)
{
    struct queue_handle orders = mq_open(mq_connect(&host->daemon), "ORDERS", MQOO_INPUT_SHARED);
    uint32_t unit = checker_begin(league->checker);
    for (int count = 1;; count++) {
        struct letter letter = letter_of("");
        letter.gmo.Options |= MQGMO_SYNCPOINT;
        MQLONG reason = try_get(orders, &letter);
        if (reason == MQRC_NO_MSG_AVAILABLE)
            break;
        ASSERT_REASON(reason, MQRC_NONE);
        if (count % GETS_A_COMMIT == 0)
            mq_commit(orders.connection);
        ck_assert_int_eq(letter.md.MsgFlags, MQMF_SEGMENTATION_ALLOWED);
        checker_got(league->checker, unit, span_of(letter.body, (size_t)letter.length));
    }
    mq_disconnect(orders.connection);
    checker_settle(league->checker, unit, CHECKER_DONE);
}

static bool has_sent_all(void)
{
    return shell("ferry cluster status --json -m TILL >status && "
                 "! grep -qE '\"(waiting|in_doubt)\": [1-9]' status")
               .status == 0;
}

static void finish(struct league *league, uint32_t count)
{
    AWAIT(has_sent_all());
    take_orders(league, &league->east);
    take_orders(league, &league->west);
    struct checker_verdict verdict = checker_judge(league->checker);
    ck_assert_msg(verdict.finding == CHECKER_SOUND, "%s", verdict.text);
    ck_assert_uint_eq(verdict.delivered, count);
    checker_free(league->checker);
    daemon_stop(&league->till.daemon);
    daemon_stop(&league->east.daemon);
    daemon_stop(&league->west.daemon);
    daemon_stop(&league->hub.daemon);
}

/* A frozen host confirms nothing, so its credit's worth is in doubt and the rest waits. */
TEST(what_waits_for_a_dead_host_moves_unless_it_is_bound_or_in_doubt)
{
    struct league league = start();
    put_orders(&league, 2, 0);
    AWAIT_FACT(league.till, "EAST", "sent", "1");
    mqsc(&league.west.daemon, "SUSPEND QMGR CLUSTER(C)");
    AWAIT_FACT(league.till, "WEST", "state", "SUSPENDED");
    struct queue_handle bound = open_orders(&league, MQOO_BIND_ON_OPEN);
    kill(league.east.daemon.process, SIGSTOP);
    ck_assert_int_eq(put_orders(&league, 400, 0), 400);
    ck_assert_int_eq(put_through(&league, bound, 7), 7);
    AWAIT_FACT(league.till, "EAST", "state", "DOWN");
    long in_doubt = strtol(league_fact(&league.till.daemon, "EAST", "in_doubt"), NULL, 10);
    ck_assert_int_gt(in_doubt, 0);
    ck_assert_int_eq(depth_of(&league.west.daemon, "ORDERS"), 1);

    daemon_kill(&league.east.daemon);
    daemon_kill(&league.till.daemon);
    daemon_resume(&league.till.daemon);
    mqsc(&league.west.daemon, "RESUME QMGR CLUSTER(C)");
    AWAIT(depth_of(&league.west.daemon, "ORDERS") == 401 - in_doubt);
    ck_assert_str_eq(league_fact(&league.till.daemon, "EAST", "waiting"), "7");
    const char *why = output_of("ferry why -m TILL ORDERS");
    ASSERT_CONTAINS(why, format("%ld messages for EAST are in doubt", in_doubt));
    ASSERT_CONTAINS(why, "7 messages for EAST wait");
    ck_assert_int_eq(put_orders(&league, 10, 0) + put_orders(&league, 1, MQOO_BIND_ON_OPEN), 0);
    daemon_resume(&league.east.daemon);
    finish(&league, 420);
}

TEST(what_waits_for_a_full_host_moves_even_to_the_queue_at_home)
{
    struct league league = start();
    mqsc(&league.east.daemon, "ALTER QLOCAL(ORDERS) MAXDEPTH(10)");
    mqsc(&league.west.daemon, "SUSPEND QMGR CLUSTER(C)");
    AWAIT_FACT(league.till, "WEST", "state", "SUSPENDED");
    ck_assert_int_eq(put_orders(&league, 300, 0), 300);
    AWAIT_FACT(league.till, "EAST", "channel_state", "PAUSED");
    mqsc(&league.till.daemon, SHARED_ORDERS);
    AWAIT_FACT(league.till, "EAST", "waiting", "0");
    ck_assert_int_gt(depth_of(&league.till.daemon, "ORDERS"), 0);
    take_orders(&league, &league.till);
    mqsc(&league.east.daemon, "ALTER QLOCAL(ORDERS) MAXDEPTH(999)");
    finish(&league, 300);
}

TEST(traffic_outlives_the_name_server_and_a_host)
{
    struct league league = start();
    daemon_kill(&league.hub.daemon);
    daemon_kill(&league.till.daemon);
    daemon_resume(&league.till.daemon);
    ck_assert_int_gt(put_orders(&league, 600, 0), 0);
    daemon_kill(&league.east.daemon);
    put_orders(&league, 200, 0);
    AWAIT_FACT(league.till, "EAST", "state", "DOWN");
    ck_assert_int_eq(put_orders(&league, 10, 0), 0);
    AWAIT_FACT(league.till, "EAST", "waiting", "0");
    ASSERT_CONTAINS(shell("ferry put -m TILL LATE x").err, "2189");
    ASSERT_CONTAINS(try_mqsc(&league.till.daemon, "REFRESH CLUSTER(C)").out, "is kept");

    mqsc(&league.west.daemon, "DEFINE QLOCAL(LATE) CLUSTER(C)");
    daemon_resume(&league.east.daemon);
    daemon_resume(&league.hub.daemon);
    AWAIT_QUEUE(league.till, "WEST", "LATE", "UP");
    AWAIT_FACT(league.till, "EAST", "state", "UP");
    finish(&league, 810);
}

static void put_for(struct league *league, const char *member, int count)
{
    MQOD object = object_at(member, "ORDERS");
    struct queue_handle orders;
    ASSERT_REASON(try_open(mq_connect(&league->till.daemon), &object, MQOO_OUTPUT, &orders),
                  MQRC_NONE);
    put_through(league, orders, count);
}

static void check_messages_for_a_removed_member(struct league *league)
{
    const struct daemon *till = &league->till.daemon;
    put_for(league, "EAST", 3);
    mqsc(till, "STOP CHANNEL(TO.EAST)");
    ASSERT_CONTAINS(try_mqsc(till, "DELETE CHANNEL(TO.EAST)").out, "which it would strand");
    mqsc(till, "START CHANNEL(TO.EAST)");
    daemon_resume(&league->hub.daemon);
    mqsc(&league->hub.daemon, "RESET CLUSTER(C) QMNAME(EAST) ACTION(FORCEREMOVE)");
    AWAIT_FACT(league->till, "EAST", "state", "REMOVED");
    ck_assert_str_eq(league_fact(till, "EAST", "waiting"), "3");
    ASSERT_CONTAINS(output_of("ferry why -m TILL ORDERS"), "3 messages for EAST wait");
    mqsc(&league->hub.daemon, "RESET CLUSTER(C) QMNAME(EAST) ACTION(READMIT)");
    AWAIT_FACT(league->till, "EAST", "state", "LEFT");
    daemon_resume(&league->east.daemon);
}

TEST(a_handle_binds_to_a_live_host_and_what_is_bound_is_never_stranded)
{
    struct league league = start();
    mqsc(&league.east.daemon, "ALTER QLOCAL(ORDERS) CLWLPRTY(1)");
    AWAIT(text_equal(league_queue_fact(&league.till.daemon, "EAST", "ORDERS", "priority"), "1"));
    daemon_kill(&league.hub.daemon);
    daemon_kill(&league.east.daemon);
    ck_assert_int_eq(put_orders(&league, 2, MQOO_BIND_ON_OPEN), 0);
    AWAIT(has_sent_all());
    check_messages_for_a_removed_member(&league);

    mqsc(&league.till.daemon, "STOP CHANNEL(TO.WEST)");
    put_for(&league, "WEST", 4);
    mqsc(&league.west.daemon, "DEFINE CHANNEL(NEW.WEST) CHLTYPE(CLUSRCVR) LIKE(TO.WEST)\n"
                              "ALTER CHANNEL(TO.WEST) CLUSTER(' ')");
    AWAIT(depth_of(&league.west.daemon, "ORDERS") == 6);
    finish(&league, 9);
}

/* TILL hears of it before the next open, since a handle that is bound to EAST would fail. */
static void remove_and_readmit_east(const struct league *league, long round)
{
    mqsc(&league->hub.daemon,
         "RESET CLUSTER(C) QMNAME(EAST) ACTION(FORCEREMOVE)\n"
         "RESET CLUSTER(C) QMNAME(EAST) ACTION(READMIT)\nDEFINE QLOCAL(AFTER.%ld) CLUSTER(C)",
         round);
    AWAIT(strstr(output_of("ferry cluster status -m TILL"), "no name server") == NULL);
    AWAIT(league_queue_fact(&league->till.daemon, "HUB", format("AFTER.%ld", round), "state")[0] !=
          '\0');
}

/* Each kill comes while the last messages are still being sent, or moved. */
TEST(random_kills_lose_and_repeat_nothing)
{
    unsigned seed = (unsigned)number_from_environment("SEED", 1);
    long rounds = number_from_environment("ROUNDS", 8);
    struct league league = start();
    struct daemon *till = &league.till.daemon;
    struct daemon *all[] = {&league.hub.daemon, &league.east.daemon, &league.west.daemon, till};
    uint32_t total = 0;
    checker_free(league.checker);
    league.checker = checker_new((uint32_t)rounds * MOST_A_ROUND + 10);
    for (long round = 0; round < rounds; round++) {
        int count = 1 + rand_r(&seed) % MOST_A_ROUND;
        put_orders(&league, count, rand_r(&seed) % 4 == 0 ? MQOO_BIND_ON_OPEN : 0);
        total += (uint32_t)count;
        for (size_t i = 0; i < QM_COUNT(all); i++)
            if (all[i]->process != 0 && rand_r(&seed) % 3 == 0)
                daemon_kill(all[i]);
        for (size_t i = 0; i < QM_COUNT(all); i++)
            if (all[i]->process == 0 &&
                (all[i] == till || rand_r(&seed) % 2 == 0 || round == rounds - 1))
                daemon_resume(all[i]);
        int meddling = rand_r(&seed) % 6;
        if (meddling == 0 && league.hub.daemon.process != 0)
            remove_and_readmit_east(&league, round);
        else if (meddling == 1)
            try_mqsc(till, "REFRESH CLUSTER(C)\nREFRESH CLUSTER(C)");
    }
    finish(&league, total);
}
