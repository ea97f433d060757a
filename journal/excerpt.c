#include "journal/excerpt.h"

#include <inttypes.h>

#define EXCERPT_BYTES MIB
#define ENOUGH QM_TOO_BIG /* Ends the scan, which then stands at the last entry that was taken. */

struct gathering {
    struct batch *batch;
    uint64_t last_index;
    size_t bytes;
};

static qm_status gather(void *context, const struct entry *entry, struct fault *fault)
{
    (void)fault;
    struct gathering *gathering = context;
    batch_add_copy(gathering->batch, entry);
    gathering->bytes += ENTRY_HEADER_BYTES + entry->records.length;
    return entry->index == gathering->last_index || gathering->bytes >= EXCERPT_BYTES ? ENOUGH
                                                                                      : QM_OK;
}

qm_status excerpt_read(struct excerpt *excerpt, const struct journal_options *options,
                       struct shelf *shelf, uint64_t first_index, uint64_t last_index,
                       struct fault *fault)
{
    uint64_t segment_index = shelf_segment_holding(shelf, first_index);
    if (segment_index != excerpt->segment_index || first_index < excerpt->scan.next_index)
        excerpt->scan = (struct scan){.next_index = segment_index, .end_offset = BLOCK_BYTES};
    excerpt->segment_index = segment_index;
    batch_clear(&excerpt->batch);

    struct gathering gathering = {.batch = &excerpt->batch, .last_index = last_index};
    struct segment segment;
    qm_status status =
        segment_open(&segment, options->folder, segment_index, options->owner, fault);
    if (status == QM_OK)
        status = scan_resume(&segment, first_index, gather, &gathering, &excerpt->scan, fault);
    if (status == QM_OK && excerpt->batch.entries.count == 0)
        status = fault_set(fault, QM_DAMAGED, "%s is damaged after offset %zu, at entry %" PRIu64,
                           segment.file.path, excerpt->scan.end_offset, excerpt->scan.next_index);
    segment_close(&segment);
    return status == ENOUGH ? QM_OK : status;
}
