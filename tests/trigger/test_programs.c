/* Each kind of trigger and each condition, with real programs, under both monitors. */
#include "base/text.h"
#include "tests/support/scenes/workshop.h"

#include <signal.h>
#include <unistd.h>

#define SET_TRIGGER "echo 'ALTER QLOCAL(WORK) TRIGGER' | ferry mqsc -m QM >/dev/null\n"

static void put_together(const struct workshop *workshop, int count, void (*end)(MQHCONN))
{
    struct queue_handle work = mq_open(mq_connect(&workshop->daemon), "WORK", MQOO_OUTPUT);
    size_t runs = workshop_runs();
    for (int i = 1; i <= count; i++)
        put_text(work, format("%d", i), MQPMO_SYNCPOINT);
    ck_assert_uint_eq(workshop_settled_runs(), runs);
    end(work.connection);
    mq_disconnect(work.connection);
}

static bool has_trigger_on(const struct workshop *workshop)
{
    return strstr(mqsc(&workshop->daemon, "DISPLAY QLOCAL(WORK) TRIGGER"), "NOTRIGGER") == NULL;
}

TEST_MONITORS(first_starts_one_program_for_many_messages)
{
    struct workshop workshop = workshop_start(_i, "TRIGTYPE(FIRST)", TAKE_ALL);
    put_together(&workshop, 3, mq_commit);
    workshop_await_served("1\n2\n3\n");
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    put_together(&workshop, 1, mq_back_out);
    ck_assert_uint_eq(workshop_settled_runs(), 2);
    workshop_stop(&workshop);
}

TEST_MONITORS(first_starts_it_again_for_what_it_leaves)
{
    struct workshop workshop = workshop_start(_i, "TRIGTYPE(FIRST)", TAKE_ONE);
    put_together(&workshop, 3, mq_commit);
    workshop_await_served("1\n2\n3\n");
    ck_assert_uint_eq(workshop_settled_runs(), 3);
    workshop_stop(&workshop);
}

TEST_MONITORS(first_triggers_on_a_later_put_only_after_trigint)
{
    struct workshop workshop = workshop_start(_i, "TRIGTYPE(FIRST)", "");
    output_of("ferry put -m QM WORK 1; ferry put -m QM WORK 2");
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    mqsc(&workshop.daemon, "ALTER QMGR TRIGINT(0)");
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    output_of("ferry put -m QM WORK 3");
    AWAIT(workshop_runs() == 2);
    workshop_stop(&workshop);
}

TEST_MONITORS(every_starts_a_program_for_each_committed_message)
{
    struct workshop workshop = workshop_start(_i, "TRIGTYPE(EVERY)", TAKE_ONE);
    put_together(&workshop, 2, mq_back_out);
    ck_assert_uint_eq(workshop_settled_runs(), 0);
    struct queue_handle idle = mq_open(mq_connect(&workshop.daemon), "WORK", MQOO_INPUT_SHARED);
    put_together(&workshop, 3, mq_commit);
    workshop_await_served("1\n2\n3\n");
    mq_disconnect(idle.connection);
    ck_assert_uint_eq(workshop_settled_runs(), 3);
    workshop_stop(&workshop);
}

TEST_MONITORS(every_does_not_trigger_for_what_a_program_leaves)
{
    struct workshop workshop = workshop_start(_i, "TRIGTYPE(EVERY)", "");
    put_together(&workshop, 2, mq_commit);
    AWAIT(workshop_runs() == 2);
    output_of("ferry get -m QM WORK --count 1");
    ck_assert_uint_eq(workshop_settled_runs(), 2);
    workshop_stop(&workshop);
}

TEST_MONITORS(depth_fires_at_its_depth_and_sets_notrigger)
{
    struct workshop workshop = workshop_start(_i, "TRIGTYPE(DEPTH) TRIGDPTH(3)", TAKE_ALL);
    output_of("ferry put -m QM WORK a b");
    ck_assert_uint_eq(workshop_settled_runs(), 0);
    ck_assert(has_trigger_on(&workshop));
    output_of("ferry put -m QM WORK c");
    workshop_await_served("a\nb\nc\n");
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    ck_assert(!has_trigger_on(&workshop));

    output_of("ferry put -m QM WORK d e f g");
    workshop_crash(&workshop, TAKE_ALL);
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    mqsc(&workshop.daemon, "ALTER QLOCAL(WORK) TRIGGER");
    workshop_await_served("a\nb\nc\nd\ne\nf\ng\n");
    workshop_stop(&workshop);
}

