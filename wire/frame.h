/* frame - what both of ferry's protocols are made of: body length (4), type (4), body. */
#ifndef WIRE_FRAME_H
#define WIRE_FRAME_H

#include "base/rope.h"

#define FRAME_HEADER_BYTES ((size_t)8)
#define FRAME_MAX_BEFORE_LOGIN_BYTES (16 * KIB)
#define FRAME_MAX_BYTES (106 * MIB) /* The longest message, with its properties and head. */
enum { LOGIN_TIME_MS = 10000 };

struct frame {
    uint32_t type;
    struct span body;
    struct blob *home; /* Holds a long body, for slice_keep(); NULL for a short one. */
};

/* Where a frame that is being written began. */
struct frame_mark {
    size_t own_offset;
    size_t rope_offset;
};

struct frame_mark frame_begin(struct rope *out, uint32_t type);
void frame_end(struct rope *out, struct frame_mark mark);

/* Gathers frames from bytes as they arrive. Zeroed but for the limit, it is ready.
 * A stated length is checked against the limit before anything is allocated for it. */
struct deframer {
    size_t limit_bytes;
    struct writer buffer;
    size_t start;
    struct blob *long_body; /* Read straight into place. */
    size_t long_filled;
    uint32_t long_type;
};

/* Where the next bytes should go; then say how many did. */
QM_MUST_USE qm_status deframer_space(struct deframer *in, struct iovec *space, struct fault *fault);
void deframer_filled(struct deframer *in, size_t count);

/* The length of a long frame whose header has arrived, but which has no memory yet; else 0. */
size_t deframer_wanted_bytes(const struct deframer *in);

/* The oldest whole frame, which stays valid until it is consumed or more bytes are read. */
bool deframer_peek(const struct deframer *in, struct frame *frame);
void deframer_consume(struct deframer *in);

/* Whether what has arrived states a length past the limit. */
QM_MUST_USE qm_status deframer_check(const struct deframer *in, struct fault *fault);
size_t deframer_buffered_bytes(const struct deframer *in);

/* Gives back the buffer if it is empty. */
void deframer_shrink(struct deframer *in);
void deframer_free(struct deframer *in);

#endif
