/* random - unpredictable bytes from the kernel, for ids and salts. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stddef.h>

enum { UUID_BYTES = 16 };

void random_fill(void *bytes, size_t count);

#endif
