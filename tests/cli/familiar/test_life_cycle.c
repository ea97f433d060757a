/* crtmqm, strmqm, endmqm, dltmqm, dspmq and dspmqver. */
#include "tests/support/failure.h"
#include "tests/support/scenes/venue.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const struct daemon qm = {.name = "QM"};

static bool has_status(const char *status)
{
    return strstr(output_of("dspmq -m QM"), format(" STATUS(%s)\n", status)) != NULL;
}

static pid_t process_of_qm(void)
{
    return (pid_t)strtol(output_of("ferry status -m QM --json | sed -n 's/.*\"process\": //p'"),
                         NULL, 10);
}

static struct queue_handle start_with_open_unit(void)
{
    write_file("qm.ini", "[qmgr]\nquiesce = 0\n");
    output_of("crtmqm QM && mv qm.ini home/QM && strmqm QM");
    mqsc(&qm, "DEFINE QLOCAL(A) DEFPSIST(YES)");
    output_of("ferry put A committed");
    struct queue_handle queue = mq_open(mq_connect(&qm), "A", MQOO_OUTPUT);
    struct letter letter = letter_of("open");
    letter.pmo.Options |= MQPMO_SYNCPOINT;
    ck_assert_int_eq(try_put(queue, &letter), MQRC_NONE);
    return queue;
}

TEST(crtmqm_sets_attributes_and_notes_the_flags_without_effect)
{
    struct ran ran =
        shell("crtmqm -c \"Zoë's; END\" -u dead -d OUT -h 9 -x 77 -t 500 -lla -lp 3 -lf 4096 QM");
    ck_assert_int_eq(ran.status, 0);
    ASSERT_CONTAINS(ran.out, "queue manager 'QM' created.\n");
    ASSERT_CONTAINS(ran.err, "recycles itself: -lf -lp.\n");
    ASSERT_CONTAINS(ran.err, "media recovery: -lla.\n");
    ASSERT_CONTAINS(output_of("ferry cert"), "BEGIN CERTIFICATE");
    ck_assert(has_status("Ended normally"));
    ck_assert_str_eq(output_of("crtmqm -z -lc OTHER 2>&1 && strmqm -z QM 2>&1"), "");
    static const char *const expected[][2] = {{"DESCR", "Zoë's; END"}, {"DEADQ", "dead"},
                                              {"DEFXMITQ", "OUT"},     {"MAXHANDS", "9"},
                                              {"MAXUMSGS", "77"},      {"TRIGINT", "500"}};
    for (size_t i = 0; i < QM_COUNT(expected); i++)
        ck_assert_str_eq(shown(&qm, "QMGR", expected[i][0]), expected[i][1]);
}

TEST(crtmqm_arranges_a_listener_and_scripts_for_every_start)
{
    int port = free_port();
    output_of(
        "mkdir -p 'my scripts, all' home/QM && printf '[qmgr]\\r\\nmemory = 2M' >home/QM/qm.ini");
    write_file("my scripts, all/a.mqsc",
               "ALTER LISTENER(SYSTEM.LISTENER.TCP.1) IPADDR('127.0.0.1')\n");
    output_of("crtmqm -p %d -ic 'my scripts, all' QM && strmqm QM", port);
    ck_assert_str_eq(shown(&qm, "LSSTATUS(SYSTEM.LISTENER.TCP.1)", "PORT"), format("%d", port));
    ck_assert_int_eq(status_number(&qm, "memory", "budget_bytes"), 2 * MIB);

    write_file("my scripts, all/b.mqsc", "DEFINE QLOCAL(LATER)\n");
    write_file("once.mqsc", "DEFINE QLOCAL(ONCE)\n");
    output_of("endmqm -w QM && strmqm -ic once.mqsc QM");
    mqsc(&qm, "DISPLAY QLOCAL(LATER); DISPLAY QLOCAL(ONCE)");
}

