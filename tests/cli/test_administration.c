/* mqsc, status, cert and trust. */
#include "tests/support/failure.h"

#include <jansson.h>

TEST(mqsc_goes_on_after_a_failure_and_says_where_it_was)
{
    struct daemon daemon = daemon_start("QM", "");
    write_file("script", "* Comment\nALTER QLOCAL(NONE)\nDEFINE QLOCAL(A) REPLAC\n"
                         "DEFINE QLOCAL(B) REPLACE\nEND\nDEFINE QLOCAL(C)\n");
    struct ran ran = shell("ferry mqsc script");
    ASSERT_FAILS(ran, 1, "2 of 3 commands failed");
    ASSERT_CONTAINS(ran.out, "not found.\n   at script:2\nAMQ8405I: Syntax error at script:3:18: ");
    ASSERT_CONTAINS(shell("ferry mqsc <script").out,
                    "not found.\n   at line 2\nAMQ8405I: Syntax error at line 3, column 18: ");
    ck_assert_int_eq(depth_of(&daemon, "B"), 0);
    ASSERT_MQSC_FAILS(&daemon, "DISPLAY QLOCAL(C)", "not found");
    ASSERT_FAILS(shell("ferry mqsc missing"), 1, "cannot open missing");
    ASSERT_FAILS(shell("printf 'DEF QL(D)\\0' | ferry mqsc"), 1, "is not text");
    daemon_stop(&daemon);
}

TEST(mqsc_reads_what_windows_saves_and_the_longest_command)
{
    struct daemon daemon = daemon_start("QM", "");
    write_file("script", "DEFINE QLOCAL(A) +\r\n  DESCR('caf\u00e9') REPLACE");
    output_of("iconv -f UTF-8 -t UTF-16 script >wide && ferry mqsc wide && ferry mqsc <wide");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(A)", "DESCR"), "caf\u00e9");
    int padding = (int)(MIB - strlen("DEF QL(B)REPLACE"));
    write_file("long",
               format("DEF QL(B)%*sREPLACE\nDEF QL(C) %*sREPLACE\n", padding, "", padding, ""));
    ck_assert_str_eq(shell("ferry mqsc <long").out,
                     "AMQ8006I: Queue created.\n"
                     "AMQ8405I: Syntax error at line 2, column 1: a command may be 1 MiB long\n");
    daemon_stop(&daemon);
}

TEST(mqsc_answers_each_command_as_it_comes)
{
    struct daemon daemon = daemon_start("QM", "");
    pid_t process = spawn("mkfifo hold && { echo 'DEF QL(A)'; cat hold; } | ferry mqsc >answer");
    AWAIT(strstr(read_file("answer"), "AMQ8006I") != NULL);
    write_file("hold", "");
    ck_assert_int_eq(await_exit(process), 0);
    daemon_stop(&daemon);
}

TEST(status_serves_people_and_programs)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A) MAXDEPTH(9)\n"
                                              "DEFINE CHANNEL(C) CHLTYPE(RCVR)\n"
                                              "DEFINE LISTENER(L) TRPTYPE(TCP)\n");
    const char *text = output_of("ferry put A one two && ferry status");
    ASSERT_CONTAINS(text, format("QM is running as process %d.", (int)daemon.process));
    ASSERT_CONTAINS(text, "\nQUEUE  DEPTH  MAXDEPTH  UNCOMMITTED  READERS  WRITERS\n"
                          "A      2      9         0            0        0\n");
    ASSERT_LACKS(text, "SYSTEM.");

    json_t *status = json_loads(output_of("ferry status --json"), 0, NULL);
    const char *name = NULL, *channel_state = NULL, *listener_state = NULL;
    int depth = 0;
    ck_assert_int_eq(json_unpack(status, "{ss s[{si}!] s[{ss}!] s[{ss}!]}", "name", &name, "queues",
                                 "depth", &depth, "channels", "state", &channel_state, "listeners",
                                 "state", &listener_state),
                     0);
    ck_assert_str_eq(format("%s %d %s %s", name, depth, channel_state, listener_state),
                     "QM 2 INACTIVE STOPPED");
    json_decref(status);
    ASSERT_CONTAINS(output_of("ferry put SYSTEM.DEAD.LETTER.QUEUE one && ferry status"),
                    "SYSTEM.DEAD");
    daemon_stop(&daemon);
}

TEST(cert_stays_the_same_and_needs_no_daemon)
{
    ASSERT_FAILS(shell("ferry cert"), 1, "2058 MQRC_Q_MGR_NAME_ERROR");
    struct daemon daemon = daemon_start("QM", "");
    const char *pem = output_of("ferry cert");
    ASSERT_CONTAINS(pem, "-----BEGIN CERTIFICATE-----\n");
    ASSERT_LACKS(pem, "PRIVATE");
    daemon_kill(&daemon);
    output_of("rm home/QM/certificate.pem");
    ASSERT_FAILS(shell("ferry cert"), 1, "'ferry run QM' writes it");
    daemon_resume(&daemon);
    daemon_stop(&daemon);
    ck_assert_str_eq(output_of("ferry cert"), pem);
}

TEST(trust_takes_exactly_one_certificate)
{
    struct daemon one = daemon_start("ONE", ""), two = daemon_start("TWO", "");
    ASSERT_FAILS(shell("{ ferry cert -m TWO; ferry cert -m ONE; } | ferry trust -m ONE"), 1,
                 "one at a time");
    ASSERT_FAILS(shell("echo nonsense | ferry trust -m ONE"), 1, "what 'ferry cert' prints");
    ASSERT_FAILS(shell("ferry trust -m ONE"), 1, "what 'ferry cert' prints");
    ASSERT_FAILS(shell("ferry trust -m ONE missing"), 1, "cannot open missing");
    ASSERT_LACKS(daemon_log(&one), "trust a certificate");
    ck_assert_str_eq(output_of("ferry cert -m TWO | ferry trust -m ONE"), "ONE now trusts TWO.\n");
    ck_assert_str_eq(output_of("ferry cert -m TWO | sed 's/$/\\r/' >pem && ferry trust -m ONE pem"),
                     "ONE now trusts TWO.\n");
    ASSERT_CONTAINS(daemon_log(&one), "trusted a certificate of TWO");
    daemon_stop(&one);
    daemon_stop(&two);
}
