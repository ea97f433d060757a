/* line - one event of the log, and its form as a line of text or of JSON.
 * Promise: whatever bytes go in, the line is UTF-8 with no control character but its newline. */
#ifndef BASE_LOGGING_LINE_H
#define BASE_LOGGING_LINE_H

#include "base/log.h"

#include <stdint.h>

struct log_entry {
    enum log_level level;
    char object[101];
    char cause[1800];
};

/* Room for every character to be escaped, and for the rest of the line. */
enum { LOG_LINE_BYTES = 2 * sizeof(struct log_entry) + 256 };

/* `repeats` is how many folded events the line stands for; 0 for the event itself.
 * Returns the line's length. */
size_t log_line_format(const struct log_entry *entry, uint64_t repeats, bool as_json,
                       char line[LOG_LINE_BYTES]);

#endif
