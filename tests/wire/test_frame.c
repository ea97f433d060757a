/* Frames come out whole, however their bytes arrive. */
#include "tests/support/test.h"
#include "wire/frame.h"

#include <string.h>

struct sample {
    struct rope bytes;
    const size_t *lengths;
    size_t count;
};

static uint8_t byte_at(size_t frame, size_t offset)
{
    return (uint8_t)(frame * 31 + offset * 7 + offset / 251);
}

static struct sample sample_of(const size_t *lengths, size_t count)
{
    struct sample sample = {.lengths = lengths, .count = count};
    for (size_t i = 0; i < count; i++) {
        struct frame_mark mark = frame_begin(&sample.bytes, (uint32_t)i);
        for (size_t offset = 0; offset < lengths[i]; offset++)
            write_u8(&sample.bytes.own, byte_at(i, offset));
        frame_end(&sample.bytes, mark);
    }
    return sample;
}

static bool is_intact(const struct sample *sample, size_t position, const struct frame *frame)
{
    bool is_same = position < sample->count && frame->type == position &&
                   frame->body.length == sample->lengths[position];
    for (size_t offset = 0; is_same && offset < frame->body.length; offset++)
        is_same = frame->body.bytes[offset] == byte_at(position, offset);
    return is_same;
}

/* No read crosses `split`, or is longer than `step`. */
static void expect_frames(const struct sample *sample, size_t split, size_t step)
{
    struct deframer in = {.limit_bytes = MIB};
    struct span all = writer_span(&sample->bytes.own);
    size_t frames = 0;
    for (size_t offset = 0; offset < all.length;) {
        struct iovec space;
        struct fault fault;
        if (deframer_space(&in, &space, &fault) != QM_OK)
            ck_abort_msg("%s", fault.text);
        size_t count = (offset < split ? split : all.length) - offset;
        count = QM_MIN(QM_MIN(count, step), space.iov_len);
        memcpy(space.iov_base, all.bytes + offset, count);
        deframer_filled(&in, count);
        offset += count;
        for (struct frame frame; deframer_peek(&in, &frame); deframer_consume(&in))
            if (!is_intact(sample, frames++, &frame))
                ck_abort_msg("frame %zu is wrong when split at %zu", frames - 1, split);
    }
    ck_assert_uint_eq(frames, sample->count);
    ck_assert_uint_eq(deframer_buffered_bytes(&in), 0);
    deframer_free(&in);
}

TEST(short_frames_survive_a_split_at_every_byte)
{
    static const size_t lengths[] = {0, 1, 7, 8, 0, 300, 9};
    struct sample sample = sample_of(lengths, QM_COUNT(lengths));
    for (size_t split = 0; split <= rope_length(&sample.bytes); split++)
        expect_frames(&sample, split, SIZE_MAX);
    rope_free(&sample.bytes);
}

TEST(long_frames_survive_reads_of_any_size)
{
    static const size_t lengths[] = {3, 65535, 65536, 65537, 0, 200000, 70000, 5};
    static const size_t steps[] = {1, 7, 4096, 65535, 65536, SIZE_MAX};
    struct sample sample = sample_of(lengths, QM_COUNT(lengths));
    for (size_t i = 0; i < QM_COUNT(steps); i++)
        for (size_t split = 0; split < (steps[i] < 4096 ? 1 : 24); split++)
            expect_frames(&sample, split, steps[i]);
    rope_free(&sample.bytes);
}

static const struct {
    uint32_t length;
    qm_status status;
} stated[] = {{MIB, QM_OK}, {MIB + 1, QM_TOO_BIG}, {UINT32_MAX, QM_TOO_BIG}};

TEST_EACH(a_length_is_judged_before_room_is_made_for_it, stated)
{
    struct deframer in = {.limit_bytes = MIB};
    struct iovec space;
    struct fault fault;
    ck_assert_int_eq(deframer_space(&in, &space, &fault), QM_OK);
    store_u64(space.iov_base, stated[_i].length);
    deframer_filled(&in, FRAME_HEADER_BYTES);
    ck_assert_int_eq(deframer_space(&in, &space, &fault), stated[_i].status);
    ck_assert((in.long_body != NULL) == (stated[_i].status == QM_OK));
    deframer_free(&in);
}
