/* layout - describes an MQI structure field by field, so that one codec serves them all.
 * Format: the fields in table order. A long is a signed number. Text and bytes are spans, without
 *         their trailing blanks or zeros, which decoding puts back. */
#ifndef MESSAGE_LAYOUT_H
#define MESSAGE_LAYOUT_H

#include "base/bytes.h"

enum field_kind {
    FIELD_LONG,
    FIELD_TEXT, /* Ends at its first NUL, as C programs leave it. */
    FIELD_BYTES,
};

struct field {
    uint16_t offset;
    uint16_t bytes;
    enum field_kind kind;
};

struct layout {
    const struct field *fields;
    size_t count;
};

#define FIELD(type, name, kind)                               \
    {                                                         \
        offsetof(type, name), sizeof(((type *)0)->name), kind \
    }
#define LAYOUT(fields)           \
    {                            \
        fields, QM_COUNT(fields) \
    }

void layout_encode(const struct layout *layout, const void *structure, struct writer *out);
void layout_decode(const struct layout *layout, struct reader *in, void *structure);

#endif
