#include "base/bucket.h"
#include "base/status.h"
#include "tests/support/test.h"

static int64_t tokens_within(struct bucket *bucket, int64_t rate, int64_t from_ms, int64_t to_ms)
{
    int64_t count = 0;
    for (int64_t now_ms = from_ms; now_ms < to_ms; now_ms++)
        for (; bucket_wait_ms(bucket, now_ms) == 0; count++)
            bucket_take(bucket, rate, now_ms);
    return count;
}

TEST(a_bucket_keeps_to_its_rate_and_saves_up_only_one_burst)
{
    static const int64_t rates[] = {1, 7, 1000, 250000};
    for (size_t i = 0; i < QM_COUNT(rates); i++) {
        int64_t count = tokens_within(&(struct bucket){0}, rates[i], 5000000, 5010000);
        ck_assert_int_ge(count, 10 * rates[i]);
        ck_assert_int_le(count, 10 * rates[i] + rates[i] * BUCKET_BURST_MS / 1000 + 1);
    }
}

TEST(those_who_ask_together_are_served_in_turn)
{
    struct bucket bucket = {0};
    ck_assert_int_eq(bucket_take(&bucket, 2, 1000), 0);
    ck_assert_int_eq(bucket_take(&bucket, 2, 1000), 500 - BUCKET_BURST_MS);
    ck_assert_int_eq(bucket_take(&bucket, 2, 1000), 1000 - BUCKET_BURST_MS);
    ck_assert_int_eq(bucket_take(&bucket, 0, 1000), 0);
    ck_assert_int_eq(bucket_wait_ms(&bucket, 1000), 0);
}
