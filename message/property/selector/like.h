/* like - the patterns of LIKE: % stands for any characters, and _ for one.
 * Promise: matching never goes back past a %, and stops once it has used up its allowance. */
#ifndef MESSAGE_PROPERTY_SELECTOR_LIKE_H
#define MESSAGE_PROPERTY_SELECTOR_LIKE_H

#include "base/bytes.h"

/* Rewrites a UTF-8 pattern in place. `escape` is one character, or empty.
 * False if the pattern ends with it. */
bool like_compile(uint8_t *pattern, size_t *length, struct span escape);

/* Deducts the bytes that it looks at. The answer means nothing if the allowance falls below zero.
 */
bool like_matches(struct span pattern, struct span text, int64_t *allowance);

#endif
