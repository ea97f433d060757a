/* ferry why: each cause that it names, and that the commands which it gives do mend it. */
#include "base/text.h"
#include "tests/support/scenes/pair.h"
#include "tests/support/scenes/workshop.h"

#include <pthread.h>
#include <unistd.h>

#define MEND_HEADING "\nTo mend it:\n"

static const char *why(const struct daemon *daemon, const char *queue)
{
    return shell("ferry why -m %s %s", daemon->name, queue).out;
}

static const char *await_cause(const struct daemon *daemon, const char *queue, const char *cause)
{
    const char *answer = "";
    AWAIT(strstr(answer = why(daemon, queue), cause) != NULL);
    return answer;
}

/* Runs all that follows the heading, with a real program for the one that the reader must name. */
static void mend(const char *answer)
{
    ASSERT_CONTAINS(answer, MEND_HEADING);
    write_file("mend", strstr(answer, MEND_HEADING) + strlen(MEND_HEADING));
    output_of("sed 's,/path/to/program,sh serve,; s,its.process,SERVE,; s,its.queue),WORK),;"
              "s,its.queue.manager,XQ,; s,its.transmission.queue,XQ,' mend | sh -e >mend.log 2>&1");
}

/* For a connection that has been ended from the other side. */
static void let_go(MQHCONN connection)
{
    MQLONG completion, reason;
    MQDISC(&connection, &completion, &reason);
}

TEST(it_says_where_the_name_leads)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(WORK)\nDEFINE QALIAS(A) TARGET(WORK)\n"
                                              "DEFINE QMODEL(M)\nDEFINE QALIAS(B) TARGET(R)\n"
                                              "DEFINE QREMOTE(R) RNAME(FAR) RQMNAME(XQ)\n"
                                              "DEFINE QLOCAL(XQ) USAGE(XMITQ)\n");
    ck_assert_str_eq(output_of("ferry why A"),
                     "A is an alias of WORK.\nWORK is a local queue with 0 messages.\n\n"
                     "Nothing is in the way.\n");
    ASSERT_CONTAINS(
        output_of("ferry why B"),
        "B is an alias of R.\nR stands for FAR at queue manager XQ.\n"
        "XQ is a transmission queue with 0 messages.\n\n- No sender channel has XMITQ(XQ)");
    ASSERT_CONTAINS(output_of("ferry why M"), "M is a model");
    ASSERT_CONTAINS(why(&daemon, "work"),
                    "Did you mean WORK?\n" MEND_HEADING "  ferry why -m QM WORK\n");
    ASSERT_CONTAINS(why(&daemon, "'$(x)'"), "cannot name a queue");
    ck_assert_int_eq(shell("ferry why work").status, 1);
    ck_assert_int_eq(shell("ferry why").status, 2);
    daemon_stop(&daemon);
}

TEST(it_mends_a_name_that_takes_no_message)
{
    static const struct {
        const char *definition, *cause;
    } rows[] = {
        {"", "Q0 is not defined"},
        {"DEFINE QALIAS(Q1) TARGET(GONE)", "TARGET(GONE), which is not defined"},
        {"DEFINE QALIAS(Q2) TARGET(Q1)", "must stand for a local or a remote queue"},
        {"DEFINE QREMOTE(Q3) RNAME(X) RQMNAME(FAR)", "no route to queue manager FAR"},
        {"DEFINE QREMOTE(Q4) RNAME(X) RQMNAME(FAR) XMITQ(NEW)", "queue NEW is not defined"},
        {"DEFINE QREMOTE(Q5) RNAME(X) RQMNAME(FAR) XMITQ(PLAIN)", "lacks USAGE(XMITQ)"},
        {"DEFINE QREMOTE(Q6) RNAME(X) RQMNAME(FAR) XMITQ(Q1)", "is not a local queue"},
        {"DEFINE QREMOTE(Q7) RQMNAME(FAR)", "has no RNAME"},
        {"DEFINE QALIAS(Q8) TARGET(WORK) PUT(DISABLED)", "Q8 has PUT(DISABLED)"},
        {"DEFINE QLOCAL(Q9) MAXDEPTH(0)", "Q9 is full, at MAXDEPTH(0)"},
    };
    struct daemon daemon = daemon_start(
        "QM", "DEFINE QLOCAL(WORK)\nDEFINE QLOCAL(PLAIN)\nDEFINE QLOCAL(XQ) USAGE(XMITQ)");
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        mqsc(&daemon, "%s", rows[i].definition);
        ck_assert_int_eq(shell("ferry put Q%zu job", i).status, 1);
        const char *answer = why(&daemon, format("Q%zu", i));
        ASSERT_CONTAINS(answer, rows[i].cause);
        mend(answer);
        output_of("ferry put Q%zu job", i);
    }
    daemon_stop(&daemon);
}

