/* property - a message's named, typed values, as they are stored and sent.
 * Format: for each, the name (span, UTF-8), type, support, context and copy options (signed), and
 * the value (span). Numbers are little-endian, a boolean is four bytes, and text is UTF-8. */
#ifndef MESSAGE_PROPERTY_PROPERTY_H
#define MESSAGE_PROPERTY_PROPERTY_H

#include "base/bytes.h"

#include <cmqc.h>

#define PROPERTIES_MAX_BYTES (4 * MIB)

/* Its spans are borrowed. */
struct property {
    struct span name;
    MQLONG type;                           /* MQTYPE_* */
    MQLONG support, context, copy_options; /* As in an MQPD. */
    struct span value;
};

/* False at the end, or with the reader failed. */
bool property_read(struct reader *in, struct property *property);
void property_write(struct writer *out, const struct property *property);

/* Whether bytes from a peer are within the limit, and each value fits its type. */
bool properties_are_valid(struct span properties);

#endif
