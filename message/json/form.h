/* form - a whole message as one JSON object: "descriptor", "properties" and "body".
 * Bytes that are not UTF-8 text are written as {"base64": "..."} wherever a string could be. */
#ifndef MESSAGE_JSON_FORM_H
#define MESSAGE_JSON_FORM_H

#include "message/layout.h"

#include <cmqc.h>
#include <jansson.h>

struct whole_message {
    MQMD descriptor;
    struct writer properties; /* As property_write() leaves them. */
    struct writer body;
};

struct named_field {
    const char *name;
    struct field field;
};

#define NAMED_FIELD(type, name, kind)  \
    {                                  \
#name, FIELD(type, name, kind) \
    }

/* The parts. Each gives NULL for want of memory. */
json_t *form_of_fields(const struct named_field *named, size_t count, const void *structure);
json_t *form_of_descriptor(const MQMD *descriptor);
json_t *form_of_properties(struct span properties);

/* One line of ASCII, without a newline, for the caller to free. NULL for want of memory. */
char *form_write(const struct whole_message *message);

/* Replaces what the message holds. What the line leaves out is as `ferry put` would set it. */
QM_MUST_USE qm_status form_read(struct span line, struct whole_message *message,
                                struct fault *fault);

/* The same for JSON that has been parsed, and a message that is empty. */
QM_MUST_USE qm_status form_read_value(json_t *json, struct whole_message *message,
                                      struct fault *fault);

void whole_message_free(struct whole_message *message);

#endif
