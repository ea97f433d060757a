/* A workload notices a broker that misbehaves. This one is an array, and mishandles one message. */
#include "bench/load/tally.h"
#include "bench/load/workload.h"
#include "tests/support/shell.h"

#include <pthread.h>

enum { MESSAGES = 100, VICTIM = 40, BYTES = 32 };
enum harm { NONE, LOSE, LOSE_LAST, REPEAT, DAMAGE };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t bodies[2 * MESSAGES][BYTES];
static size_t put_count, stored, taken;
static enum harm harm;

static bool put(struct endpoint *endpoint, struct span body)
{
    (void)endpoint;
    pthread_mutex_lock(&lock);
    bool is_victim = put_count++ == (harm == LOSE_LAST ? MESSAGES - 1 : VICTIM);
    static const size_t copies[] = {[NONE] = 1, [REPEAT] = 2, [DAMAGE] = 1};
    for (size_t i = 0; i < copies[is_victim ? harm : NONE]; i++)
        memcpy(bodies[stored++], body.bytes, BYTES);
    if (is_victim && harm == DAMAGE)
        bodies[stored - 1][BYTES - 1] ^= 1;
    pthread_mutex_unlock(&lock);
    return true;
}

static bool get(struct endpoint *endpoint, struct span *body)
{
    (void)endpoint;
    pthread_mutex_lock(&lock);
    if (taken < stored)
        *body = span_of(bodies[taken++], BYTES);
    pthread_mutex_unlock(&lock);
    if (body->bytes == NULL)
        sched_yield();
    return true;
}

static bool succeed(struct endpoint *endpoint)
{
    (void)endpoint;
    return true;
}

static void ignore(struct endpoint *endpoint)
{
    (void)endpoint;
}

static const struct driver driver = {.endpoint_bytes = sizeof(struct endpoint),
                                     .open = succeed,
                                     .put = put,
                                     .flush = succeed,
                                     .get = get,
                                     .commit = succeed,
                                     .close = ignore};

static const struct {
    const char *workload;
    enum harm harm;
    const char *complaint;
} cases[] = {
    {"single", NONE, ""},
    {"single", LOSE, "message 40 is missing"},
    {"single", LOSE_LAST, "of 100 messages, 1 missing and 0 repeated"},
    {"stream", REPEAT, "message 40 is repeated"},
    {"stream", DAMAGE, "damaged"},
    {"many", LOSE, "1 missing and 0 repeated"},
};

TEST_EACH(a_run_fails_unless_each_message_arrives_once, cases)
{
    struct load_settings settings = {
        .driver = &driver, .message_bytes = BYTES, .messages = MESSAGES, .patience_ms = 20};
    struct load_result result;
    struct fault fault = {""};
    harm = cases[_i].harm;
    put_count = stored = taken = 0;
    qm_status status = workload_run(workload_named(cases[_i].workload), &settings, &result, &fault);
    ck_assert_int_eq(status == QM_OK, harm == NONE);
    ASSERT_CONTAINS(fault.text, cases[_i].complaint);
}

TEST(tallies_add_up_across_consumers)
{
    static struct tally first, second;
    ck_assert_int_eq(tally_percentile_us(&first, 50), -1);
    for (int64_t i = 1; i <= 1000; i++) {
        tally_number(i % 2 ? &first : &second, (uint64_t)i);
        tally_time(i % 2 ? &first : &second, i * 1000);
    }
    tally_number(&second, 999);
    tally_merge(&first, &second);
    ck_assert_uint_eq(tally_distinct(&first), 1000);
    ck_assert_uint_eq(first.repeats, 1);
    ck_assert_double_eq_tol((double)tally_percentile_us(&first, 50), 500000, 10000);
    ck_assert_double_eq_tol((double)tally_percentile_us(&first, 99), 990000, 19800);
    tally_time(&first, INT64_MAX);
    ck_assert_int_gt(tally_percentile_us(&first, 100), INT32_MAX);
    tally_free(&first);
    tally_free(&second);
}