TEST(mistakes_have_the_usual_statuses_and_create_nothing)
{
    static const struct {
        const char *command;
        int status;
        const char *complaint;
    } mistakes[] = {
        {"crtmqm", 39, "NAME is missing"},
        {"crtmqm 'Q M'", 72, "AMQ7048E: 'Q M' cannot name a queue manager"},
        {"crtmqm -k QM", 39, "there is no option -k"},
        {"crtmqm -ld /logs QM", 39, "-ld is not supported: a queue manager's journal and data"},
        {"crtmqm -ii my.ini QM", 39, "-ii is not supported"},
        {"crtmqm -h many QM", 39, "-h: MAXHANDS must be a number"},
        {"crtmqm -p 70000 QM", 39, "-p: PORT must be a number"},
        {"crtmqm -u 'A B' QM", 39, "-u: DEADQ('A B') is not a name"},
        {"crtmqm -c 'two\nlines' QM", 39, "-c: it must be one line"},
        {"crtmqm -ic missing QM", 39, "cannot find missing"},
        {"crtmqm -ic bad.mqsc QM", 39, "bad.mqsc:1:18: MAXDEPHT"},
        {"touch 'a #1' && crtmqm -ic 'a #1' QM", 39, "give it a plainer path"},
        {"strmqm QM", 16, "AMQ8118E: There is no queue manager QM"},
        {"strmqm", 16, "AMQ8118E"},
        {"strmqm -x QM", 39, "-x is not supported: ferry's standbys are replicas"},
        {"strmqm -ns QM", 39, "-ns is not supported"},
        {"endmqm QM", 16, "AMQ8118E"},
        {"endmqm 'Q M'", 72, "AMQ7048E"},
        {"endmqm -i -w QM", 39, "only one of"},
        {"endmqm -s QM", 39, "-s is not supported"},
        {"endmqm -tp soon QM", 39, " -tp must be a whole number"},
        {"dltmqm QM", 16, "AMQ8118E"},
        {"dltmqm", 39, "NAME is missing"},
        {"dspmq -m QM", 72, "AMQ7048E"},
        {"dspmq -o nativeha", 36, "-o must be status"},
        {"dspmq -c", 36, "-c is not supported"},
        {"dspmqver -f 8194", 20, "ferry has no field 8192"},
        {"dspmqver -p 1", 20, "-p is not supported"},
    };
    write_file("bad.mqsc", "DEFINE QLOCAL(A) MAXDEPHT(1)\n");
    for (size_t i = 0; i < QM_COUNT(mistakes); i++)
        ASSERT_FAILS(shell("%s", mistakes[i].command), mistakes[i].status, mistakes[i].complaint);
    ck_assert_int_ne(access("home/QM", F_OK), 0);
    ck_assert_str_eq(output_of("dspmq"), "");
}

TEST(each_command_refuses_a_queue_manager_in_the_wrong_state)
{
    output_of("crtmqm -q QM");
    ASSERT_FAILS(shell("crtmqm -u X QM"), 8, "AMQ8110E: Queue manager QM already exists");
    ASSERT_FAILS(shell("endmqm -w QM"), 40, "AMQ8146E");
    ASSERT_FAILS(shell("dltmqm ''"), 72, "name is blank");
    output_of("strmqm QM");
    ASSERT_FAILS(shell("strmqm QM"), 5, "QM is running");
    ASSERT_FAILS(shell("dltmqm QM"), 5, "AMQ8041E");
    ASSERT_FAILS(shell("endmqm ''"), 72, "name is blank");
    ck_assert_str_eq(shown(&qm, "QMGR", "DEADQ"), " ");
}

TEST(the_default_serves_a_blank_name_until_it_is_deleted)
{
    output_of("crtmqm -q FIRST && crtmqm -q QM && crtmqm a/b && strmqm && strmqm FIRST");
    output_of("echo 'DEFINE QLOCAL(A)' | runmqsc && ferry put A hello");
    MQHCONN connection;
    ck_assert_int_eq(REASON_OF(MQCONN, (MQCHAR48){"  "}, &connection), MQRC_NONE);
    mq_open(connection, "A", MQOO_OUTPUT);
    mq_disconnect(connection);
    ck_assert_int_eq(depth_of(&qm, "A"), 1);
    ck_assert_str_eq(
        output_of("dspmq -o default | tr -s ' '"),
        "QMNAME(FIRST) DEFAULT(no)\nQMNAME(QM) DEFAULT(yes)\nQMNAME(a/b) DEFAULT(no)\n");

    output_of("dltmqm a/b && ferry status && crtmqm THIRD && endmqm -i QM && dltmqm QM");
    ASSERT_FAILS(shell("ferry status"), 1, "none is the default");
    write_file("home/default-queue-manager", "\xef\xbb\xbf"
                                             "FIRST\r\n");
    ASSERT_CONTAINS(output_of("ferry status"), "FIRST");
    write_file("home/default-queue-manager", "GONE\n");
    ck_assert_int_eq(REASON_OF(MQCONN, (MQCHAR48){""}, &connection), MQRC_Q_MGR_NAME_ERROR);
    ASSERT_FAILS(shell("strmqm"), 72, "names GONE, which does not exist");
}

