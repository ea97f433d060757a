/* values - bytes and property values, to and from JSON, so that none changes on the way.
 * Those that make JSON give NULL for want of memory. Those that read it append to `out`. */
#ifndef MESSAGE_JSON_VALUES_H
#define MESSAGE_JSON_VALUES_H

#include "base/bytes.h"

#include <cmqc.h>
#include <jansson.h>

/* Whether they are UTF-8, with no control character but tabs and line ends. */
bool bytes_are_text(struct span bytes);
QM_MUST_USE bool bytes_from_base64(const char *digits, size_t length, struct writer *out);

/* A string if the bytes are text, and otherwise {"base64": "..."}. */
json_t *bytes_to_json(struct span bytes);
QM_MUST_USE bool bytes_from_json(const json_t *json, struct writer *out);

/* Numbers are strings too, as many JSON tools would round a long one. */
json_t *value_to_json(MQLONG type, struct span value);
QM_MUST_USE bool value_from_json(MQLONG type, const json_t *json, struct writer *out);

#endif
