/* Flow control between programs and a queue. Time is checked only from below: a wait may not be cut
 * short. */
#include "base/bucket.h"
#include "base/clock.h"
#include "base/text.h"
#include "tests/support/mqi.h"
#include "tests/support/scenes/venue.h"

#include <pthread.h>
#include <stdatomic.h>

struct putter {
    struct queue_handle queue;
    struct letter letter;
    MQLONG reason;
    pthread_t thread;
};

static void *put_one(void *argument)
{
    struct putter *putter = argument;
    putter->reason = try_put(putter->queue, &putter->letter);
    return NULL;
}

/* Returns once the put is waiting. */
static void begin_put(struct putter *putter, const struct daemon *daemon, const char *text,
                      const char *waiting)
{
    *putter = (struct putter){.queue = mq_open(mq_connect(daemon), "Q", MQOO_OUTPUT),
                              .letter = letter_of(text)};
    ck_assert_int_eq(pthread_create(&putter->thread, NULL, put_one, putter), 0);
    AWAIT(text_equal(shown(daemon, "QSTATUS(Q)", "WAITING"), waiting));
}

static MQLONG end_put(struct putter *putter)
{
    pthread_join(putter->thread, NULL);
    return putter->reason;
}

static struct queue_handle open_full(const struct daemon *daemon)
{
    struct queue_handle queue = mq_open(mq_connect(daemon), "Q", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "first", 0);
    return queue;
}

TEST(puts_wait_for_room_and_go_in_the_order_of_their_coming)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q) MAXDEPTH(1) PUTWAIT(600000)");
    struct queue_handle queue = open_full(&daemon);
    struct putter second, third;
    begin_put(&second, &daemon, "second", "1");
    begin_put(&third, &daemon, "third", "2");
    ck_assert_str_eq(get_text(queue, MQGMO_WAIT), "first");
    ASSERT_REASON(end_put(&second), MQRC_NONE);
    ck_assert_int_eq(depth_of(&daemon, "Q"), 1);
    ck_assert_str_eq(get_text(queue, MQGMO_WAIT), "second");
    ASSERT_REASON(end_put(&third), MQRC_NONE);
    ck_assert_str_eq(drain(queue), "third");
    daemon_stop(&daemon);
}

TEST(a_put_that_finds_no_room_in_time_gets_2053)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q) MAXDEPTH(1) PUTWAIT(150)");
    struct queue_handle queue = open_full(&daemon);
    struct letter letter = letter_of("second");
    MQOD object = object_named("Q");
    MQLONG reason;
    int64_t began_ms = clock_steady_ms();
    ASSERT_REASON(try_put(queue, &letter), MQRC_Q_FULL);
    MQPUT1(queue.connection, &object, &letter.md, &letter.pmo, 0, NULL, &letter.completion,
           &reason);
    ASSERT_REASON(reason, MQRC_Q_FULL);
    ck_assert_int_ge(clock_steady_ms() - began_ms, 300);
    ck_assert_str_eq(drain(queue), "first");
    daemon_stop(&daemon);
}

TEST(room_that_a_waiting_put_does_not_use_goes_to_the_next)
{
    struct daemon daemon =
        daemon_start("QM", "DEFINE QLOCAL(Q) MAXDEPTH(1) MAXMSGL(6) PUTWAIT(600000)");
    struct queue_handle queue = open_full(&daemon);
    struct putter second, third;
    begin_put(&second, &daemon, "much too long", "1");
    begin_put(&third, &daemon, "third", "2");
    ck_assert_str_eq(get_text(queue, 0), "first");
    ASSERT_REASON(end_put(&second), MQRC_MSG_TOO_BIG_FOR_Q);
    ck_assert_str_eq(get_text(queue, MQGMO_WAIT), "third");
    ASSERT_REASON(end_put(&third), MQRC_NONE);
    daemon_stop(&daemon);
}

static void *put_without_handle(void *argument)
{
    struct putter *putter = argument;
    struct letter *letter = &putter->letter;
    MQOD object = object_named("Q");
    MQPUT1(putter->queue.connection, &object, &letter->md, &letter->pmo, 0, NULL,
           &letter->completion, &putter->reason);
    return NULL;
}

TEST(a_wait_that_ends_with_its_queue_is_not_carried_over_to_the_next_put)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q) MAXDEPTH(0) PUTWAIT(600000)\n"
                                              "DEFINE QLOCAL(BRIEF) MAXDEPTH(0) PUTWAIT(1)");
    struct putter putter = {.queue = mq_open(mq_connect(&daemon), "BRIEF", MQOO_OUTPUT),
                            .letter = letter_of("")};
    ck_assert_int_eq(pthread_create(&putter.thread, NULL, put_without_handle, &putter), 0);
    AWAIT(text_equal(shown(&daemon, "QSTATUS(Q)", "WAITING"), "1"));
    mqsc(&daemon, "DELETE QLOCAL(Q)");
    ASSERT_REASON(end_put(&putter), MQRC_UNKNOWN_OBJECT_NAME);
    ASSERT_REASON(try_put(putter.queue, &putter.letter), MQRC_Q_FULL);
    daemon_stop(&daemon);
}

static const struct {
    const char *change;
    MQLONG reason;
} alterations[] = {
    {"MAXDEPTH(2)", MQRC_NONE}, {"PUT(DISABLED)", MQRC_PUT_INHIBITED}, {"PUTWAIT(0)", MQRC_Q_FULL}};

