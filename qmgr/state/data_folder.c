#include "qmgr/state/data_folder.h"

#include "base/file/file.h"
#include "base/file/folder.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "qmgr/state/replay/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_GENERATION = 1 };

struct data_folder {
    int lock;
    char *root;
    char *created_root; /* NULL unless this opening created it. */
    bool is_regretted;
    char name[NAME_BYTES];
    uint8_t uuid[UUID_BYTES];
    int64_t generation;
    char *store_path;
    char *journal_path;
};

static qm_status take_lock(struct data_folder *data, const char *folder, const char *name,
                           struct fault *fault)
{
    char *path = memory_format("%s/lock", folder);
    struct flock whole = {.l_type = F_WRLCK};
    qm_status status = QM_OK;
    data->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (data->lock < 0)
        status = fault_from_errno(fault, "cannot open %s", path);
    else if (fcntl(data->lock, F_SETLK, &whole) == 0)
        status = QM_OK;
    else if ((errno == EAGAIN || errno == EACCES) && fcntl(data->lock, F_GETLK, &whole) == 0)
        status = fault_set(fault, QM_IN_USE, "%s is already running, as process %d", name,
                           (int)whole.l_pid);
    else
        status = fault_from_errno(fault, "cannot lock %s", path);
    free(path);
    return status;
}

static void choose_generation(struct data_folder *data, const char *root, int64_t generation)
{
    data->generation = generation;
    free(data->store_path);
    free(data->journal_path);
    data->store_path = memory_format("%s/%lld/store", root, (long long)generation);
    data->journal_path = memory_format("%s/%lld/journal", root, (long long)generation);
}

static qm_status create_store(const struct data_folder *data, struct fault *fault)
{
    struct summary summary = {0};
    memcpy(summary.uuid, data->uuid, UUID_BYTES);
    struct writer changes = {0};
    image_set_summary(&changes, &summary);
    struct store *store = NULL;
    qm_status status = store_open(data->store_path, true, &store, fault);
    if (status == QM_OK)
        status = store_commit(store, writer_span(&changes), fault);
    store_close(store);
    writer_free(&changes);
    return status;
}

static qm_status write_manifest(const struct data_folder *data, const char *root, const char *name,
                                struct fault *fault)
{
    char uuid[2 * UUID_BYTES + 1];
    text_from_bytes(uuid, data->uuid, UUID_BYTES);
    char *path = memory_format("%s/manifest", root);
    char *text = memory_format("ferry-data %d\nname %s\nuuid %s\ngeneration %lld\n", DATA_VERSION,
                               name, uuid, (long long)data->generation);
    qm_status status = disk_replace_file(path, span_of_text(text), 0600, fault);
    free(text);
    free(path);
    return status;
}

static qm_status create(struct data_folder *data, const char *root, const char *name,
                        struct fault *fault)
{
    char *draft = memory_format("%s.new", root);
    random_fill(data->uuid, UUID_BYTES);
    choose_generation(data, draft, FIRST_GENERATION);
    struct journal_options journal = data_folder_journal(data);
    journal.segment_bytes = FIRST_SEGMENT_BYTES;
    qm_status status = disk_remove(draft, fault);
    if (status == QM_OK)
        status = disk_make_folder(draft, 0700, fault);
    if (status == QM_OK)
        status = create_store(data, fault);
    if (status == QM_OK)
        status = journal_create(&journal, fault);
    if (status == QM_OK)
        status = write_manifest(data, draft, name, fault);
    if (status == QM_OK)
        status = disk_rename(draft, root, fault);
    if (status == QM_OK) {
        data->created_root = memory_text(root);
        log_info(name, "created in %s", root);
    }
    free(draft);
    return status;
}

static qm_status parse_manifest(struct data_folder *data, const char *root, const char *text,
                                const char *name, struct fault *fault)
{
    char version[16], stored_name[NAME_BYTES], uuid[2 * UUID_BYTES + 1], generation[16];
    int64_t number = 0;
    int fields = sscanf(text, "ferry-data %15s name %48s uuid %32s generation %15s", version,
                        stored_name, uuid, generation);
    if (fields >= 1 && text_to_number(version, DATA_VERSION + 1, INT64_MAX, &number))
        return fault_set(fault, QM_TOO_NEW, "%s has format %s, and this ferry reads up to %d", root,
                         version, DATA_VERSION);
    if (fields != 4 || !text_to_number(version, 1, DATA_VERSION, &number) ||
        !text_to_bytes(uuid, data->uuid, UUID_BYTES) ||
        !text_to_number(generation, FIRST_GENERATION, INT64_MAX, &number))
        return fault_set(fault, QM_DAMAGED, "%s/manifest is damaged", root);
    TEXT_COPY(data->name, stored_name);
    if (name != NULL && !text_equal(stored_name, name))
        return fault_set(fault, QM_INVALID, "%s holds queue manager %s, which cannot be renamed",
                         root, stored_name);
    choose_generation(data, root, number);
    return QM_OK;
}

static qm_status read_manifest(struct data_folder *data, const char *root, const char *name,
                               struct fault *fault)
{
    char *path = memory_format("%s/manifest", root);
    struct writer text = {0};
    qm_status status = file_read(path, 4 * KIB, &text, fault);
    if (status == QM_OK)
        status = parse_manifest(data, root, writer_text(&text), name, fault);
    writer_free(&text);
    free(path);
    return status;
}

