/* SERVICE objects, with real programs. */
#include "base/text.h"
#include "tests/support/daemon.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define SERVER "DEFINE SERVICE(S) SERVTYPE(SERVER) STARTCMD('sleep') STARTARG('600') "
#define NOTE(name, more) \
    "DEFINE SERVICE(" name ") STARTCMD('echo') STARTARG(" name ") STDOUT('" name "') " more "\n"

static void await_file(const char *path, const char *text)
{
    AWAIT(text_equal(read_file(path), text));
}

static pid_t process_of(const struct daemon *daemon)
{
    return (pid_t)strtol(shown(daemon, "SVSTATUS(S)", "PID"), NULL, 10);
}

static void assert_refused(const struct daemon *daemon, const char *command, const char *cause)
{
    struct ran ran = try_mqsc(daemon, command);
    ck_assert_int_ne(ran.status, 0);
    ASSERT_CONTAINS(ran.out, cause);
}

TEST(a_server_runs_once_and_has_a_status)
{
    struct daemon daemon = daemon_start("QM", SERVER);
    assert_refused(&daemon, "DISPLAY SVSTATUS(S)", "No such service is running");
    assert_refused(&daemon, "STOP SERVICE(S)", "is not running");
    mqsc(&daemon, "START SERVICE(S)\nSTART SERVICE(S) IGNSTATE(YES)");
    pid_t process = process_of(&daemon);
    ck_assert_str_eq(read_file(format("/proc/%d/comm", process)), "sleep\n");
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY SVSTATUS(S)"), "STARTARG(600)");
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY SVSTATUS(*) WHERE(STATUS EQ RUNNING)"), "SERVICE(S)");
    assert_refused(&daemon, "START SERVICE(S)", "already running");
    assert_refused(&daemon, "DELETE SERVICE(S)", "stop it first");

    mqsc(&daemon, "STOP SERVICE(S)\nSTART SERVICE(S)");
    AWAIT(process_of(&daemon) != process);
    ck_assert_int_ne(kill(process, 0), 0);
    process = process_of(&daemon);
    ck_assert_int_gt(process, 0);
    kill(process, SIGKILL);
    AWAIT(process_of(&daemon) == 0);
    ASSERT_CONTAINS(daemon_log(&daemon), "was ended by signal 9");
    mqsc(&daemon, "START SERVICE(S)\nSTOP SERVICE(S)\nDELETE SERVICE(S)");
    daemon_stop(&daemon);
}

TEST(stopcmd_is_told_the_process)
{
    write_file("stop", "echo \"$1\"; kill \"$1\"\n");
    struct daemon daemon = daemon_start(
        "QM", SERVER "STOPCMD('sh') STOPARG('stop +MQ_SERVER_PID+') STDOUT('out') CONTROL(QMGR)");
    pid_t process = process_of(&daemon);
    mqsc(&daemon, "STOP SERVICE(S)");
    AWAIT(process_of(&daemon) == 0);
    ck_assert_str_eq(read_file("out"), format("%d\n", process));
    daemon_stop(&daemon);
}

TEST(arguments_are_split_and_filled_in_without_a_shell)
{
    struct daemon daemon =
        daemon_start("QM", "DEFINE SERVICE(C) STARTCMD('printf') STDOUT('+QMNAME+.text') +\n"
                           "  STARTARG('[%s] \"a b\" -m+QMNAME+ $HOME; * >x')\n"
                           "DEFINE SERVICE(V) STARTCMD('+MQ_INSTALL_PATH+bin/ferry') +\n"
                           "  STARTARG('nonsense') STDERR('errors')\n");
    mqsc(&daemon, "START SERVICE(C)\nSTART SERVICE(V)");
    await_file("QM.text", "[a b][-mQM][$HOME;][*][>x]");
    AWAIT(strstr(read_file("errors"), "no command 'nonsense'") != NULL);
    daemon_stop(&daemon);
}

