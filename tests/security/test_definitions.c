/* The right to define or alter an object does not lend anyone the queue manager's own rights. */
#include "base/text.h"
#include "tests/support/scenes/guarded.h"

#define MAY_DEFINE(type) \
    "SET AUTHREC OBJTYPE(" type ") PROFILE(**) PRINCIPAL('nobody') AUTHADD(CRT,CHG,DSP)\n"

static struct venue delegated_start(void)
{
    struct venue venue =
        guarded_start("DEFINE QLOCAL(PAYROLL)\nDEFINE QLOCAL(PLAIN) BOQNAME(PAYROLL)\n"
                      "DEFINE QLOCAL(MOVING) BOMOVE(YES) BOQNAME(A)\nDEFINE QLOCAL(WORK) "
                      "INITQ(STARTS) PROCESS(P)\n"
                      "DEFINE PROCESS(P) APPLICID('true')\nDEFINE SERVICE(S) STARTCMD('true')\n"
                      "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('nobody') AUTHADD(CONNECT,CHG)\n");
    mqsc(&venue.daemon,
         MAY_DEFINE("QUEUE") MAY_DEFINE("PROCESS") MAY_DEFINE("SERVICE") MAY_DEFINE("CHANNEL"));
    return venue;
}

TEST(only_an_administrator_aims_the_queue_manager_s_own_rights)
{
    static const char *const refused[][2] = {
        {"ALTER QLOCAL(A) INITQ(PAYROLL)", "INITQ of A"},
        {"ALTER QLOCAL(WORK) INITQ(' ')", "INITQ of WORK"},
        {"ALTER QLOCAL(WORK) PROCESS(OTHER)", "PROCESS of WORK"},
        {"DEFINE QMODEL(NEW) INITQ(PAYROLL)", "INITQ of NEW"},
        {"DEFINE QLOCAL(NEW) LIKE(MOVING)", "BOMOVE of NEW"},
        {"DEFINE QLOCAL(A) LIKE(WORK) REPLACE", "INITQ of A"},
        {"ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) INITQ(PAYROLL)", "INITQ of SYSTEM"},
        {"ALTER QLOCAL(PLAIN) BOMOVE(YES)", "BOMOVE of PLAIN"},
        {"ALTER QLOCAL(MOVING) BOQNAME(STARTS)", "BOQNAME of MOVING"},
        {"DEFINE PROCESS(NEW) APPLICID('true')", "APPLICID of NEW"},
        {"ALTER PROCESS(P) ENVRDATA('; true')", "ENVRDATA of P"},
        {"DEFINE SERVICE(NEW) STARTCMD('true')", "STARTCMD of NEW"},
        {"ALTER SERVICE(S) STARTARG(X)", "STARTARG of S"},
        {"ALTER SERVICE(S) STOPCMD(X)", "STOPCMD of S"},
        {"ALTER SERVICE(S) STOPARG(X)", "STOPARG of S"},
        {"ALTER SERVICE(S) STDOUT(X)", "STDOUT of S"},
        {"ALTER SERVICE(S) STDERR(X)", "STDERR of S"},
        {"ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('mqm')", "MCAUSER of APP"},
        {"DEFINE CHANNEL(NEW) CHLTYPE(RCVR) MCAUSER('mqm')", "MCAUSER of NEW"},
        {"ALTER QMGR DEADQ(A)", "DEADQ of HUB"},
        {"ALTER QMGR CONNAUTH(' ')", "CONNAUTH of HUB"},
        {"ALTER QMGR CHLAUTH(DISABLED)", "CHLAUTH of HUB"},
    };
    struct venue venue = delegated_start();
    const char *ferry = ferry_as_nobody(&venue, OVER_TLS), *script = "";
    const char *before = output_of("dmpmqcfg | sed 1d");
    for (size_t i = 0; i < QM_COUNT(refused); i++)
        script = format("%s%s\n", script, refused[i][0]);
    write_file("commands", script);
    fresh_log(&venue.daemon);
    ASSERT_LACKS(shell("%s mqsc <commands | grep ^AMQ | grep -v AMQ8135E", ferry).out, "AMQ");
    ck_assert_str_eq(output_of("dmpmqcfg | sed 1d"), before);
    const char *log = fresh_log(&venue.daemon);
    for (size_t i = 0; i < QM_COUNT(refused); i++) {
        const char *refusal = format("refused: setting the %s", refused[i][1]);
        ASSERT_CONTAINS(log, refusal);
        log = strstr(log, refusal) + 1;
    }
    daemon_stop(&venue.daemon);
}

TEST(what_an_administrator_has_set_hinders_no_other_change)
{
    struct venue venue = delegated_start();
    mqsc(&venue.daemon, "ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) INITQ(STARTS)");
    write_file("commands", "ALTER QLOCAL(WORK) MAXDEPTH(9) INITQ(STARTS)\n"
                           "DEFINE QLOCAL(NEW) BOTHRESH(3) BOQNAME(A)\n"
                           "ALTER QLOCAL(MOVING) BOMOVE(NO)\nALTER SERVICE(S) DESCR(X)\n");
    output_of("%s mqsc <commands", ferry_as_nobody(&venue, OVER_TLS));
    ck_assert_str_eq(shown(&venue.daemon, "QLOCAL(NEW)", "INITQ"), "STARTS");
    daemon_stop(&venue.daemon);
}
