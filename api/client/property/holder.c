#include "api/client/property/holder.h"

#include "api/client/cause.h"
#include "message/descriptor.h"
#include "message/property/naming.h"
#include "message/property/spans.h"

#include <stdlib.h>

void holder_init(struct holder *holder, bool validates_names)
{
    *holder =
        (struct holder){.descriptor = descriptor_initial(), .validates_names = validates_names};
}

void holder_clear(struct holder *holder)
{
    for (size_t i = 0; i < holder->count; i++)
        free(holder->properties[i]);
    free(holder->properties);
    writer_free(&holder->cursor.pattern);
    holder_init(holder, holder->validates_names);
}

size_t holder_find(const struct holder *holder, struct span name)
{
    size_t index = 0;
    while (index < holder->count && !span_equal(holder->properties[index]->name, name))
        index++;
    return index;
}

static size_t number_bytes(uint64_t number)
{
    size_t bytes = 1;
    while ((number >>= 7) != 0)
        bytes++;
    return bytes;
}

static size_t encoded_bytes(const struct property *property)
{
    const MQLONG numbers[] = {property->type, property->support, property->context,
                              property->copy_options};
    size_t bytes = number_bytes(property->name.length) + property->name.length +
                   number_bytes(property->value.length) + property->value.length;
    for (size_t i = 0; i < QM_COUNT(numbers); i++)
        bytes += number_bytes(2 * (uint64_t)(numbers[i] < 0 ? ~numbers[i] : numbers[i]));
    return bytes;
}

static MQLONG no_memory(void)
{
    return refuse(MQRC_STORAGE_NOT_AVAILABLE, "there is no memory for the property");
}

static MQLONG too_big(void)
{
    return refuse(MQRC_PROPERTIES_TOO_BIG, "the properties would exceed %zu bytes",
                  PROPERTIES_MAX_BYTES);
}

/* One allocation, with the name and the value at its end. */
static struct property *duplicate(const struct property *property)
{
    struct span name = property->name, value = property->value;
    struct property *copy = malloc(sizeof *copy + name.length + value.length);
    if (copy == NULL)
        return NULL;
    uint8_t *bytes = (uint8_t *)(copy + 1);
    *copy = *property;
    copy->name.bytes = memcpy(bytes, name.bytes, name.length);
    copy->value.bytes = bytes + name.length;
    if (value.length > 0)
        memcpy(bytes + name.length, value.bytes, value.length);
    return copy;
}

static bool make_room(struct holder *holder)
{
    if (holder->count < holder->capacity)
        return true;
    size_t capacity = 2 * holder->capacity + 8;
    struct property **properties =
        reallocarray(holder->properties, capacity, sizeof(struct property *));
    if (properties == NULL)
        return false;
    holder->properties = properties;
    holder->capacity = capacity;
    return true;
}

static bool counts_fields(struct span pattern)
{
    return span_take(&pattern, FIELDS_PREFIX);
}

static bool cursor_counts_properties(const struct property_cursor *cursor)
{
    return cursor->pattern.length > 0 && !counts_fields(writer_span(&cursor->pattern));
}

MQLONG holder_insert(struct holder *holder, size_t index, const struct property *property)
{
    size_t bytes = holder->bytes + encoded_bytes(property);
    if (bytes > PROPERTIES_MAX_BYTES)
        return too_big();
    struct property *copy = make_room(holder) ? duplicate(property) : NULL;
    if (copy == NULL)
        return no_memory();
    struct property **place = holder->properties + index;
    memmove(place + 1, place, (holder->count++ - index) * sizeof(struct property *));
    *place = copy;
    holder->bytes = bytes;
    struct property_cursor *cursor = &holder->cursor;
    if (cursor_counts_properties(cursor) && index + cursor->is_deleted <= cursor->index)
        cursor->index++;
    return MQRC_NONE;
}

MQLONG holder_replace(struct holder *holder, size_t index, const struct property *property)
{
    size_t bytes =
        holder->bytes - encoded_bytes(holder->properties[index]) + encoded_bytes(property);
    if (bytes > PROPERTIES_MAX_BYTES)
        return too_big();
    struct property *copy = duplicate(property);
    if (copy == NULL)
        return no_memory();
    free(holder->properties[index]);
    holder->properties[index] = copy;
    holder->bytes = bytes;
    return MQRC_NONE;
}

void holder_remove(struct holder *holder, size_t index)
{
    struct property **place = holder->properties + index;
    holder->bytes -= encoded_bytes(*place);
    free(*place);
    memmove(place, place + 1, (--holder->count - index) * sizeof(struct property *));
    struct property_cursor *cursor = &holder->cursor;
    if (cursor_counts_properties(cursor)) {
        cursor->is_deleted |= index == cursor->index;
        cursor->index -= index < cursor->index;
    }
}

void holder_remove_matching(struct holder *holder, struct span pattern)
{
    for (size_t index = holder->count; index > 0; index--)
        if (naming_matches(pattern, holder->properties[index - 1]->name))
            holder_remove(holder, index - 1);
}

MQLONG holder_receive(struct holder *holder, const MQMD *descriptor, struct span properties)
{
    struct holder merged;
    holder_init(&merged, holder->validates_names);
    MQLONG reason = MQRC_NONE;
    struct reader in = reader_of(properties);
    for (struct property property; reason == MQRC_NONE && property_read(&in, &property);) {
        property.name = naming_canonical(property.name);
        reason = holder_insert(&merged, merged.count, &property);
    }
    const size_t received = merged.count;
    for (size_t i = 0; reason == MQRC_NONE && i < holder->count; i++)
        if (holder_find(&merged, holder->properties[i]->name) >= received)
            reason = holder_insert(&merged, merged.count, holder->properties[i]);
    holder_clear(reason == MQRC_NONE ? holder : &merged);
    if (reason != MQRC_NONE)
        return reason;
    *holder = merged;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        fields_copy(&holder->descriptor, descriptor, field);
    holder->stated_fields = UINT32_MAX;
    holder->has_message = true;
    return MQRC_NONE;
}

bool holder_seek(const struct holder *holder, struct span pattern, size_t *index,
                 struct field_space *space, struct property *out)
{
    bool is_field = counts_fields(pattern);
    for (; *index < (is_field ? FIELD_COUNT : holder->count); ++*index) {
        *out =
            is_field ? fields_get(&holder->descriptor, *index, space) : *holder->properties[*index];
        if (naming_matches(pattern, out->name))
            return true;
    }
    struct span name = naming_canonical(pattern);
    return holder->has_message && *index == holder->count &&
           holder_find(holder, name) == holder->count &&
           fields_derive(&holder->descriptor, name, space, out);
}

bool holder_has_current(const struct holder *holder)
{
    const struct property_cursor *cursor = &holder->cursor;
    return cursor_counts_properties(cursor) && !cursor->is_deleted && cursor->index < holder->count;
}