TEST_EACH(a_waiting_put_notices_an_alteration, alterations)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q) MAXDEPTH(1) PUTWAIT(600000)");
    open_full(&daemon);
    struct putter putter;
    begin_put(&putter, &daemon, "second", "1");
    mqsc(&daemon, "ALTER QLOCAL(Q) %s", alterations[_i].change);
    ASSERT_REASON(end_put(&putter), alterations[_i].reason);
    daemon_stop(&daemon);
}

TEST(a_waiting_put_does_not_outlast_the_queue_manager)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q) MAXDEPTH(0) PUTWAIT(600000)");
    struct putter putter;
    begin_put(&putter, &daemon, "never", "1");
    daemon_stop(&daemon);
    ASSERT_REASON(end_put(&putter), MQRC_Q_FULL);
}

TEST(a_queues_rate_is_shared_by_all_who_put)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q) MAXRATE(100)");
    struct queue_handle queues[] = {mq_open(mq_connect(&daemon), "Q", MQOO_OUTPUT),
                                    mq_open(mq_connect(&daemon), "Q", MQOO_OUTPUT)};
    int64_t began_ms = clock_steady_ms();
    for (int i = 0; i < 41; i++)
        put_text(queues[i % 2], "paced", 0);
    ck_assert_int_ge(clock_steady_ms() - began_ms, 400 - BUCKET_BURST_MS - 1);
    ck_assert_int_eq(depth_of(&daemon, "Q"), 41);
    daemon_stop(&daemon);
}

TEST(a_client_channels_rate_counts_the_puts_and_gets_of_all_its_connections)
{
    struct venue venue = venue_start("ALTER CHANNEL(APP) MAXRATE(100)");
    struct queue_handle out = mq_open(venue_connect(&venue, OVER_TLS), "A", MQOO_OUTPUT);
    struct queue_handle in =
        mq_open(venue_connect(&venue, OVER_TLS), "A", MQOO_INPUT_SHARED | MQOO_READ_AHEAD);
    int64_t began_ms = clock_steady_ms();
    for (int i = 0; i < 25; i++)
        put_text(out, "paced", MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE);
    mq_disconnect(out.connection);
    for (int i = 0; i < 25; i++)
        ck_assert_str_eq(get_text(in, MQGMO_SYNCPOINT), "paced");
    ck_assert_int_ge(clock_steady_ms() - began_ms, 490 - BUCKET_BURST_MS - 1);
    venue_stop(&venue, in.connection);
}

TEST(prefetch_leaves_the_rest_to_other_consumers)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q) PREFETCH(2)");
    struct queue_handle plain = mq_open(mq_connect(&daemon), "Q", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    for (int i = 1; i <= 6; i++)
        put_text(plain, format("%d", i), 0);
    struct queue_handle eager =
        mq_open(mq_connect(&daemon), "Q", MQOO_INPUT_SHARED | MQOO_READ_AHEAD);
    ck_assert_str_eq(get_text(eager, MQGMO_SYNCPOINT), "1");
    ck_assert_str_eq(drain(plain), "4,5,6");
    ck_assert_str_eq(get_text(eager, MQGMO_SYNCPOINT), "2");
    mq_disconnect(eager.connection);
    daemon_stop(&daemon);
}

static atomic_bool is_flooding;

static void *flood(void *argument)
{
    struct putter *putter = argument;
    putter->letter.pmo.Options = MQPMO_ASYNC_RESPONSE | MQPMO_NEW_MSG_ID;
    while (is_flooding && putter->reason == MQRC_NONE)
        putter->reason = try_put(putter->queue, &putter->letter);
    return NULL;
}

TEST(a_producer_that_never_pauses_does_not_shut_others_out)
{
    struct daemon daemon = daemon_start_with(
        "QM", "DEFINE QLOCAL(Q) MAXDEPTH(999999999) DEFPSIST(YES)\nDEFINE QLOCAL(OTHER)",
        "memory = 1M");
    struct putter putter = {.queue = mq_open(mq_connect(&daemon), "Q", MQOO_OUTPUT),
                            .letter = letter_of("more")};
    struct queue_handle other =
        mq_open(mq_connect(&daemon), "OTHER", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    is_flooding = true;
    ck_assert_int_eq(pthread_create(&putter.thread, NULL, flood, &putter), 0);
    AWAIT(depth_of(&daemon, "Q") > 5000);
    for (int i = 0; i < 20; i++) {
        put_text(other, "quiet", 0);
        ck_assert_str_eq(get_text(other, 0), "quiet");
    }
    is_flooding = false;
    ASSERT_REASON(end_put(&putter), MQRC_NONE);
    daemon_stop(&daemon);
}

TEST(a_queue_shows_the_age_of_its_oldest_message_across_a_restart)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(Q)");
    mq_disconnect(open_full(&daemon).connection);
    AWAIT(!text_equal(shown(&daemon, "QSTATUS(Q)", "MSGAGE"), "0"));
    daemon_stop(&daemon);
    daemon_resume(&daemon);
    ck_assert_str_ne(shown(&daemon, "QSTATUS(Q)", "MSGAGE"), "0");
    ck_assert_str_eq(drain(mq_open(mq_connect(&daemon), "Q", MQOO_INPUT_SHARED)), "first");
    ck_assert_str_eq(shown(&daemon, "QSTATUS(Q)", "MSGAGE"), "0");
    daemon_stop(&daemon);
}
