/* bucket - a token bucket, kept as the time at which it has a token again.
 * The rate is given at each call, so it may change at any time; 0 means no limit. Taking never
 * fails: it runs up a debt, and so whoever asks first is served first. */
#ifndef BASE_BUCKET_H
#define BASE_BUCKET_H

#include <stdint.h>

/* How much unused allowance is saved up. It makes good what coarse timers lose. */
enum { BUCKET_BURST_MS = 50 };

/* Zeroed means full. */
struct bucket {
    int64_t next_token_ns;
};

int64_t bucket_wait_ms(const struct bucket *bucket, int64_t now_ms);

/* Takes one token, and returns how long to wait before using it. */
int64_t bucket_take(struct bucket *bucket, int64_t tokens_a_second, int64_t now_ms);

#endif
