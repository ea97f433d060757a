/* database - the Berkeley DB handles that the store's files share. */
#ifndef QMGR_STORE_DATABASE_H
#define QMGR_STORE_DATABASE_H

#include "base/file/disk.h"
#include "qmgr/store/store.h"

#include <db.h>
#include <pthread.h>
#include <stdatomic.h>

struct store {
    char *folder;
    struct disk_file shortcut; /* The folder, held open if its path is too long for Berkeley DB. */
    char *home;                /* The folder, as Berkeley DB is told of it. */
    DB_ENV *environment;
    DB *index;
    DB *contents[STORE_AREA_COUNT]; /* Scratch is made when first needed. */

    /* Stands in for Berkeley DB's locking, whose table a large transaction could exhaust.
     * It is held for one step at a time, and not across a sync that the store asks for. */
    pthread_mutex_t lock;
    size_t unflushed_bytes;
    size_t logged_bytes;
    atomic_bool is_thrifty;
    _Atomic uint64_t idle_bytes[STORE_AREA_COUNT];
};

DBT database_thing(struct span bytes);

/* Turns Berkeley DB's result into ours. */
qm_status database_check(const struct store *store, int result, const char *action,
                         struct fault *fault);

QM_MUST_USE qm_status database_open_scratch(struct store *store, struct fault *fault);

/* Counts bytes changed, and flushes often enough that no flush holds up the journal for long. */
QM_MUST_USE qm_status database_pace(struct store *store, size_t bytes, struct fault *fault);
QM_MUST_USE qm_status database_checkpoint(struct store *store, struct fault *fault);

#endif
