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

/* NULL if it has neither pointer nor offset. */
void *charv_address(const MQCHARV *text, const void *base);

#endif