qm_status data_folder_open(const char *folder, const char *name, uint8_t uuid[UUID_BYTES],
                           struct data_folder **out, struct fault *fault)
{
    struct data_folder *data = NEW(struct data_folder);
    data->lock = -1;
    char *root = memory_format("%s/data", folder);
    qm_status status = disk_make_folder(folder, 0755, fault);
    if (status == QM_OK)
        status = take_lock(data, folder, name, fault);
    if (status == QM_OK && !file_exists(root))
        status = create(data, root, name, fault);
    if (status == QM_OK && chmod(root, 0700) != 0) /* A restored copy may have lost its mode. */
        status = fault_from_errno(fault, "cannot keep other users out of %s", root);
    if (status == QM_OK)
        status = read_manifest(data, root, name, fault);
    data->root = root;
    if (status != QM_OK) {
        data_folder_close(data);
        return status;
    }
    memcpy(uuid, data->uuid, UUID_BYTES);
    *out = data;
    return QM_OK;
}

qm_status data_folder_look(const char *folder, struct data_folder **out, struct fault *fault)
{
    *out = NEW(struct data_folder);
    (*out)->lock = -1;
    char *root = memory_format("%s/data", folder);
    qm_status status = read_manifest(*out, root, NULL, fault);
    free(root);
    return status;
}

const char *data_folder_name(const struct data_folder *data)
{
    return data->name;
}

void data_folder_regret(struct data_folder *data)
{
    data->is_regretted = true;
}

/* It is renamed first, so that a crash cannot leave half of it. */
static qm_status remove_root(const char *root, struct fault *fault)
{
    char *draft = memory_format("%s.new", root);
    qm_status status = disk_remove(draft, fault);
    if (status == QM_OK)
        status = disk_rename(root, draft, fault);
    if (status == QM_OK)
        status = disk_remove(draft, fault);
    free(draft);
    return status;
}

/* The lock goes last, so that no new queue manager can be made there meanwhile. */
static qm_status empty_folder(const char *path, struct fault *fault)
{
    struct folder folder;
    qm_status status = folder_list(&folder, path, fault);
    for (size_t i = 0; status == QM_OK && i <= folder.count; i++) {
        const char *name = i < folder.count ? folder_name(&folder, i) : "lock";
        char *inner = memory_format("%s/%s", path, name);
        if (i == folder.count || !text_equal(name, "lock"))
            status = disk_remove(inner, fault);
        free(inner);
    }
    folder_free(&folder);
    return status;
}

qm_status data_folder_delete(const char *folder, const char *name, struct fault *fault)
{
    struct data_folder *data = NEW(struct data_folder);
    data->lock = -1;
    char *root = memory_format("%s/data", folder);
    /* The manifest proves that this is a queue manager, and not some other folder with data. */
    qm_status status = read_manifest(data, root, name, fault);
    if (status == QM_OK)
        status = take_lock(data, folder, name, fault);
    if (status == QM_OK)
        status = remove_root(root, fault);
    if (status == QM_OK)
        status = empty_folder(folder, fault);
    if (status == QM_OK)
        rmdir(folder); /* A link or a mount point stays, ready for the next. */
    free(root);
    data_folder_close(data);
    return status;
}

bool data_folder_is_locked(const char *folder, int *process)
{
    char *path = memory_format("%s/lock", folder);
    int lock = open(path, O_RDONLY | O_CLOEXEC);
    bool is_locked = file_is_locked(lock, process);
    if (lock >= 0)
        close(lock);
    free(path);
    return is_locked;
}

void data_folder_close(struct data_folder *data)
{
    if (data == NULL)
        return;
    struct fault fault;
    if (data->is_regretted && data->created_root != NULL &&
        remove_root(data->created_root, &fault) != QM_OK)
        log_warning("stopping", "%s", fault.text);
    free(data->created_root);
    free(data->root);
    if (data->lock >= 0)
        close(data->lock);
    free(data->store_path);
    free(data->journal_path);
    free(data);
}

const char *data_folder_root(const struct data_folder *data)
{
    return data->root;
}

const char *data_folder_store(const struct data_folder *data)
{
    return data->store_path;
}

struct journal_options data_folder_journal(const struct data_folder *data)
{
    return (struct journal_options){
        .folder = data->journal_path, .owner = data->uuid, .segment_bytes = JOURNAL_SEGMENT_BYTES};
}

char *data_folder_generation(const struct data_folder *data, int offset, const char *name)
{
    return memory_format("%s/%lld/%s", data->root, (long long)data->generation + offset, name);
}

bool data_folder_is_replicated(const struct data_folder *data)
{
    char *path = data_folder_generation(data, 0, DATA_GROUP_FILE);
    bool exists = file_exists(path);
    free(path);
    return exists;
}

qm_status data_folder_switch(const struct data_folder *data, const uint8_t uuid[UUID_BYTES],
                             struct fault *fault)
{
    struct data_folder next = {.generation = data->generation + 1};
    memcpy(next.uuid, uuid, UUID_BYTES);
    return write_manifest(&next, data->root, data->name, fault);
}
