/* Producers put units of work on A and movers take them to B, while the daemon is killed again and
 * again. An acknowledged unit must be there once, an unanswered one whole or not at all. */
#include "tests/support/parcel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { PRODUCERS = 3, MOVERS = 2, KILLS = 8, UNIT_MESSAGES = 3, MAX_UNITS = 100000 };
enum outcome { NOT_COMMITTED, UNKNOWN, ACKNOWLEDGED };

struct worker {
    pthread_t thread;
    struct queue_handle a, b;
};

static const unsigned seeds[] = {1, 2};
static enum outcome outcomes[MAX_UNITS];
static bool was_moved[MAX_UNITS * UNIT_MESSAGES];
static unsigned copies[MAX_UNITS * UNIT_MESSAGES];
static atomic_uint last_unit, commits;

static struct parcel numbered(uint32_t number)
{
    return (struct parcel){.number = number,
                           .length = number % 97 == 0 ? 300 * KIB : number * 7919 % 9000,
                           .priority = (MQLONG)(number % 2)};
}

static MQLONG try_commit(MQHCONN connection)
{
    MQLONG completion, reason;
    MQCMIT(connection, &completion, &reason);
    commits += reason == MQRC_NONE;
    return reason;
}

static void *produce(void *argument)
{
    const struct worker *worker = argument;
    MQLONG reason = MQRC_NONE;
    for (unsigned unit; reason == MQRC_NONE && (unit = ++last_unit) < MAX_UNITS;) {
        for (unsigned i = 0; reason == MQRC_NONE && i < UNIT_MESSAGES; i++)
            reason = parcel_try_put(worker->a, numbered(unit * UNIT_MESSAGES + i), MQPMO_SYNCPOINT);
        if (reason != MQRC_NONE)
            break;
        reason = try_commit(worker->a.connection);
        outcomes[unit] = reason == MQRC_NONE ? ACKNOWLEDGED : UNKNOWN;
    }
    ASSERT_REASON(reason, MQRC_CONNECTION_BROKEN);
    return NULL;
}

static void *move(void *argument)
{
    const struct worker *worker = argument;
    MQLONG reason = MQRC_NONE;
    while (reason == MQRC_NONE || reason == MQRC_NO_MSG_AVAILABLE) {
        struct parcel parcel;
        reason = parcel_try_get(worker->a, 0, MQGMO_SYNCPOINT, &parcel);
        if (reason == MQRC_NONE)
            reason = parcel_try_put(worker->b, parcel, MQPMO_SYNCPOINT);
        if (reason == MQRC_NONE)
            reason = try_commit(worker->a.connection);
        if (reason == MQRC_NONE)
            was_moved[parcel.number] = true;
    }
    ASSERT_REASON(reason, MQRC_CONNECTION_BROKEN);
    return NULL;
}

static void work_until_killed(struct daemon *qm, unsigned wanted_commits)
{
    struct worker workers[PRODUCERS + MOVERS];
    commits = 0;
    for (size_t i = 0; i < QM_COUNT(workers); i++) {
        MQHCONN connection = mq_connect(qm);
        workers[i].a = mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
        workers[i].b = mq_open(connection, "B", MQOO_OUTPUT);
        pthread_create(&workers[i].thread, NULL, i < PRODUCERS ? produce : move, &workers[i]);
    }
    AWAIT(commits >= wanted_commits);
    daemon_kill(qm);
    for (size_t i = 0; i < QM_COUNT(workers); i++)
        pthread_join(workers[i].thread, NULL);
}

static void count_copies(const struct daemon *qm, const char *name)
{
    struct queue_handle queue = mq_open(mq_connect(qm), name, MQOO_BROWSE);
    struct parcel parcel;
    MQLONG reason;
    while ((reason = parcel_try_get(queue, 0, MQGMO_BROWSE_NEXT, &parcel)) == MQRC_NONE) {
        ck_assert(parcel.number < QM_COUNT(copies));
        ck_assert(parcel.length == numbered(parcel.number).length);
        ck_assert_msg(name[0] == 'B' || !was_moved[parcel.number], "%u came back", parcel.number);
        copies[parcel.number]++;
    }
    ASSERT_REASON(reason, MQRC_NO_MSG_AVAILABLE);
}

static void check_unit(unsigned unit)
{
    const unsigned *found = &copies[unit * UNIT_MESSAGES];
    unsigned wanted = outcomes[unit] == UNKNOWN ? found[0] > 0 : outcomes[unit] == ACKNOWLEDGED;
    for (unsigned i = 0; i < UNIT_MESSAGES; i++)
        ck_assert_msg(found[i] == wanted, "unit %u (outcome %d) has %u copies of its message %u",
                      unit, outcomes[unit], found[i], i);
}

TEST_EACH(repeated_kills_lose_and_repeat_nothing, seeds)
{
    unsigned seed = seeds[_i];
    struct daemon qm = daemon_start_with(
        "QM", "DEFINE QLOCAL(A) MAXDEPTH(999999)\nDEFINE QLOCAL(B) MAXDEPTH(999999)\n",
        _i == 0 ? "memory = 1M\ncheckpoint = 64K" : "memory = 1M");
    for (int round = 0; round < KILLS; round++) {
        work_until_killed(&qm, 20 + (unsigned)rand_r(&seed) % 150);
        daemon_resume(&qm);
    }
    ck_assert_int_gt(status_number(&qm, "journal", "checkpointed"), 0);
    ck_assert_int_gt(depth_of(&qm, "B"), 0);
    count_copies(&qm, "A");
    count_copies(&qm, "B");
    for (unsigned unit = 1; unit <= last_unit; unit++)
        check_unit(unit);
    daemon_stop(&qm);
}
