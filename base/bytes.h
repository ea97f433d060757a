/* bytes - the one bounded reader and the one writer for everything on a socket or a disk.
 * Format:  fixed integers are little-endian; a number is base 128, low digits first; a span or a
 *          text is a number and then that many bytes.
 * Failure: it sticks, so a codec may check once, at its end. A failed reader yields zeros. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

enum { NUMBER_MAX_BYTES = 10 };

/* Borrowed bytes. */
struct span {
    const uint8_t *bytes;
    size_t length;
};

struct reader {
    const uint8_t *next;
    size_t left;
    bool failed;
};

/* Starts out as all zeros. Fails only for want of memory. */
struct writer {
    uint8_t *bytes;
    size_t length;
    size_t capacity;
    bool failed;
};

static inline struct span span_of(const void *bytes, size_t length)
{
    return (struct span){.bytes = bytes, .length = length};
}

static inline struct reader reader_of(struct span span)
{
    return (struct reader){.next = span.bytes, .left = span.length};
}

static inline struct span writer_span(const struct writer *out)
{
    return span_of(out->bytes, out->length);
}

struct span span_of_text(const char *text);
bool span_equal(struct span first, struct span second);
bool span_is_zero(struct span span);

const uint8_t *read_take(struct reader *in, size_t count);
void read_bytes(struct reader *in, void *target, size_t count);
uint8_t read_u8(struct reader *in);
uint16_t read_u16(struct reader *in);
uint32_t read_u32(struct reader *in);
uint64_t read_u64(struct reader *in);
uint64_t read_number(struct reader *in);
uint64_t read_number_up_to(struct reader *in, uint64_t maximum);
int32_t read_signed(struct reader *in);
struct span read_span(struct reader *in);
struct span read_rest(struct reader *in);
void read_text(struct reader *in, char *target, size_t target_bytes);
bool read_finished(const struct reader *in);

#define READ_TEXT(in, array) read_text(in, array, sizeof(array))

/* Makes room after `length` without using it; returns where it starts, or NULL. */
uint8_t *write_room(struct writer *out, size_t count);
void write_bytes(struct writer *out, const void *bytes, size_t count);
void write_zeros(struct writer *out, size_t count);
void write_u8(struct writer *out, uint8_t value);
void write_u16(struct writer *out, uint16_t value);
void write_u32(struct writer *out, uint32_t value);
void write_u64(struct writer *out, uint64_t value);
void write_number(struct writer *out, uint64_t value);
void write_signed(struct writer *out, int32_t value);
void write_span(struct writer *out, struct span span);
void write_text(struct writer *out, const char *text);

/* For building text: both leave a NUL after the last byte. */
void write_format(struct writer *out, const char *format, ...) QM_PRINTF(2);
const char *writer_text(struct writer *out);

void writer_free(struct writer *out);
void writer_wipe(struct writer *out); /* Frees one that holds a secret. */

/* For headers whose place is already reserved. */
void store_u32(uint8_t *target, uint32_t value);
void store_u64(uint8_t *target, uint64_t value);

/* Returns where the number ends. */
static inline uint8_t *store_number(uint8_t *target, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *target++ = (uint8_t)(value | 0x80);
    *target = (uint8_t)value;
    return target + 1;
}

/* The number that write_signed() writes. */
static inline uint32_t fold_sign(int32_t value)
{
    return ((uint32_t)value << 1) ^ (value < 0 ? UINT32_MAX : 0);
}

#endif
