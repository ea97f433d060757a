#include "journal/journal.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SHORT_GROUP_BYTES (64 * KIB)
#define GROUP_MAX_BYTES (2 * MIB)

struct journal {
    char *folder;
    uint8_t owner[UUID_BYTES];
    struct shelf *shelf;
    struct segment segment; /* The last one. */
    size_t offset;          /* Where the next group goes. */
    uint64_t last_index;
    uint64_t used_bytes;
    uint8_t *group;
    size_t group_capacity;
};

qm_status journal_create(const struct journal_options *options, struct fault *fault)
{
    return journal_create_at(options, 1, fault);
}

qm_status journal_create_at(const struct journal_options *options, uint64_t first_index,
                            struct fault *fault)
{
    struct shelf *shelf = NULL;
    struct segment first = {0};
    qm_status status = disk_make_folder(options->folder, 0700, fault);
    if (status == QM_OK)
        status = shelf_open(options->folder, options->segment_bytes, &shelf, fault);
    if (status == QM_OK)
        status = shelf_begin_segment(shelf, &first, first_index, options->owner, fault);
    segment_close(&first);
    shelf_free(shelf);
    return status;
}

/* Nothing in a torn write can be trusted to say where it ends, so this takes the most that it could
 * have been. It is wiped, or a later entry with the same index could revive pieces of it. */
static qm_status set_tail_aside(struct journal *journal, const struct scan *scan,
                                struct fault *fault)
{
    size_t start = scan->end_offset / BLOCK_BYTES * BLOCK_BYTES;
    size_t wipe_start = block_ceiling(scan->end_offset);
    size_t end = QM_MIN(wipe_start + GROUP_MAX_BYTES, journal->segment.size_bytes);
    uint8_t *blocks = blocks_new(end - start);
    char *path = memory_format("%s/torn-%" PRIu64 "-%" PRId64, journal->folder, scan->next_index,
                               clock_wall_ms());
    qm_status status = disk_read(&journal->segment.file, blocks, end - start, start, fault);
    if (status == QM_OK)
        status = disk_replace_file(path, span_of(blocks, end - start), 0600, fault);
    memset(blocks, 0, end - start);
    if (status == QM_OK && end > wipe_start)
        status =
            segment_write(&journal->segment, span_of(blocks, end - wipe_start), wipe_start, fault);
    if (status == QM_OK)
        log_warning("journal", "cut an unfinished write from %s at offset %zu; its bytes are in %s",
                    journal->segment.file.path, scan->end_offset, path);
    free(path);
    free(blocks);
    return status;
}

/* After a crash in mid-rollover: without this entry, losing the next segment would go unnoticed. */
static qm_status finish_roll_over(struct journal *journal, const struct scan *scan,
                                  struct fault *fault)
{
    struct entry end = {.index = scan->next_index, .type = ENTRY_END_OF_SEGMENT};
    uint8_t *block = blocks_new(BLOCK_BYTES);
    entry_encode(&end, end.index - 1, journal->segment.salt, block);
    qm_status status = segment_write(&journal->segment, span_of(block, BLOCK_BYTES),
                                     block_ceiling(scan->end_offset), fault);
    free(block);
    return status;
}

static qm_status check_scan(struct journal *journal, const struct scan *scan, size_t position,
                            struct fault *fault)
{
    const char *path = journal->segment.file.path;
    bool is_last = position + 1 == shelf_segment_count(journal->shelf);
    bool joins_next =
        !is_last && shelf_first_index(journal->shelf, position + 1) == scan->next_index;
    if (joins_next)
        return scan->verdict == SCAN_SEGMENT_FULL ? QM_OK : finish_roll_over(journal, scan, fault);
    if (scan->verdict == SCAN_SEGMENT_FULL)
        return fault_set(fault, QM_DAMAGED, "%s/%016" PRIx64 ".segment is missing", journal->folder,
                         scan->next_index);
    if (scan->verdict == SCAN_DAMAGE || !is_last)
        return fault_set(fault, QM_DAMAGED, "%s is damaged after offset %zu, at entry %" PRIu64,
                         path, scan->end_offset, scan->next_index);
    return QM_OK;
}

