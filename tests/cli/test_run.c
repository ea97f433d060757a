/* ferry run, and how the other commands find its queue manager. */
#include "tests/support/failure.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static struct daemon run(const char *arguments)
{
    write_file("out", "");
    struct daemon daemon = {"QM", spawn("exec ferry run QM %s >out 2>QM.log", arguments)};
    AWAIT(strstr(read_file("out"), "ready") != NULL);
    return daemon;
}

TEST(run_refuses_a_twin_and_stops_cleanly_on_sigint)
{
    struct daemon daemon = run("");
    ASSERT_FAILS(shell("ferry run QM"), 1,
                 format("already running, as process %d", (int)daemon.process));
    ASSERT_FAILS(shell("ferry run 'Q M'"), 1, "cannot name a queue manager");
    output_of("ferry status");
    kill(daemon.process, SIGINT);
    ck_assert_int_eq(await_exit(daemon.process), 0);
    ASSERT_FAILS(shell("ferry status"), 1,
                 "(2059 MQRC_Q_MGR_NOT_AVAILABLE)\nStart it: ferry run QM\n");
}

TEST(closed_streams_are_not_given_to_the_daemons_own_files)
{
    struct daemon daemon = {"QM", spawn("exec ferry run QM <&- >&- 2>&-")};
    AWAIT(shell("ferry status").status == 0);
    ck_assert_str_eq(output_of("cd /proc/%d/fd && readlink 0 1 2", (int)daemon.process),
                     "/dev/null\n/dev/null\n/dev/null\n");
    daemon_stop(&daemon);
}

TEST(without_a_name_the_only_queue_manager_is_meant)
{
    ASSERT_FAILS(shell("ferry put A text"), 1, "there is no queue manager in");
    ASSERT_FAILS(shell("runmqtrm"), 20, "2058 MQRC_Q_MGR_NAME_ERROR");
    struct daemon one = daemon_start("ONE", "");
    ASSERT_CONTAINS(output_of("mkdir home/stray && ferry status"), "ONE is running");
    ASSERT_FAILS(shell("ferry status -m TWO"), 1, "create one: ferry run TWO");
    struct daemon two = daemon_start("TWO", "");
    const char *error = ASSERT_FAILS(shell("ferry status"), 1, "ONE and TWO");
    ASSERT_CONTAINS(error, "(2058 MQRC_Q_MGR_NAME_ERROR)\nChoose one with -m NAME");
    ASSERT_CONTAINS(output_of("ferry status -m TWO"), "TWO is running");
    daemon_stop(&one);
    daemon_stop(&two);
}

static const char *const homes[][2] = {
    {"HOME", "/.local/state/ferry"}, {"XDG_STATE_HOME", "/ferry"}, {"FERRY_HOME", ""}};

/* Each variable is set together with those that it overrides. No socket address is this long. */
TEST_EACH(the_environment_chooses_the_home, homes)
{
    enter_test_folder();
    for (int i = 0; i < (int)QM_COUNT(homes); i++)
        setenv(homes[i][0], i > _i ? "" : format("%s/a b%0150d", test_dir(), i), 1);
    struct daemon daemon = run("");
    output_of("test -d \"$%s%s/QM/data\" && ferry status -m QM", homes[_i][0], homes[_i][1]);
    daemon_stop(&daemon);
}

TEST(the_account_of_the_service_has_only_the_home_of_the_service)
{
    ASSERT_FAILS(shell("FERRY_HOME= XDG_STATE_HOME= HOME=/var/lib/ferry ferry status -m NO.SUCH"),
                 1, "no queue manager NO.SUCH in /var/lib/ferry (2058");
}

TEST(settings_come_from_the_folder_unless_a_file_is_named)
{
    output_of("mkdir -p home/QM");
    write_file("home/QM/qm.ini", "[qmgr]\nmemory = 3M\nmqsc = own.mqsc\nmax_queues = 100\n");
    write_file("home/QM/own.mqsc", "DEFINE QLOCAL(A)\n");
    write_file("b.mqsc", "DEFINE QLOCAL(B) LIKE(A)\n");
    write_file("c.mqsc", "DEFINE QLOCAL(C) LIKE(B)\n");
    struct daemon daemon = run("--mqsc b.mqsc --mqsc c.mqsc");
    ck_assert_int_eq(status_number(&daemon, "memory", "budget_bytes"), 3 * MIB);
    ck_assert_int_eq(depth_of(&daemon, "C"), 0);
    ASSERT_CONTAINS(shell("seq -f 'DEF QL(Q%%g)' 100 | ferry mqsc").out,
                    "max_queues, which is 100");
    daemon_stop(&daemon);

    write_file("other.ini", "");
    daemon = run("--config other.ini");
    ck_assert_int_eq(status_number(&daemon, "memory", "budget_bytes"), 128 * MIB);
    daemon_stop(&daemon);
}

/* The stranger gets a copy of the program, and relative paths, as folders above may be private. */
TEST(another_unix_user_is_refused)
{
    if (geteuid() != 0)
        test_skip("only root can act as another user");
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    output_of("ferry put A secret && cp '%s/bin/ferry' . && chmod 755 . ferry home home/QM",
              test_build_dir());
    const char *stranger = "FERRY_HOME=home setpriv --reuid 65534 --regid 65534 --clear-groups";
    static const char *const commands[] = {"put A x", "get A",  "browse A",
                                           "mqsc",    "status", "trust"};
    for (size_t i = 0; i < QM_COUNT(commands); i++)
        ASSERT_FAILS(shell("%s ./ferry %s", stranger, commands[i]), 1,
                     "(2035 MQRC_NOT_AUTHORIZED)\nRun this as the queue manager's owner");
    ASSERT_FAILS(shell("%s ls home/QM/data", stranger), 2, "home/QM/data");
    ck_assert_str_eq(output_of("ferry get A"), "secret\n");
    daemon_stop(&daemon);
}
