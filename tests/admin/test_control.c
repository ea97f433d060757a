/* START and STOP. */
#include "tests/support/failure.h"

static const char *listener_on(int port)
{
    return format("DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d)\n", port);
}

TEST(a_listener_starts_and_stops_once_unless_its_state_is_ignored)
{
    int port = free_port();
    struct daemon daemon = daemon_start("QM", listener_on(port));
    ASSERT_MQSC_FAILS(&daemon, "STOP LISTENER(L)", "is not running");
    ASSERT_CONTAINS(mqsc(&daemon, "STOP LISTENER(L) IGNSTATE(YES)\nSTART LISTENER(L)"), "AMQ8021I");
    ASSERT_CONTAINS(output_of("ferry status"), format("RUNNING  127.0.0.1(%d)", port));
    ASSERT_MQSC_FAILS(&daemon, "START LISTENER(L) IGNSTATE(NO)", "is already running");
    ASSERT_MQSC_FAILS(&daemon, "DELETE LISTENER(L)", "stop it first");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE LISTENER(M) LIKE(L)\nSTART LISTENER(M) IGNSTATE(YES)",
                      "already in use");
    mqsc(&daemon, "START LISTENER(L) IGNSTATE(YES)\nSTOP LISTENER(L)\nDELETE LISTENER(L)\n"
                  "START LISTENER(M)");
    ASSERT_MQSC_FAILS(&daemon, "START LISTENER(L) IGNSTATE(YES)", "not found");
    daemon_stop(&daemon);
}

TEST(a_channel_starts_and_stops_once_unless_its_state_is_ignored)
{
    int port = free_port();
    struct daemon far = daemon_start(
        "FAR", format("%sSTART LISTENER(L)\nDEFINE CHANNEL(C) CHLTYPE(RCVR)\n", listener_on(port)));
    struct daemon near = daemon_start(
        "NEAR", format("DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME('127.0.0.1(%d)')\n", port));
    daemon_trust(&near, &far);
    daemon_trust(&far, &near);
    ASSERT_MQSC_FAILS(&near, "START CHANNEL(C) IGNSTATE(YES)", "USAGE(XMITQ)");
    ASSERT_MQSC_FAILS(&near, "DISPLAY CHSTATUS(C)", "AMQ8420I");

    ASSERT_CONTAINS(mqsc(&near, "DEFINE QLOCAL(X) USAGE(XMITQ)\nSTART CHANNEL(C)"), "AMQ8018I");
    AWAIT(strcmp(shown(&near, "CHSTATUS(C)", "STATUS"), "RUNNING") == 0);
    ck_assert_str_eq(shown(&near, "CHSTATUS(C*)", "RQMNAME"), "FAR");
    ASSERT_MQSC_FAILS(&near, "START CHANNEL(C)", "AMQ9514E");
    ASSERT_MQSC_FAILS(&near, "DELETE CHANNEL(C)", "stop it first");
    ASSERT_CONTAINS(mqsc(&near, "START CHANNEL(C) IGNSTATE(YES)\nSTOP CHANNEL(C)"), "AMQ8019I");

    daemon_kill(&near);
    daemon_resume(&near);
    ck_assert_str_eq(shown(&near, "CHSTATUS(C)", "STATUS"), "STOPPED");
    ASSERT_MQSC_FAILS(&near, "STOP CHANNEL(C)", "already stopped");
    mqsc(&near, "STOP CHANNEL(C) IGNSTATE(YES)\nDELETE CHANNEL(C)");
    daemon_stop(&near);
    daemon_stop(&far);
}

TEST(a_channel_stopped_to_inactive_can_be_triggered_again)
{
    struct daemon daemon = daemon_start(
        "QM", format("DEFINE QLOCAL(X) USAGE(XMITQ) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ)\n"
                     "DEFINE QREMOTE(R) RNAME(R) RQMNAME(X)\n"
                     "DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME('127.0.0.1(%d)')\n"
                     "START CHANNEL(C)\n",
                     free_port()));
    ASSERT_MQSC_FAILS(&daemon, "STOP CHANNEL(C) QMNAME(FAR)", "all of a channel's instances");
    mqsc(&daemon, "STOP CHANNEL(C) MODE(FORCE) STATUS(INACTIVE)");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY CHSTATUS(C)", "AMQ8420I");
    mqsc(&daemon, "STOP CHANNEL(C) STATUS(STOPPED)");
    ck_assert_str_eq(shown(&daemon, "CHSTATUS(C)", "STATUS"), "STOPPED");
    mqsc(&daemon, "STOP CHANNEL(C) STATUS(INACTIVE)");
    output_of("ferry put R message");
    AWAIT(strstr(shell("echo 'DISPLAY CHSTATUS(C)' | ferry mqsc").out, "RETRYING") != NULL);
    daemon_stop(&daemon);
}
