/* However a stream is split, the same frames come out of it. The input is the stream, except that
 * each 0xfe stands for a long run of itself. */
#include "tests/fuzz/fuzz.h"
#include "wire/frame.h"

#include <string.h>

#define LIMIT_BYTES (100 * KIB)
#define RUN_BYTES (35 * KIB)
enum { RUN_MARK = 0xfe, MAX_RUNS = 6 };

/* Writes the stream's whole frames, as far as one that is past the limit, and then a flag for it.
 */
static void read_plainly(struct span stream, struct writer *out)
{
    bool is_refused = false;
    for (struct reader in = reader_of(stream); in.left >= FRAME_HEADER_BYTES && !is_refused;) {
        uint32_t length = read_u32(&in), type = read_u32(&in);
        is_refused = length > LIMIT_BYTES;
        if (is_refused || length > in.left)
            break;
        write_u32(out, type);
        write_span(out, span_of(read_take(&in, length), length));
    }
    write_u8(out, is_refused);
}

static void read_in_pieces(struct span stream, size_t piece_bytes, struct writer *out)
{
    struct deframer deframer = {.limit_bytes = LIMIT_BYTES};
    struct fault fault;
    struct iovec space;
    struct reader in = reader_of(stream);
    while (in.left > 0 && deframer_space(&deframer, &space, &fault) == QM_OK) {
        size_t count = QM_MIN(QM_MIN(in.left, space.iov_len), piece_bytes);
        FUZZ_REQUIRE(count > 0);
        read_bytes(&in, space.iov_base, count);
        deframer_filled(&deframer, count);
        for (struct frame frame; deframer_peek(&deframer, &frame); deframer_consume(&deframer)) {
            write_u32(out, frame.type);
            write_span(out, frame.body);
        }
    }
    write_u8(out, deframer_check(&deframer, &fault) != QM_OK);
    deframer_free(&deframer);
}

void fuzz_try(struct span input)
{
    struct writer stream = {0};
    for (size_t i = 0, runs = 0; i < input.length; i++) {
        size_t count = input.bytes[i] == RUN_MARK && runs++ < MAX_RUNS ? RUN_BYTES : 1;
        memset(write_room(&stream, count), input.bytes[i], count);
        stream.length += count;
    }
    const size_t pieces[] = {1 + stream.length / KIB, 7 + stream.length / 3, SIZE_MAX};
    for (size_t i = 0; i < QM_COUNT(pieces); i++) {
        struct writer expected = {0}, found = {0};
        read_plainly(writer_span(&stream), &expected);
        read_in_pieces(writer_span(&stream), pieces[i], &found);
        FUZZ_REQUIRE_SAME(&expected, &found);
    }
    writer_free(&stream);
}

void fuzz_seed(void)
{
    struct writer seed = {0};
    write_u32(&seed, 3);
    write_u32(&seed, 1);
    write_bytes(&seed, "abc", 3);
    write_u32(&seed, 2 * RUN_BYTES);
    write_u32(&seed, 2);
    write_bytes(&seed, (uint8_t[]){RUN_MARK, RUN_MARK}, 2);
    write_u32(&seed, 0);
    write_u32(&seed, 3);
    fuzz_offer_written(&seed);
}
