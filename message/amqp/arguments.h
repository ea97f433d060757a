/* arguments - those of a queue, an exchange or a binding. They are kept as a JSON object, which an
 * administrator can read and write, and in which equal arguments have equal text. */
#ifndef MESSAGE_AMQP_ARGUMENTS_H
#define MESSAGE_AMQP_ARGUMENTS_H

#include "message/amqp/dictionary.h"

#include <jansson.h>

/* NULL if a value has no place in JSON: bytes, a decimal, or text that is not UTF-8.
 * The dictionary must be valid. */
json_t *arguments_from_dictionary(struct span dictionary);

/* Blank text gives an empty object. NULL unless it is an object. */
json_t *arguments_parse(const char *text);

/* Blank for an empty object. The caller frees it. */
char *arguments_text(const json_t *arguments);

/* Integers of any width are equal if their values are. */
bool argument_equals(const json_t *argument, struct datum datum);

#endif