TEST_MONITORS(depth_counts_uncommitted_puts_and_fires_even_after_a_back_out)
{
    struct workshop workshop =
        workshop_start(_i, "TRIGTYPE(DEPTH) TRIGDPTH(3)", TAKE_ALL SET_TRIGGER);
    output_of("ferry put -m QM WORK a");
    put_together(&workshop, 2, mq_back_out);
    workshop_await_served("a\n");
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    put_together(&workshop, 3, mq_commit);
    workshop_await_served("a\n1\n2\n3\n");
    workshop_stop(&workshop);
}

static const char *const kinds[] = {"TRIGTYPE(FIRST)", "TRIGTYPE(EVERY)",
                                    "TRIGTYPE(DEPTH) TRIGDPTH(1)"};

TEST_EACH(only_messages_of_trigmpri_or_more_count, kinds)
{
    struct workshop workshop =
        workshop_start(_i % 2, format("%s TRIGMPRI(5)", kinds[_i]), TAKE_ONE);
    output_of("ferry put -m QM WORK --priority 4 low lower");
    ck_assert_uint_eq(workshop_settled_runs(), 0);
    output_of("ferry put -m QM WORK --priority 5 high");
    workshop_await_served("high\n");
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    workshop_stop(&workshop);
}

static const char *const kinds_for_one_program[] = {"TRIGTYPE(FIRST)",
                                                    "TRIGTYPE(DEPTH) TRIGDPTH(2)"};

TEST_EACH(a_reader_holds_the_trigger_off_until_it_leaves, kinds_for_one_program)
{
    struct workshop workshop = workshop_start(BY_RUNMQTRM, kinds_for_one_program[_i], TAKE_ALL);
    struct queue_handle idle = mq_open(mq_connect(&workshop.daemon), "WORK", MQOO_INPUT_SHARED);
    output_of("ferry put -m QM WORK a b c");
    ck_assert_uint_eq(workshop_settled_runs(), 0);
    mq_disconnect(idle.connection);
    workshop_await_served("a\nb\nc\n");
    workshop_stop(&workshop);
}

TEST_EACH(each_obstacle_holds_the_program_back_until_it_is_lifted, kinds)
{
    static const char *const obstacles[][2] = {
        {"ALTER QLOCAL(WORK) NOTRIGGER", "ALTER QLOCAL(WORK) TRIGGER"},
        {"ALTER QLOCAL(WORK) GET(DISABLED)", "ALTER QLOCAL(WORK) GET(ENABLED)"},
        {"DELETE PROCESS(SERVE)", "DEFINE PROCESS(SERVE) APPLICID('sh serve')"},
        {"ALTER QLOCAL(WORK) INITQ(UNDEFINED)", "ALTER QLOCAL(WORK) INITQ(STARTS)"},
        {"ALTER QLOCAL(STARTS) PUT(DISABLED)", "ALTER QLOCAL(STARTS) PUT(ENABLED)"},
        {"ALTER QLOCAL(WORK) TRIGMPRI(9)", "ALTER QLOCAL(WORK) TRIGMPRI(0)"},
    };
    struct workshop workshop = workshop_start((_i + 1) % 2, kinds[_i], TAKE_ALL SET_TRIGGER);
    for (size_t i = 0; i < QM_COUNT(obstacles); i++) {
        mqsc(&workshop.daemon, "%s", obstacles[i][0]);
        output_of("ferry put -m QM WORK job");
        if (strstr(obstacles[i][0], "QLOCAL(STARTS)") == NULL)
            ck_assert_uint_eq(workshop_settled_runs(), i);
        mqsc(&workshop.daemon, "%s", obstacles[i][1]);
        ck_assert_uint_eq(workshop_settled_runs(), i + 1);
        ck_assert_int_eq(depth_of(&workshop.daemon, "WORK"), 0);
    }
    workshop_stop(&workshop);
}

/* The daemon dies after the trigger has been taken, and before the program has taken anything. */
TEST_REPEATED(a_crash_of_the_daemon_strands_nothing, 2 * QM_COUNT(kinds))
{
    struct workshop workshop = workshop_start(_i % 2, kinds[_i / 2], WAIT_FOR_GATE);
    output_of("ferry put -m QM WORK a b c");
    AWAIT(workshop_runs() == 1);
    workshop_crash(&workshop, TAKE_ONE SET_TRIGGER);
    workshop_await_served("a\nb\nc\n");
    workshop_stop(&workshop);
}

