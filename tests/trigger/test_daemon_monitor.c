/* What only the daemon's own monitor does: its cap, its back-off and its settings. */
#include "base/text.h"
#include "tests/support/scenes/workshop.h"

#define MONITOR "[trigger]\nmonitor = on\n"

static void await_log(const struct workshop *workshop, const char *text)
{
    AWAIT(strstr(daemon_log(&workshop->daemon), text) != NULL);
}

static bool is_served(const struct workshop *workshop, const char *queue)
{
    return text_equal(shown(&workshop->daemon, format("QLOCAL(%s)", queue), "IPPROCS"), "1");
}

TEST(no_more_programs_run_at_once_than_the_cap)
{
    struct workshop workshop =
        workshop_start_with(MONITOR "max_running = 3", "TRIGTYPE(EVERY)", WAIT_FOR_GATE TAKE_ONE);
    output_of("ferry put -m QM WORK x x x x x x x");
    AWAIT(workshop_runs() >= 3);
    ASSERT_CONTAINS(output_of("ferry why -m QM WORK"), "already runs 3 programs");
    ck_assert_uint_eq(workshop_runs(), 3);
    write_file("gate", "");
    workshop_await_served("x\nx\nx\nx\nx\nx\nx\n");
    ck_assert_uint_eq(workshop_runs(), 7);
    workshop_stop(&workshop);
}

TEST(a_slow_program_holds_up_no_other_queue)
{
    struct workshop workshop = workshop_start_with(MONITOR, "TRIGTYPE(FIRST)", WAIT_FOR_GATE);
    output_of("ferry put -m QM WORK a");
    AWAIT(workshop_runs() == 1);
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    workshop_stop(&workshop);
}

static const char *const kinds[] = {"TRIGTYPE(FIRST)", "TRIGTYPE(EVERY)",
                                    "TRIGTYPE(DEPTH) TRIGDPTH(2)"};

TEST_EACH(a_failing_program_is_tried_again_after_ever_longer_pauses, kinds)
{
    struct workshop workshop = workshop_start_with(MONITOR, kinds[_i], "exit 3\n");
    output_of("ferry put -m QM WORK x x");
    await_log(&workshop, "sh serve ended with status 3; its program is held back for 250 ms");
    await_log(&workshop, "held back for 500 ms");
    workshop_set_script(_i == 1 ? TAKE_ONE : TAKE_ALL);
    workshop_await_served("x\nx\n");
    workshop_stop(&workshop);
}

TEST(a_program_that_is_killed_is_started_again)
{
    struct workshop workshop = workshop_start_with(
        MONITOR, "TRIGTYPE(EVERY)", "[ -e died ] || { touch died; kill -KILL $$; }\n" TAKE_ONE);
    output_of("ferry put -m QM WORK a");
    workshop_await_served("a\n");
    ck_assert_uint_eq(workshop_runs(), 2);
    workshop_stop(&workshop);
}

TEST(a_program_that_triggers_itself_and_takes_nothing_is_slowed)
{
    struct workshop workshop = workshop_start_with(
        MONITOR, "TRIGTYPE(FIRST)", "ferry get -m QM WORK >/dev/full 2>/dev/null || true\n");
    output_of("ferry put -m QM WORK a");
    AWAIT(workshop_runs() >= 2);
    AWAIT(strstr(output_of("ferry why -m QM WORK"), "holding its program back") != NULL);
    workshop_stop(&workshop);
}

TEST(it_serves_initiation_queues_as_they_come_and_go)
{
    struct workshop workshop = workshop_start_with(MONITOR, "TRIGTYPE(FIRST)", TAKE_ALL);
    mqsc(&workshop.daemon, "ALTER QLOCAL(WORK) INITQ(LATER)");
    output_of("ferry put -m QM WORK a");
    mqsc(&workshop.daemon, "DEFINE QLOCAL(LATER)");
    workshop_await_served("a\n");
    mqsc(&workshop.daemon, "ALTER QLOCAL(LATER) GET(DISABLED)");
    output_of("ferry put -m QM WORK b");
    mqsc(&workshop.daemon, "ALTER QLOCAL(LATER) GET(ENABLED)");
    workshop_await_served("a\nb\n");
    mqsc(&workshop.daemon, "ALTER QLOCAL(WORK) INITQ(STARTS)\nDELETE QLOCAL(LATER)");
    workshop_stop(&workshop);
}

TEST(a_slip_in_an_initq_loses_no_persistent_message)
{
    struct workshop workshop = workshop_start_with(MONITOR, "TRIGTYPE(FIRST)", TAKE_ALL);
    mqsc(&workshop.daemon, "DEFINE QLOCAL(ORDERS)\nALTER QLOCAL(WORK) INITQ(ORDERS)");
    output_of("ferry put -m QM ORDERS one two; ferry put -m QM WORK a");
    workshop_await_served("a\n");
    await_log(&workshop, "passed over a message: it is no trigger message, and QM has no DEADQ");
    daemon_kill(&workshop.daemon);
    daemon_resume(&workshop.daemon);
    mqsc(&workshop.daemon, "ALTER QLOCAL(WORK) INITQ(STARTS)");
    ck_assert_str_eq(output_of("ferry get -m QM ORDERS"), "one\ntwo\n");
    workshop_stop(&workshop);
}

TEST(it_can_be_kept_to_certain_queues)
{
    struct workshop workshop =
        workshop_start_with(MONITOR "queues = DEAD, OTHER", "TRIGTYPE(FIRST)", TAKE_ALL);
    ck_assert(is_served(&workshop, "DEAD"));
    ck_assert(!is_served(&workshop, "STARTS"));
    workshop_stop(&workshop);
}

TEST(a_bad_setting_is_refused)
{
    static const char *const settings[][2] = {{"monitor = perhaps", "perhaps"},
                                              {"max_running = 0", "max_running"},
                                              {"queues = A+B", "cannot name a queue"},
                                              {"queues = SYSTEM.CHANNEL.INITQ", "starts channels"}};
    for (size_t i = 0; i < QM_COUNT(settings); i++) {
        write_file("qm.ini", format("[trigger]\n%s\n", settings[i][0]));
        struct ran ran = shell("ferry run QM --config qm.ini");
        ck_assert_int_eq(ran.status, 1);
        ASSERT_CONTAINS(ran.err, settings[i][1]);
    }
}

TEST(apply_turns_it_on_raises_its_cap_and_turns_it_off)
{
    struct workshop workshop = workshop_start_with("", "TRIGTYPE(EVERY)", WAIT_FOR_GATE TAKE_ONE);
    const char *settings = read_file("QM.ini");
    const char *initq = shown(&workshop.daemon, "QLOCAL(WORK)", "INITQ");
    write_file("QM.ini", format("%s" MONITOR "max_running = 1\n", settings));
    output_of("ferry apply -m QM");
    AWAIT(is_served(&workshop, initq));
    output_of("ferry put -m QM WORK x x x");
    AWAIT(workshop_runs() == 1);
    ASSERT_CONTAINS(output_of("ferry why -m QM WORK"), "already runs 1 program");

    write_file("QM.ini", format("%s" MONITOR "max_running = 3\n", settings));
    output_of("ferry apply -m QM");
    AWAIT(workshop_runs() == 3);

    write_file("QM.ini", settings);
    output_of("ferry apply -m QM");
    AWAIT(!is_served(&workshop, initq));
    write_file("gate", "");
    workshop_await_served("x\nx\nx\n");
    workshop_stop(&workshop);
}
