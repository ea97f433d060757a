/* A reconnectable program always learns what became of its work, wherever the break falls. */
#include "base/random.h"
#include "qmgr/state/outcome.h"
#include "tests/support/checker.h"
#include "tests/support/peers/follower.h"
#include "tests/support/peers/proxy.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BODY_BYTES = 64, BATCH = 3 };

struct worker {
    struct checker *checker;
    struct queue_handle queue;
    uint8_t stream;
    unsigned backed_out;
    atomic_uint rounds;
    atomic_bool must_stop;
};

static void put_one(struct worker *worker, uint32_t unit, MQLONG options)
{
    struct letter letter = letter_of("");
    letter.length = BODY_BYTES;
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.pmo.Options = options;
    checker_put(worker->checker, unit, worker->stream, (uint8_t *)letter.body, BODY_BYTES);
    ASSERT_REASON(try_put(worker->queue, &letter), MQRC_NONE);
    ck_assert(!span_is_zero(span_of(letter.md.MsgId, MQ_MSG_ID_LENGTH)));
}

static bool get_one(struct worker *worker, uint32_t unit, MQLONG options)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = options;
    MQLONG reason = try_get(worker->queue, &letter);
    if (reason == MQRC_NO_MSG_AVAILABLE)
        return false;
    ASSERT_REASON(reason, MQRC_NONE);
    checker_got(worker->checker, unit, span_of(letter.body, (size_t)letter.length));
    return true;
}

/* No unit is ever left as unknown. */
static void commit(struct worker *worker, uint32_t unit)
{
    MQLONG reason = REASON_OF(MQCMIT, worker->queue.connection);
    if (reason != MQRC_BACKED_OUT)
        ASSERT_REASON(reason, MQRC_NONE);
    worker->backed_out += reason == MQRC_BACKED_OUT;
    checker_settle(worker->checker, unit, reason == MQRC_NONE ? CHECKER_DONE : CHECKER_FAILED);
}

static uint32_t done_unit(struct worker *worker)
{
    uint32_t unit = checker_begin(worker->checker);
    checker_settle(worker->checker, unit, CHECKER_DONE);
    return unit;
}

/* Every way to put and get. The second unit leaves some read ahead, for its commit to top up. */
static void play_round(struct worker *worker)
{
    put_one(worker, done_unit(worker), MQPMO_NO_SYNCPOINT);
    put_one(worker, done_unit(worker), MQPMO_NO_SYNCPOINT | MQPMO_ASYNC_RESPONSE);
    uint32_t unit = checker_begin(worker->checker);
    for (int i = 0; i < BATCH; i++)
        put_one(worker, unit, MQPMO_SYNCPOINT | (i == 1 ? 0 : MQPMO_ASYNC_RESPONSE));
    commit(worker, unit);
    unit = checker_begin(worker->checker);
    for (int i = 0; i < BATCH; i++)
        get_one(worker, unit, MQGMO_SYNCPOINT);
    commit(worker, unit);
    get_one(worker, done_unit(worker), MQGMO_NO_SYNCPOINT);
    worker->rounds++;
}

static struct queue_handle open_for_work(const char *addresses, const char *name)
{
    return mq_open(follower_connect(addresses, MQCNO_RECONNECT_Q_MGR), name,
                   MQOO_OUTPUT | MQOO_INPUT_EXCLUSIVE | MQOO_READ_AHEAD);
}

static void finish(struct worker *worker)
{
    while (get_one(worker, done_unit(worker), MQGMO_NO_SYNCPOINT))
        continue;
    mq_disconnect(worker->queue.connection);
}

static void judge(struct checker *checker)
{
    struct checker_verdict verdict = checker_judge(checker);
    ck_assert_msg(verdict.finding == CHECKER_SOUND, "%s", verdict.text);
    ck_assert_uint_gt(verdict.delivered, 0);
    checker_free(checker);
}

/* A second cut then falls on each step of the reconnection that follows a commit's lost reply. */
TEST(a_cut_at_each_frame)
{
    enum { MOST_PIECES = 24 };
    struct venue venue = venue_start("");
    struct proxy *proxy = proxy_start(venue.port);
    struct worker worker = {checker_new(10000), open_for_work(address_of(proxy_port(proxy)), "A"),
                            .stream = 1};
    for (unsigned piece = 0; piece < MOST_PIECES; piece++) {
        proxy_cut_at(proxy, UINT64_C(1) << piece);
        play_round(&worker);
    }
    ck_assert_msg(proxy_cut_at(proxy, 0) != 0, "a round has more pieces than were cut");
    ck_assert_uint_gt(worker.backed_out, 0);
    for (unsigned gap = 1; gap < MOST_PIECES / 2; gap++) {
        proxy_cut_at(proxy, (1 | UINT64_C(1) << gap) << 1);
        play_round(&worker);
    }
    proxy_cut_at(proxy, 0);
    ck_assert_uint_gt(proxy_connection_count(proxy), MOST_PIECES);
    finish(&worker);
    judge(worker.checker);
    proxy_stop(proxy);
    daemon_stop(&venue.daemon);
}

