/* A queue manager that nobody watches: in an application's CI, a container, or a service. */
#include "tests/support/failure.h"
#include "tests/support/peers/notices.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static struct daemon run(const char *launcher, const char *options)
{
    return (struct daemon){"QM",
                           spawn("exec %s ferry run QM %s >out 2>>QM.log", launcher, options)};
}

static void await_ready(void)
{
    output_of("ferry status -m QM --wait 30");
}

static const char *as_client(int port, const char *user, const char *password)
{
    return format("MQ_CONNECT_TYPE=CLIENT FERRY_HOME=nowhere MQSERVER='APP/TCP/127.0.0.1(%d)' "
                  "MQSSLKEYR=qm.pem FERRY_USER=%s FERRY_PASSWORD='%s' ferry",
                  port, user, password);
}

TEST(one_command_readies_a_queue_manager_for_a_remote_client)
{
    int port = free_port();
    write_file(
        "QM.mqsc",
        format("DEFINE QLOCAL(SHOP.IN)\nDEFINE QLOCAL(PAY)\n"
               "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
               "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(0)\n"
               "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d) CONTROL(QMGR)\n",
               port));
    write_file("users", "\xEF\xBB\xBF# Saved on Windows\r\n\r\n"
                        "shop group=sales\tgroup=north allow=SHOP.** : se:cr #et \r\nann:secret");
    const char *options = "--mqsc QM.mqsc --users users --write-cert qm.pem";
    const char *shop = as_client(port, "shop", "se:cr #et");
    struct daemon daemon = run("", options);
    await_ready();
    ck_assert_str_eq(read_file("qm.pem"), output_of("ferry cert"));
    ck_assert_str_eq(output_of("ferry user list"), "ann\nshop\tsales,north\n");
    ck_assert_str_eq(output_of("%s put SHOP.IN one && %s get SHOP.IN", shop, shop), "one\n");
    ASSERT_FAILS(shell("%s put PAY one", shop), 1, "2035");

    const char *next = output_of("ferry cert --next");
    output_of("ferry cert --activate");
    ck_assert_str_eq(read_file("qm.pem"), next);
    daemon_stop(&daemon);

    write_file("users", "shop:changed\n");
    output_of("rm qm.pem");
    pid_t waiter = spawn("%s status --wait >said 2>&1", shop);
    daemon = run("", options);
    ck_assert_int_eq(await_exit(waiter), 1); /* It waited for the start, but not for a password. */
    ASSERT_CONTAINS(read_file("said"), "2035");
    shop = as_client(port, "shop", "changed");
    ASSERT_CONTAINS(output_of("%s status --wait", shop), "QM is ready");
    ck_assert_str_eq(output_of("%s status --wait --json | tr -d ' \\n'", shop),
                     "{\"name\":\"QM\"}");
    ASSERT_FAILS(shell("%s status", shop), 1, "2035");
    ck_assert_str_eq(output_of("ferry user list"), "ann\nshop\n");
    daemon_stop(&daemon);
    ck_assert_int_eq(shell("grep -r -e 'se:cr' -e secret QM.log out home").status, 1);
}

TEST(a_bad_file_of_users_stops_the_start_and_is_never_quoted)
{
    const char *const mistakes[][2] = {
        {"shop hunter2", "users:1: write a user as NAME:PASSWORD"},
        {"\n:hunter2", "users:2: write a user as"},
        {"shop hunter2:more", "only group=GROUP and allow=PROFILE"},
        {"shop,hunter2:more", "a user's name has"},
        {"shop allow='hunter2':more", "allow= needs one profile"},
        {"shop group=a,hunter2:more", "a group's name has"},
        {"shop group=mqm:hunter2", "would not be an administrator"},
        {"shop: ", "1 to 256 bytes"},
        {format("shop:hunter2%0250d", 0), "1 to 256 bytes"},
        {"shop:hunter2\n#\nshop:hunter2", "users:3: line 1 has the same user"},
        {"# shop:hunter2", "has no users"},
        {output_of("seq -f 'user%%g:hunter2' 1001"), "users:1001: a file may hold 1000 users"},
    };
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        write_file("users", mistakes[i][0]);
        const char *error = ASSERT_FAILS(shell("ferry run QM --users users"), 1, mistakes[i][1]);
        ASSERT_LACKS(error, "hunter2");
    }
    ASSERT_FAILS(shell("ferry run QM --users absent"), 1, "absent");
    ASSERT_FAILS(shell("ferry run QM --users one --users two"), 2, "only --mqsc");
    ASSERT_FAILS(shell("ferry run QM --write-cert absent/qm.pem"), 1,
                 "cannot write the certificate");
    ASSERT_FAILS(shell("ln -s users link && ferry run QM --write-cert link"), 1, "a plain file");
    ASSERT_FAILS(shell("FERRY_HOME=users/home ferry run QM"), 1, "set FERRY_HOME");
    ck_assert_int_ne(access("home", F_OK), 0);
}

