/* runmqtrm, and the programs that it starts. */
#include "base/text.h"
#include "tests/support/mqi.h"

#include <unistd.h>

#define SHELL_CHARACTERS "$(touch ran) `touch ran`\"; touch ran; \" * \\ $HOME"

/* The program notes its arguments, and takes at most `count` messages. */
static struct daemon start(int count)
{
    write_file("serve", format("printf '%%s\\n' \"$#\" \"$@\" >arguments\n"
                               "ferry get -m QM WORK --count %d >>served\n"
                               "echo run >>runs\n",
                               count));
    return daemon_start("QM", "DEFINE QLOCAL(STARTS)\n"
                              "DEFINE PROCESS(SERVE) APPLICID('sh serve')\n"
                              "DEFINE QLOCAL(WORK) TRIGGER PROCESS(SERVE) INITQ(STARTS)\n");
}

static pid_t start_monitor(void)
{
    write_file("monitor.log", "");
    pid_t monitor = spawn("exec runmqtrm -m QM -q STARTS >>monitor.log 2>&1");
    AWAIT(strstr(read_file("monitor.log"), "waiting for trigger messages") != NULL);
    return monitor;
}

static void await_file(const char *path, const char *text)
{
    AWAIT(text_equal(read_file(path), text));
}

/* The monitor works in order: once it has logged this, it has served all that came before. */
static void await_idle_monitor(void)
{
    output_of("ferry put -m QM STARTS marker");
    AWAIT(strstr(read_file("monitor.log"), "no trigger message") != NULL);
}

static void stop(struct daemon *daemon, pid_t monitor)
{
    daemon_stop(daemon);
    ck_assert_int_eq(await_exit(monitor), 0);
}

static const char *argument_with(const char *data, const char *program, const char *ending,
                                 const char *user_data)
{
    const char *argument = format("TMC    2%-48s%-48s%-64s    %-256s%-128s%-128s%-48s", "WORK",
                                  "SERVE", data, program, ending, user_data, "QM");
    ck_assert_uint_eq(strlen(argument), 732);
    return argument;
}

TEST(the_program_gets_an_mqtmc2_between_its_own_arguments)
{
    struct daemon daemon = start(99);
    mqsc(&daemon, "ALTER PROCESS(SERVE) APPLICID('sh serve one') ENVRDATA('two &') USERDATA('u')\n"
                  "ALTER QLOCAL(WORK) TRIGDATA('some data')");
    pid_t monitor = start_monitor();
    output_of("ferry put -m QM WORK job");
    await_file("runs", "run\n");
    ck_assert_str_eq(read_file("served"), "job\n");
    ck_assert_str_eq(
        read_file("arguments"),
        format("3\none\n%s\ntwo\n", argument_with("some data", "sh serve one", "two &", "u")));
    stop(&daemon, monitor);
}

TEST(many_puts_start_the_program_once)
{
    struct daemon daemon = start(99);
    pid_t monitor = start_monitor();
    struct queue_handle work = mq_open(mq_connect(&daemon), "WORK", MQOO_OUTPUT);
    for (int i = 1; i <= 5; i++)
        put_text(work, format("%d", i), MQPMO_SYNCPOINT);
    mq_disconnect(work.connection);
    await_file("served", "1\n2\n3\n4\n5\n");
    await_idle_monitor();
    ck_assert_str_eq(read_file("runs"), "run\n");
    stop(&daemon, monitor);
}

TEST(a_backed_out_put_starts_the_program_too)
{
    struct daemon daemon = start(99);
    pid_t monitor = start_monitor();
    struct queue_handle work = mq_open(mq_connect(&daemon), "WORK", MQOO_OUTPUT);
    put_text(work, "withdrawn", MQPMO_SYNCPOINT);
    mq_back_out(work.connection);
    mq_disconnect(work.connection);
    await_file("runs", "run\n");
    ck_assert_str_eq(read_file("served"), "");
    stop(&daemon, monitor);
}

TEST(a_late_monitor_starts_the_program_until_no_message_is_left)
{
    struct daemon daemon = start(2);
    output_of("ferry put -m QM WORK 1 2 3 4 5");
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    ck_assert_int_eq(depth_of(&daemon, "STARTS"), 0);
    pid_t monitor = start_monitor();
    await_file("served", "1\n2\n3\n4\n5\n");
    await_idle_monitor();
    ck_assert_str_eq(read_file("runs"), "run\nrun\nrun\n");
    stop(&daemon, monitor);
}

