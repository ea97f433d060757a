#include "qmgr/store/contents.h"

#include "base/file/folder.h"
#include "base/map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { VOLUME_FULL_ITEMS = 4096 }; /* Any removal rewrites the record that lists them. */

static uint64_t first_id(const struct volume *volume)
{
    return volume->items.items[0].id;
}

/* The only one that can hold the content, or NULL. */
static struct volume *volume_for(const struct area *area, uint64_t id)
{
    size_t low = 0, high = area->volumes.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (first_id(area->volumes.items[middle]) > id)
            high = middle;
        else
            low = middle + 1;
    }
    return low == 0 ? NULL : area->volumes.items[low - 1];
}

qm_status contents_install(struct store *store, struct area *area, size_t position, size_t count,
                           struct fault *fault)
{
    struct volume *volume = NULL;
    qm_status status = draft_finish(&area->draft, &volume, fault);
    if (status != QM_OK)
        return status;
    volume->changed_in = store->commit_number;
    store->has_unsynced_names |= volume->area == STORE_DURABLE;
    for (size_t i = 0; i < count; i++)
        *ARRAY_ADD(&store->retired) = area->volumes.items[position + i];

    pthread_rwlock_wrlock(&store->lock);
    size_t later = area->volumes.count - position - count;
    *ARRAY_ADD(&area->volumes) = NULL;
    struct volume **place = area->volumes.items + position;
    memmove(place + 1, place + count, later * sizeof(struct volume *));
    *place = volume;
    area->volumes.count -= count;
    pthread_rwlock_unlock(&store->lock);
    return QM_OK;
}

static qm_status finish_draft(struct store *store, struct area *area, struct fault *fault)
{
    if (area->draft.volume == NULL)
        return QM_OK;
    return contents_install(store, area, area->volumes.count, 0, fault);
}

qm_status store_write_content(struct store *store, enum store_area which, uint64_t id,
                              const struct rope *content, struct span label, struct fault *fault)
{
    struct area *area = &store->areas[which];
    const struct volume *volume = area->draft.volume;
    qm_status status = QM_OK;
    if (volume != NULL && (volume->written_bytes + rope_length(content) > VOLUME_FULL_BYTES ||
                           volume->items.count == VOLUME_FULL_ITEMS))
        status = finish_draft(store, area, fault);
    if (status == QM_OK && area->draft.volume == NULL)
        status = draft_begin(store, which, &area->draft, fault);
    if (status != QM_OK)
        return status;
    if (label.length > 0)
        draft_label(&area->draft, id, label);
    return draft_add(&area->draft, id, content, fault);
}

qm_status store_read_content(struct store *store, enum store_area area, uint64_t id,
                             struct blob **out, struct fault *fault)
{
    struct volume_file file = {0};
    pthread_rwlock_rdlock(&store->lock);
    const struct volume *volume = volume_for(&store->areas[area], id);
    qm_status status = volume == NULL ? fault_set(fault, QM_DAMAGED, "%s lacks content %" PRIu64,
                                                  store->folder, id)
                                      : volume_open(store, volume, &file, fault);
    pthread_rwlock_unlock(&store->lock); /* An open file outlives its name. */
    if (volume != NULL && status == QM_OK)
        status = volume_read(&file, id, out, fault);
    volume_close(&file);
    return status;
}

void store_each_label(struct store *store, label_visitor *visit, void *context)
{
    const struct area *area = &store->areas[STORE_DURABLE];
    for (size_t i = 0; i < area->volumes.count; i++)
        volume_each_label(store, area->volumes.items[i], visit, context);
}

qm_status store_check_labels(struct store *store, struct fault *fault)
{
    const struct area *area = &store->areas[STORE_DURABLE];
    qm_status status = QM_OK;
    for (size_t i = 0; status == QM_OK && i < area->volumes.count; i++) {
        struct blob *labels = NULL;
        status = volume_read_labels(store, area->volumes.items[i], &labels, fault);
        blob_release(labels);
    }
    return status;
}

void store_remove_content(struct store *store, enum store_area area, uint64_t id)
{
    struct volume *volume = volume_for(&store->areas[area], id);
    struct volume_item *item = volume == NULL ? NULL : volume_find(volume, id);
    if (item == NULL)
        return;
    volume->live_bytes -= item->bytes;
    volume->changed_in = store->commit_number;
    item->bytes = 0;
}

static void retire_empty(struct store *store, struct area *area)
{
    size_t kept = 0;
    pthread_rwlock_wrlock(&store->lock);
    for (size_t i = 0; i < area->volumes.count; i++) {
        struct volume *volume = area->volumes.items[i];
        if (volume->live_bytes == 0)
            *ARRAY_ADD(&store->retired) = volume;
        else
            area->volumes.items[kept++] = volume;
    }
    area->volumes.count = kept;
    pthread_rwlock_unlock(&store->lock);
}

static void encode_volume(const struct volume *volume, struct writer *out)
{
    write_number(out, volume->file_bytes);
    write_number(out, volume->written_bytes);
    uint64_t previous_id = 0;
    for (size_t i = 0; i < volume->items.count; i++) {
        struct volume_item item = volume->items.items[i];
        if (item.bytes == 0)
            continue;
        write_number(out, item.id - previous_id);
        write_number(out, item.bytes);
        previous_id = item.id;
    }
}

static void record_volume(struct writer *changes, const struct volume *volume, bool is_kept)
{
    uint8_t key[1 + sizeof volume->number] = {INDEX_KEY_VOLUME};
    store_u64(key + 1, __builtin_bswap64(volume->number));
    if (!is_kept) {
        store_change_erase(changes, MAP_KEY(key));
        return;
    }
    struct writer value = {0};
    encode_volume(volume, &value);
    store_change_set(changes, MAP_KEY(key), writer_span(&value));
    changes->failed |= value.failed;
    writer_free(&value);
}

