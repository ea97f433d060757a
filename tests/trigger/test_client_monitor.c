/* runmqtmc. */
#include "base/text.h"
#include "tests/support/venue.h"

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
