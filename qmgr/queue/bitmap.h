/* bitmap - one bit for each slot of a run. */
#ifndef QMGR_QUEUE_BITMAP_H
#define QMGR_QUEUE_BITMAP_H

#include <stdbool.h>
#include <stdint.h>

enum { BITMAP_WORDS = 4, BITMAP_BITS = 64 * BITMAP_WORDS };

struct bitmap {
    uint64_t words[BITMAP_WORDS];
};

static inline bool bitmap_has(const struct bitmap *bitmap, unsigned bit)
{
    return bitmap->words[bit / 64] >> (bit % 64) & 1;
}

static inline void bitmap_set(struct bitmap *bitmap, unsigned bit, bool value)
{
    uint64_t *word = &bitmap->words[bit / 64];
    *word = (*word & ~(UINT64_C(1) << bit % 64)) | (uint64_t)value << bit % 64;
}

static inline struct bitmap bitmap_without(struct bitmap bitmap, const struct bitmap *excluded)
{
    for (unsigned i = 0; i < BITMAP_WORDS; i++)
        bitmap.words[i] &= ~excluded->words[i];
    return bitmap;
}

/* The first bit set at or after `from`, or BITMAP_BITS. */
static inline unsigned bitmap_next(const struct bitmap *bitmap, unsigned from)
{
    for (; from < BITMAP_BITS; from = (from / 64 + 1) * 64) {
        uint64_t rest = bitmap->words[from / 64] >> from % 64;
        if (rest != 0)
            return from + (unsigned)__builtin_ctzll(rest);
    }
    return BITMAP_BITS;
}

static inline unsigned bitmap_count(struct bitmap bitmap)
{
    unsigned count = 0;
    for (unsigned i = 0; i < BITMAP_WORDS; i++)
        count += (unsigned)__builtin_popcountll(bitmap.words[i]);
    return count;
}

static inline bool bitmap_is_empty(struct bitmap bitmap)
{
    return bitmap_next(&bitmap, 0) == BITMAP_BITS;
}

#define BITMAP_EACH(bit, bitmap)                                     \
    for (unsigned bit = bitmap_next(bitmap, 0); (bit) < BITMAP_BITS; \
         (bit) = bitmap_next(bitmap, (bit) + 1))

#endif
