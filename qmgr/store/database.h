/* database - what the store's files share: its state, and its way of using Berkeley DB. */
#ifndef QMGR_STORE_DATABASE_H
#define QMGR_STORE_DATABASE_H

#include "base/file/disk.h"
#include "qmgr/store/volume.h"

#include <pthread.h>

#define INDEX_FILE "index.db"
#define INDEX_ADVICE "; `ferry restore` brings back a backup"
enum { INDEX_KEY_VOLUME = 0 };

struct area {
    ARRAY(struct volume *) volumes; /* In the order of their contents' ids. */
    struct draft draft;
};

struct store {
    char *folder;
    struct disk_file shortcut; /* The folder, held open if its path is too long for Berkeley DB. */
    char *home;                /* The folder, as Berkeley DB is told of it. */
    DB_ENV *environment;
    DB *index;
    uint64_t tally; /* The sum of the checksums of the index's records. */

    /* Readers hold it while they open a volume; the writer, only to change the lists of them. */
    pthread_rwlock_t lock;
    struct area areas[STORE_AREA_COUNT];
    ARRAY(struct volume *) retired; /* Their files go after the next commit. */
    uint64_t last_volume_number;
    uint64_t commit_number; /* Of the next commit; they count from 1 at each opening. */
    bool has_unsynced_names;
};

DBT database_thing(struct span bytes);

/* Turns Berkeley DB's result into ours. */
qm_status database_check(const struct store *store, int result, const char *action,
                         struct fault *fault);

/* These two give Berkeley DB's result, and may leave a handle to close even if they fail. */
int database_new_environment(uint32_t cache_bytes, DB_ENV **out);
int database_open_file(DB_ENV *environment, const char *name, uint32_t page_bytes, uint32_t flags,
                       DB **out);

/* Checks that the records are those of one commit, as no page's checksum can. */
QM_MUST_USE qm_status index_check(struct store *store, struct fault *fault);

/* Visits either the records of volumes or all the others. */
QM_MUST_USE qm_status index_each(struct store *store, bool of_volumes, store_visitor *visit,
                                 void *context, struct fault *fault);

#endif
