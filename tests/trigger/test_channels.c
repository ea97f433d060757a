/* Transmission queues that trigger their channels. */
#include "base/text.h"
#include "tests/support/scenes/pair.h"

#define TRIGGERED "ALTER QLOCAL(DEPOT) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ) "

static const char *const namings[] = {
    TRIGGERED "TRIGDATA(" PAIR_CHANNEL ")",
    TRIGGERED,
    "DEFINE PROCESS(P) USERDATA(" PAIR_CHANNEL ")\n" TRIGGERED "PROCESS(P)",
    TRIGGERED "TRIGTYPE(EVERY)",
    TRIGGERED "TRIGTYPE(DEPTH) TRIGDPTH(3)",
    "ALTER QLOCAL(DEPOT) TRIGGER INITQ(SCRAP)\nSTART CHINIT INITQ(SCRAP)",
};

/* The daemon's trigger monitor is on, and must leave these initiation queues alone. */
TEST_EACH(a_put_starts_the_channel, namings)
{
    struct pair pair = pair_start("quiesce = 0\n[trigger]\nmonitor = on");
    mqsc(&pair.shop, "%s", namings[_i]);
    ck_assert_str_eq(pair_status(&pair.shop, "STATUS"), "");
    pair_put_orders(&pair, 3);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(runmqchi_has_another_queue_served)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, "ALTER QLOCAL(DEPOT) TRIGGER INITQ(SCRAP)");
    pair_put_orders(&pair, 1);
    pid_t initiator = spawn("exec runmqchi -m SHOP -q SCRAP >initiator.out");
    pair_expect_all(&pair);
    pair_stop(&pair);
    ck_assert_int_eq(await_exit(initiator), 0);
}

TEST(a_stopped_channel_stays_stopped)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, TRIGGERED "\nSTOP CHANNEL(" PAIR_CHANNEL ")");
    pair_put_orders(&pair, 1);
    AWAIT(depth_of(&pair.shop, "SYSTEM.CHANNEL.INITQ") == 0);
    ck_assert_str_eq(pair_status(&pair.shop, "STATUS"), "STOPPED");
    pair_run(&pair);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(a_script_starts_its_initiator_at_each_start_and_what_waits_is_sent)
{
    struct pair pair = pair_start("");
    daemon_stop(&pair.shop);
    write_file("SHOP.mqsc", format("%s\nSTART CHINIT INITQ(SCRAP)\n", read_file("SHOP.mqsc")));
    daemon_resume(&pair.shop);
    mqsc(&pair.shop, "ALTER QLOCAL(DEPOT) TRIGGER INITQ(SCRAP)\nALTER QLOCAL(SCRAP) MAXDEPTH(0)");
    pair_put_orders(&pair, 2);
    mqsc(&pair.shop, "ALTER QLOCAL(SCRAP) MAXDEPTH(9)");
    ck_assert_str_eq(pair_status(&pair.shop, "STATUS"), "");
    daemon_kill(&pair.shop);
    daemon_resume(&pair.shop);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(what_names_no_channel_or_queue_is_refused)
{
    struct daemon shop = pair_start_sender(free_port(), "");
    ASSERT_CONTAINS(try_mqsc(&shop, "START CHINIT INITQ(ORDERS)").out, "must name a local queue");
    mqsc(&shop, "START CHINIT\nALTER QMGR DEADQ(SCRAP)\n" TRIGGERED "TRIGDATA(NOWHERE)");
    output_of("ferry put -m SHOP ORDERS one");
    AWAIT(depth_of(&shop, "SCRAP") == 1);
    ASSERT_CONTAINS(daemon_log(&shop), "DEPOT has no sender channel named NOWHERE");
    daemon_stop(&shop);
}