static const struct {
    const char *obstacle, *cause;
} trigger_rows[] = {
    {"ALTER QLOCAL(WORK) GET(DISABLED)", "WORK has GET(DISABLED)"},
    {"ALTER QLOCAL(WORK) NOTRIGGER", "It has NOTRIGGER"},
    {"ALTER QLOCAL(WORK) TRIGTYPE(NONE)", "TRIGTYPE(NONE)"},
    {"ALTER QLOCAL(WORK) TRIGMPRI(5)", "TRIGMPRI(5) leaves out 1 message"},
    {"ALTER QLOCAL(WORK) TRIGTYPE(DEPTH) TRIGDPTH(4)", "only at TRIGDPTH(4)"},
    {"ALTER QLOCAL(WORK) TRIGTYPE(DEPTH) NOTRIGGER", "the program must set TRIGGER again"},
    {"ALTER QLOCAL(WORK) PROCESS(' ')", "names no PROCESS"},
    {"DELETE PROCESS(SERVE)", "Its PROCESS, SERVE, is not defined"},
    {"ALTER PROCESS(SERVE) APPLTYPE(CICS)", "needs APPLTYPE(UNIX)"},
    {"ALTER PROCESS(SERVE) APPLICID(' ')", "has no APPLICID"},
    {"ALTER QLOCAL(WORK) INITQ(' ')", "names no INITQ"},
    {"ALTER QLOCAL(WORK) INITQ(GONE)", "Its INITQ, GONE, is not defined"},
    {"ALTER QLOCAL(STARTS) PUT(DISABLED)", "Its INITQ, STARTS, has PUT(DISABLED)"},
    {"ALTER QLOCAL(STARTS) GET(DISABLED)", "Its INITQ, STARTS, has GET(DISABLED)"},
    {"DEFINE QLOCAL(X) USAGE(XMITQ)\nALTER QLOCAL(WORK) INITQ(X)", "X, has USAGE(XMITQ)"},
    {"ALTER QLOCAL(STARTS) MAXDEPTH(0)", "has no room for a trigger message"},
    {"ALTER QLOCAL(WORK) NOTRIGGER TRIGMPRI(3) PROCESS(GONE) GET(DISABLED)",
     "GONE, is not defined"},
};

TEST_EACH(it_names_and_mends_each_unmet_trigger_condition, trigger_rows)
{
    struct workshop workshop = workshop_start(BY_DAEMON, "TRIGTYPE(FIRST)", TAKE_ALL);
    mqsc(&workshop.daemon, "%s", trigger_rows[_i].obstacle);
    output_of("ferry put WORK job");
    const char *answer = why(&workshop.daemon, "WORK");
    ASSERT_CONTAINS(answer, trigger_rows[_i].cause);
    mend(answer);
    workshop_await_served("job\n");
    workshop_stop(&workshop);
}

TEST(it_names_a_missing_monitor_and_then_a_busy_one)
{
    struct workshop workshop =
        workshop_start_unmonitored("TRIGTYPE(FIRST)", WAIT_FOR_GATE TAKE_ALL);
    output_of("ferry put WORK job");
    mend(await_cause(&workshop.daemon, "WORK", "No trigger monitor has its INITQ, STARTS, open"));
    ASSERT_LACKS(await_cause(&workshop.daemon, "WORK", "has not ended"), "at fault");
    output_of("ferry put MARK job");
    ASSERT_CONTAINS(why(&workshop.daemon, "MARK"), "still holds 1 trigger message");
    write_file("gate", "");
    workshop_await_served("job\n");
    workshop_stop(&workshop);
}

