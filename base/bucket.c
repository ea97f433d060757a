#include "base/bucket.h"

#include "base/memory.h"

#define NS_A_MS INT64_C(1000000)

int64_t bucket_wait_ms(const struct bucket *bucket, int64_t now_ms)
{
    return QM_MAX(bucket->next_token_ns / NS_A_MS - now_ms, 0);
}

int64_t bucket_take(struct bucket *bucket, int64_t tokens_a_second, int64_t now_ms)
{
    if (tokens_a_second == 0) {
        *bucket = (struct bucket){0};
        return 0;
    }
    int64_t wait_ms = bucket_wait_ms(bucket, now_ms);
    bucket->next_token_ns = QM_MAX(bucket->next_token_ns, (now_ms - BUCKET_BURST_MS) * NS_A_MS) +
                            1000 * NS_A_MS / tokens_a_second;
    return wait_ms;
}
