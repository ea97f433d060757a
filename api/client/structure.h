/* structure - copies a program's MQI structure in and out, touching only the bytes of the version
 * that it states. Inside the library every structure is whole, with defaults in its later fields.
 */
#ifndef API_CLIENT_STRUCTURE_H
#define API_CLIENT_STRUCTURE_H

#include "base/status.h"

#include <cmqc.h>

enum { MAX_VERSIONS = 8 };

struct structure {
    const char *name;
    const void *initial;
    size_t bytes;
    MQLONG reason;
    size_t version_bytes[MAX_VERSIONS];
};

#define STRUCTURE(type, reason, ...)                                 \
    {                                                                \
#type, &(const type){type##_DEFAULT }, sizeof(type), reason, \
        {                                                            \
            __VA_ARGS__                                              \
        }                                                            \
    }

extern const struct structure mqsco_structure, mqcsp_structure, mqbo_structure, mqsts_structure,
    mqcbd_structure, mqctlo_structure, mqcno_structure, mqod_structure, mqmd_structure,
    mqpmo_structure, mqgmo_structure;

QM_MUST_USE MQLONG structure_read(const struct structure *type, const void *theirs, void *ours);

/* What a structure refers to, by pointer or else by offset from its own start; NULL if neither. */
void *structure_follow(const void *theirs, const void *pointer, MQLONG offset);

/* Only after structure_read() has succeeded. Their id and version stay as they were. */
void structure_write(const struct structure *type, const void *ours, void *theirs);

#endif
