#include "wire/frame.h"

#include <string.h>

#define READ_BYTES (64 * KIB)

struct frame_mark frame_begin(struct rope *out, uint32_t type)
{
    struct frame_mark mark = {out->own.length, rope_length(out)};
    write_u32(&out->own, 0);
    write_u32(&out->own, type);
    return mark;
}

void frame_end(struct rope *out, struct frame_mark mark)
{
    if (!out->own.failed)
        store_u32(out->own.bytes + mark.own_offset,
                  (uint32_t)(rope_length(out) - mark.rope_offset - FRAME_HEADER_BYTES));
}

size_t deframer_buffered_bytes(const struct deframer *in)
{
    return in->buffer.length - in->start;
}

/* Leaves `rest` at the body. */
static bool read_header(const struct deframer *in, struct reader *rest, size_t *length,
                        uint32_t *type)
{
    if (in->long_body != NULL || deframer_buffered_bytes(in) < FRAME_HEADER_BYTES)
        return false;
    *rest = reader_of(span_of(in->buffer.bytes + in->start, deframer_buffered_bytes(in)));
    *length = read_u32(rest);
    *type = read_u32(rest);
    return true;
}

qm_status deframer_check(const struct deframer *in, struct fault *fault)
{
    struct reader rest;
    size_t length;
    uint32_t type;
    if (read_header(in, &rest, &length, &type) && length > in->limit_bytes)
        return fault_set(fault, QM_TOO_BIG, "a frame of %zu bytes is past the limit of %zu", length,
                         in->limit_bytes);
    return QM_OK;
}

size_t deframer_wanted_bytes(const struct deframer *in)
{
    struct reader rest;
    size_t length;
    uint32_t type;
    bool is_long =
        read_header(in, &rest, &length, &type) && length > READ_BYTES && length > rest.left;
    return is_long && length <= in->limit_bytes ? length : 0;
}

static bool start_long_body(struct deframer *in)
{
    struct reader rest;
    size_t length;
    uint32_t type;
    if (deframer_wanted_bytes(in) == 0 || !read_header(in, &rest, &length, &type))
        return true;
    in->long_body = blob_new(length);
    if (in->long_body == NULL)
        return false;
    in->long_type = type;
    in->long_filled = rest.left;
    read_bytes(&rest, in->long_body->bytes, in->long_filled);
    in->start = in->buffer.length = 0;
    return true;
}

static uint8_t *make_room(struct deframer *in, size_t count)
{
    if (in->start > 0) {
        memmove(in->buffer.bytes, in->buffer.bytes + in->start, deframer_buffered_bytes(in));
        in->buffer.length -= in->start;
        in->start = 0;
    }
    return write_room(&in->buffer, count);
}

qm_status deframer_space(struct deframer *in, struct iovec *space, struct fault *fault)
{
    qm_status status = deframer_check(in, fault);
    if (status != QM_OK)
        return status;
    if (!start_long_body(in))
        return fault_set(fault, QM_NO_MEMORY, "out of memory for a long frame");
    if (in->long_body != NULL && in->long_filled < in->long_body->length) {
        *space = (struct iovec){in->long_body->bytes + in->long_filled,
                                in->long_body->length - in->long_filled};
        return QM_OK;
    }
    size_t count = QM_MIN(READ_BYTES, in->limit_bytes);
    *space = (struct iovec){make_room(in, count), count};
    return space->iov_base == NULL ? fault_set(fault, QM_NO_MEMORY, "out of memory for a frame")
                                   : QM_OK;
}

void deframer_filled(struct deframer *in, size_t count)
{
    if (in->long_body != NULL && in->long_filled < in->long_body->length)
        in->long_filled += count;
    else
        in->buffer.length += count;
}

bool deframer_peek(const struct deframer *in, struct frame *frame)
{
    if (in->long_body != NULL) {
        *frame = (struct frame){in->long_type, span_of(in->long_body->bytes, in->long_body->length),
                                in->long_body};
        return in->long_filled == in->long_body->length;
    }
    struct reader rest;
    size_t length;
    *frame = (struct frame){0};
    if (!read_header(in, &rest, &length, &frame->type) || length > in->limit_bytes)
        return false;
    frame->body = span_of(read_take(&rest, length), length);
    return !rest.failed;
}

void deframer_consume(struct deframer *in)
{
    struct frame frame;
    if (!deframer_peek(in, &frame))
        return;
    if (frame.home == NULL)
        in->start += FRAME_HEADER_BYTES + frame.body.length;
    blob_release(in->long_body);
    in->long_body = NULL;
}

void deframer_shrink(struct deframer *in)
{
    if (deframer_buffered_bytes(in) > 0)
        return;
    writer_free(&in->buffer);
    in->start = 0;
}

void deframer_free(struct deframer *in)
{
    writer_free(&in->buffer);
    blob_release(in->long_body);
    *in = (struct deframer){0};
}