static qm_status find_start(struct journal *journal, uint64_t from_index, size_t *position,
                            struct fault *fault)
{
    for (*position = shelf_segment_count(journal->shelf); (*position)-- > 0;)
        if (shelf_first_index(journal->shelf, *position) <= from_index)
            return QM_OK;
    return fault_set(fault, QM_DAMAGED,
                     "the segment that holds entry %" PRIu64 " is missing from %s", from_index,
                     journal->folder);
}

static qm_status replay(struct journal *journal, uint64_t from_index, entry_visitor *visit,
                        void *context, struct scan *scan, struct fault *fault)
{
    size_t position;
    qm_status status = find_start(journal, from_index, &position, fault);
    for (; status == QM_OK && position < shelf_segment_count(journal->shelf); position++) {
        segment_close(&journal->segment);
        status = segment_open(&journal->segment, journal->folder,
                              shelf_first_index(journal->shelf, position), journal->owner, fault);
        /* What a killed daemon wrote may be only in the page cache, yet will be revealed. */
        if (status == QM_OK)
            status = disk_sync(&journal->segment.file, fault);
        if (status == QM_OK)
            status = scan_segment(&journal->segment, from_index, visit, context, scan, fault);
        if (status == QM_OK)
            status = check_scan(journal, scan, position, fault);
        if (status == QM_OK && scan->next_index > from_index)
            journal->used_bytes += scan->end_offset;
    }
    if (status == QM_OK && scan->next_index < from_index)
        status = fault_set(fault, QM_DAMAGED,
                           "%s is damaged after offset %zu: it ends before entry %" PRIu64
                           ", which the store has seen",
                           journal->segment.file.path, scan->end_offset, from_index - 1);
    return status;
}

qm_status journal_open(const struct journal_options *options, uint64_t from_index,
                       entry_visitor *visit, void *context, struct journal **out,
                       struct fault *fault)
{
    struct journal *journal = NEW(struct journal);
    journal->folder = memory_text(options->folder);
    memcpy(journal->owner, options->owner, UUID_BYTES);
    struct scan scan = {0};
    qm_status status = shelf_open(options->folder, options->segment_bytes, &journal->shelf, fault);
    if (status == QM_OK)
        status = replay(journal, from_index, visit, context, &scan, fault);
    if (status == QM_OK && scan.verdict == SCAN_TORN_TAIL)
        status = set_tail_aside(journal, &scan, fault);
    if (status == QM_OK)
        status = disk_sync_folder(journal->folder, fault);
    if (status != QM_OK) {
        journal_close(journal);
        return status;
    }
    journal->last_index = scan.next_index - 1;
    journal->offset = block_ceiling(scan.end_offset);
    *out = journal;
    return QM_OK;
}

void journal_close(struct journal *journal)
{
    if (journal == NULL)
        return;
    segment_close(&journal->segment);
    shelf_free(journal->shelf);
    free(journal->group);
    free(journal->folder);
    free(journal);
}

/* A long write is a fifth quicker from one huge page, which the disk takes as a single piece. */
static void enlarge_group(struct journal *journal, size_t bytes)
{
    free(journal->group);
    journal->group_capacity = bytes <= SHORT_GROUP_BYTES ? SHORT_GROUP_BYTES : GROUP_MAX_BYTES;
    journal->group = aligned_alloc(journal->group_capacity, journal->group_capacity);
    if (journal->group == NULL)
        qm_fatal("out of memory for the journal");
    if (journal->group_capacity == GROUP_MAX_BYTES)
        madvise(journal->group, GROUP_MAX_BYTES, MADV_HUGEPAGE);
}

static qm_status write_group(struct journal *journal, const struct entry *entries, size_t count,
                             size_t bytes, struct fault *fault)
{
    size_t padded_bytes = block_ceiling(bytes);
    if (padded_bytes > journal->group_capacity)
        enlarge_group(journal, padded_bytes);
    uint8_t *next = journal->group;
    for (size_t i = 0; i < count; i++) {
        QM_ASSERT(entries[i].index == journal->last_index + 1 + i);
        entry_encode(&entries[i], journal->last_index, journal->segment.salt, next);
        next += ENTRY_HEADER_BYTES + entries[i].records.length;
    }
    memset(next, 0, padded_bytes - bytes);
    qm_status status = segment_write(&journal->segment, span_of(journal->group, padded_bytes),
                                     journal->offset, fault);
    journal->offset += padded_bytes;
    journal->used_bytes += padded_bytes;
    return status;
}

