/* json - what ferry adds to jansson. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/bytes.h"

#include <jansson.h>

/* JSON must be UTF-8, and a stranger's words may not be. They become as for a terminal. */
json_t *json_text(const char *text);
json_t *json_lines(const char *text); /* The same, but it keeps its line ends. */
json_t *json_count(uint64_t count);

/* Each gives "", or 0, unless the object has such a member. */
const char *json_text_at(const json_t *object, const char *key);
long long json_number_at(const json_t *object, const char *key);

/* Appends the value, and releases it. NULL, as jansson gives for want of memory, fails `out`. */
void json_write(json_t *value, size_t flags, struct writer *out);

#endif
