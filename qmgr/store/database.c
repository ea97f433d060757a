#include "qmgr/store/database.h"

#include "base/file/disk.h"
#include "base/file/folder.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "qmgr/store/contents.h"
#include "qmgr/store/plumbing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define VOLUME_ADVICE "; `ferry salvage` copies what is intact"
#define LONGEST_HOME 512 /* Berkeley DB has 1,024 bytes for a path. */
#define PAGE_BYTES 4096  /* Berkeley DB takes the write of a page to be atomic. */
#define CACHE_BYTES (4 * MIB)
#define LOG_BUFFER_BYTES (256 * KIB)
#define LOG_FILE_BYTES MIB /* Every start zeroes what is left of the last one. */

DBT database_thing(struct span bytes)
{
    return (DBT){.data = (void *)bytes.bytes, .size = (uint32_t)bytes.length};
}

qm_status database_check(const struct store *store, int result, const char *action,
                         struct fault *fault)
{
    qm_status status = plumbing_judge(result, fault);
    if (status == QM_OK)
        return QM_OK;
    struct fault cause = *fault;
    const char *advice = strstr(action, INDEX_FILE) != NULL ? INDEX_ADVICE : VOLUME_ADVICE;
    return fault_set(fault, status, "cannot %s in %s: %s%s", action, store->folder, cause.text,
                     status == QM_DAMAGED ? advice : "");
}

int database_new_environment(uint32_t cache_bytes, DB_ENV **out)
{
    int result = db_env_create(out, 0);
    if (result != 0)
        return result;
    DB_ENV *environment = *out;
    environment->set_errcall(environment, plumbing_note_complaint);
    environment->set_cachesize(environment, 0, cache_bytes, 1);
    return environment->set_flags(environment, DB_NOMMAP, 1);
}

int database_open_file(DB_ENV *environment, const char *name, uint32_t page_bytes, uint32_t flags,
                       DB **out)
{
    int result = db_create(out, environment, 0);
    if (result != 0)
        return result;
    DB *database = *out;
    database->set_pagesize(database, page_bytes);
    database->set_flags(database, DB_CHKSUM);
    return database->open(database, NULL, name, NULL, DB_BTREE, flags, 0600);
}

static int open_environment(struct store *store)
{
    int result = database_new_environment(CACHE_BYTES, &store->environment);
    if (result != 0)
        return result;
    DB_ENV *environment = store->environment;
    environment->set_lg_bsize(environment, LOG_BUFFER_BYTES);
    environment->set_lg_max(environment, LOG_FILE_BYTES);
    environment->set_flags(environment, DB_TXN_NOSYNC, 1);
    environment->log_set_config(environment, DB_LOG_AUTO_REMOVE, 1);
    plumbing_allow_blank_pages(true);
    result = environment->open(environment, store->home,
                               DB_CREATE | DB_PRIVATE | DB_THREAD | DB_RECOVER | DB_INIT_MPOOL |
                                   DB_INIT_LOG | DB_INIT_TXN,
                               0600);
    plumbing_allow_blank_pages(false);
    return result;
}

static int open_index(struct store *store, bool create)
{
    return database_open_file(store->environment, INDEX_FILE, PAGE_BYTES,
                              DB_AUTO_COMMIT | DB_THREAD | (create ? DB_CREATE : 0), &store->index);
}

/* Without its log Berkeley DB would open unrecovered files, and fail only at the first write. */
static qm_status require_log(const struct store *store, struct fault *fault)
{
    struct folder names;
    qm_status status = folder_list(&names, store->folder, fault);
    bool has_log = false;
    for (size_t i = 0; i < names.count; i++)
        has_log |= text_starts_with(folder_name(&names, i), LOG_PREFIX);
    folder_free(&names);
    if (status == QM_OK && !has_log)
        return fault_set(fault, QM_DAMAGED, "the log files are missing from %s", store->folder);
    return status;
}

/* Berkeley DB's answer to an empty file is to advise a recovery, which cannot help. */
static qm_status require_files(const struct store *store, struct fault *fault)
{
    char *path = memory_format("%s/" INDEX_FILE, store->folder);
    struct stat facts;
    qm_status status = require_log(store, fault);
    if (status == QM_OK && stat(path, &facts) != 0)
        status = fault_from_errno(fault, "cannot open %s", path);
    else if (status == QM_OK && facts.st_size < PAGE_BYTES)
        status = fault_set(fault, QM_DAMAGED, "%s is cut short", path);
    free(path);
    return status;
}

/* What a killed daemon wrote may be only in the page cache. Berkeley DB would take it for durable,
 * and build on it. */
static qm_status sync_files(const struct store *store, struct fault *fault)
{
    struct folder names;
    qm_status status = folder_list(&names, store->folder, fault);
    for (size_t i = 0; status == QM_OK && i < names.count; i++) {
        const char *name = folder_name(&names, i);
        if (!text_equal(name, INDEX_FILE) && !text_starts_with(name, LOG_PREFIX))
            continue;
        char *path = memory_format("%s/%s", store->folder, name);
        struct disk_file file;
        status = disk_open(&file, path, O_RDWR, fault);
        if (status == QM_OK)
            status = disk_sync(&file, fault);
        disk_close(&file);
        free(path);
    }
    folder_free(&names);
    return status == QM_OK ? disk_sync_folder(store->folder, fault) : status;
}

static qm_status choose_home(struct store *store, struct fault *fault)
{
    if (strlen(store->folder) <= LONGEST_HOME) {
        store->home = memory_text(store->folder);
        return QM_OK;
    }
    qm_status status = disk_open(&store->shortcut, store->folder, O_RDONLY | O_DIRECTORY, fault);
    store->home = memory_format("/proc/self/fd/%d", store->shortcut.descriptor);
    return status;
}

/* Else a stream of reads could hold up a checkpoint for ever. */
static void init_lock(pthread_rwlock_t *lock)
{
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
}

qm_status store_open(const char *folder, bool create, struct store **out, struct fault *fault)
{
    struct store *store = NEW(struct store);
    store->folder = memory_text(folder);
    store->commit_number = 1;
    init_lock(&store->lock);
    plumbing_connect();
    qm_status status = create ? disk_make_folder(folder, 0700, fault) : require_files(store, fault);
    if (status == QM_OK)
        status = sync_files(store, fault);
    if (status == QM_OK)
        status = choose_home(store, fault);
    if (status == QM_OK)
        status = database_check(store, open_environment(store),
                                "recover " INDEX_FILE " and its log", fault);
    if (status == QM_OK)
        status = database_check(store, open_index(store, create), "open " INDEX_FILE, fault);
    if (status == QM_OK && !create)
        status = index_check(store, fault);
    if (status == QM_OK)
        status = contents_load(store, fault);
    if (status != QM_OK) {
        store_close(store);
        return status;
    }
    *out = store;
    return QM_OK;
}

void store_close(struct store *store)
{
    if (store == NULL)
        return;
    contents_free(store);
    if (store->index != NULL)
        store->index->close(store->index, DB_NOSYNC);
    if (store->environment != NULL)
        store->environment->close(store->environment, 0);
    struct fault fault; /* Every commit has been synced already, so nothing is lost by this. */
    if (database_check(store, 0, "close the store", &fault) != QM_OK)
        log_warning("store", "%s", fault.text);
    pthread_rwlock_destroy(&store->lock);
    disk_close(&store->shortcut);
    free(store->home);
    free(store->folder);
    free(store);
}