static const struct {
    enum monitor_kind kind;
    const char *script, *cause;
} endings[] = {
    {BY_RUNMQTRM, "exit 3", "ended with status 3"},
    {BY_DAEMON, "exit 3", "ended with status 3"},
    {BY_DAEMON, "exit 3", "holding its program back"},
    {BY_RUNMQTRM, "./missing", "status 127: the shell did not find it"},
    {BY_RUNMQTRM, "./runs", "status 126: the shell could not run it"},
    {BY_RUNMQTRM, "kill -KILL $$", "was ended by signal 9"},
    {BY_RUNMQTRM, "", "left the messages there"},
};

TEST_EACH(it_says_how_the_last_program_ended, endings)
{
    struct workshop workshop =
        workshop_start(endings[_i].kind, "TRIGTYPE(FIRST)", endings[_i].script);
    mqsc(&workshop.daemon, "ALTER PROCESS(SERVE) APPLICID('exec sh serve')");
    output_of("ferry put WORK job");
    AWAIT(workshop_runs() > 0);
    const char *answer = await_cause(&workshop.daemon, "WORK", endings[_i].cause);
    workshop_set_script(TAKE_ALL);
    mend(answer);
    workshop_await_served("job\n");
    workshop_stop(&workshop);
}

TEST(it_blames_a_missing_program_and_not_the_notrigger_that_it_left)
{
    struct workshop workshop = workshop_start(BY_RUNMQTRM, "TRIGTYPE(DEPTH)", TAKE_ALL);
    mqsc(&workshop.daemon, "ALTER PROCESS(SERVE) APPLICID('./missing')");
    output_of("ferry put WORK job");
    const char *answer = await_cause(&workshop.daemon, "WORK", "status 127");
    ASSERT_LACKS(answer, "It has NOTRIGGER");
    mend(answer);
    workshop_await_served("job\n");
    workshop_stop(&workshop);
}

TEST(it_names_the_process_with_an_open_unit_of_work)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(WORK)");
    output_of("ferry put WORK job");
    struct queue_handle work =
        mq_open(mq_connect(&daemon), "WORK", MQOO_INPUT_SHARED | MQOO_OUTPUT);
    get_text(work, MQGMO_SYNCPOINT);
    put_text(work, "a", MQPMO_SYNCPOINT);
    put_text(work, "b", MQPMO_SYNCPOINT);
    const char *answer = why(&daemon, "WORK");
    ASSERT_CONTAINS(answer, format("test_why (process %d,", getpid()));
    ASSERT_CONTAINS(answer, "open unit of work with 2 puts and 1 get");
    mend(answer);
    mend(await_cause(&daemon, "WORK", "No program has WORK open for input"));
    ck_assert_str_eq(read_file("mend.log"), "job\n");
    let_go(work.connection);
    daemon_stop(&daemon);
}

TEST(it_names_a_reader_that_holds_the_trigger_off)
{
    struct workshop workshop = workshop_start(BY_DAEMON, "TRIGTYPE(FIRST)", TAKE_ALL);
    struct queue_handle idle = mq_open(mq_connect(&workshop.daemon), "WORK", MQOO_INPUT_SHARED);
    output_of("ferry put WORK job");
    const char *answer = why(&workshop.daemon, "WORK");
    ASSERT_CONTAINS(answer, "is not getting. No trigger is made meanwhile.");
    mend(answer);
    workshop_await_served("job\n");
    let_go(idle.connection);
    workshop_stop(&workshop);
}

static void *wait_for_another(void *queue)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = MQWI_UNLIMITED;
    memcpy(letter.md.CorrelId, "other", 5);
    try_get(*(struct queue_handle *)queue, &letter);
    return NULL;
}

TEST(it_tells_a_busy_reader_from_a_choosy_one)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(WORK)");
    struct queue_handle work =
        mq_open(mq_connect(&daemon), "WORK", MQOO_INPUT_SHARED | MQOO_OUTPUT);
    put_text(work, "left", MQPMO_NO_SYNCPOINT);
    do {
        put_text(work, "job", MQPMO_NO_SYNCPOINT);
        get_text(work, MQGMO_NO_SYNCPOINT);
    } while (strstr(why(&daemon, "WORK"), "messages are being taken") == NULL);
    pthread_t waiter;
    ck_assert_int_eq(pthread_create(&waiter, NULL, wait_for_another, &work), 0);
    await_cause(&daemon, "WORK", "waits only for certain messages");
    daemon_stop(&daemon);
    pthread_join(waiter, NULL);
    let_go(work.connection);
}

