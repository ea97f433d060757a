#include "api/client/structure.h"

#include "api/client/cause.h"

#include <stdbool.h>
#include <string.h>

struct header {
    MQCHAR4 id;
    MQLONG version;
};

const struct structure mqcno_structure =
    STRUCTURE(MQCNO, MQRC_CNO_ERROR, MQCNO_LENGTH_1, MQCNO_LENGTH_2, MQCNO_LENGTH_3, MQCNO_LENGTH_4,
              MQCNO_LENGTH_5, MQCNO_LENGTH_6, MQCNO_LENGTH_7, MQCNO_LENGTH_8);
const struct structure mqod_structure =
    STRUCTURE(MQOD, MQRC_OD_ERROR, MQOD_LENGTH_1, MQOD_LENGTH_2, MQOD_LENGTH_3, MQOD_LENGTH_4);
const struct structure mqmd_structure =
    STRUCTURE(MQMD, MQRC_MD_ERROR, MQMD_LENGTH_1, MQMD_LENGTH_2);
const struct structure mqpmo_structure =
    STRUCTURE(MQPMO, MQRC_PMO_ERROR, MQPMO_LENGTH_1, MQPMO_LENGTH_2, MQPMO_LENGTH_3);
const struct structure mqgmo_structure = STRUCTURE(MQGMO, MQRC_GMO_ERROR, MQGMO_LENGTH_1,
                                                   MQGMO_LENGTH_2, MQGMO_LENGTH_3, MQGMO_LENGTH_4);

const struct structure mqsco_structure =
    STRUCTURE(MQSCO, MQRC_SCO_ERROR, MQSCO_LENGTH_1, MQSCO_LENGTH_2, MQSCO_LENGTH_3, MQSCO_LENGTH_4,
              MQSCO_LENGTH_5, MQSCO_LENGTH_6, MQSCO_LENGTH_7);
const struct structure mqcsp_structure =
    STRUCTURE(MQCSP, MQRC_CSP_ERROR, MQCSP_LENGTH_1, MQCSP_LENGTH_2, MQCSP_LENGTH_3);
const struct structure mqbo_structure = STRUCTURE(MQBO, MQRC_BO_ERROR, MQBO_LENGTH_1);
const struct structure mqsts_structure =
    STRUCTURE(MQSTS, MQRC_STS_ERROR, MQSTS_LENGTH_1, MQSTS_LENGTH_2);
const struct structure mqcbd_structure = STRUCTURE(MQCBD, MQRC_CBD_ERROR, MQCBD_LENGTH_1);
const struct structure mqctlo_structure = STRUCTURE(MQCTLO, MQRC_CTLO_ERROR, MQCTLO_LENGTH_1);

void *structure_follow(const void *theirs, const void *pointer, MQLONG offset)
{
    if (pointer != NULL || offset == 0)
        return (void *)pointer;
    return (char *)theirs + offset;
}

/* 0 for a version that there is not. */
static size_t stated_bytes(const struct structure *type, const void *theirs)
{
    struct header header;
    memcpy(&header, theirs, sizeof header);
    bool is_known = header.version >= 1 && header.version <= MAX_VERSIONS;
    return is_known ? type->version_bytes[header.version - 1] : 0;
}

MQLONG structure_read(const struct structure *type, const void *theirs, void *ours)
{
    memcpy(ours, type->initial, type->bytes);
    if (theirs == NULL)
        return refuse(type->reason, "the pointer to the %s is NULL", type->name);
    if (memcmp(theirs, type->initial, sizeof(MQCHAR4)) != 0)
        return refuse(type->reason, "the %s has the wrong StrucId; start from %s_DEFAULT",
                      type->name, type->name);
    size_t bytes = stated_bytes(type, theirs);
    if (bytes == 0)
        return refuse(type->reason,
                      "the %s has an unknown Version, or the wrong byte order: C's libraries want "
                      "native integers, and COBOL's want big-endian BINARY",
                      type->name);
    memcpy(ours, theirs, bytes);
    return MQRC_NONE;
}

void structure_write(const struct structure *type, const void *ours, void *theirs)
{
    size_t skipped = sizeof(struct header);
    size_t bytes = stated_bytes(type, theirs);
    if (bytes > skipped)
        memcpy((char *)theirs + skipped, (const char *)ours + skipped, bytes - skipped);
}
