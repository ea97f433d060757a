/* saved_text - turns a text file, however an editor saved it, into clean UTF-8 lines.
 * It takes UTF-8, UTF-16 and Latin-1, with or without a byte order mark; CRLF and CR line ends;
 * no-break spaces; and a final Ctrl-Z. Every line that comes out ends with a newline. */
#ifndef BASE_FILE_SAVED_TEXT_H
#define BASE_FILE_SAVED_TEXT_H

#include "base/bytes.h"

/* Appends to `out`. Refuses what is not text. */
QM_MUST_USE qm_status saved_text_clean(struct span raw, struct writer *out, struct fault *fault);
QM_MUST_USE qm_status saved_text_read(const char *path, size_t limit_bytes, struct writer *out,
                                      struct fault *fault);

/* For a terminal or a pipe: reads once, and appends the lines that are now whole. `pending` keeps
 * the rest between calls. UTF-16 gives nothing until it has ended. */
QM_MUST_USE qm_status saved_text_read_some(int descriptor, size_t limit_bytes,
                                           struct writer *pending, struct writer *out,
                                           bool *has_ended, struct fault *fault);

/* Takes the next line, without its newline; false at the end. */
bool saved_text_next_line(struct reader *in, struct span *line);

#endif
