#include "journal/scan.h"

#include <stdlib.h>

#define WINDOW_BYTES (2 * MIB)

/* A view of part of the file that slides forwards, so that a scan needs little memory. */
struct window {
    const struct segment *segment;
    uint8_t *bytes;
    size_t start, end;
};

struct sighting {
    struct entry entry;
    uint64_t synced_index;
    bool intact;
    bool is_blank; /* Up to the next block. */
    size_t end_offset;
};

static qm_status look_at(struct window *window, size_t offset, struct sighting *sighting,
                         struct fault *fault)
{
    size_t size = window->segment->size_bytes;
    size_t needed_end = QM_MIN(size, offset + ENTRY_HEADER_BYTES + ENTRY_MAX_BYTES);
    *sighting = (struct sighting){.is_blank = true};
    if (offset >= size)
        return QM_OK;
    if (offset < window->start || needed_end > window->end) {
        window->start = offset / BLOCK_BYTES * BLOCK_BYTES;
        window->end = QM_MIN(size, window->start + WINDOW_BYTES);
        qm_status status = disk_read(&window->segment->file, window->bytes,
                                     window->end - window->start, window->start, fault);
        if (status != QM_OK)
            return status;
    }
    struct span rest = span_of(window->bytes + (offset - window->start), window->end - offset);
    sighting->intact =
        entry_decode(rest, window->segment->salt, &sighting->entry, &sighting->synced_index);
    sighting->is_blank = span_is_zero(span_of(rest.bytes, block_ceiling(offset) - offset));
    sighting->end_offset = offset + ENTRY_HEADER_BYTES + sighting->entry.records.length;
    return QM_OK;
}

static bool is_next(const struct sighting *sighting, const struct scan *scan)
{
    return sighting->intact && sighting->entry.index == scan->next_index;
}

/* Padding is zeros, and what a recycled segment held before has lower indexes. */
static bool is_trace_of_next(const struct sighting *sighting, const struct scan *scan)
{
    return !sighting->is_blank || sighting->entry.index == scan->next_index ||
           (sighting->entry.type != 0 && sighting->synced_index + 1 == scan->next_index);
}

/* The next entry follows the last at once or, if it began a new group, on the next block. */
static qm_status find_next(struct window *window, struct scan *scan, struct sighting *sighting,
                           struct fault *fault)
{
    size_t offsets[] = {scan->end_offset, block_ceiling(scan->end_offset)};
    scan->verdict = SCAN_CLEAN_END;
    for (size_t i = 0; i < QM_COUNT(offsets); i++) {
        qm_status status = look_at(window, offsets[i], sighting, fault);
        if (status != QM_OK || is_next(sighting, scan))
            return status;
        if (is_trace_of_next(sighting, scan))
            scan->verdict = SCAN_TORN_TAIL;
    }
    return QM_OK;
}

/* Every group starts on a block, so looking at each block finds all the groups that follow. */
static qm_status judge_end(struct window *window, struct scan *scan, struct fault *fault)
{
    for (size_t offset = block_ceiling(scan->end_offset); offset < window->segment->size_bytes;
         offset += BLOCK_BYTES) {
        struct sighting sighting;
        qm_status status = look_at(window, offset, &sighting, fault);
        if (status != QM_OK)
            return status;
        if (sighting.intact && sighting.synced_index >= scan->next_index) {
            scan->verdict = SCAN_DAMAGE;
            return QM_OK;
        }
        if (sighting.intact)
            scan->verdict = SCAN_TORN_TAIL;
    }
    return QM_OK;
}

static qm_status visit_entries(struct window *window, uint64_t from_index, entry_visitor *visit,
                               void *context, struct scan *scan, struct fault *fault)
{
    for (;;) {
        struct sighting sighting;
        qm_status status = find_next(window, scan, &sighting, fault);
        if (status != QM_OK)
            return status;
        if (!is_next(&sighting, scan))
            return judge_end(window, scan, fault);
        if (sighting.entry.type == ENTRY_END_OF_SEGMENT) {
            scan->verdict = SCAN_SEGMENT_FULL;
            return QM_OK;
        }
        if (sighting.entry.index >= from_index)
            status = visit(context, &sighting.entry, fault);
        if (status != QM_OK)
            return status;
        scan->next_index++;
        scan->end_offset = sighting.end_offset;
    }
}

qm_status scan_segment(const struct segment *segment, uint64_t from_index, entry_visitor *visit,
                       void *context, struct scan *scan, struct fault *fault)
{
    *scan = (struct scan){.next_index = segment->first_index, .end_offset = BLOCK_BYTES};
    return scan_resume(segment, from_index, visit, context, scan, fault);
}

qm_status scan_skip_damage(const struct segment *segment, struct scan *scan, struct fault *fault)
{
    struct window window = {.segment = segment, .bytes = blocks_new(WINDOW_BYTES)};
    qm_status status = QM_OK;
    for (; status == QM_OK && scan->end_offset < segment->size_bytes; scan->end_offset++) {
        struct sighting sighting;
        status = look_at(&window, scan->end_offset, &sighting, fault);
        if (sighting.intact && sighting.entry.index >= scan->next_index) {
            scan->next_index = sighting.entry.index;
            break;
        }
        size_t blank_bytes = block_ceiling(scan->end_offset) - scan->end_offset;
        if (sighting.is_blank && blank_bytes > ENTRY_HEADER_BYTES)
            scan->end_offset += blank_bytes - ENTRY_HEADER_BYTES;
    }
    free(window.bytes);
    return status;
}

qm_status scan_resume(const struct segment *segment, uint64_t from_index, entry_visitor *visit,
                      void *context, struct scan *scan, struct fault *fault)
{
    struct window window = {.segment = segment, .bytes = blocks_new(WINDOW_BYTES)};
    qm_status status = visit_entries(&window, from_index, visit, context, scan, fault);
    free(window.bytes);
    return status;
}
