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
        return refuse(type->reason, "the %s has an unknown Version", type->name);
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
