/* conversion - one pass over a message's data, which writes each element in its new form.
 * Failure: it sticks, so a format may be walked to its end and checked once. The pass also stops,
 *          without failing, where truncated data runs out. After either, integers read as zero. */
#ifndef MESSAGE_CONVERT_CONVERSION_H
#define MESSAGE_CONVERT_CONVERSION_H

#include "message/convert/convert.h"

struct conversion {
    struct reader in;
    struct writer *out;
    struct representation from, to;    /* `from` changes at each header. */
    char format[MQ_FORMAT_LENGTH + 1]; /* Of what comes next: ASCII, without trailing blanks. */
    bool is_truncated;
    bool has_run_out;
    MQLONG reason;
    struct fault *fault;
};

bool conversion_goes_on(const struct conversion *pass);
void conversion_fail(struct conversion *pass, MQLONG reason, const char *format, ...) QM_PRINTF(3);

/* Each fails the pass unless its condition holds, and returns whether the pass goes on. */
bool conversion_require(struct conversion *pass, bool holds, const char *complaint);
bool conversion_require_byte_orders(struct conversion *pass);

/* Consumes `count` bytes, or as many as there are, and writes nothing. */
struct span conversion_take(struct conversion *pass, size_t count);
void conversion_copy(struct conversion *pass, size_t count);

/* Each converts integers of `width` bytes. The first two return the value. */
uint64_t conversion_integer(struct conversion *pass, size_t width);
MQLONG conversion_long(struct conversion *pass);
void conversion_integers(struct conversion *pass, size_t count, size_t width);

/* The MQLONG at `bytes`, which the pass has already consumed. */
MQLONG conversion_long_at(const struct conversion *pass, const uint8_t *bytes);

/* Replaces an integer in the output, if the output got that far. */
void conversion_amend(struct conversion *pass, size_t offset, size_t width, uint64_t value);

/* Writes text that was taken, at whatever length it comes to. */
void conversion_write_text(struct conversion *pass, struct span text, MQLONG ccsid);

/* Converts a field of characters, which keeps its width. */
void conversion_field(struct conversion *pass, size_t width);

/* Pads the output with the target's blanks until it is `length` bytes long. */
void conversion_pad(struct conversion *pass, size_t length);

#endif
