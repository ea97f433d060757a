/* rope - bytes to be sent or stored, in which large bodies are shared rather than copied.
 * Write small things to `own`; zeroed means empty; failure sticks in `own.failed`. */
#ifndef BASE_ROPE_H
#define BASE_ROPE_H

#include "base/blob.h"

#include <sys/uio.h>

struct rope {
    struct writer own;
    struct splice *splices;
    size_t splice_count;
    size_t shared_bytes;
};

/* Shares the slice's bytes if they are many. Without a blob, they must outlive the rope. */
void rope_add(struct rope *rope, struct slice slice);
size_t rope_length(const struct rope *rope);

/* Describes the bytes from `offset` on, in at most `capacity` pieces; returns how many. */
size_t rope_gather(const struct rope *rope, size_t offset, struct iovec *pieces, size_t capacity);

/* The longest unbroken piece that starts at `offset`; empty at the end. */
struct span rope_piece(const struct rope *rope, size_t offset);

/* Empties it, but keeps a small buffer for the next use. */
void rope_clear(struct rope *rope);
void rope_free(struct rope *rope);

#endif
