/* unicode - UTF-8, one character at a time. */
#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include "base/bytes.h"

/* Consumes nothing, and returns false, unless a well-formed character comes next. */
bool utf8_read(struct reader *in, uint32_t *character);
void utf8_write(struct writer *out, uint32_t character);

/* Copies text for a terminal: control characters and stray bytes become \xNN. */
void utf8_write_printable(struct writer *out, struct span text);

#endif
