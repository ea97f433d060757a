/* Makes the files of both logs short, so that they roll over and go within a few commits. */
#include "journal/shelf.h"
#include "tests/simulation/rig/replace.h"

#include <db.h>

#define SEGMENT_BYTES (320 * KIB)
#define LOG_FILE_BYTES (48 * KIB)

WRAP(qm_status, shelf_open, const char *folder, size_t segment_bytes, struct shelf **out,
     struct fault *fault)
{
    return real_shelf_open(folder, QM_MIN(segment_bytes, SEGMENT_BYTES), out, fault);
}

static int keep_size(DB_ENV *environment, uint32_t bytes)
{
    (void)environment, (void)bytes;
    return 0;
}

WRAP(int, db_env_create, DB_ENV **out, uint32_t flags)
{
    int result = real_db_env_create(out, flags);
    if (result != 0)
        return result;
    DB_ENV *environment = *out;
    environment->set_lg_max(environment, LOG_FILE_BYTES);
    environment->set_lg_bsize(environment, LOG_FILE_BYTES / 4);
    environment->set_lg_max = environment->set_lg_bsize = keep_size;
    return 0;
}
