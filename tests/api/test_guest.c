/* The library shares a process with the program's threads, children and signals. */
#include "tests/support/scenes/venue.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 200 };

static struct venue venue;
static struct queue_handle queue;

static void run_threads(void *(*run)(void *), size_t count)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < count; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run, NULL), 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *exchange_own_messages(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        struct letter sent = letter_of(format("%d.%d", gettid(), i)), got = letter_of("");
        ASSERT_REASON(try_put(queue, &sent), MQRC_NONE);
        memcpy(got.md.MsgId, sent.md.MsgId, sizeof got.md.MsgId);
        ASSERT_REASON(try_get(queue, &got), MQRC_NONE);
        ck_assert_str_eq(got.body, sent.body);
    }
    return unused;
}

TEST_BOTH(threads_share_a_handle_and_each_gets_its_own_replies)
{
    queue = venue_open(&venue, _i, 0);
    run_threads(exchange_own_messages, THREADS);
    ck_assert_str_eq(drain(queue), "");
    venue_stop(&venue, queue.connection);
}

static void *commit_until_disconnected(void *unused)
{
    MQHCONN connection = queue.connection;
    MQLONG reason = MQRC_NONE;
    for (int i = 0; reason == MQRC_NONE && i < ROUNDS; i++)
        reason = REASON_OF(MQCMIT, connection);
    if (reason == MQRC_NONE)
        reason = REASON_OF(MQDISC, &connection);
    ck_assert(reason == MQRC_NONE || reason == MQRC_HCONN_ERROR);
    return unused;
}

TEST_BOTH(one_thread_disconnects_under_the_others)
{
    queue = venue_open(&venue, _i, 0);
    run_threads(commit_until_disconnected, THREADS);
    ASSERT_REASON(REASON_OF(MQCMIT, queue.connection), MQRC_HCONN_ERROR);
    daemon_stop(&venue.daemon);
}

static void *wait_for_release(void *unused)
{
    const char *text;
    AWAIT(strcmp(text = get_text(queue, MQGMO_WAIT), "(2219)") != 0);
    ck_assert_str_eq(text, "release");
    return unused;
}

TEST(a_handle_that_does_not_block_gives_2219)
{
    venue = venue_start("");
    MQCNO options = {MQCNO_DEFAULT};
    options.Options = MQCNO_HANDLE_SHARE_NO_BLOCK;
    MQHCONN connection;
    ASSERT_REASON(REASON_OF(MQCONNX, "HUB", &options, &connection), MQRC_NONE);
    queue = mq_open(connection, "A", MQOO_INPUT_SHARED);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, wait_for_release, NULL), 0);
    AWAIT(REASON_OF(MQCMIT, connection) == MQRC_CALL_IN_PROGRESS);
    output_of("ferry put -m HUB A release");
    pthread_join(thread, NULL);
    venue_stop(&venue, connection);
}

static void *take_and_end(void *unused)
{
    MQHCONN own;
    ck_assert_str_eq(get_text(queue, 0), "(2018)");
    ASSERT_REASON(REASON_OF(MQCONN, "HUB", &own), MQRC_NONE);
    ck_assert_str_eq(get_text(mq_open(own, "A", MQOO_INPUT_SHARED), MQGMO_SYNCPOINT), "held");
    return unused;
}

TEST(an_unshared_handle_belongs_to_its_thread_and_ends_with_it)
{
    venue = venue_start("");
    MQHCONN connection;
    ASSERT_REASON(REASON_OF(MQCONN, "HUB", &connection), MQRC_NONE);
    queue = mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "held", 0);
    run_threads(take_and_end, 1);
    ck_assert_str_eq(get_text(queue, MQGMO_WAIT), "held");
    venue_stop(&venue, connection);
}

static bool child_has_only_its_own_connection(void)
{
    MQHCONN inherited = queue.connection, own;
    return REASON_OF(MQCMIT, inherited) == MQRC_HCONN_ERROR &&
           REASON_OF(MQCONN, "HUB", &own) == MQRC_NONE &&
           REASON_OF(MQDISC, &inherited) == MQRC_HCONN_ERROR &&
           REASON_OF(MQDISC, &own) == MQRC_NONE;
}

TEST_BOTH(a_child_cannot_touch_its_parents_connection)
{
    queue = venue_open(&venue, _i, 0);
    put_text(queue, "backed out", MQPMO_SYNCPOINT);
    put_text(queue, "unsent", MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE);
    pid_t child = fork();
    if (child == 0)
        _exit(child_has_only_its_own_connection() ? 0 : 1);
    ck_assert_int_eq(await_exit(child), 0);
    mq_back_out(queue.connection);
    put_text(queue, "kept", 0);
    ck_assert_str_eq(drain(queue), "kept");
    venue_stop(&venue, queue.connection);
}

static atomic_int interruptions;

static void count_interruption(int signal_number)
{
    (void)signal_number;
    interruptions++;
}

static void interrupt_every(int microseconds)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_interruption}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

TEST_BOTH(signals_interrupt_no_call)
{
    static char sent[3 * MIB], got[sizeof sent];
    for (size_t i = 0; i < sizeof sent; i++)
        sent[i] = (char)(i % 251);
    venue = venue_start("");
    interrupt_every(200);
    MQHCONN connection = venue_connect(&venue, _i);
    queue = mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    struct letter letter = letter_of("");
    ASSERT_REASON(
        REASON_OF(MQPUT, connection, queue.object, &letter.md, &letter.pmo, sizeof sent, sent),
        MQRC_NONE);
    ASSERT_REASON(REASON_OF(MQGET, connection, queue.object, &letter.md, &letter.gmo, sizeof got,
                            got, &letter.length),
                  MQRC_NONE);
    ck_assert(memcmp(sent, got, sizeof sent) == 0);
    int before = interruptions;
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 100;
    ASSERT_REASON(try_get(queue, &letter), MQRC_NO_MSG_AVAILABLE);
    ck_assert_int_gt(interruptions, before);
    interrupt_every(0);
    venue_stop(&venue, connection);
}

TEST_BOTH(a_dead_queue_manager_raises_no_sigpipe)
{
    signal(SIGPIPE, SIG_DFL);
    queue = venue_open(&venue, _i, 0);
    daemon_kill(&venue.daemon);
    struct letter letter = letter_of("unheard");
    letter.pmo.Options = MQPMO_ASYNC_RESPONSE; /* Writes again and again, and never reads. */
    AWAIT(try_put(queue, &letter) == MQRC_CONNECTION_BROKEN);
    ASSERT_REASON(REASON_OF(MQDISC, &queue.connection), MQRC_CONNECTION_BROKEN);
    ck_assert(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

TEST(the_library_is_silent_unless_it_is_asked_to_trace)
{
    venue = venue_start("");
    ck_assert_str_eq(shell("put ABSENT HUB").err, "");
    const char *trace = shell("FERRY_TRACE=1 put ABSENT HUB").err;
    ASSERT_CONTAINS(trace, "MQCONN ok");
    ASSERT_CONTAINS(trace, "MQOPEN failed, 2085 MQRC_UNKNOWN_OBJECT_NAME: ");
    ASSERT_CONTAINS(trace, "ABSENT");
    daemon_stop(&venue.daemon);
}