TEST(strmqm_leaves_a_daemon_that_holds_nothing_of_its_caller)
{
    output_of("export FERRY_HOME=home; crtmqm QM && flock held strmqm QM | cat");
    output_of("flock --nonblock held true");
    pid_t process = process_of_qm();
    ck_assert_int_eq(getsid(process), process);
    output_of("endmqm -w QM");
    ASSERT_CONTAINS(read_file("home/QM/ferry.log"), "QM: stopping");
}

TEST(strmqm_says_why_a_start_failed)
{
    output_of("crtmqm QM && strmqm QM && endmqm -i QM");
    write_file("home/QM/qm.ini", "[qmgr]\nmemroy = 1M\n");
    const char *said = ASSERT_FAILS(shell("strmqm QM"), 71, "did you mean memory?");
    ASSERT_LACKS(said, "is ready");
    ck_assert(has_status("Ended immediately"));
}

TEST(of_simultaneous_starts_one_succeeds)
{
    output_of("crtmqm QM");
    ck_assert_str_eq(output_of("for i in 1 2 3; do (strmqm -z QM; echo $?) & done | sort"),
                     "0\n5\n5\n");
}

TEST(a_controlled_end_waits_for_programs_however_short_the_setting)
{
    struct queue_handle queue = start_with_open_unit();
    ASSERT_CONTAINS(output_of("endmqm -c QM"), "Quiesce request accepted");
    AWAIT(has_status("Quiescing"));
    ASSERT_FAILS(shell("endmqm QM"), 49, "AMQ8156E");
    ASSERT_FAILS(shell("strmqm QM"), 49, "is ending");
    ASSERT_FAILS(shell("dltmqm QM"), 49, "is ending");
    pid_t waiter = spawn("exec endmqm -w QM >waiter.out");
    AWAIT(strstr(read_file("waiter.out"), "Waiting for") != NULL);
    mq_commit(queue.connection);
    mq_disconnect(queue.connection);
    ck_assert_int_eq(await_exit(waiter), 0);
    ck_assert(has_status("Ended normally"));
    ck_assert_str_eq(output_of("strmqm -z QM && ferry get A"), "committed\nopen\n");
}

static const char *const impatient_flags[] = {"-i -r", "-p", "-t 1", "-w -tp 0"};

TEST_EACH(an_impatient_end_backs_out_open_work, impatient_flags)
{
    struct queue_handle queue = start_with_open_unit();
    ASSERT_CONTAINS(output_of("endmqm %s QM", impatient_flags[_i]), "'QM' ended.\n");
    ck_assert(!has_status("Running") && !has_status("Quiescing"));
    ck_assert_int_eq(REASON_OF(MQCMIT, queue.connection), MQRC_CONNECTION_BROKEN);
    ck_assert_str_eq(output_of("strmqm -z QM && ferry get A"), "committed\n");
}

TEST(a_preemptive_end_kills_a_daemon_that_hangs)
{
    start_with_open_unit();
    ck_assert_int_eq(kill(process_of_qm(), SIGSTOP), 0);
    output_of("endmqm -p QM");
    ck_assert(has_status("Ended unexpectedly"));
    ck_assert_str_eq(output_of("strmqm -z QM && ferry get A"), "committed\n");
}

TEST(a_foreground_daemon_is_seen_and_ended_even_without_its_state_file)
{
    struct daemon daemon = daemon_start("QM", "");
    ck_assert(has_status("Running"));
    ck_assert_int_eq(unlink("home/QM/state"), 0);
    ck_assert(has_status("Running"));
    output_of("endmqm -w QM");
    ck_assert_int_eq(await_exit(daemon.process), 0);
}

