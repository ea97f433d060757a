/* Start-up scripts. */
#include "tests/support/failure.h"

#include <unistd.h>

static void restart_with(struct daemon *daemon, const char *script)
{
    daemon_stop(daemon);
    write_file("QM.mqsc", script);
    daemon_resume(daemon);
}

static struct ran try_start(const char *script)
{
    write_file("bad.mqsc", script);
    struct ran ran = shell("timeout 30 ferry run QM --config QM.ini --mqsc bad.mqsc");
    ck_assert_str_eq(ran.out, "");
    return ran;
}

static const char *network_objects(void)
{
    return format("DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d)\n"
                  "DEFINE QLOCAL(X) USAGE(XMITQ)\n"
                  "DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME('127.0.0.1(%d)')\n",
                  free_port(), free_port());
}

TEST(scripts_are_checked_before_anything_is_created)
{
    write_file("QM.ini", "[qmgr]\nmqsc = QM.mqsc\n");
    write_file("QM.mqsc", "DEFINE QLOCAL(A)\n");
    ASSERT_FAILS(
        try_start("DEFINE QLOCAL(B)\nDEFINE QLOCAL(C) +\n  MAXDEPHT(1)\n"), 1,
        "bad.mqsc:3:3: MAXDEPHT is not a keyword of DEFINE QLOCAL; did you mean MAXDEPTH?");
    ASSERT_FAILS(try_start("DEFINE CHANNEL(C) CHLTYPE(RCVR) SCYEXIT('x')\n"), 1, "runs no exits");
    ASSERT_FAILS(try_start("DELETE QLOCAL(A) PURGE\n"), 1, "may not discard messages");
    ck_assert_int_ne(access("home/QM", F_OK), 0);
}

TEST(a_failure_undoes_every_script)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\nDEFINE QLOCAL(EMPTY)\n");
    daemon_stop(&daemon);
    write_file("QM.mqsc", format("ALTER QLOCAL(A) MAXDEPTH(1)\nDELETE QLOCAL(EMPTY)\n"
                                 "%sSTART LISTENER(L)\nSTART CHANNEL(C)\n",
                                 network_objects()));
    const char *log = ASSERT_FAILS(try_start("DEFINE QLOCAL(B)\nALTER QLOCAL(NONE)\n"), 1,
                                   "bad.mqsc:2:1: AMQ8147E: Queue NONE not found. No script has");
    ASSERT_LACKS(log, "applied ./QM.mqsc");

    write_file("QM.ini", "");
    daemon_resume(&daemon);
    ck_assert_str_eq(shown(&daemon, "QLOCAL(A)", "MAXDEPTH"), "5000");
    ck_assert_int_eq(depth_of(&daemon, "EMPTY"), 0);
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(B)", "not found");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY CHANNEL(C)", "not found");
    daemon_stop(&daemon);

    write_file("QM.ini", "[qmgr]\nmqsc = QM.mqsc\n");
    daemon_resume(&daemon);
    ck_assert_str_eq(shown(&daemon, "QLOCAL(A)", "MAXDEPTH"), "1");
    daemon_stop(&daemon);
}

TEST(define_updates_and_keeps_messages)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A) DEFPRTY(3)\n");
    output_of("ferry put A one two");
    restart_with(&daemon, "DEFINE QLOCAL(A) MAXDEPTH(1) RETINTVL(1)\nDELETE QLOCAL(NEVER)\n"
                          "DISPLAY QLOCAL(NEVER)\nEND\nnot MQSC\n");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(A)", "MAXDEPTH"), "1");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(A)", "DEFPRTY"), "0");
    ck_assert_str_eq(output_of("ferry get A"), "one\ntwo\n");
    ASSERT_CONTAINS(daemon_log(&daemon), "without effect in ferry: RETINTVL");
    daemon_stop(&daemon);
}

TEST(nothing_discards_a_message)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    output_of("ferry put A kept");
    daemon_stop(&daemon);
    ASSERT_FAILS(try_start("DELETE QLOCAL(A)\nDEFINE QLOCAL(A)\n"), 1,
                 "a start-up script may not discard its 1 message");
    ASSERT_FAILS(try_start("DEFINE QREMOTE(A) REPLACE\n"), 1, "AMQ8150E");
    ASSERT_FAILS(try_start("DEFINE QLOCAL(A) USAGE(XMITQ)\n"), 1, "must be empty");
    daemon_resume(&daemon);
    ck_assert_str_eq(output_of("ferry get A"), "kept\n");
    daemon_stop(&daemon);
}

TEST(an_unchanged_script_only_starts_its_listeners_again)
{
    const char *script = format("%sSTOP LISTENER(L)\nSTART LISTENER(L)\nSTART LISTENER(L)\n"
                                "START CHANNEL(C)\nSTART CHANNEL(C)\n",
                                network_objects());
    struct daemon daemon = daemon_start("QM", script);
    mqsc(&daemon, "ALTER QLOCAL(X) MAXDEPTH(9)\nSTOP CHANNEL(C)");
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    ASSERT_CONTAINS(daemon_log(&daemon), "no change in ./QM.mqsc");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(X)", "MAXDEPTH"), "9");
    ck_assert_str_eq(shown(&daemon, "CHSTATUS(C)", "STATUS"), "STOPPED");
    ASSERT_MQSC_FAILS(&daemon, "START LISTENER(L)", "already running");

    restart_with(&daemon, format("%s* Changed.\n", script));
    ck_assert_str_eq(shown(&daemon, "QLOCAL(X)", "MAXDEPTH"), "5000");
    ck_assert_str_ne(shown(&daemon, "CHSTATUS(C)", "STATUS"), "STOPPED");
    daemon_stop(&daemon);
}

TEST(a_folder_gives_its_scripts_in_order_of_name)
{
    output_of("mkdir scripts");
    write_file("scripts/20-second.MQSC", "ALTER QLOCAL(A) MAXDEPTH(2)\n");
    write_file("scripts/10-first.mqsc", "DEFINE QLOCAL(A) LIKE(FIRST)\n");
    write_file("scripts/.hidden.mqsc", "not MQSC\n");
    write_file("scripts/10-first.mqsc~", "not MQSC\n");
    struct daemon daemon = daemon_start_with("QM", "DEFINE QLOCAL(FIRST)\n", "mqsc = scripts");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(A)", "MAXDEPTH"), "2");
    daemon_stop(&daemon);
}
