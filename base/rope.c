#include "base/rope.h"

#include <stdlib.h>

#define WORTH_SHARING_BYTES (16 * KIB)
#define WORTH_KEEPING_BYTES (2 * KIB)

struct splice {
    size_t own_offset;
    struct slice slice;
};

void rope_add(struct rope *rope, struct slice slice)
{
    if (slice.span.length < WORTH_SHARING_BYTES) {
        write_bytes(&rope->own, slice.span.bytes, slice.span.length);
        return;
    }
    struct splice *splices = reallocarray(rope->splices, rope->splice_count + 1, sizeof *splices);
    if (splices == NULL) {
        rope->own.failed = true;
        return;
    }
    blob_retain(slice.blob);
    splices[rope->splice_count++] = (struct splice){.own_offset = rope->own.length, .slice = slice};
    rope->splices = splices;
    rope->shared_bytes += slice.span.length;
}

size_t rope_length(const struct rope *rope)
{
    return rope->own.length + rope->shared_bytes;
}

/* Pieces alternate: own bytes, a splice, own bytes, and so on. Own ones may be empty. */
static struct span nth_piece(const struct rope *rope, size_t position)
{
    size_t splice = position / 2;
    if (position % 2 == 1)
        return rope->splices[splice].slice.span;
    size_t start = splice == 0 ? 0 : rope->splices[splice - 1].own_offset;
    size_t end = splice == rope->splice_count ? rope->own.length : rope->splices[splice].own_offset;
    return start == end ? span_of(NULL, 0) : span_of(rope->own.bytes + start, end - start);
}

size_t rope_gather(const struct rope *rope, size_t offset, struct iovec *pieces, size_t capacity)
{
    size_t count = 0;
    for (size_t position = 0; position <= 2 * rope->splice_count && count < capacity; position++) {
        struct span piece = nth_piece(rope, position);
        if (offset < piece.length)
            pieces[count++] = (struct iovec){(void *)(piece.bytes + offset), piece.length - offset};
        offset -= QM_MIN(offset, piece.length);
    }
    return count;
}

struct span rope_piece(const struct rope *rope, size_t offset)
{
    struct iovec piece = {0};
    rope_gather(rope, offset, &piece, 1);
    return span_of(piece.iov_base, piece.iov_len);
}

void rope_clear(struct rope *rope)
{
    for (size_t i = 0; i < rope->splice_count; i++)
        blob_release(rope->splices[i].slice.blob);
    free(rope->splices);
    if (rope->own.capacity > WORTH_KEEPING_BYTES)
        writer_free(&rope->own);
    *rope = (struct rope){.own = {.bytes = rope->own.bytes, .capacity = rope->own.capacity}};
}

void rope_free(struct rope *rope)
{
    rope_clear(rope);
    writer_free(&rope->own);
}
