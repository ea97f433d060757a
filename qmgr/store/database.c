#include "qmgr/store/database.h"

#include "base/file/disk.h"
#include "base/file/folder.h"
#include "base/file/reserve.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define INDEX_FILE "index.db"
#define CONTENTS_FILE "contents.db"
#define SCRATCH_FILE "scratch.db"
#define LONGEST_HOME 512 /* Berkeley DB has 1,024 bytes for a path. */
#define PAGE_BYTES 4096  /* Berkeley DB takes the write of a page to be atomic. */
#define CACHE_BYTES (4 * MIB)
#define LOG_BUFFER_BYTES (256 * KIB)
#define LOG_FILE_BYTES MIB /* Every start zeroes what is left of the last one. */
#define FLUSH_STEP_BYTES (2 * MIB)
#define LOG_KEPT_BYTES (32 * MIB)

/* Berkeley DB's first words about a failure say more than its result code. */
static _Thread_local char complaint[256];

static void note_complaint(const DB_ENV *environment, const char *prefix, const char *text)
{
    (void)environment, (void)prefix;
    if (complaint[0] == '\0')
        TEXT_COPY(complaint, text);
}

DBT database_thing(struct span bytes)
{
    return (DBT){.data = (void *)bytes.bytes, .size = (uint32_t)bytes.length};
}

qm_status database_check(const struct store *store, int result, const char *action,
                         struct fault *fault)
{
    qm_status status = QM_OK;
    if (result != 0)
        status = fault_set(fault, result == ENOSPC ? QM_NO_SPACE : QM_IO, "cannot %s in %s: %s%s%s",
                           action, store->folder, db_strerror(result),
                           complaint[0] == '\0' ? "" : "; ", complaint);
    complaint[0] = '\0';
    return status;
}

static int open_for_database(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return disk_open_descriptor(path, flags | O_CLOEXEC, mode);
}

static ssize_t write_for_recovery(int descriptor, const void *bytes, size_t count)
{
    off_t offset = lseek(descriptor, 0, SEEK_CUR);
    ssize_t done = offset < 0 ? -1 : disk_write_fully(descriptor, bytes, count, offset);
    return done < 0 || lseek(descriptor, done, SEEK_CUR) < 0 ? -1 : done;
}

static void use_disk_seam(void)
{
    db_env_set_func_open(open_for_database);
    db_env_set_func_pread(disk_calls.pread);
    db_env_set_func_pwrite(disk_write_fully);
    db_env_set_func_fsync(disk_calls.sync);
    db_env_set_func_rename(disk_calls.rename);
    db_env_set_func_unlink(disk_calls.unlink);
}

static int open_environment(struct store *store)
{
    int result = db_env_create(&store->environment, 0);
    if (result != 0)
        return result;
    DB_ENV *environment = store->environment;
    environment->set_errcall(environment, note_complaint);
    environment->set_cachesize(environment, 0, CACHE_BYTES, 1);
    environment->set_lg_bsize(environment, LOG_BUFFER_BYTES);
    environment->set_lg_max(environment, LOG_FILE_BYTES);
    environment->set_flags(environment, DB_TXN_NOSYNC | DB_NOMMAP, 1);
    environment->log_set_config(environment, DB_LOG_AUTO_REMOVE, 1);
    /* Recovery zeroes the end of the log with write(). Left set, this would slow every write. */
    db_env_set_func_write(write_for_recovery);
    result = environment->open(environment, store->home,
                               DB_CREATE | DB_PRIVATE | DB_THREAD | DB_RECOVER | DB_INIT_MPOOL |
                                   DB_INIT_LOG | DB_INIT_TXN,
                               0600);
    db_env_set_func_write(NULL);
    return result;
}

static qm_status open_file(struct store *store, DB_ENV *environment, const char *file,
                           uint32_t flags, DB **out, struct fault *fault)
{
    int result = db_create(out, environment, 0);
    DB *database = *out;
    if (result == 0) {
        database->set_errcall(database, note_complaint);
        database->set_pagesize(database, PAGE_BYTES);
        database->set_flags(database, DB_CHKSUM);
        result = database->open(database, NULL, file, NULL, DB_BTREE, flags | DB_THREAD, 0600);
    }
    char *action = memory_format("open %s", file);
    qm_status status = database_check(store, result, action, fault);
    free(action);
    return status;
}

/* Outside the environment, so that it is neither logged nor synced with the rest. */
qm_status database_open_scratch(struct store *store, struct fault *fault)
{
    char *path = memory_format("%s/" SCRATCH_FILE, store->home);
    reserve_ease(); /* Its first pages are written past the seam. */
    qm_status status =
        open_file(store, NULL, path, DB_CREATE, &store->contents[STORE_SCRATCH], fault);
    free(path);
    return status;
}

