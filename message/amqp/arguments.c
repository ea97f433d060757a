#include "message/amqp/arguments.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static json_t *convert(struct datum datum);

static json_t *convert_array(struct span row)
{
    json_t *array = json_array();
    struct reader in = reader_of(row);
    for (struct datum datum; datum_read(&in, &datum);) {
        if (json_array_append_new(array, convert(datum)) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static bool has_nul(struct span text)
{
    return text.length > 0 && memchr(text.bytes, '\0', text.length) != NULL;
}

json_t *arguments_from_dictionary(struct span dictionary)
{
    json_t *object = json_object();
    struct reader in = reader_of(dictionary);
    struct span name;
    for (struct datum datum; dictionary_next(&in, &name, &datum);) {
        if (has_nul(name) ||
            json_object_setn_new(object, (const char *)name.bytes, name.length, convert(datum))) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static json_t *convert(struct datum datum)
{
    switch (datum_family(datum)) {
    case FAMILY_NULL:
        return json_null();
    case FAMILY_BOOLEAN:
        return json_boolean(datum_integer(datum) != 0);
    case FAMILY_INTEGER:
        return json_integer(datum_integer(datum));
    case FAMILY_REAL:
        return json_real(datum_real(datum));
    case FAMILY_STRING:
        return has_nul(datum.bytes)
                   ? NULL
                   : json_stringn((const char *)datum.bytes.bytes, datum.bytes.length);
    default:
        if (datum.tag == 'F')
            return arguments_from_dictionary(datum.bytes);
        return datum.tag == 'A' ? convert_array(datum.bytes) : NULL;
    }
}

json_t *arguments_parse(const char *text)
{
    json_t *arguments = text[0] == '\0' ? json_object() : json_loads(text, 0, NULL);
    if (json_is_object(arguments))
        return arguments;
    json_decref(arguments);
    return NULL;
}

char *arguments_text(const json_t *arguments)
{
    if (json_object_size(arguments) == 0)
        return memory_text("");
    size_t flags = JSON_COMPACT | JSON_SORT_KEYS | JSON_ENSURE_ASCII;
    size_t length = json_dumpb(arguments, NULL, 0, flags);
    char *text = memory_zeroed(length + 1);
    json_dumpb(arguments, text, length, flags);
    return text;
}

bool argument_equals(const json_t *argument, struct datum datum)
{
    if (json_is_string(argument))
        return datum.tag == 'S' && span_says(datum.bytes, json_string_value(argument));
    json_t *other = datum.tag == 0 ? NULL : convert(datum);
    bool is_equal = json_equal(argument, other);
    json_decref(other);
    return is_equal;
}