/* Its body is sent from the program's own buffer, and comes back in a frame of its own. */
TEST(a_long_message_is_cut_on_its_way_in_and_out)
{
    enum { LONG_BYTES = 1 << 20 };
    static uint8_t sent[LONG_BYTES], received[LONG_BYTES];
    struct venue venue = venue_start("");
    struct proxy *proxy = proxy_start(venue.port);
    struct queue_handle queue = open_for_work(address_of(proxy_port(proxy)), "A");
    struct letter letter = letter_of("");
    letter.md.Persistence = MQPER_PERSISTENT;
    random_fill(sent, sizeof sent);
    proxy_cut_at(proxy, 1 << 3);
    ASSERT_REASON(
        REASON_OF(MQPUT, queue.connection, queue.object, &letter.md, &letter.pmo, LONG_BYTES, sent),
        MQRC_NONE);
    proxy_cut_at(proxy, 1 << 3);
    ASSERT_REASON(REASON_OF(MQGET, queue.connection, queue.object, &letter.md, &letter.gmo,
                            LONG_BYTES, received, &letter.length),
                  MQRC_NONE);
    ck_assert(memcmp(sent, received, LONG_BYTES) == 0);
    ck_assert_int_eq(letter.md.BackoutCount, 0);
    ck_assert_str_eq(drain(queue), "");
    ck_assert_uint_eq(proxy_connection_count(proxy), 3);
    venue_stop(&venue, queue.connection);
    proxy_stop(proxy);
}

static void *work(void *argument)
{
    for (struct worker *worker = argument; !worker->must_stop;)
        play_round(worker);
    return NULL;
}

TEST(kills_and_restarts_under_load)
{
    struct venue venue = venue_start("");
    struct checker *checker = checker_new(1000000);
    struct worker workers[] = {{checker, open_for_work(NULL, "A"), .stream = 1},
                               {checker, open_for_work(address_of(venue.port), "B"), .stream = 2}};
    pthread_t threads[QM_COUNT(workers)];
    for (size_t i = 0; i < QM_COUNT(workers); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    const char *rounds = getenv("ROUNDS");
    for (long round = rounds == NULL ? 6 : strtol(rounds, NULL, 10); round > 0; round--) {
        for (size_t i = 0; i < QM_COUNT(workers); i++) {
            unsigned before = workers[i].rounds;
            AWAIT(workers[i].rounds > before + 2);
        }
        (round % 3 == 0 ? daemon_stop : daemon_kill)(&venue.daemon);
        daemon_resume(&venue.daemon);
    }
    for (size_t i = 0; i < QM_COUNT(workers); i++) {
        workers[i].must_stop = true;
        pthread_join(threads[i], NULL);
        finish(&workers[i]);
    }
    judge(checker);
    daemon_stop(&venue.daemon);
}

static void *put_alone(void *worker)
{
    put_one(worker, done_unit(worker), MQPMO_NO_SYNCPOINT);
    return NULL;
}

static void *put_in_unit(void *argument)
{
    struct worker *worker = argument;
    uint32_t unit = checker_begin(worker->checker);
    put_one(worker, unit, MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE);
    commit(worker, unit);
    return NULL;
}

/* After a kill the outcome comes from the journal, and after a clean stop from a checkpoint. */
TEST(a_lost_reply_is_given_after_a_restart)
{
    struct venue venue = venue_start("");
    struct proxy *proxy = proxy_start(venue.port);
    struct worker worker = {checker_new(100), open_for_work(address_of(proxy_port(proxy)), "A"),
                            .stream = 1};
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        proxy_swallow(proxy, PROXY_HOMEWARD);
        pthread_create(&thread, NULL, i & 1 ? put_in_unit : put_alone, &worker);
        AWAIT(depth_of(&venue.daemon, "A") == i + 1);
        (i & 2 ? daemon_stop : daemon_kill)(&venue.daemon);
        daemon_resume(&venue.daemon);
        pthread_join(thread, NULL);
        ck_assert_int_eq(depth_of(&venue.daemon, "A"), i + 1);
    }
    ck_assert_uint_eq(worker.backed_out, 0);
    finish(&worker);
    judge(worker.checker);
    proxy_stop(proxy);
    daemon_stop(&venue.daemon);
}

static void count_record(void *count, const char *table, struct span key, const struct span *value)
{
    (void)table, (void)key, (void)value;
    ++*(int *)count;
}

static int outcome_count(const struct qmgr *qmgr)
{
    int count = 0;
    table_each(qmgr, "outcome", count_record, &count);
    return count;
}

TEST(an_outcome_goes_at_mqdisc_or_else_with_age)
{
    venue_start("");
    MQHCONN connections[] = {follower_connect(NULL, MQCNO_RECONNECT),
                             follower_connect(NULL, MQCNO_RECONNECT), follower_connect(NULL, 0)};
    for (size_t i = 0; i < QM_COUNT(connections); i++)
        put_text(mq_open(connections[i], "A", MQOO_OUTPUT), "once", 0);
    mq_disconnect(connections[0]);
    output_of("endmqm -i HUB");
    mq_disconnect(connections[1]); /* It has nothing to lose, and reaches nobody. */
    ASSERT_REASON(REASON_OF(MQDISC, &connections[2]), MQRC_CONNECTION_BROKEN);

    struct qmgr *qmgr = NULL;
    struct qmgr_settings settings = qmgr_default_settings();
    ck_assert(qmgr_open("HUB", format("%s/home/HUB", test_dir()), &settings, &qmgr,
                        &(struct fault){0}) == QM_OK);
    qmgr_activate(qmgr);
    outcomes_expire(qmgr, qmgr->started_ms - 60000);
    ck_assert_int_eq(outcome_count(qmgr), 1);
    outcomes_expire(qmgr, qmgr->started_ms + 1);
    ck_assert_int_eq(outcome_count(qmgr), 0);
    qmgr_settle(qmgr);
    qmgr_free(qmgr);
}
