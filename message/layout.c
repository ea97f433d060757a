#include "message/layout.h"

#include "base/text.h"

#include <string.h>

static size_t significant_bytes(const struct field *field, const uint8_t *value)
{
    if (field->kind == FIELD_TEXT)
        return text_field_length((const char *)value, field->bytes);
    size_t length = field->bytes;
    while (length >= 8 && memcmp(value + length - 8, "\0\0\0\0\0\0\0", 8) == 0)
        length -= 8;
    while (length > 0 && value[length - 1] == 0)
        length--;
    return length;
}

void layout_encode(const struct layout *layout, const void *structure, struct writer *out)
{
    for (const struct field *field = layout->fields; field < layout->fields + layout->count;
         field++) {
        const uint8_t *value = (const uint8_t *)structure + field->offset;
        if (field->kind == FIELD_LONG) {
            int32_t number;
            memcpy(&number, value, sizeof number);
            write_signed(out, number);
        } else {
            write_span(out, span_of(value, significant_bytes(field, value)));
        }
    }
}

void layout_decode(const struct layout *layout, struct reader *in, void *structure)
{
    for (const struct field *field = layout->fields; field < layout->fields + layout->count;
         field++) {
        uint8_t *value = (uint8_t *)structure + field->offset;
        if (field->kind == FIELD_LONG) {
            int32_t number = read_signed(in);
            memcpy(value, &number, sizeof number);
        } else {
            size_t length = read_number_up_to(in, field->bytes);
            memset(value, field->kind == FIELD_TEXT ? ' ' : 0, field->bytes);
            if (length > 0)
                read_bytes(in, value, length);
        }
    }
}
