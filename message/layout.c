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

static uint8_t *store_field(uint8_t *target, const struct field *field, const uint8_t *value)
{
    if (field->kind == FIELD_LONG) {
        int32_t number;
        memcpy(&number, value, sizeof number);
        return store_number(target, fold_sign(number));
    }
    size_t length = significant_bytes(field, value);
    target = store_number(target, length);
    return length == 0 ? target : mempcpy(target, value, length);
}

/* Every message is encoded several times, so the room is made once rather than for each field. */
void layout_encode(const struct layout *layout, const void *structure, struct writer *out)
{
    size_t most_bytes = layout->count * NUMBER_MAX_BYTES;
    for (size_t i = 0; i < layout->count; i++)
        most_bytes += layout->fields[i].bytes;
    uint8_t *next = write_room(out, most_bytes);
    if (next == NULL)
        return;
    for (const struct field *field = layout->fields; field < layout->fields + layout->count;
         field++)
        next = store_field(next, field, (const uint8_t *)structure + field->offset);
    out->length = (size_t)(next - out->bytes);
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
