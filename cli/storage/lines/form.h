/* form - a whole message as one JSON object: "descriptor", "properties" and "body".
 * Bytes that are not UTF-8 text are written as {"base64": "..."} wherever a string could be. */
#ifndef CLI_STORAGE_LINES_FORM_H
#define CLI_STORAGE_LINES_FORM_H

#include "base/bytes.h"

#include <cmqc.h>

struct whole_message {
    MQMD descriptor;
    struct writer properties; /* As property_write() leaves them. */
    struct writer body;
};

/* One line of ASCII, without a newline, for the caller to free. NULL for want of memory. */
char *form_write(const struct whole_message *message);

/* Replaces what the message holds. What the line leaves out is as `ferry put` would set it. */
QM_MUST_USE qm_status form_read(struct span line, struct whole_message *message,
                                struct fault *fault);

void whole_message_free(struct whole_message *message);

#endif
