#include "journal/shelf.h"

#include "base/file/folder.h"
#include "base/memory.h"
#include "base/text.h"
#include "journal/entry.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SPARE_PREFIX "spare-"

/* Enough that a busy queue manager gets from one checkpoint to the next without blanking. */
enum { MAX_SPARES = 8 };

struct shelf {
    char *folder;
    size_t segment_bytes;
    pthread_mutex_t stocking; /* Held while a file is blanked. */
    pthread_mutex_t lock;     /* Guards all below, and is never held across I/O. */
    uint64_t pinned_index;
    ARRAY(uint64_t) first_indexes;
    ARRAY(char *) spare_paths;
};

/* One that was cut short, as by an unfinished copy, would stop the daemon at the next rollover. */
static void adopt_spare(struct shelf *shelf, const char *name)
{
    size_t least_bytes = block_ceiling(ENTRY_HEADER_BYTES + ENTRY_MAX_BYTES) + 2 * BLOCK_BYTES;
    char *path = memory_format("%s/%s", shelf->folder, name);
    struct stat facts;
    if (stat(path, &facts) == 0 && (size_t)facts.st_size >= least_bytes)
        *ARRAY_ADD(&shelf->spare_paths) = path;
    else
        free(path);
}

qm_status shelf_open(const char *folder, size_t segment_bytes, struct shelf **out,
                     struct fault *fault)
{
    struct folder names;
    qm_status status = folder_list(&names, folder, fault);
    if (status != QM_OK)
        return status;
    struct shelf *shelf = NEW(struct shelf);
    shelf->folder = memory_text(folder);
    shelf->segment_bytes = segment_bytes;
    shelf->pinned_index = UINT64_MAX;
    pthread_mutex_init(&shelf->stocking, NULL);
    pthread_mutex_init(&shelf->lock, NULL);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = folder_name(&names, i);
        uint64_t first_index;
        if (segment_parse_name(name, &first_index))
            *ARRAY_ADD(&shelf->first_indexes) = first_index;
        else if (text_starts_with(name, SPARE_PREFIX))
            adopt_spare(shelf, name);
    }
    folder_free(&names);
    *out = shelf;
    return QM_OK;
}

void shelf_free(struct shelf *shelf)
{
    if (shelf == NULL)
        return;
    for (size_t i = 0; i < shelf->spare_paths.count; i++)
        free(shelf->spare_paths.items[i]);
    free(shelf->spare_paths.items);
    free(shelf->first_indexes.items);
    free(shelf->folder);
    pthread_mutex_destroy(&shelf->stocking);
    pthread_mutex_destroy(&shelf->lock);
    free(shelf);
}

size_t shelf_segment_count(struct shelf *shelf)
{
    pthread_mutex_lock(&shelf->lock);
    size_t count = shelf->first_indexes.count;
    pthread_mutex_unlock(&shelf->lock);
    return count;
}

uint64_t shelf_first_index(struct shelf *shelf, size_t position)
{
    pthread_mutex_lock(&shelf->lock);
    uint64_t first_index = shelf->first_indexes.items[position];
    pthread_mutex_unlock(&shelf->lock);
    return first_index;
}

uint64_t shelf_segment_holding(struct shelf *shelf, uint64_t index)
{
    uint64_t first_index = 0;
    pthread_mutex_lock(&shelf->lock);
    for (size_t i = 0; i < shelf->first_indexes.count && shelf->first_indexes.items[i] <= index;
         i++)
        first_index = shelf->first_indexes.items[i];
    pthread_mutex_unlock(&shelf->lock);
    return first_index;
}

uint64_t shelf_start_of_last(struct shelf *shelf, size_t count)
{
    pthread_mutex_lock(&shelf->lock);
    size_t total = shelf->first_indexes.count;
    uint64_t first_index = shelf->first_indexes.items[total - QM_MIN(count, total)];
    pthread_mutex_unlock(&shelf->lock);
    return first_index;
}

void shelf_pin(struct shelf *shelf, uint64_t index)
{
    pthread_mutex_lock(&shelf->lock);
    shelf->pinned_index = index;
    pthread_mutex_unlock(&shelf->lock);
}