TEST(what_cannot_run_is_refused_with_its_cause)
{
    struct daemon daemon = daemon_start("QM", "DEFINE SERVICE(C)");
    assert_refused(&daemon, "START SERVICE(C)", "has no STARTCMD");
    assert_refused(&daemon, "STOP SERVICE(C)", "has no STOPCMD");
    assert_refused(&daemon, "ALTER SERVICE(C) STARTCMD('./missing')\nSTART SERVICE(C)",
                   "Cannot start ./missing: No such file");
    assert_refused(&daemon, "ALTER SERVICE(C) STARTCMD('true') STARTARG('\"a')\nSTART SERVICE(C)",
                   "never closed");
    assert_refused(&daemon, "ALTER SERVICE(C) STARTARG(' ') STDOUT('no/where')\nSTART SERVICE(C)",
                   "no/where");
    assert_refused(&daemon,
                   "ALTER SERVICE(C) STOPCMD('echo') STOPARG('+MQ_SERVER_PID+')\nSTOP SERVICE(C)",
                   "no server is running");
    daemon_stop(&daemon);
}

TEST(control_says_what_starts_and_stops_with_the_daemon)
{
    struct daemon daemon = daemon_start(
        "QM", NOTE("BOTH", "CONTROL(QMGR) STOPCMD('echo') STOPARG(END)")
                  NOTE("ONLY", "CONTROL(STARTONLY) STOPCMD('echo') STOPARG(END)") NOTE("HAND", "")
                      NOTE("TOLD", "\nSTART SERVICE(TOLD)") SERVER "CONTROL(QMGR)");
    await_file("BOTH", "BOTH\n");
    await_file("ONLY", "ONLY\n");
    await_file("TOLD", "TOLD\n");
    const char *status = format("/proc/%d/cmdline", process_of(&daemon));
    ck_assert_str_eq(read_file(status), "sleep");
    daemon_stop(&daemon);
    await_file("BOTH", "BOTH\nEND\n");
    AWAIT(text_equal(read_file(status), ""));
    daemon_resume(&daemon);
    await_file("ONLY", "ONLY\nONLY\n");
    await_file("TOLD", "TOLD\nTOLD\n");
    ck_assert_int_ne(access("HAND", F_OK), 0);
    daemon_stop(&daemon);
}

TEST(a_service_can_be_the_trigger_monitor)
{
    struct daemon daemon = daemon_start(
        "QM", "DEFINE PROCESS(P) APPLICID('ferry get -m QM WORK >>served #')\n"
              "DEFINE QLOCAL(WORK) TRIGGER PROCESS(P) INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE)\n"
              "DEFINE SERVICE(S) SERVTYPE(SERVER) CONTROL(QMGR) +\n"
              "  STARTCMD('+MQ_INSTALL_PATH+/bin/runmqtrm') STARTARG('-m +QMNAME+')\n");
    output_of("ferry put -m QM WORK job");
    await_file("served", "job\n");
    daemon_stop(&daemon);
}

/* STDOUT is opened before the start returns, so a service that had run would have left its file. */
TEST(a_rehearsal_or_a_script_that_fails_runs_nothing)
{
    const char *good = NOTE("C", "\nSTART SERVICE(C)");
    write_file("bad.mqsc", format("%sALTER QLOCAL(UNDEFINED) MAXDEPTH(1)\n", good));
    ck_assert_int_eq(shell("ferry run QM --mqsc bad.mqsc").status, 1);
    struct daemon daemon = daemon_start("QM", SERVER "CONTROL(QMGR)");
    write_file("good.mqsc", format("%sSTOP SERVICE(S)\nDELETE SERVICE(S)\n", good));
    output_of("ferry apply -m QM --dry-run good.mqsc");
    ck_assert_int_eq(shell("ferry apply -m QM bad.mqsc").status, 1);
    ck_assert_int_ne(access("C", F_OK), 0);
    ck_assert_str_eq(shown(&daemon, "SVSTATUS(S)", "STATUS"), "RUNNING");
    output_of("ferry apply -m QM good.mqsc");
    await_file("C", "C\n");
    daemon_stop(&daemon);
}