TEST_EACH(a_crash_of_runmqtrm_strands_nothing, kinds)
{
    struct workshop workshop = workshop_start(BY_RUNMQTRM, kinds[_i], WAIT_FOR_GATE);
    output_of("ferry put -m QM WORK a");
    AWAIT(workshop_runs() == 1);
    kill(workshop.monitor, SIGKILL);
    await_exit(workshop.monitor);
    AWAIT(text_equal(shown(&workshop.daemon, "QLOCAL(STARTS)", "IPPROCS"), "0"));
    workshop_set_script(TAKE_ALL);
    workshop_run_monitor(&workshop);
    workshop_await_served("a\n");
    workshop_stop(&workshop);
}

static MQLONG take_dead_letter(const struct workshop *workshop)
{
    struct queue_handle dead = mq_open(mq_connect(&workshop->daemon), "DEAD", MQOO_INPUT_SHARED);
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 30000;
    ASSERT_REASON(try_get(dead, &letter), MQRC_NONE);
    mq_disconnect(dead.connection);
    MQDLH header;
    memcpy(&header, letter.body, sizeof header);
    ck_assert_mem_eq(letter.md.Format, MQFMT_DEAD_LETTER_HEADER, MQ_FORMAT_LENGTH);
    ck_assert_mem_eq(header.DestQName, "STARTS ", 7);
    return header.Reason;
}

TEST_MONITORS(a_trigger_that_starts_nothing_is_dead_lettered)
{
    struct workshop workshop = workshop_start(_i, "TRIGTYPE(EVERY)", TAKE_ALL);
    mqsc(&workshop.daemon, "ALTER QMGR DEADQ(DEAD)\nALTER PROCESS(SERVE) APPLTYPE(CICS)");
    output_of("ferry put -m QM STARTS stray");
    ck_assert_int_eq(take_dead_letter(&workshop), MQFB_TM_ERROR);
    output_of("ferry put -m QM WORK a");
    ck_assert_int_eq(take_dead_letter(&workshop), MQFB_APPL_TYPE_ERROR);
    mqsc(&workshop.daemon, "ALTER PROCESS(SERVE) APPLTYPE(UNIX) APPLICID(' ')");
    output_of("ferry put -m QM WORK b");
    ck_assert_int_eq(take_dead_letter(&workshop), MQFB_APPL_CANNOT_BE_STARTED);
    mqsc(&workshop.daemon, "ALTER QLOCAL(STARTS) MAXDEPTH(0)");
    output_of("ferry put -m QM WORK c");
    ck_assert_int_eq(take_dead_letter(&workshop), MQRC_Q_FULL);
    ck_assert_uint_eq(workshop_runs(), 0);
    workshop_stop(&workshop);
}

TEST(runmqtrm_dead_letters_the_trigger_of_a_program_that_fails)
{
    struct workshop workshop = workshop_start(BY_RUNMQTRM, "TRIGTYPE(FIRST)", "exit 3\n");
    mqsc(&workshop.daemon, "ALTER QMGR DEADQ(DEAD)");
    output_of("ferry put -m QM WORK a");
    ck_assert_int_eq(take_dead_letter(&workshop), MQFB_APPL_CANNOT_BE_STARTED);
    workshop_stop(&workshop);
}

TEST_MONITORS(no_shell_reads_trigger_data_user_data_or_the_message)
{
    static const char text[] = "$(touch ran) `touch ran` \"; touch ran; \"";
    struct workshop workshop = workshop_start(_i, format("TRIGDATA('%s')", text),
                                              "printf '%s' \"$1\" >argument\n" TAKE_ALL);
    mqsc(&workshop.daemon, "ALTER PROCESS(SERVE) USERDATA('''; touch ran; ''')");
    output_of("ferry put -m QM WORK '%s'", text);
    workshop_await_served(format("%s\n", text));
    ASSERT_CONTAINS(read_file("argument"), text);
    ASSERT_CONTAINS(read_file("argument"), "'; touch ran; '");
    ck_assert_int_ne(access("ran", F_OK), 0);
    workshop_stop(&workshop);
}

TEST(the_argument_is_no_command_even_after_a_finished_one)
{
    struct workshop workshop = workshop_start(BY_RUNMQTRM, "TRIGTYPE(FIRST)", TAKE_ALL);
    mqsc(&workshop.daemon, "ALTER PROCESS(SERVE) APPLICID('sh serve;')");
    output_of("ferry put -m QM WORK a");
    ck_assert_uint_eq(workshop_settled_runs(), 1);
    ASSERT_LACKS(read_file("monitor.log"), "TMC");
    ASSERT_LACKS(read_file("monitor.log"), "status 12");
    workshop_stop(&workshop);
}