qm_status shelf_remove_last(struct shelf *shelf, struct fault *fault)
{
    pthread_mutex_lock(&shelf->lock);
    char *path =
        segment_path(shelf->folder, shelf->first_indexes.items[--shelf->first_indexes.count]);
    pthread_mutex_unlock(&shelf->lock);
    qm_status status = disk_remove(path, fault);
    free(path);
    return status == QM_OK ? disk_sync_folder(shelf->folder, fault) : status;
}

static size_t spare_count(struct shelf *shelf)
{
    pthread_mutex_lock(&shelf->lock);
    size_t count = shelf->spare_paths.count;
    pthread_mutex_unlock(&shelf->lock);
    return count;
}

static char *take_spare(struct shelf *shelf, size_t kept)
{
    pthread_mutex_lock(&shelf->lock);
    char *path = shelf->spare_paths.count <= kept
                     ? NULL
                     : shelf->spare_paths.items[--shelf->spare_paths.count];
    pthread_mutex_unlock(&shelf->lock);
    return path;
}

static qm_status add_spare(struct shelf *shelf, const char *path, struct fault *fault)
{
    uint64_t label;
    random_fill(&label, sizeof label);
    char *spare_path = memory_format("%s/" SPARE_PREFIX "%016" PRIx64, shelf->folder, label);
    qm_status status = disk_rename(path, spare_path, fault);
    if (status != QM_OK) {
        free(spare_path);
        return status;
    }
    pthread_mutex_lock(&shelf->lock);
    *ARRAY_ADD(&shelf->spare_paths) = spare_path;
    pthread_mutex_unlock(&shelf->lock);
    return QM_OK;
}

bool shelf_needs_stock(struct shelf *shelf)
{
    return spare_count(shelf) == 0;
}

qm_status shelf_stock(struct shelf *shelf, struct fault *fault)
{
    qm_status status = QM_OK;
    pthread_mutex_lock(&shelf->stocking);
    if (shelf_needs_stock(shelf)) {
        char *path = memory_format("%s/blank", shelf->folder);
        status = segment_make_blank(path, shelf->segment_bytes, fault);
        if (status == QM_OK)
            status = add_spare(shelf, path, fault);
        else
            disk_calls.unlink(path);
        free(path);
    }
    pthread_mutex_unlock(&shelf->stocking);
    return status;
}

qm_status shelf_begin_segment(struct shelf *shelf, struct segment *segment, uint64_t first_index,
                              const uint8_t owner[UUID_BYTES], struct fault *fault)
{
    char *spare_path;
    while ((spare_path = take_spare(shelf, 0)) == NULL) {
        qm_status status = shelf_stock(shelf, fault);
        if (status != QM_OK)
            return status;
    }
    qm_status status = segment_begin(segment, spare_path, shelf->folder, first_index, owner, fault);
    free(spare_path);
    if (status != QM_OK)
        return status;
    pthread_mutex_lock(&shelf->lock);
    *ARRAY_ADD(&shelf->first_indexes) = first_index;
    pthread_mutex_unlock(&shelf->lock);
    return QM_OK;
}

void shelf_shed(struct shelf *shelf)
{
    for (char *path; (path = take_spare(shelf, 1)) != NULL; free(path))
        disk_calls.unlink(path);
}

static char *take_obsolete(struct shelf *shelf, uint64_t index)
{
    char *path = NULL;
    pthread_mutex_lock(&shelf->lock);
    uint64_t *firsts = shelf->first_indexes.items;
    if (shelf->first_indexes.count > 1 && firsts[1] <= QM_MIN(index, shelf->pinned_index) + 1) {
        path = segment_path(shelf->folder, firsts[0]);
        memmove(firsts, firsts + 1, --shelf->first_indexes.count * sizeof *firsts);
    }
    pthread_mutex_unlock(&shelf->lock);
    return path;
}

qm_status shelf_trim(struct shelf *shelf, uint64_t index, struct fault *fault)
{
    qm_status status = QM_OK;
    for (char *path; status == QM_OK && (path = take_obsolete(shelf, index)) != NULL; free(path))
        status = spare_count(shelf) < MAX_SPARES ? add_spare(shelf, path, fault)
                                                 : disk_remove(path, fault);
    return status;
}
