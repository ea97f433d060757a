#include "base/file/file.h"
#include "base/file/folder.h"
#include "base/memory.h"
#include "journal/survey.h"
#include "qmgr/care/care.h"
#include "qmgr/state/gate.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define STEP_BYTES MIB

struct copier {
    struct care *care;
    bool syncs;

    /* Of a running daemon: the segment that it was writing, and how far it had got. */
    uint64_t last_segment;
    size_t end_offset;
};

/* Zeros stand for all from `kept_bytes` on. With no file to read, only they are written. */
static qm_status transfer(struct copier *copier, const struct disk_file *from,
                          const struct disk_file *to, uint64_t kept_bytes, struct fault *fault)
{
    struct stat facts;
    const struct disk_file *measured = from == NULL ? to : from;
    if (fstat(measured->descriptor, &facts) != 0)
        return fault_from_errno(fault, "cannot read %s", measured->path);
    uint64_t size = (uint64_t)facts.st_size;
    uint8_t *bytes = memory_zeroed(STEP_BYTES);
    qm_status status = QM_OK;
    for (uint64_t at = from == NULL ? kept_bytes : 0; status == QM_OK && at < size;
         at += STEP_BYTES) {
        size_t count = QM_MIN(STEP_BYTES, size - at);
        size_t kept = at < kept_bytes ? QM_MIN(count, kept_bytes - at) : 0;
        memset(bytes + kept, 0, count - kept);
        if (from != NULL)
            status = disk_read(from, bytes, kept, at, fault);
        if (status == QM_OK)
            status = disk_write(to, span_of(bytes, count), at, fault);
        copier->care->copied_bytes += count;
        if (status == QM_OK)
            status = copier->care->progress("MiB copied", copier->care->copied_bytes / MIB, fault);
    }
    free(bytes);
    return status == QM_OK && copier->syncs ? disk_sync(to, fault) : status;
}

static qm_status copy_file(struct copier *copier, const char *from_folder, const char *to_folder,
                           const char *name, struct fault *fault)
{
    uint64_t first_index, kept_bytes = UINT64_MAX;
    if (copier->last_segment != 0 && segment_parse_name(name, &first_index)) {
        if (first_index > copier->last_segment)
            return QM_OK;
        if (first_index == copier->last_segment)
            kept_bytes = copier->end_offset;
    }
    char *from_path = memory_format("%s/%s", from_folder, name);
    char *to_path = memory_format("%s/%s", to_folder, name);
    struct disk_file from = {0}, to = {0};
    qm_status status = disk_open(&from, from_path, O_RDONLY, fault);
    if (status == QM_OK && !file_exists(to_path)) {
        status = disk_open(&to, to_path, O_WRONLY | O_CREAT | O_EXCL, fault);
        if (status == QM_OK)
            status = transfer(copier, &from, &to, kept_bytes, fault);
    }
    disk_close(&from);
    disk_close(&to);
    free(from_path);
    free(to_path);
    return status;
}

/* In byte order, which puts Berkeley DB's log after its files, as a copy of a live one must. */
static qm_status copy_matching(struct copier *copier, const char *from, const char *to,
                               const char *pattern, struct fault *fault)
{
    struct folder names = {0};
    qm_status status = disk_make_folder(to, 0700, fault);
    if (status == QM_OK && file_exists(from))
        status = folder_list(&names, from, fault);
    for (size_t i = 0; status == QM_OK && i < names.count; i++)
        if (fnmatch(pattern, folder_name(&names, i), FNM_EXTMATCH) == 0)
            status = copy_file(copier, from, to, folder_name(&names, i), fault);
    folder_free(&names);
    return status == QM_OK && copier->syncs ? disk_sync_folder(to, fault) : status;
}

static qm_status copy_manifest(struct copier *copier, struct fault *fault)
{
    struct care *care = copier->care;
    char *from = memory_format("%s/data", care->original);
    char *to = memory_format("%s/data", care->copy);
    qm_status status = copy_matching(copier, from, to, "manifest", fault);
    free(from);
    free(to);
    return status == QM_OK ? data_folder_look(care->copy, &care->data, fault) : status;
}

/* A segment that cannot be followed to its end is copied whole, so that its damage shows. */
static void find_live_end(struct copier *copier, const struct journal_options *journal)
{
    struct scan scan;
    struct fault ignored;
    uint64_t first_index;
    if (data_folder_is_locked(copier->care->original, &(int){0}) &&
        survey_end(journal, &first_index, &scan, &ignored) == QM_OK &&
        scan.verdict != SCAN_DAMAGE) {
        copier->last_segment = first_index;
        copier->end_offset = scan.end_offset;
    }
}

static qm_status copy_data(struct copier *copier, const struct data_folder *original,
                           enum copy_extent extent, struct fault *fault)
{
    qm_status status = copy_manifest(copier, fault);
    if (status != QM_OK)
        return status;
    const struct data_folder *copy = copier->care->data;
    struct journal_options journal = data_folder_journal(original);
    find_live_end(copier, &journal);
    status =
        copy_matching(copier, journal.folder, data_folder_journal(copy).folder, "*.segment", fault);
    if (status != QM_OK)
        return status;
    return copy_matching(
        copier, data_folder_store(original), data_folder_store(copy),
        extent == COPY_JOURNAL_AND_INDEX ? "index.db" : "@(contents-*.db|index.db|log.*)", fault);
}

qm_status care_copy(struct care *care, enum copy_extent extent, struct fault *fault)
{
    struct copier copier = {.care = care, .syncs = extent == COPY_TO_KEEP};
    struct data_folder *original = NULL;
    int gate = -1;
    qm_status status = data_folder_look(care->original, &original, fault);
    if (status == QM_OK && (gate = gate_enter(care->original)) < 0)
        status = fault_from_errno(fault, "cannot lock %s/data", care->original);
    if (status == QM_OK)
        status = copy_data(&copier, original, extent, fault);
    gate_leave(gate);
    data_folder_close(original);
    if (status == QM_OK && extent == COPY_TO_KEEP)
        status = care_copy_settings(care, care->original, care->copy, fault);
    return status;
}

qm_status care_copy_settings(struct care *care, const char *from, const char *to,
                             struct fault *fault)
{
    struct copier copier = {.care = care, .syncs = true};
    return copy_matching(&copier, from, to, "*.@(ini|mqsc|pem)", fault);
}

qm_status care_wipe_tail(struct care *care, struct fault *fault)
{
    struct journal_options journal = data_folder_journal(care->data);
    struct scan scan;
    uint64_t first_index;
    qm_status status = survey_end(&journal, &first_index, &scan, fault);
    if (status != QM_OK)
        return status;
    char *path = segment_path(journal.folder, first_index);
    struct disk_file file = {0};
    status = disk_open(&file, path, O_WRONLY, fault);
    if (status == QM_OK)
        status = transfer(&(struct copier){.care = care, .syncs = true}, NULL, &file,
                          scan.end_offset, fault);
    disk_close(&file);
    free(path);
    return status;
}
