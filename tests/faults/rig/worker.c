#include "tests/faults/rig/worker.h"

#include "base/memory.h"
#include "tests/support/scenes/venue.h"

#include <stdlib.h>

/* Longer than a journal entry, so that it is written in parts. */
#define LONG_BODY_BYTES (300 * KIB)
enum { MAX_UNIT_MESSAGES = 6, WAIT_MS = 10 };

static bool one_in(struct worker *worker, int chances)
{
    return rand_r(&worker->seed) % chances == 0;
}

static MQLONG open_queue(struct worker *worker, const char *name, MQLONG options, MQHOBJ *out)
{
    if (name == NULL)
        return MQRC_NONE;
    MQOD object = object_named(name);
    return REASON_OF(MQOPEN, worker->connection, &object, options, out);
}

/* Exclusive input makes it wait until what a predecessor held is back in its place. */
MQLONG worker_join(struct worker *worker)
{
    const struct duty *duty = &worker->duty;
    MQLONG input = duty->has_rivals ? MQOO_INPUT_SHARED : MQOO_INPUT_EXCLUSIVE;
    MQLONG reason = REASON_OF(MQCONN, (char *)duty->qmgr, &worker->connection);
    if (reason == MQRC_NONE)
        reason = open_queue(worker, duty->from, input, &worker->from);
    return reason == MQRC_NONE ? open_queue(worker, duty->to, MQOO_OUTPUT, &worker->to) : reason;
}

/* MQDISC would commit. */
void worker_leave(struct worker *worker)
{
    REASON_OF(MQBACK, worker->connection);
    REASON_OF(MQDISC, &worker->connection);
}

static MQLONG put(struct worker *worker, uint32_t unit, MQLONG options)
{
    MQMD descriptor = {MQMD_DEFAULT};
    descriptor.Persistence = MQPER_PERSISTENT;
    descriptor.Priority = rand_r(&worker->seed) % WORKER_PRIORITIES;
    MQPMO put_options = {MQPMO_DEFAULT};
    put_options.Options = options;
    size_t length = one_in(worker, 200)
                        ? LONG_BODY_BYTES
                        : CHECKER_MIN_BODY_BYTES + (size_t)rand_r(&worker->seed) % 4000;
    uint8_t *body = memory_zeroed(length);
    checker_put(worker->checker, unit,
                worker->duty.feeds_rivals ? CHECKER_UNORDERED
                                          : worker->first_stream + descriptor.Priority,
                body, length);
    MQLONG reason = REASON_OF(MQPUT, worker->connection, worker->to, &descriptor, &put_options,
                              (MQLONG)length, body);
    free(body);
    return reason;
}

static MQLONG get(struct worker *worker, uint32_t unit, bool waits)
{
    static __thread uint8_t body[LONG_BODY_BYTES];
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    options.Options = MQGMO_SYNCPOINT | (waits ? MQGMO_WAIT : 0);
    options.WaitInterval = WAIT_MS;
    MQLONG length = 0;
    MQLONG reason = REASON_OF(MQGET, worker->connection, worker->from, &descriptor, &options,
                              sizeof body, body, &length);
    if (reason == MQRC_NONE)
        checker_got(worker->checker, unit, span_of(body, (size_t)length));
    return reason;
}

/* Returns how many messages it handled. */
static int fill_unit(struct worker *worker, uint32_t unit, MQLONG *reason)
{
    MQLONG options = MQPMO_SYNCPOINT | (one_in(worker, 2) ? MQPMO_ASYNC_RESPONSE : 0);
    int count = 0, wanted = 1 + rand_r(&worker->seed) % MAX_UNIT_MESSAGES;
    for (*reason = MQRC_NONE; *reason == MQRC_NONE && count < wanted;
         count += *reason == MQRC_NONE) {
        if (worker->duty.from != NULL)
            *reason = get(worker, unit, count == 0);
        if (worker->duty.to != NULL && *reason == MQRC_NONE)
            *reason = put(worker, unit, options);
    }
    if (*reason == MQRC_NO_MSG_AVAILABLE && count > 0)
        *reason = MQRC_NONE;
    return count;
}

MQLONG worker_work(struct worker *worker, int *growth)
{
    uint32_t unit = checker_begin(worker->checker);
    bool is_lone_put = worker->duty.from == NULL && one_in(worker, 5);
    MQLONG reason = MQRC_NONE;
    int count = is_lone_put ? 1 : fill_unit(worker, unit, &reason);
    *growth = 0;
    if (reason != MQRC_NONE)
        return reason;
    if (!is_lone_put && one_in(worker, 10))
        return REASON_OF(MQBACK, worker->connection);

    checker_settle(worker->checker, unit, CHECKER_UNKNOWN);
    reason =
        is_lone_put ? put(worker, unit, MQPMO_NO_SYNCPOINT) : REASON_OF(MQCMIT, worker->connection);
    if (reason != MQRC_CONNECTION_BROKEN)
        checker_settle(worker->checker, unit, reason == MQRC_NONE ? CHECKER_DONE : CHECKER_FAILED);
    if (worker->duty.to == NULL)
        *growth = -count;
    else if (worker->duty.from == NULL && reason == MQRC_NONE)
        *growth = count;
    return reason;
}

MQLONG worker_do_shift(struct worker *worker, unsigned units)
{
    MQLONG reason = worker_join(worker);
    for (int growth; reason == MQRC_NONE && units > 0; units--)
        reason = worker_work(worker, &growth);
    worker_leave(worker);
    return reason;
}

void expect_sound(struct checker_verdict verdict)
{
    ck_assert_msg(verdict.finding == CHECKER_SOUND && verdict.delivered > 0, "%s", verdict.text);
}