/* The new segment exists before the old one points to it, and is used only after. */
static qm_status roll_over(struct journal *journal, struct fault *fault)
{
    struct entry end = {.index = journal->last_index + 1, .type = ENTRY_END_OF_SEGMENT};
    struct segment next = {0};
    QM_ASSERT(end.index > journal->segment.first_index);
    qm_status status = shelf_begin_segment(journal->shelf, &next, end.index, journal->owner, fault);
    if (status == QM_OK)
        status = write_group(journal, &end, 1, ENTRY_HEADER_BYTES, fault);
    segment_close(&journal->segment);
    journal->segment = next;
    journal->offset = BLOCK_BYTES;
    return status;
}

/* The last block is kept for the entry that ends the segment. */
static size_t count_fitting(const struct journal *journal, const struct entry *entries,
                            size_t count, size_t *bytes)
{
    size_t room = journal->segment.size_bytes - BLOCK_BYTES - journal->offset;
    room = QM_MIN(room, GROUP_MAX_BYTES);
    size_t fitting = 0;
    for (*bytes = 0; fitting < count; fitting++) {
        QM_ASSERT(entries[fitting].records.length <= ENTRY_MAX_BYTES);
        size_t entry_bytes = ENTRY_HEADER_BYTES + entries[fitting].records.length;
        if (*bytes + entry_bytes > room)
            break;
        *bytes += entry_bytes;
    }
    return fitting;
}

qm_status journal_write(struct journal *journal, const struct entry *entries, size_t count,
                        struct fault *fault)
{
    while (count > 0) {
        size_t bytes;
        size_t fitting = count_fitting(journal, entries, count, &bytes);
        qm_status status = fitting == 0 ? roll_over(journal, fault)
                                        : write_group(journal, entries, fitting, bytes, fault);
        if (status != QM_OK)
            return status;
        journal->last_index += fitting;
        entries += fitting;
        count -= fitting;
    }
    return QM_OK;
}

static qm_status stop_at(void *index, const struct entry *entry, struct fault *fault)
{
    (void)fault;
    return entry->index < *(uint64_t *)index ? QM_OK : QM_NOT_FOUND;
}

/* Leaves the segment open, as the one to write, with nothing from `index` on. */
static qm_status shorten(struct journal *journal, uint64_t first_index, uint64_t index,
                         struct fault *fault)
{
    struct segment *segment = &journal->segment;
    struct scan scan = {0};
    segment_close(segment);
    qm_status status = segment_open(segment, journal->folder, first_index, journal->owner, fault);
    if (status == QM_OK)
        status = scan_segment(segment, index, stop_at, &index, &scan, fault);
    if (status != QM_OK && status != QM_NOT_FOUND)
        return status;
    if (scan.next_index != index)
        return fault_set(fault, QM_DAMAGED, "%s is damaged after offset %zu", segment->file.path,
                         scan.end_offset);
    journal->offset = block_ceiling(scan.end_offset);
    journal->last_index = index - 1;
    return segment_keep_prefix(segment, journal->folder, scan.end_offset, fault);
}

/* A segment goes only once the one before it no longer says that it must exist. */
qm_status journal_cut(struct journal *journal, uint64_t index, struct fault *fault)
{
    qm_status status = QM_OK;
    while (status == QM_OK && journal->segment.first_index > index) {
        uint64_t first_index = journal->segment.first_index;
        status = shorten(journal, shelf_segment_holding(journal->shelf, first_index - 1),
                         first_index, fault);
        if (status == QM_OK)
            status = shelf_remove_last(journal->shelf, fault);
    }
    return status == QM_OK ? shorten(journal, journal->segment.first_index, index, fault) : status;
}

uint64_t journal_last_index(const struct journal *journal)
{
    return journal->last_index;
}

uint64_t journal_used_bytes(const struct journal *journal)
{
    return journal->used_bytes;
}

bool journal_wants_spare(const struct journal *journal)
{
    return journal->offset > journal->segment.size_bytes / 4 && shelf_needs_stock(journal->shelf);
}

struct shelf *journal_shelf(struct journal *journal)
{
    return journal->shelf;
}