static qm_status remove_scratch(const struct store *store, struct fault *fault)
{
    char *path = memory_format("%s/" SCRATCH_FILE, store->folder);
    qm_status status = disk_remove(path, fault);
    free(path);
    return status;
}

/* Without its log Berkeley DB would open unrecovered files, and fail only at the first write. */
static qm_status require_log(const struct store *store, struct fault *fault)
{
    struct folder names;
    qm_status status = folder_list(&names, store->folder, fault);
    bool has_log = false;
    for (size_t i = 0; i < names.count; i++)
        has_log |= text_starts_with(folder_name(&names, i), "log.");
    folder_free(&names);
    if (status == QM_OK && !has_log)
        return fault_set(fault, QM_DAMAGED, "the log files are missing from %s", store->folder);
    return status;
}

/* Berkeley DB's answer to an empty file is to advise a recovery, which cannot help. */
static qm_status require_files(const struct store *store, struct fault *fault)
{
    static const char *const names[] = {INDEX_FILE, CONTENTS_FILE};
    qm_status status = require_log(store, fault);
    for (size_t i = 0; status == QM_OK && i < QM_COUNT(names); i++) {
        char *path = memory_format("%s/%s", store->folder, names[i]);
        struct stat facts;
        if (stat(path, &facts) != 0)
            status = fault_from_errno(fault, "cannot open %s", path);
        else if (facts.st_size < PAGE_BYTES)
            status = fault_set(fault, QM_DAMAGED, "%s is cut short", path);
        free(path);
    }
    return status;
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

qm_status store_open(const char *folder, bool create, struct store **out, struct fault *fault)
{
    struct store *store = NEW(struct store);
    store->folder = memory_text(folder);
    pthread_mutex_init(&store->lock, NULL);
    use_disk_seam();
    uint32_t flags = DB_AUTO_COMMIT | (create ? DB_CREATE : 0);
    qm_status status = create ? disk_make_folder(folder, 0700, fault) : require_files(store, fault);
    if (status == QM_OK)
        status = remove_scratch(store, fault);
    if (status == QM_OK)
        status = choose_home(store, fault);
    if (status == QM_OK)
        status = database_check(store, open_environment(store), "recover the store", fault);
    if (status == QM_OK)
        status = open_file(store, store->environment, INDEX_FILE, flags, &store->index, fault);
    if (status == QM_OK)
        status = open_file(store, store->environment, CONTENTS_FILE, flags,
                           &store->contents[STORE_DURABLE], fault);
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
    DB *files[] = {store->index, store->contents[STORE_DURABLE], store->contents[STORE_SCRATCH]};
    for (size_t i = 0; i < QM_COUNT(files); i++)
        if (files[i] != NULL)
            files[i]->close(files[i], DB_NOSYNC);
    if (store->environment != NULL)
        store->environment->close(store->environment, 0);
    struct fault ignored; /* The next start tries again. */
    if (store->contents[STORE_SCRATCH] != NULL)
        remove_scratch(store, &ignored);
    pthread_mutex_destroy(&store->lock);
    disk_close(&store->shortcut);
    free(store->home);
    free(store->folder);
    free(store);
}

void store_close_damaged(struct store *store)
{
    store->environment->set_flags(store->environment, DB_NOPANIC, 1);
    store_close(store);
}

qm_status database_checkpoint(struct store *store, struct fault *fault)
{
    DB_ENV *environment = store->environment;
    store->unflushed_bytes = store->logged_bytes = 0;
    qm_status status = database_check(
        store, environment->txn_checkpoint(environment, 0, 0, DB_FORCE), "sync the store", fault);
    return status == QM_OK ? disk_sync_folder(store->folder, fault) : status;
}

void store_note_free_space(struct store *store, uint64_t bytes)
{
    store->is_thrifty = bytes < 4 * LOG_KEPT_BYTES;
}

qm_status database_pace(struct store *store, size_t bytes, struct fault *fault)
{
    store->unflushed_bytes += bytes;
    store->logged_bytes += bytes;
    if (store->logged_bytes >= (store->is_thrifty ? FLUSH_STEP_BYTES : LOG_KEPT_BYTES))
        return database_checkpoint(store, fault);
    if (store->unflushed_bytes < FLUSH_STEP_BYTES)
        return QM_OK;
    store->unflushed_bytes = 0;
    return database_check(store, store->environment->memp_sync(store->environment, NULL),
                          "sync the store", fault);
}
