#include "base/json.h"

#include "base/unicode.h"

#include <string.h>

enum { REAL_DIGITS = 12 };

json_t *json_text(const char *text)
{
    struct writer printable = {0};
    utf8_write_printable(&printable, span_of_text(text));
    json_t *string = json_string(writer_text(&printable));
    writer_free(&printable);
    return string;
}

json_t *json_lines(const char *text)
{
    struct writer printable = {0};
    while (*text != '\0') {
        size_t length = strcspn(text, "\n"), ending = text[length] == '\n';
        utf8_write_printable(&printable, span_of(text, length));
        write_bytes(&printable, "\n", ending);
        text += length + ending;
    }
    json_t *string = json_string(writer_text(&printable));
    writer_free(&printable);
    return string;
}

json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text == NULL ? "" : text;
}

long long json_number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static int append(const char *bytes, size_t count, void *out)
{
    write_bytes(out, bytes, count);
    return 0;
}

void json_write(json_t *value, size_t flags, struct writer *out)
{
    flags |= JSON_REAL_PRECISION(REAL_DIGITS);
    out->failed |= value == NULL || json_dump_callback(value, append, out, flags) != 0;
    json_decref(value);
}