#define TRIGGERED "ALTER QLOCAL(DEPOT) TRIGGER "

static const struct {
    const char *obstacle, *cause;
} channel_rows[] = {
    {"", "Channel " PAIR_CHANNEL " has not been started"},
    {"STOP CHANNEL(" PAIR_CHANNEL ")", "Channel " PAIR_CHANNEL " is stopped"},
    {"ALTER QLOCAL(DEPOT) GET(DISABLED)", "DEPOT has GET(DISABLED)"},
    {TRIGGERED "INITQ(SCRAP)", "No channel initiator serves its INITQ, SCRAP"},
    {TRIGGERED "INITQ(SYSTEM.CHANNEL.INITQ) TRIGDATA('$(x)')", "'$(x)', which is no sender"},
};

TEST_EACH(it_names_and_mends_what_keeps_a_channel_from_starting, channel_rows)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, "%s", channel_rows[_i].obstacle);
    pair_put_orders(&pair, 1);
    const char *answer = why(&pair.shop, "ORDERS");
    ASSERT_CONTAINS(answer, channel_rows[_i].cause);
    mend(answer);
    pair_expect_all(&pair);
    ASSERT_CONTAINS(why(&pair.shop, "ORDERS"), _i < 3 ? "Nothing is in the way" : "0 messages");
    pair_stop(&pair);
}

TEST(it_gives_the_error_of_a_channel_that_retries_or_has_given_up)
{
    struct pair pair = pair_start_as_strangers("");
    pair_put_orders(&pair, 1);
    mqsc(&pair.shop, "START CHANNEL(" PAIR_CHANNEL ")");
    ASSERT_CONTAINS(await_cause(&pair.shop, "ORDERS", "is retrying 127.0.0.1("), "trust");
    mqsc(&pair.shop, "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(SDR) SHORTRTY(0) LONGRTY(0)");
    const char *answer = await_cause(&pair.shop, "ORDERS", "has given up on 127.0.0.1(");
    daemon_trust(&pair.shop, &pair.depot);
    daemon_trust(&pair.depot, &pair.shop);
    mend(answer);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(it_names_a_partner_that_does_not_answer)
{
    int port = free_port(), silent = loopback_listen(port);
    struct daemon shop = pair_start_sender(port, "");
    mqsc(&shop, "START CHANNEL(" PAIR_CHANNEL ")");
    await_cause(&shop, "ORDERS", "is still connecting to 127.0.0.1(");
    daemon_stop(&shop);
    close(silent);
}

TEST(it_names_a_partner_that_does_not_confirm_and_then_what_is_in_doubt)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    proxy_swallow(pair.proxy, PROXY_OUTWARD);
    pair_put_orders(&pair, 2);
    pair_await_status(&pair.shop, "INDOUBT", "YES");
    ASSERT_CONTAINS(why(&pair.shop, "ORDERS"), "DEPOT is slow to take them");
    mqsc(&pair.shop, "STOP CHANNEL(" PAIR_CHANNEL ")");
    mend(await_cause(&pair.shop, "ORDERS", "It has 2 messages in doubt"));
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(it_gives_the_cause_of_a_pause_and_knows_that_a_server_waits_to_be_called)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "ALTER QLOCAL(ORDERS) PUT(DISABLED)");
    pair_put_orders(&pair, 1);
    mqsc(&pair.shop, START_CHANNEL);
    ASSERT_CONTAINS(await_cause(&pair.shop, "ORDERS", "is paused"), "ORDERS has PUT(DISABLED)");
    mqsc(&pair.shop, "DEFINE QLOCAL(OUT) USAGE(XMITQ)\nDEFINE CHANNEL(S) CHLTYPE(SVR) XMITQ(OUT)");
    ASSERT_CONTAINS(why(&pair.shop, "OUT"), "start the requester");
    pair_stop(&pair);
}
