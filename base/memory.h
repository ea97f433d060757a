/* memory - allocation for the daemon's own bookkeeping, which stops the daemon if it fails.
 * What a peer can make large (bodies, frames) is a blob or a writer instead, and fails softly. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/status.h"

#define QM_NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

QM_NEVER_NULL void *memory_zeroed(size_t bytes);
QM_NEVER_NULL void *memory_copy(const void *source, size_t bytes); /* Adds a NUL. */
QM_NEVER_NULL char *memory_text(const char *text);
QM_NEVER_NULL char *memory_format(const char *format, ...) QM_PRINTF(1);

/* Returns the array, with room for at least one more item than `count`. */
QM_NEVER_NULL void *memory_grow(void *items, size_t item_bytes, size_t count, size_t *capacity);

/* Returns free pages to the system. It is slow, and other threads' allocations wait for it. */
void memory_give_back(void);

#define NEW(type) ((type *)memory_zeroed(sizeof(type)))

/* A growing array: ARRAY(struct run *) runs; *ARRAY_ADD(&runs) = run; free(runs.items); */
#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define ARRAY_ADD(array)                                                               \
    ((array)->items = memory_grow((array)->items, sizeof(__typeof__(*(array)->items)), \
                                  (array)->count, &(array)->capacity),                 \
     &(array)->items[(array)->count++])

#endif
