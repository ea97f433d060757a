/* ferry check, ferry apply and SIGHUP. */
#include "tests/support/failure.h"

#include <signal.h>
#include <unistd.h>

static const char before[] = "DEFINE QLOCAL(KEPT) MAXDEPTH(10)\nDEFINE QLOCAL(OLD)\n";
static const char after[] =
    "DEFINE QLOCAL(KEPT) MAXDEPTH(20)\nDEFINE QLOCAL(NEW)\nDELETE QLOCAL(OLD)\n";

TEST(check_lists_every_error_without_a_daemon)
{
    write_file("good.mqsc", before);
    write_file("bad.mqsc", "DEFINE QLOCAL(A) MAXDEPHT(1)\nDEFINE QLOCAL(B)\n\nDEFIEN QLOCAL(C)\n");
    write_file("qm.ini", "[qmgr]\nmqsc = good.mqsc\n");
    ck_assert_str_eq(output_of("ferry check good.mqsc qm.ini"),
                     "good.mqsc is fine.\nqm.ini is fine.\n");
    const char *errors = ASSERT_FAILS(shell("ferry check bad.mqsc good.mqsc missing.mqsc"), 1,
                                      "bad.mqsc:1:18: MAXDEPHT");
    ASSERT_CONTAINS(errors, "bad.mqsc:4:1: DEFIEN");
    ASSERT_CONTAINS(errors, "missing.mqsc");
    write_file("qm.ini", "[qmgr]\nmqsc = bad.mqsc\n");
    ASSERT_FAILS(shell("ferry check qm.ini"), 1, "bad.mqsc:4:1");
    ck_assert_int_ne(access("home", F_OK), 0);
}

TEST(a_dry_run_shows_the_differences_and_changes_nothing)
{
    struct daemon daemon = daemon_start("QM", before);
    ck_assert_str_eq(output_of("ferry apply --dry-run"), "No definition differs.\n");
    write_file("QM.mqsc", after);
    const char *differences = output_of("ferry apply --dry-run");
    ASSERT_CONTAINS(differences, "~ QLOCAL(KEPT)");
    ASSERT_CONTAINS(differences, "MAXDEPTH(10) -> MAXDEPTH(20)");
    ASSERT_CONTAINS(differences, "+ QLOCAL(NEW)");
    ASSERT_CONTAINS(differences, "- QLOCAL(OLD)");
    ck_assert_str_eq(output_of("ferry apply --dry-run"), differences);
    ck_assert_str_eq(shown(&daemon, "QLOCAL(KEPT)", "MAXDEPTH"), "10");
    daemon_stop(&daemon);
}

TEST_REPEATED(changes_apply_live_and_keep_messages, 3)
{
    struct daemon daemon = daemon_start("QM", before);
    output_of("ferry put KEPT message");
    write_file(_i == 0 ? "other.mqsc" : "QM.mqsc", after);
    if (_i < 2) {
        ASSERT_CONTAINS(output_of("ferry apply %s", _i == 0 ? "other.mqsc" : ""), "Applied.");
    } else {
        kill(daemon.process, SIGHUP);
        AWAIT(strstr(daemon_log(&daemon), "reloaded") != NULL);
        ASSERT_CONTAINS(daemon_log(&daemon), "+ QLOCAL(NEW)");
    }
    ck_assert_str_eq(shown(&daemon, "QLOCAL(KEPT)", "MAXDEPTH"), "20");
    ck_assert_int_eq(depth_of(&daemon, "NEW"), 0);
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(OLD)", "not found");
    ck_assert_str_eq(output_of("ferry get KEPT"), "message\n");
    daemon_stop(&daemon);
}

TEST(an_error_late_in_a_script_changes_nothing)
{
    struct daemon daemon = daemon_start("QM", before);
    output_of("ferry put OLD precious");
    write_file("QM.mqsc", after);
    ASSERT_FAILS(shell("ferry apply"), 1, "QM.mqsc:3:1: AMQ8143E: Queue OLD is not empty");
    kill(daemon.process, SIGHUP);
    AWAIT(strstr(daemon_log(&daemon), "cannot reload") != NULL);
    ck_assert_str_eq(shown(&daemon, "QLOCAL(KEPT)", "MAXDEPTH"), "10");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(NEW)", "not found");
    write_file("clear.mqsc", "CLEAR QLOCAL(OLD)\n");
    ASSERT_FAILS(shell("ferry apply clear.mqsc"), 1, "may not discard messages");
    ck_assert_str_eq(output_of("ferry get OLD"), "precious\n");
    daemon_stop(&daemon);
}

TEST(settings_are_read_again)
{
    struct daemon daemon = daemon_start("QM", before);
    write_file("QM.ini", "[qmgr]\nmqsc = QM.mqsc\nmemory = 32 MB\n");
    output_of("ferry apply");
    ck_assert_int_eq(status_number(&daemon, "memory", "budget_bytes"), 32 * MIB);
    daemon_stop(&daemon);
}
