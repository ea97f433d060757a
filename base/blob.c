#include "base/blob.h"

#include <stdlib.h>
#include <string.h>

struct blob *blob_new(size_t length)
{
    struct blob *blob = length > PTRDIFF_MAX ? NULL : malloc(sizeof *blob + length);
    if (blob == NULL)
        return NULL;
    atomic_init(&blob->references, 1);
    blob->length = length;
    return blob;
}

struct blob *blob_retain(struct blob *blob)
{
    if (blob != NULL)
        atomic_fetch_add_explicit(&blob->references, 1, memory_order_relaxed);
    return blob;
}

void blob_release(struct blob *blob)
{
    if (blob != NULL && atomic_fetch_sub_explicit(&blob->references, 1, memory_order_acq_rel) == 1)
        free(blob);
}

bool slice_keep(struct slice *out, struct span bytes, struct blob *home)
{
    *out = (struct slice){0};
    if (bytes.length == 0)
        return true;
    if (home != NULL && bytes.length >= home->length - home->length / 8) {
        *out = (struct slice){.blob = blob_retain(home), .span = bytes};
        return true;
    }
    struct blob *copy = blob_new(bytes.length);
    if (copy == NULL)
        return false;
    memcpy(copy->bytes, bytes.bytes, bytes.length);
    *out = (struct slice){.blob = copy, .span = span_of(copy->bytes, copy->length)};
    return true;
}

struct slice slice_part(struct slice whole, size_t offset, size_t length)
{
    if (length == 0)
        return (struct slice){0};
    return (struct slice){.blob = blob_retain(whole.blob),
                          .span = span_of(whole.span.bytes + offset, length)};
}
