/* shape - where each MQI structure keeps its integers and its links, and where each version ends.
 * The shapes themselves, such as mqod_shape, are generated from the tables in api/include/. */
#ifndef API_COBOL_SHAPE_H
#define API_COBOL_SHAPE_H

#include <cmqc.h>
#include <cmqxc.h>

struct shape_integer {
    size_t offset;
    size_t bytes;
    size_t count; /* Above 1 for an array. */
};

/* Two fields that are alternative ways to locate something: by address, or by its distance from
 * the start of the outermost structure. */
struct shape_link {
    size_t pointer_offset;
    size_t distance_offset;
};

struct shape {
    size_t bytes;
    const char *id; /* NULL if there is no StrucId. */
    size_t version_offset;
    size_t version_count;        /* 0 if there is no Version. */
    const size_t *version_bytes; /* To the end of each version's last field. */
    const struct shape_integer *integers;
    size_t integer_count;
    const struct shape_link *links;
    size_t link_count;
};

#include "shapes.h"

#endif
