/* DISPLAY QSTATUS, CONN, QMSTATUS and LSSTATUS, and STOP CONN. */
#include "tests/support/failure.h"
#include "tests/support/mqi.h"

#include <unistd.h>

TEST(queue_status_counts_handles_and_uncommitted_messages)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    ck_assert_str_eq(shown(&daemon, "QSTATUS(A)", "UNCOM"), "NO");
    ck_assert_str_eq(shown(&daemon, "QSTATUS(A)", "LPUTDATE"), " ");
    MQHCONN connection = mq_connect(&daemon);
    struct queue_handle queue = mq_open(connection, "A", MQOO_OUTPUT);
    put_text(queue, "one", MQPMO_SYNCPOINT);
    put_text(queue, "two", MQPMO_SYNCPOINT);
    const char *status = mqsc(&daemon, "DISPLAY QSTATUS(A)");
    ASSERT_CONTAINS(status, "AMQ8450I");
    ASSERT_CONTAINS(status, "CURDEPTH(2)");
    ASSERT_CONTAINS(status, "IPPROCS(0)");
    ASSERT_CONTAINS(status, "OPPROCS(1)");
    ASSERT_CONTAINS(status, "UNCOM(2)");
    ck_assert_uint_eq(strlen(shown(&daemon, "QSTATUS(A)", "LPUTDATE")), strlen("2026-12-25"));
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QSTATUS(NONE)", "not found");
    mq_disconnect(connection);
    daemon_stop(&daemon);
}

TEST(handles_name_their_program_and_how_it_opened_the_queue)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\nDEFINE QALIAS(B) TARGET(A)\n");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QSTATUS(A) TYPE(HANDLE)", "AMQ8565E");
    MQHCONN connection = mq_connect(&daemon);
    mq_open(connection, "A", MQOO_INPUT_EXCLUSIVE);
    mq_open(connection, "B", MQOO_OUTPUT);
    const char *readers = mqsc(&daemon, "DISPLAY QSTATUS(A) TYPE(HANDLE) OPENTYPE(INPUT) ALL");
    ASSERT_CONTAINS(readers, "INPUT(EXCL)");
    ASSERT_CONTAINS(readers, "APPLTAG(test_activity)");
    ASSERT_CONTAINS(readers, format("PID(%d)", getpid()));
    ASSERT_LACKS(readers, "OUTPUT(YES)");
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY QSTATUS(A) TYPE(HANDLE) OPENTYPE(OUTPUT) ALL"),
                    "OUTPUT(YES)");
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY CONN(*) TYPE(HANDLE) WHERE(OBJNAME EQ B) OPENOPTS"),
                    "OPENOPTS(MQOO_OUTPUT)");
    mq_disconnect(connection);
    daemon_stop(&daemon);
}

TEST(stopping_a_connection_backs_out_its_work)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    output_of("ferry put A kept");
    MQHCONN connection = mq_connect(&daemon);
    struct queue_handle queue = mq_open(connection, "A", MQOO_INPUT_SHARED);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "kept");

    const char *busy = mqsc(&daemon, "DISPLAY CONN(*) WHERE(UOWSTATE EQ ACTIVE) PID");
    ASSERT_CONTAINS(busy, format("PID(%d)", getpid()));
    const char *stop = format("STOP %.22s", strstr(busy, "   CONN(") + 3);
    ASSERT_CONTAINS(mqsc(&daemon, "%s", stop), "AMQ8457I");
    ck_assert_str_eq(get_text(queue, 0), "(2009)");
    ck_assert_str_eq(output_of("ferry get A"), "kept\n");
    ASSERT_MQSC_FAILS(&daemon, stop, "AMQ8461E");
    MQLONG completion, reason;
    MQDISC(&connection, &completion, &reason);
    daemon_stop(&daemon);
}

TEST(the_queue_manager_and_its_listeners_have_a_status)
{
    int port = free_port();
    struct daemon daemon = daemon_start(
        "QM", format("DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d)\n", port));
    ASSERT_CONTAINS(mqsc(&daemon, "DISPLAY QMSTATUS"),
                    "AMQ8705I: Display Queue Manager Status details.\n"
                    "   QMNAME(QM)                              STATUS(RUNNING)\n");
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY LSSTATUS(L)", "No such listener is running");
    mqsc(&daemon, "START LISTENER(L)");
    ck_assert_str_eq(shown(&daemon, "LSSTATUS(L)", "PORT"), format("%d", port));
    ck_assert_str_eq(shown(&daemon, "LSSTATUS(*)", "PID"), format("%d", daemon.process));
    daemon_stop(&daemon);
}

TEST(a_monitoring_script_may_ask_for_items_that_are_not_measured)
{
    struct daemon daemon = daemon_start(
        "QM", "DEFINE QLOCAL(A)\nDEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME('127.0.0.1(1)')\n"
              "STOP CHANNEL(C)\n");
    const char *status = mqsc(&daemon, "DIS CHS(C) CHANNEL BYTSSENT,CURSEQNO,MSGS");
    ASSERT_CONTAINS(status, "does not measure them: bytssent curseqno.\n");
    ASSERT_CONTAINS(status, "BYTSSENT( )");
    ASSERT_CONTAINS(status, "MSGS(0)");
    ASSERT_LACKS(mqsc(&daemon, "DIS CHS(C) ALL"), "BYTSSENT");
    ASSERT_CONTAINS(mqsc(&daemon, "DIS QS(A) QTIME MONITOR"), "MSGAGE(0)");
    ASSERT_CONTAINS(mqsc(&daemon, "DIS CONN(*) APPLTAG CONNOPTS"), "CONNOPTS( )");
    ASSERT_MQSC_FAILS(&daemon, "DIS CHS(*) WHERE(BYTSSENT GT 0)", "does not measure BYTSSENT");
    ASSERT_MQSC_FAILS(&daemon, "DIS QS(A) BYTSSENT", "not a keyword");
    ASSERT_CONTAINS(mqsc(&daemon, "DIS CHS(*) XMITQ(X)"), "CHANNEL(C)");
    ASSERT_MQSC_FAILS(&daemon, "DIS CHS(*) XMITQ(Y)", "AMQ8420I");
    ASSERT_MQSC_FAILS(&daemon, "DIS CHS(*) CONNAME('elsewhere(1)')", "AMQ8420I");
    daemon_stop(&daemon);
}
