/* blob - bytes that are filled once and then shared, between queues and threads, by counting. */
#ifndef BASE_BLOB_H
#define BASE_BLOB_H

#include "base/bytes.h"

#include <stdatomic.h>

struct blob {
    atomic_size_t references;
    size_t length;
    uint8_t bytes[];
};

/* Part of a blob, with a reference to it. An empty slice needs no blob. */
struct slice {
    struct blob *blob;
    struct span span;
};

struct blob *blob_new(size_t length); /* NULL for want of memory. */
struct blob *blob_retain(struct blob *blob);
void blob_release(struct blob *blob);

/* Keeps the bytes: by sharing `home`, the blob that holds them, if there is one and they make up
 * most of it, and otherwise by copying. Fails only for want of memory. */
QM_MUST_USE bool slice_keep(struct slice *out, struct span bytes, struct blob *home);
struct slice slice_part(struct slice whole, size_t offset, size_t length);

#endif
