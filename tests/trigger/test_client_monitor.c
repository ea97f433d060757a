/* runmqtmc. */
#include "base/text.h"
#include "tests/support/scenes/guarded.h"

static struct venue start(void)
{
    return venue_start(
        "DEFINE PROCESS(SERVE) APPLICID('ferry get -m HUB A >>served #')\n"
        "SET AUTHREC PROFILE(SERVE) OBJTYPE(PROCESS) PRINCIPAL('anonymous') AUTHADD(INQ)\n"
        "ALTER QLOCAL(A) TRIGGER PROCESS(SERVE) INITQ(B)\n");
}

static pid_t start_monitor(const struct venue *venue, const char *flags)
{
    return spawn("MQSERVER='APP/TCP/%s' exec runmqtmc -m HUB -q B %s >>monitor.log 2>&1",
                 address_of(venue->port), flags);
}

TEST(it_starts_programs_over_a_client_channel_until_the_queue_manager_ends)
{
    struct venue venue = start();
    pid_t monitor = start_monitor(&venue, "");
    output_of("ferry put -m HUB A one");
    AWAIT(text_equal(read_file("served"), "one\n"));
    ck_assert_str_eq(shown(&venue.daemon, "QSTATUS(B) TYPE(HANDLE)", "CHANNEL"), "APP");
    daemon_stop(&venue.daemon);
    ck_assert_int_eq(await_exit(monitor), 0);
    ck_assert_int_eq(await_exit(start_monitor(&venue, "-r")), 20);
    ASSERT_CONTAINS(read_file("monitor.log"), "cannot connect as a client");
}

TEST(with_r_it_outlasts_a_crash_of_the_queue_manager)
{
    struct venue venue = start();
    start_monitor(&venue, "-r");
    AWAIT(strstr(read_file("monitor.log"), "waiting for trigger messages") != NULL);
    daemon_kill(&venue.daemon);
    daemon_resume(&venue.daemon);
    output_of("ferry put -m HUB A one");
    AWAIT(text_equal(read_file("served"), "one\n"));
    daemon_stop(&venue.daemon);
}

TEST(with_u_it_logs_in_and_keeps_the_password_from_its_programs)
{
    struct venue venue = guarded_start(
        "SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('nobody') MCAUSER('mqm')\n"
        "DEFINE QLOCAL(B)\nDEFINE PROCESS(SERVE) APPLICID('env >new; mv new environment #')\n"
        "ALTER QLOCAL(A) TRIGGER PROCESS(SERVE) INITQ(B)\n");
    write_file("wrong", "guess\n");
    write_file("right", "\xEF\xBB\xBF" SECRET "\r\n");
    ck_assert_int_eq(await_exit(start_monitor(&venue, "-u nobody <wrong")), 20);
    ASSERT_CONTAINS(read_file("monitor.log"), "2035");
    pid_t monitor = start_monitor(&venue, "-u nobody <right");
    output_of("ferry put -m HUB A one");
    AWAIT(strstr(read_file("environment"), "MQSERVER") != NULL);
    ASSERT_LACKS(read_file("environment"), SECRET);
    daemon_stop(&venue.daemon);
    ck_assert_int_eq(await_exit(monitor), 0);
}
