/* Gives back the space of removed contents in volumes that others keep alive, by copying those to
 * a new volume. Neighbours that are sparse or small go into the same one. */
#include "base/log.h"
#include "qmgr/store/contents.h"

#include <stdlib.h>

#define SMALL_BYTES (512 * KIB)
#define WORTHWHILE_BYTES (256 * KIB)
#define STEP_BYTES (32 * MIB) /* Copied in one call; the next checkpoint waits meanwhile. */
enum { WORTHWHILE_FILES = 8, MOST_ITEMS = 4096 };

/* Neighbouring volumes. */
struct stretch {
    size_t position, count;
    size_t items;
    uint64_t live_bytes, dead_bytes;
};

/* One that the last commit changed is probably being drained, and will go by itself. */
static bool is_movable(const struct store *store, const struct volume *volume, bool is_eager)
{
    bool is_settled = volume->changed_in + 1 < store->commit_number || volume->changed_in == 0;
    bool is_sparse = 3 * volume->live_bytes <= 2 * volume->written_bytes;
    return !volume->is_damaged && (is_eager || is_settled) &&
           (is_sparse || volume->live_bytes < SMALL_BYTES);
}

static struct stretch stretch_from(const struct store *store, const struct area *area,
                                   size_t position, bool is_eager)
{
    struct stretch stretch = {.position = position};
    for (size_t i = position; i < area->volumes.count && stretch.items < MOST_ITEMS; i++) {
        const struct volume *volume = area->volumes.items[i];
        if (!is_movable(store, volume, is_eager) ||
            stretch.live_bytes + volume->live_bytes > VOLUME_FULL_BYTES)
            break;
        stretch.count++;
        stretch.items += volume->items.count;
        stretch.live_bytes += volume->live_bytes;
        stretch.dead_bytes += volume->written_bytes - volume->live_bytes;
    }
    return stretch;
}

/* What cannot be read stays where it is, for salvage, and fails only the gets that need it. */
static qm_status copy_volume(struct store *store, struct volume *volume, struct draft *draft,
                             struct fault *fault)
{
    struct volume_file file;
    qm_status status = QM_OK;
    volume->is_damaged = volume_open(store, volume, &file, fault) != QM_OK;
    for (size_t i = 0; status == QM_OK && !volume->is_damaged && i < volume->items.count; i++) {
        struct volume_item item = volume->items.items[i];
        struct blob *bytes = NULL;
        if (item.bytes > 0)
            volume->is_damaged = volume_read(&file, item.id, &bytes, fault) != QM_OK;
        if (bytes == NULL)
            continue;
        struct rope content = {0};
        rope_add(&content, (struct slice){bytes, span_of(bytes->bytes, bytes->length)});
        status = draft_add(draft, item.id, &content, fault);
        rope_free(&content);
        blob_release(bytes);
    }
    volume_close(&file);
    volume_each_label(store, volume, draft_label, draft);
    return status;
}

static qm_status give_up(struct store *store, struct draft *draft, struct fault *fault)
{
    log_error("store", "%s", fault->text);
    char *path = volume_path(store, draft->volume);
    draft_abandon(draft);
    qm_status status = disk_remove(path, fault);
    free(path);
    return status;
}

static qm_status repack(struct store *store, enum store_area which, struct stretch stretch,
                        struct fault *fault)
{
    struct area *area = &store->areas[which];
    qm_status status = draft_begin(store, which, &area->draft, fault);
    for (size_t i = 0; status == QM_OK && i < stretch.count; i++) {
        struct volume *volume = area->volumes.items[stretch.position + i];
        status = copy_volume(store, volume, &area->draft, fault);
        if (status == QM_OK && volume->is_damaged)
            return give_up(store, &area->draft, fault);
    }
    if (status == QM_OK)
        status = contents_install(store, area, stretch.position, stretch.count, fault);
    /* At once, so that a full disk never has to hold more than one copy. */
    return status == QM_OK ? store_commit(store, (struct span){0}, fault) : status;
}

qm_status store_tidy(struct store *store, bool is_eager, bool *has_more, struct fault *fault)
{
    uint64_t moved_bytes = 0;
    qm_status status = QM_OK;
    for (enum store_area which = 0; which < STORE_AREA_COUNT; which++) {
        const struct area *area = &store->areas[which];
        for (size_t i = 0; status == QM_OK && moved_bytes < STEP_BYTES && i < area->volumes.count;
             i++) {
            struct stretch stretch = stretch_from(store, area, i, is_eager);
            if (stretch.dead_bytes < WORTHWHILE_BYTES && stretch.count < WORTHWHILE_FILES)
                continue;
            status = repack(store, which, stretch, fault);
            moved_bytes += QM_MAX(stretch.live_bytes, 2 * MIB); /* Its syncs take as long. */
        }
    }
    *has_more = moved_bytes >= STEP_BYTES;
    return status;
}
