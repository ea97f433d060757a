/* Durable subscribers, while the daemon is killed in the middle of publishing and getting. */
#include "tests/support/checker.h"
#include "tests/support/peers/subscriber.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SUBSCRIBERS = 3, ROUNDS = 6, CAPACITY = 1000000, MAX_BODY_BYTES = 4000 };

/* Each subscriber has a history of its own, in which every publication is a put. */
static struct checker *checkers[SUBSCRIBERS];
static atomic_uint commits;

static void settle_all(const uint32_t *units, enum checker_outcome outcome)
{
    for (int i = 0; i < SUBSCRIBERS; i++)
        checker_settle(checkers[i], units[i], outcome);
}

/* The body is one part for each history. */
static MQLONG publish_one(MQHCONN connection, const uint32_t *units, size_t part_bytes)
{
    struct letter letter = letter_of("");
    for (int i = 0; i < SUBSCRIBERS; i++)
        checker_put(checkers[i], units[i], 1, (uint8_t *)letter.body + i * part_bytes, part_bytes);
    letter.length = (MQLONG)(SUBSCRIBERS * part_bytes);
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.pmo.Options = MQPMO_SYNCPOINT;
    return try_publish(connection, "news/today", &letter);
}

static MQLONG publish_unit(MQHCONN connection, unsigned *seed)
{
    uint32_t units[SUBSCRIBERS];
    for (int i = 0; i < SUBSCRIBERS; i++)
        units[i] = checker_begin(checkers[i]);
    MQLONG completion, reason = MQRC_NONE;
    for (int left = 1 + rand_r(seed) % 8; reason == MQRC_NONE && left > 0; left--)
        reason = publish_one(connection, units,
                             CHECKER_MIN_BODY_BYTES + (size_t)rand_r(seed) % (MAX_BODY_BYTES / 4));
    if (reason != MQRC_NONE)
        return reason;
    if (rand_r(seed) % 5 == 0) {
        MQBACK(connection, &completion, &reason);
        return reason;
    }
    settle_all(units, CHECKER_UNKNOWN);
    MQCMIT(connection, &completion, &reason);
    if (reason == MQRC_NONE)
        settle_all(units, CHECKER_DONE);
    commits++;
    return reason;
}

static void *publish_until_broken(void *connection)
{
    unsigned seed = commits;
    while (publish_unit(*(MQHCONN *)connection, &seed) == MQRC_NONE)
        continue;
    return NULL;
}

struct reader_of_news {
    int index;
    struct subscriber subscriber;
};

static MQLONG take_unit(const struct reader_of_news *reader, MQLONG wait_ms)
{
    struct checker *checker = checkers[reader->index];
    uint32_t unit = checker_begin(checker);
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_SYNCPOINT | MQGMO_WAIT;
    letter.gmo.WaitInterval = wait_ms;
    MQLONG completion, reason = try_get(reader->subscriber.queue, &letter);
    if (reason != MQRC_NONE)
        return reason;
    size_t part_bytes = (size_t)letter.length / SUBSCRIBERS;
    checker_got(checker, unit, span_of(letter.body + reader->index * part_bytes, part_bytes));
    checker_settle(checker, unit, CHECKER_UNKNOWN);
    MQCMIT(reader->subscriber.queue.connection, &completion, &reason);
    if (reason == MQRC_NONE)
        checker_settle(checker, unit, CHECKER_DONE);
    return reason;
}

static void *take_until_broken(void *reader)
{
    while (take_unit(reader, MQWI_UNLIMITED) == MQRC_NONE)
        continue;
    return NULL;
}

static struct reader_of_news take_up(const struct daemon *daemon, int index, MQLONG action)
{
    static const char *const patterns[SUBSCRIBERS] = {"news/today", "news/+", "#"};
    return (struct reader_of_news){index, must_subscribe(mq_connect(daemon), patterns[index],
                                                         format("reader %d", index),
                                                         action | MQSO_MANAGED | MQSO_DURABLE)};
}

/* The first subscriber reads in every round, the second in every other, and the third in none. */
static void work_until_killed(struct daemon *daemon, int round)
{
    struct reader_of_news readers[2];
    pthread_t threads[3];
    int reader_count = 1 + round % 2;
    for (int i = 0; i < reader_count; i++) {
        readers[i] = take_up(daemon, i, MQSO_RESUME);
        pthread_create(&threads[i], NULL, take_until_broken, &readers[i]);
    }
    MQHCONN publisher = mq_connect(daemon);
    unsigned enough = commits + 15;
    pthread_create(&threads[reader_count], NULL, publish_until_broken, &publisher);
    AWAIT(commits >= enough);
    daemon_kill(daemon);
    for (int i = 0; i <= reader_count; i++)
        pthread_join(threads[i], NULL);
    daemon_resume(daemon);
}

TEST(each_gets_every_committed_publication_once_and_in_order)
{
    struct daemon daemon = daemon_start_with("QM", "", "checkpoint = 64K\nmemory = 1M");
    for (int i = 0; i < SUBSCRIBERS; i++) {
        checkers[i] = checker_new(CAPACITY);
        mq_disconnect(take_up(&daemon, i, MQSO_CREATE).subscriber.queue.connection);
    }
    const char *asked = getenv("ROUNDS");
    for (int round = 0; round < (asked == NULL ? ROUNDS : strtol(asked, NULL, 10)); round++)
        work_until_killed(&daemon, round);
    ck_assert_int_gt(status_number(&daemon, "journal", "checkpointed"), 0);
    uint32_t delivered[SUBSCRIBERS];
    for (int i = 0; i < SUBSCRIBERS; i++) {
        struct reader_of_news reader = take_up(&daemon, i, MQSO_RESUME);
        MQLONG reason = MQRC_NONE;
        while (reason == MQRC_NONE)
            reason = take_unit(&reader, 0);
        ASSERT_REASON(reason, MQRC_NO_MSG_AVAILABLE);
        mq_disconnect(reader.subscriber.queue.connection);
        struct checker_verdict verdict = checker_judge(checkers[i]);
        ck_assert_msg(verdict.finding == CHECKER_SOUND, "subscriber %d: %s", i, verdict.text);
        delivered[i] = verdict.delivered;
        checker_free(checkers[i]);
    }
    /* A publication in doubt went to all of them, or to none. */
    ck_assert(delivered[0] > 0 && delivered[0] == delivered[1] && delivered[1] == delivered[2]);
    daemon_stop(&daemon);
}