TEST(one_that_holds_its_lock_and_does_not_answer_yet_is_starting)
{
    output_of("crtmqm QM");
    int lock = open("home/QM/lock", O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(fcntl(lock, F_SETLK, &(struct flock){.l_type = F_WRLCK}), 0);
    ck_assert(has_status("Starting"));
    ASSERT_FAILS(shell("dltmqm QM"), 5, "AMQ8041E");
    close(lock);
    ck_assert(has_status("Ended normally"));
}

TEST(another_user_sees_the_status_and_can_change_nothing)
{
    if (geteuid() != 0)
        test_skip("only root can act as another user");
    output_of("umask 022; crtmqm QM && strmqm QM && cp '%s/bin/ferry' . && chmod 755 . ferry",
              test_build_dir());
    const char *stranger =
        "FERRY_HOME=home setpriv --reuid 65534 --regid 65534 --clear-groups ./ferry";
    ASSERT_CONTAINS(output_of("%s dspmq", stranger), "STATUS(Running)");
    ASSERT_FAILS(shell("%s endmqm -p QM", stranger), 119, "AMQ8135E");
    ASSERT_FAILS(shell("%s crtmqm OTHER", stranger), 119, "AMQ8135E");
    ASSERT_FAILS(shell("%s dmpmqcfg", stranger), 20, "AMQ8135E");
    output_of("endmqm -w QM");
    ASSERT_FAILS(shell("%s dltmqm QM", stranger), 119, "AMQ8135E");
    ASSERT_FAILS(shell("%s strmqm QM", stranger), 119, "AMQ8135E");
    ASSERT_FAILS(shell("chown -R 65534 home/QM && strmqm QM"), 119, "Only the user who owns");
}

TEST(dltmqm_removes_a_queue_manager_and_nothing_else)
{
    output_of("mkdir -p home/photos/data elsewhere kept && touch home/photos/data/cat kept/file");
    ASSERT_FAILS(shell("dltmqm photos"), 71, "manifest");
    output_of("ln -s ../elsewhere home/QM && crtmqm QM && ln -s ../kept home/QM/link");
    ASSERT_CONTAINS(output_of("dltmqm QM"), "'QM' deleted.\n");
    ck_assert_str_eq(output_of("find elsewhere home/photos kept ! -type d"),
                     "home/photos/data/cat\nkept/file\n");
}

TEST(dspmq_keeps_the_usual_columns)
{
    output_of("crtmqm IDLE && crtmqm -q QM && strmqm QM");
    ck_assert_str_eq(output_of("dspmq"),
                     format("%-58sSTATUS(Ended normally)\n%-58sSTATUS(Running)\n", "QMNAME(IDLE)",
                            "QMNAME(QM)"));
    ck_assert_str_eq(output_of("dspmq -an"), format("%-58sSTATUS(RUNNING)\n", "QMNAME(QM)"));
    ASSERT_CONTAINS(
        output_of("dspmq -mQM -o all"),
        " STATUS(Running) DEFAULT(yes) STANDBY(Not permitted) INSTNAME(ferry) INSTPATH(/");
    ASSERT_CONTAINS(output_of("dspmq -m IDLE -s -o standby"),
                    " STATUS(Ended normally) STANDBY(Not applicable)\n");
    ASSERT_CONTAINS(output_of("dspmq -x"), format("(Running)\n    INSTANCE(%s) MODE(Active)\n",
                                                  output_of("uname -n | tr -d '\\n'")));
}

TEST(dspmqver_gives_fields_by_number)
{
    ck_assert_str_eq(output_of("echo ferry $(dspmqver -b -f 2)"),
                     output_of("ferry --version | sed 1!d"));
    ck_assert_str_eq(output_of("dspmqver -f 33"), "Name:        ferry\nMode:        64-bit\n");
    ck_assert_str_eq(output_of("dspmqver -b -f 4096"), output_of("echo \"$FERRY_HOME\""));
    output_of("test -x \"$(dspmqver | sed -n 's/^InstPath: *//p')/bin/dspmq\"");
}

TEST(every_familiar_command_is_a_program_with_help)
{
    static const char *const names[] = {"crtmqm",   "strmqm",   "endmqm",  "dltmqm",
                                        "dspmq",    "dspmqver", "runmqsc", "dmpmqcfg",
                                        "runmqlsr", "runmqchl", "runmqchi"};
    for (size_t i = 0; i < QM_COUNT(names); i++) {
        ASSERT_CONTAINS(output_of("ferry --help"), format("\n  %s ", names[i]));
        ASSERT_CONTAINS(output_of("%s --help", names[i]), format("usage: %s ", names[i]));
        ck_assert_str_eq(output_of("%s '-?'", names[i]), output_of("ferry help %s", names[i]));
    }
    ASSERT_CONTAINS(output_of("crtmqm --help"), "\n  -ic PATH ");
}
