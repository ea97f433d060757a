/* charv - finds the bytes that a program's MQCHARV stands for: by pointer, or by offset from
 * `base`, the start of the structure that holds it. Ownership: the span is the program's own
 * memory, in the character set that VSCCSID states. */
#ifndef API_CLIENT_PROPERTY_CHARV_H
#define API_CLIENT_PROPERTY_CHARV_H

#include "base/bytes.h"

#include <cmqc.h>

/* An MQCHARV that was left at its defaults gives an empty span. */
QM_MUST_USE MQLONG charv_read(const MQCHARV *text, const void *base, MQLONG reason_if_bad,
                              struct span *out);

/* Leaves the text, of at most 10,240 bytes, in the writer as UTF-8. `name` is for the cause. */
QM_MUST_USE MQLONG charv_read_text(const MQCHARV *text, const void *base, const char *name,
                                   MQLONG reason_if_bad, struct writer *out);

/* Gives the program the whole length, and as much of the end as its buffer takes. */
void charv_write_text(MQCHARV *text, void *base, struct span utf8);

/* NULL if it has neither pointer nor offset. */
void *charv_address(const MQCHARV *text, const void *base);

#endif