qm_status contents_prepare(struct store *store, struct writer *changes, struct fault *fault)
{
    for (enum store_area area = 0; area < STORE_AREA_COUNT; area++) {
        qm_status status = finish_draft(store, &store->areas[area], fault);
        if (status != QM_OK)
            return status;
        retire_empty(store, &store->areas[area]);
    }
    const struct area *durable = &store->areas[STORE_DURABLE];
    for (size_t i = 0; i < durable->volumes.count; i++)
        if (durable->volumes.items[i]->changed_in == store->commit_number)
            record_volume(changes, durable->volumes.items[i], true);
    for (size_t i = 0; i < store->retired.count; i++)
        if (store->retired.items[i]->area == STORE_DURABLE)
            record_volume(changes, store->retired.items[i], false);
    if (changes->failed)
        return fault_set(fault, QM_NO_MEMORY, "out of memory for a checkpoint");
    return store->has_unsynced_names ? disk_sync_folder(store->folder, fault) : QM_OK;
}

static qm_status remove_file(const struct store *store, const struct volume *volume,
                             struct fault *fault)
{
    char *path = volume_path(store, volume);
    qm_status status = disk_remove(path, fault);
    free(path);
    return status;
}

qm_status contents_conclude(struct store *store, struct fault *fault)
{
    qm_status status = QM_OK;
    store->commit_number++;
    store->has_unsynced_names = false;
    while (status == QM_OK && store->retired.count > 0) {
        struct volume *volume = store->retired.items[--store->retired.count];
        status = remove_file(store, volume, fault);
        volume_free(volume);
    }
    return status;
}

static qm_status load_volume(void *context, struct span key_bytes, struct span value_bytes,
                             struct fault *fault)
{
    struct store *store = context;
    struct reader key = reader_of(key_bytes), value = reader_of(value_bytes);
    struct volume *volume = NEW(struct volume);
    *ARRAY_ADD(&store->areas[STORE_DURABLE].volumes) = volume;
    read_u8(&key);
    volume->number = __builtin_bswap64(read_u64(&key));
    volume->file_bytes = read_number(&value);
    volume->written_bytes = read_number(&value);
    for (uint64_t id = 0; !value.failed && value.left > 0;) {
        id += read_number(&value);
        uint64_t bytes = read_number(&value);
        *ARRAY_ADD(&volume->items) = (struct volume_item){id, bytes};
        volume->live_bytes += bytes;
    }
    store->last_volume_number = QM_MAX(store->last_volume_number, volume->number);
    if (!read_finished(&key) || !read_finished(&value) || volume->live_bytes == 0)
        return fault_set(fault, QM_DAMAGED, "the store's index has a malformed item of type %d",
                         INDEX_KEY_VOLUME);
    return QM_OK;
}

static int compare_volumes(const void *first, const void *second)
{
    uint64_t one = first_id(*(struct volume *const *)first);
    uint64_t other = first_id(*(struct volume *const *)second);
    return (one > other) - (one < other);
}

qm_status contents_load(struct store *store, struct fault *fault)
{
    struct area *area = &store->areas[STORE_DURABLE];
    qm_status status = index_each(store, true, load_volume, store, fault);
    if (status == QM_OK && area->volumes.count > 1)
        qsort(area->volumes.items, area->volumes.count, sizeof(struct volume *), compare_volumes);
    return status;
}

qm_status store_require_contents(struct store *store, struct fault *fault)
{
    const struct area *area = &store->areas[STORE_DURABLE];
    qm_status status = QM_OK;
    for (size_t i = 0; status == QM_OK && i < area->volumes.count; i++) {
        char *path = volume_path(store, area->volumes.items[i]);
        struct stat facts;
        if (stat(path, &facts) != 0)
            status = fault_from_errno(fault, "cannot open %s", path);
        else if ((uint64_t)facts.st_size < area->volumes.items[i]->file_bytes)
            status = fault_set(fault, QM_DAMAGED, "%s is cut short", path);
        free(path);
    }
    return status;
}

qm_status store_remove_strays(struct store *store, struct fault *fault)
{
    const struct area *area = &store->areas[STORE_DURABLE];
    struct map listed = {0};
    for (size_t i = 0; i < area->volumes.count; i++)
        map_add(&listed, MAP_KEY(area->volumes.items[i]->number), area->volumes.items[i]);
    struct folder names;
    qm_status status = folder_list(&names, store->folder, fault);
    for (size_t i = 0; status == QM_OK && i < names.count; i++) {
        struct volume found;
        if (!volume_parse_name(folder_name(&names, i), &found) ||
            (found.area == STORE_DURABLE && map_get(&listed, MAP_KEY(found.number)) != NULL))
            continue;
        char *path = memory_format("%s/%s", store->folder, folder_name(&names, i));
        status = disk_remove(path, fault);
        free(path);
    }
    folder_free(&names);
    map_free(&listed);
    return status;
}

void contents_free(struct store *store)
{
    struct fault ignored; /* The next start tries again. */
    for (enum store_area which = 0; which < STORE_AREA_COUNT; which++) {
        struct area *area = &store->areas[which];
        draft_abandon(&area->draft);
        for (size_t i = 0; i < area->volumes.count; i++) {
            if (which == STORE_SCRATCH)
                remove_file(store, area->volumes.items[i], &ignored);
            volume_free(area->volumes.items[i]);
        }
        free(area->volumes.items);
    }
    for (size_t i = 0; i < store->retired.count; i++)
        volume_free(store->retired.items[i]);
    free(store->retired.items);
}
