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

static const char *const ini_forms[] = {
    "; Comment\n# Comment\n\n[qmgr] ; Comment\nmemory = 1536K ; Comment\nmqsc = a.mqsc, b c.mqsc",
    "\xef\xbb\xbf[ QMGR ]\r\n\tMemory=1.5 MiB # Comment\r\n\tMQSC: a.mqsc\r\n\tmqsc = b c.mqsc\r\n",
    "[qmgr]\nmemory = \"1572864\"\nmax_queues = '200'\nmqsc = \"\"\nmqsc = \"a.mqsc\", 'b "
    "c.mqsc'\n",
};

TEST_EACH(settings_may_be_written_in_the_usual_ways, ini_forms)
{
    output_of("mkdir etc");
    write_file("etc/qm.ini", format(";%04000d\n%s", 0, ini_forms[_i]));
    write_file("etc/a.mqsc", "DEFINE QLOCAL(A)\n");
    write_file("etc/b c.mqsc", "DEFINE QLOCAL(B) LIKE(A)\n");
    write_file("etc/unnamed.mqsc", "not MQSC\n");
    struct daemon daemon = run("--config etc/qm.ini");
    ck_assert_int_eq(status_number(&daemon, "memory", "budget_bytes"), 1536 * KIB);
    ck_assert_int_eq(depth_of(&daemon, "B"), 0);
    daemon_stop(&daemon);
}

TEST(a_bad_setting_names_its_line_and_creates_nothing)
{
    const char *const mistakes[][2] = {
        {"memory = 1M", "qm.ini:1: memory must come after a section"},
        {"[qmrg]\nmemory = 1M", "qm.ini:2: this ferry has no section [qmrg]; did you mean qmgr?"},
        {"[qmgr]\n\nmemroy = 1M", "qm.ini:3: [qmgr] has no setting memroy; did you mean memory?"},
        {"[qmgr]\nmemory\nmqsc =", "qm.ini:2: expected [section] or name = value"},
        {"[qmgr]\nmemory = 128", "qm.ini:2: memory must be a size"},
        {"[qmgr]\nmemory = 1,5G", "such as 128M, not '1,5G'"},
        {"[qmgr]\nmax_queues = many", "max_queues must be a number from 100"},
        {"[qmgr]\nmemory = 1M\nmemory = 2M", "qm.ini:3: memory is set twice"},
        {"[qmgr]\nmqsc = missing", "qm.ini:2: cannot open ./missing"},
        {"[qmgr]\nmqsc = \"open", "qm.ini:2: the quote in \"open is never closed"},
        {format("[qmgr]\nmqsc = %09000d", 0), "qm.ini:2: a line may be"},
    };
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        write_file("qm.ini", mistakes[i][0]);
        ASSERT_FAILS(shell("timeout 30 ferry run QM --config qm.ini"), 1, mistakes[i][1]);
    }
    ASSERT_FAILS(shell("timeout 30 ferry run QM --config none.ini"), 1, "cannot open none.ini");
    ck_assert_int_ne(access("home/QM", F_OK), 0);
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
