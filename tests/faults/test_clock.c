/* The wall clock jumps. Expiry follows it, and waits do not. */
#include "tests/faults/rig/sabotage.h"
#include "tests/support/scenes/pair.h"

enum { HOUR_SECONDS = 3600, HOUR_TENTHS = 36000 };

static void put_for_hours(struct queue_handle queue, const char *text, MQLONG hours)
{
    struct letter letter = letter_of(text);
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.md.Expiry = hours * HOUR_TENTHS;
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
}

TEST(only_what_a_jump_passes_expires_and_a_start_in_the_past_loses_nothing)
{
    struct sabotage *orders = sabotage_prepare("QM");
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)");
    struct queue_handle queue = mq_open(mq_connect(&daemon), "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_for_hours(queue, "brief", 1);
    put_for_hours(queue, "first", 3);
    put_for_hours(queue, "second", 3);
    orders->wall_offset_seconds = 2 * HOUR_SECONDS;
    ck_assert_str_eq(get_text(queue, 0), "first");
    orders->wall_offset_seconds = -1000 * HOUR_SECONDS;
    put_text(queue, "third", 0);
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    ck_assert_str_eq(output_of("ferry get -m QM A"), "second\nthird\n");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(A)", "CURDEPTH"), "0");
    daemon_stop(&daemon);
}

TEST(waits_and_channels_ignore_jumps_and_expiry_crosses_between_clocks_that_differ)
{
    struct sabotage *orders = sabotage_prepare("DEPOT");
    struct pair pair = pair_start("");
    pair_run(&pair);
    pid_t patient = spawn("exec ferry get -m DEPOT ORDERS --wait 50 --count 1 >got");
    pid_t hasty = spawn("exec ferry get -m DEPOT SCRAP --wait 1");
    AWAIT(strcmp(shown(&pair.depot, "QLOCAL(ORDERS)", "IPPROCS"), "1") == 0);
    orders->wall_offset_seconds = -100 * HOUR_SECONDS;
    ck_assert_int_eq(await_exit(hasty), 0);

    orders->wall_offset_seconds = 100 * HOUR_SECONDS;
    ck_assert_str_eq(pair_status(&pair.depot, "STATUS"), "RUNNING");
    put_for_hours(mq_open(mq_connect(&pair.shop), "ORDERS", MQOO_OUTPUT), "fresh", 1);
    ck_assert_int_eq(await_exit(patient), 0);
    ck_assert_str_eq(read_file("got"), "fresh\n");
    ck_assert_uint_eq(proxy_connection_count(pair.proxy), 1);
    pair_stop(&pair);
}
