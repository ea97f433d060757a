/* runmqsc's report, flags and exit statuses. */
#include "tests/support/failure.h"
#include "tests/support/scenes/venue.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char *report_of(const char *command, int status)
{
    struct ran ran = shell("%s", command);
    ck_assert_msg(ran.status == status, "%s gave %d: %s%s", command, ran.status, ran.out, ran.err);
    return ran.out;
}

TEST(the_report_has_the_usual_form)
{
    daemon_start("QM", "");
    write_file(
        "in",
        "* A comment\r\ndef ql(a) +\r\n  maxdepth(7)\r\n\r\ndis ql(a) maxdepth\r\nend\r\nnonsense");
    const char *report = output_of("runmqsc QM <in");
    ck_assert_str_eq(strchr(report, '\n') + 1,
                     "Starting MQSC for queue manager QM.\n\n\n"
                     "       : * A comment\n"
                     "     1 : def ql(a) +\n"
                     "       :   maxdepth(7)\n"
                     "AMQ8006I: Queue created.\n"
                     "       : \n"
                     "     2 : dis ql(a) maxdepth\n"
                     "AMQ8409I: Display Queue details.\n"
                     "   QUEUE(A)                                TYPE(QLOCAL)\n"
                     "   MAXDEPTH(7)\n"
                     "     3 : end\n"
                     "2 MQSC commands read.\n"
                     "No commands have a syntax error.\n"
                     "All valid MQSC commands were processed.\n");
    output_of("echo 'delete ql(a)' | runmqsc");
    ck_assert_str_eq(output_of("runmqsc -f in"), report);
    ASSERT_LACKS(output_of("echo 'ping qmgr' | runmqsc -e"), " : ");
    ASSERT_CONTAINS(output_of("runmqsc </dev/null"), "\nNo MQSC commands read.\n");
}

TEST(failures_are_counted_and_do_not_stop_the_script)
{
    struct daemon daemon = daemon_start("QM", "");
    ASSERT_CONTAINS(report_of("echo 'dis ql(x)' | runmqsc", 10),
                    "One MQSC command read.\nNo commands have a syntax error.\n"
                    "One valid MQSC command could not be processed.\n");
    ASSERT_CONTAINS(report_of("echo 'what' | runmqsc", 10), "\nOne command has a syntax error.\n");
    ASSERT_CONTAINS(report_of("echo 'a; b; dis ql(x); dis ql(y); def ql(last)' | runmqsc", 10),
                    "5 MQSC commands read.\n2 commands have a syntax error.\n"
                    "2 valid MQSC commands could not be processed.\n");
    ck_assert_int_eq(depth_of(&daemon, "LAST"), 0);
}

TEST(a_script_that_is_not_run_gives_20_and_no_summary)
{
    ASSERT_CONTAINS(report_of("runmqsc QM </dev/null", 20), "\nAMQ8118E: ");
    struct daemon daemon = daemon_start("QM", "");
    ASSERT_FAILS(shell("runmqsc -f missing"), 20, "missing");
    ASSERT_FAILS(shell("echo 'ping qmgr' | runmqsc >/dev/full"), 20, "cannot write");
    ASSERT_FAILS(shell("runmqsc -w 30 QM"), 20, "-w is not supported: ferry has no command server");
    ASSERT_FAILS(shell("runmqsc QM OTHER"), 20, "did not expect 'OTHER'");
    daemon_stop(&daemon);
    const char *report = report_of("runmqsc QM </dev/null", 20);
    ASSERT_CONTAINS(report, "\nAMQ8146E: ");
    ASSERT_LACKS(report, "All valid");
}

TEST(a_syntax_check_takes_every_class_of_attribute_and_needs_no_queue_manager)
{
    write_file("in", "DEFINE QLOCAL(A) MAXDEPTH(1) MONQ(HIGH) STREAMQ(B)\n"
                     "DEFINE CHANNEL(C) CHLTYPE(RCVR) SCYEXIT('exit(check)')\n"
                     "DEFINE COMMINFO(M)\n");
    ASSERT_CONTAINS(output_of("runmqsc -v NOWHERE <in"), "3 MQSC commands read.\nNo commands have");
    struct daemon daemon = daemon_start("QM", "");
    write_file("in", "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B) MAXDEPHT(1)\n");
    ASSERT_CONTAINS(report_of("runmqsc -v -f in QM", 10),
                    "AMQ8405I: Syntax error at in:2:18: MAXDEPHT");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(A)", "not found");
}

TEST(a_person_is_answered_line_by_line_until_the_queue_manager_goes)
{
    struct daemon daemon = daemon_start("QM", "");
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    pid_t session = spawn("exec runmqsc <%s >out 2>&1", ptsname(terminal));
    AWAIT(strstr(read_file("out"), "Type MQSC for QM") != NULL);
    ck_assert_int_eq(write(terminal, "def ql(a)\n", 10), 10);
    AWAIT(strstr(read_file("out"), "AMQ8006I") != NULL);
    daemon_kill(&daemon);
    ck_assert_int_eq(write(terminal, "def ql(b)\n", 10), 10);
    ck_assert_int_eq(await_exit(session), 20);
    ASSERT_CONTAINS(read_file("out"), "MQRC_CONNECTION_BROKEN");
    close(terminal);
}

TEST(client_mode_goes_by_the_channel_and_needs_an_administrator)
{
    struct venue venue = venue_start("DEFINE CHANNEL(ADMIN) CHLTYPE(SVRCONN) MCAUSER('mqm')\n"
                                     "DEFINE CHANNEL(GUEST) CHLTYPE(SVRCONN) MCAUSER('nobody')\n");
    const char *admin = format("MQSERVER='ADMIN/TCP/%s'", address_of(venue.port));
    const char *report = output_of("echo 'dis chs(admin); def ql(remote)' | %s runmqsc -c", admin);
    ASSERT_CONTAINS(report, "Starting MQSC for queue manager HUB.");
    ASSERT_CONTAINS(report, "STATUS(RUNNING)");
    ck_assert_str_eq(output_of("%s dmpmqcfg -c default -n REMOTE", admin),
                     output_of("dmpmqcfg -n REMOTE"));
    output_of("MQSERVER='ADMIN/TCP/%s' runmqsc </dev/null", address_of(free_port()));

    struct ran ran =
        shell("echo 'def ql(x)' | MQSERVER='GUEST/TCP/%s' runmqsc -c", address_of(venue.port));
    ck_assert_int_ne(ran.status, 0);
    ASSERT_MQSC_FAILS(&venue.daemon, "DISPLAY QLOCAL(X)", "not found");
    ASSERT_CONTAINS(
        report_of(format("MQSERVER='ADMIN/TCP/%s' runmqsc -c </dev/null", address_of(free_port())),
                  20),
        "AMQ9202E");
}
