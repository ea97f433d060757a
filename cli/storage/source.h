/* source - the lines of a file or a pipe of any length, which can be read a second time.
 * It takes UTF-8 and UTF-16. Unlike saved_text it changes no character, as these are messages. */
#ifndef CLI_STORAGE_SOURCE_H
#define CLI_STORAGE_SOURCE_H

#include "base/bytes.h"

#include <stdio.h>

struct source {
    FILE *file;
    off_t start;
    enum { SOURCE_UTF8, SOURCE_UTF16_LITTLE, SOURCE_UTF16_BIG } encoding;
    struct writer line;
    int64_t line_number;
};

/* "-" is the standard input. A pipe is first copied to a nameless file. Close it either way. */
QM_MUST_USE qm_status source_open(struct source *source, const char *path, struct fault *fault);
void source_rewind(struct source *source);
void source_close(struct source *source);

/* Moves to the next line that is not blank. QM_NOT_FOUND at the end. */
QM_MUST_USE qm_status source_next(struct source *source, struct fault *fault);

#endif