TEST(shell_characters_in_trigger_and_user_data_are_not_run)
{
    struct daemon daemon = start(99);
    mqsc(&daemon, "ALTER PROCESS(SERVE) USERDATA('%s')\nALTER QLOCAL(WORK) TRIGDATA('%s')",
         "''; touch ran; '' " SHELL_CHARACTERS, SHELL_CHARACTERS);
    pid_t monitor = start_monitor();
    output_of("ferry put -m QM WORK job");
    await_file("runs", "run\n");
    ck_assert_str_eq(read_file("arguments"),
                     format("1\n%s\n", argument_with(SHELL_CHARACTERS, "sh serve", "",
                                                     "'; touch ran; ' " SHELL_CHARACTERS)));
    stop(&daemon, monitor);
    ck_assert_int_ne(access("ran", F_OK), 0);
}

static void put_trigger(struct queue_handle starts, const char *process)
{
    MQTM trigger = {MQTM_DEFAULT};
    trigger.ApplType = MQAT_UNIX;
    TEXT_TO_FIELD(trigger.QName, "WORK");
    TEXT_TO_FIELD(trigger.ProcessName, process);
    TEXT_TO_FIELD(trigger.TriggerData, "\ntouch ran\n" SHELL_CHARACTERS);
    TEXT_TO_FIELD(trigger.ApplId, "touch ran;");
    TEXT_TO_FIELD(trigger.EnvData, "; touch ran");
    TEXT_TO_FIELD(trigger.UserData, "'; touch ran; '");
    struct letter letter = letter_of("");
    memcpy(letter.body, &trigger, sizeof trigger);
    letter.length = sizeof trigger;
    ASSERT_REASON(try_put(starts, &letter), MQRC_NONE);
}

TEST(a_hand_made_trigger_message_cannot_choose_the_command)
{
    struct daemon daemon = start(99);
    pid_t monitor = start_monitor();
    struct queue_handle starts = mq_open(mq_connect(&daemon), "STARTS", MQOO_OUTPUT);
    put_trigger(starts, "");
    put_trigger(starts, "$(touch ran)");
    put_trigger(starts, "SERVE");
    mq_disconnect(starts.connection);
    await_idle_monitor();
    ASSERT_CONTAINS(read_file("monitor.log"), "cannot read the process: 2085");
    ck_assert_str_eq(read_file("runs"), "run\n");
    ck_assert_str_eq(read_file("arguments"),
                     format("1\n%s\n", argument_with("\ntouch ran\n" SHELL_CHARACTERS, "sh serve",
                                                     "", "'; touch ran; '")));
    stop(&daemon, monitor);
    ck_assert_int_ne(access("ran", F_OK), 0);
}

TEST(a_program_that_fails_is_logged_and_the_monitor_goes_on)
{
    struct daemon daemon = start(99);
    mqsc(&daemon, "ALTER PROCESS(SERVE) APPLICID('./missing')");
    pid_t monitor = start_monitor();
    output_of("ferry put -m QM WORK job");
    AWAIT(strstr(read_file("monitor.log"), "./missing ended with status 127") != NULL);
    mqsc(&daemon, "ALTER PROCESS(SERVE) APPLICID('sh serve')\n"
                  "ALTER QLOCAL(WORK) NOTRIGGER\nALTER QLOCAL(WORK) TRIGGER");
    await_file("runs", "run\n");
    ck_assert_str_eq(read_file("served"), "job\n");
    stop(&daemon, monitor);
}

TEST(the_exit_status_says_why_the_monitor_ended)
{
    ck_assert_int_eq(shell("runmqtrm -m QM").status, 20);
    struct daemon daemon = start(99);
    ck_assert_int_eq(shell("runmqtrm -m QM -q UNDEFINED").status, 20);
    ck_assert_int_eq(shell("runmqtrm --no-such-option").status, 20);
    pid_t monitor = start_monitor();
    mqsc(&daemon, "ALTER QLOCAL(STARTS) GET(DISABLED)");
    ck_assert_int_eq(await_exit(monitor), 10);
    mqsc(&daemon, "ALTER QLOCAL(STARTS) GET(ENABLED)");
    stop(&daemon, start_monitor());
    ck_assert_int_eq(shell("runmqtrm -m QM").status, 20);
}