TEST(status_waits_for_a_queue_manager_that_does_not_exist_yet)
{
    ASSERT_FAILS(shell("ferry status --wait soon"), 2, "--wait must be from 0");
    const char *error = ASSERT_FAILS(shell("ferry status --wait=0.1"), 1, "not ready after 0.1 s");
    ASSERT_CONTAINS(error, "2058");
    pid_t waiter = spawn("exec ferry status --wait --json >said");
    struct daemon daemon = run("", "");
    ck_assert_int_eq(await_exit(waiter), 0);
    ASSERT_CONTAINS(read_file("said"), "\"queues\"");
    kill(daemon.process, SIGSTOP);
    struct ran frozen = shell("ferry status --wait 0");
    kill(daemon.process, SIGCONT);
    ASSERT_FAILS(frozen, 1, "it does not answer");
    daemon_stop(&daemon);
}

/* The pipe holds the daemon in its start. */
TEST(a_request_to_reload_during_the_start_waits_its_turn)
{
    output_of("mkfifo users");
    struct daemon daemon = run("", "--users users");
    output_of("{ kill -HUP %d && echo ann:secret; } >users", (int)daemon.process);
    await_ready();
    AWAIT(strstr(daemon_log(&daemon), "reloaded") != NULL);
    daemon_stop(&daemon);
}

TEST_REPEATED(a_service_manager_hears_of_the_start_and_the_stop, 2)
{
    const char *address = format("%s%s/notify", _i == 0 ? "" : "@", test_dir());
    int manager = notices_listen(address);
    write_file("QM.mqsc", "DEFINE SERVICE(S) CONTROL(QMGR) STARTCMD('env') STDOUT('variables')\n");
    struct daemon daemon = run(format("env NOTIFY_SOCKET=%s", address), "--mqsc QM.mqsc");
    ck_assert_str_eq(notices_next(manager), "READY=1\nSTATUS=Running");
    output_of("ferry status");
    AWAIT(strstr(read_file("variables"), "FERRY_HOME") != NULL);
    ASSERT_LACKS(read_file("variables"), "NOTIFY_SOCKET");
    daemon_stop(&daemon);
    ck_assert_str_eq(notices_next(manager), "STOPPING=1\nSTATUS=Stopping");
}

TEST(a_service_manager_that_is_gone_is_only_logged)
{
    struct daemon daemon = run("env NOTIFY_SOCKET=$PWD/absent", "");
    await_ready();
    daemon_stop(&daemon);
    ASSERT_CONTAINS(daemon_log(&daemon), "cannot notify the service manager");
}

static const char *children_of(pid_t process)
{
    return output_of("grep -ls '^PPid:\t%d$' /proc/[0-9]*/status | cut -d / -f 3", (int)process);
}

static pid_t only_child_of(pid_t process)
{
    char *rest = NULL;
    long child = strtol(children_of(process), &rest, 10);
    return strcmp(rest, "\n") == 0 ? (pid_t)child : 0;
}

/* The id is one that no account has. A user namespace lends it without hiding the build. */
#define CONTAINER "env -u HOME unshare --map-user=54321 --map-group=54321 --pid --fork --mount-proc"

TEST(as_process_1_it_reaps_orphans_and_passes_on_signals)
{
    if (shell(CONTAINER " true").status != 0)
        test_skip("this user cannot make namespaces");
    write_file("orphan", "mkfifo gate\n(cat gate &)\ntouch orphaned\n");
    write_file("QM.mqsc", "DEFINE QLOCAL(Q)\n"
                          "DEFINE SERVICE(S) CONTROL(QMGR) STARTCMD('sh') STARTARG('orphan')\n");
    struct daemon container = run(CONTAINER, "--mqsc QM.mqsc");
    await_ready();
    output_of("ferry put Q kept");
    pid_t first = only_child_of(container.process);
    ck_assert_int_gt(first, 0);
    AWAIT(access("orphaned", F_OK) == 0);
    ck_assert_int_eq(only_child_of(first), 0); /* The orphan is one more. */
    output_of(": >gate");
    AWAIT(only_child_of(first) != 0);
    kill(first, SIGHUP);
    AWAIT(strstr(daemon_log(&container), "reloaded") != NULL);
    kill(only_child_of(first), SIGKILL);
    ck_assert_int_eq(await_exit(container.process), 128 + SIGKILL);

    container = run(CONTAINER, "");
    await_ready();
    ck_assert_str_eq(output_of("ferry get Q"), "kept\n");
    kill(only_child_of(container.process), SIGTERM);
    ck_assert_int_eq(await_exit(container.process), 0);
    ASSERT_CONTAINS(output_of("dspmq"), "Ended normally");
}
