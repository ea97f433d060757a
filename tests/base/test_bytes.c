/* The bounded reader, the writer, blobs and ropes. */
#include "base/rope.h"
#include "tests/support/test.h"

#include <string.h>

#define READER_OF(literal) reader_of(span_of(literal, sizeof(literal) - 1))

TEST(fixed_integers_are_little_endian)
{
    struct writer out = {0};
    write_u8(&out, 1);
    write_u16(&out, 0x0302);
    write_u32(&out, 0x07060504);
    write_u64(&out, 0x0f0e0d0c0b0a0908);
    ck_assert_uint_eq(out.length, 15);
    for (size_t i = 0; i < out.length; i++)
        ck_assert_uint_eq(out.bytes[i], i + 1);
    struct reader in = reader_of(writer_span(&out));
    ck_assert_uint_eq(read_u8(&in), 1);
    ck_assert_uint_eq(read_u16(&in), 0x0302);
    ck_assert_uint_eq(read_u32(&in), 0x07060504);
    ck_assert(!read_finished(&in));
    ck_assert_uint_eq(read_u64(&in), 0x0f0e0d0c0b0a0908);
    ck_assert(read_finished(&in));
    writer_free(&out);
}

TEST(numbers_take_a_byte_for_seven_bits)
{
    for (unsigned bits = 1; bits <= 64; bits++) {
        uint64_t value = UINT64_MAX >> (64 - bits);
        struct writer out = {0};
        write_number(&out, value);
        ck_assert_uint_eq(out.length, (bits + 6) / 7);
        struct reader in = reader_of(writer_span(&out));
        ck_assert_uint_eq(read_number(&in), value);
        ck_assert(read_finished(&in));
        writer_free(&out);
    }
}

TEST(signed_numbers_keep_their_sign)
{
    static const int32_t values[] = {-1, 0, 1, INT32_MIN, INT32_MAX};
    struct writer out = {0};
    for (size_t i = 0; i < QM_COUNT(values); i++)
        write_signed(&out, values[i]);
    ck_assert_uint_eq(out.length, 1 + 1 + 1 + 5 + 5);
    struct reader in = reader_of(writer_span(&out));
    for (size_t i = 0; i < QM_COUNT(values); i++)
        ck_assert_int_eq(read_signed(&in), values[i]);
    writer_free(&out);
}

static const char *const bad_numbers[] = {
    "",
    "\x81",
    "\x81\x80\x80\x80\x80\x80\x80\x80\x80\x02", /* Needs a 65th bit. */
    "\x81\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01",
};

TEST_EACH(a_number_that_is_cut_short_or_too_large_fails, bad_numbers)
{
    struct reader in = reader_of(span_of_text(bad_numbers[_i]));
    ck_assert_uint_eq(read_number(&in), 0);
    ck_assert(in.failed);
}

TEST(a_failed_reader_stays_failed_and_yields_zeros)
{
    struct reader in = READER_OF("\x05\x06\x07\x08");
    ck_assert_uint_eq(read_number_up_to(&in, 5), 5);
    ck_assert_uint_eq(read_number_up_to(&in, 5), 0);
    ck_assert_uint_eq(read_u8(&in), 0);
    ck_assert_uint_eq(read_rest(&in).length, 0);
    ck_assert(!read_finished(&in));
}

TEST(a_span_cannot_reach_past_the_end)
{
    struct reader in = READER_OF("\x04xyz");
    ck_assert_uint_eq(read_span(&in).length, 0);
    ck_assert(in.failed);
}

TEST(text_must_fit_and_hold_no_nul)
{
    char text[4];
    struct reader fits = READER_OF("\x03xyz"), too_long = READER_OF("\x04wxyz");
    struct reader with_nul = READER_OF("\x03x\0z");
    READ_TEXT(&fits, text);
    ck_assert_str_eq(text, "xyz");
    READ_TEXT(&too_long, text);
    ck_assert_str_eq(text, "");
    READ_TEXT(&with_nul, text);
    ck_assert(read_finished(&fits) && too_long.failed && with_nul.failed);
}

TEST(a_writer_keeps_its_bytes_as_it_grows)
{
    struct writer out = {0};
    for (int i = 0; i < 1000; i++)
        write_format(&out, "%04d", i);
    ck_assert_uint_eq(strlen(writer_text(&out)), 4000);
    ck_assert_mem_eq(out.bytes, "00000001", 8);
    ck_assert_str_eq(writer_text(&out) + 3992, "09980999");
    writer_free(&out);
}

TEST(sizes_that_would_wrap_around_are_refused)
{
    struct writer out = {0};
    write_u32(&out, 1);
    ck_assert_ptr_null(write_room(&out, SIZE_MAX - 1));
    write_u8(&out, 1);
    ck_assert(out.failed && out.length == 4);
    writer_free(&out);
    ck_assert_ptr_null(blob_new(SIZE_MAX - 1));
}

static struct slice filled(size_t length, int byte)
{
    struct blob *blob = blob_new(length);
    memset(blob->bytes, byte, length);
    return (struct slice){blob, span_of(blob->bytes, length)};
}

TEST(a_slice_shares_its_home_only_if_it_is_most_of_it)
{
    struct slice home = filled(800, 'h'), most, little;
    ck_assert(slice_keep(&most, span_of(home.span.bytes + 100, 700), home.blob));
    ck_assert(slice_keep(&little, span_of(home.span.bytes, 3), home.blob));
    ck_assert(most.blob == home.blob && little.blob != home.blob);
    ck_assert(span_equal(little.span, span_of_text("hhh")));
    ck_assert_uint_eq(home.blob->references, 2);
    blob_release(most.blob);
    blob_release(little.blob);
    blob_release(home.blob);
}

static void assert_gathers(const struct rope *rope, struct span whole, size_t offset)
{
    struct iovec pieces[8];
    size_t count = rope_gather(rope, offset, pieces, QM_COUNT(pieces));
    for (size_t i = 0; i < count; offset += pieces[i++].iov_len) {
        ck_assert(pieces[i].iov_len > 0 && offset + pieces[i].iov_len <= whole.length);
        ck_assert(memcmp(pieces[i].iov_base, whole.bytes + offset, pieces[i].iov_len) == 0);
    }
    ck_assert_uint_eq(offset, whole.length);
}

TEST(a_rope_shares_large_slices_and_reads_the_same_from_any_offset)
{
    struct slice large = filled(16 * KIB, 'L'), small = filled(7, 's');
    const struct slice parts[] = {large, small, large, large, small};
    struct rope rope = {0};
    struct writer flat = {0};
    for (size_t i = 0; i < QM_COUNT(parts); i++) {
        rope_add(&rope, parts[i]);
        write_bytes(&flat, parts[i].span.bytes, parts[i].span.length);
    }
    ck_assert(large.blob->references == 4 && small.blob->references == 1);
    ck_assert_uint_eq(rope_length(&rope), flat.length);
    for (size_t near = 0; near < flat.length; near += 16 * KIB)
        for (size_t offset = near; offset <= near + 14; offset++)
            assert_gathers(&rope, writer_span(&flat), offset);
    ck_assert_ptr_eq(rope_piece(&rope, 5).bytes, large.span.bytes + 5);
    ck_assert_uint_eq(rope_piece(&rope, flat.length).length, 0);
    rope_clear(&rope);
    ck_assert(rope_length(&rope) == 0 && large.blob->references == 1);
    rope_free(&rope);
    writer_free(&flat);
    blob_release(large.blob);
    blob_release(small.blob);
}
