/* image - the queue manager's state as the store's index holds it, and the way back from there.
 * Keys sort in the order that loading needs:
 *   1                                 the summary below
 *   2, table, key                     a table record
 *   3, queue id, priority, number     a run: which messages it has, and the id of its content
 *   4                                 the open units of work, as records */
#ifndef QMGR_STATE_REPLAY_IMAGE_H
#define QMGR_STATE_REPLAY_IMAGE_H

#include "base/memory.h"
#include "qmgr/queue/run.h"
#include "qmgr/state/replay/apply.h"
#include "qmgr/state/table.h"

struct summary {
    uint8_t uuid[UUID_BYTES];
    uint64_t index; /* The last journal entry that the image reflects. */
    uint64_t last_content_id;
    uint64_t highest_number; /* Of any message that has been journalled. */
};

/* Each adds to a list of changes for store_commit(). */
void image_set_summary(struct writer *changes, const struct summary *summary);
void image_set_record(void *changes, const char *table, struct span key, const struct span *value);
void image_set_run(struct writer *changes, const struct run *run);
void image_erase_run(struct writer *changes, const struct run *run);
void image_set_units(struct writer *changes, const struct qmgr *qmgr);

/* Reads no message. */
QM_MUST_USE qm_status image_load(struct applier *applier, struct summary *summary,
                                 struct fault *fault);

/* What an item of the index says, for tools that read it without loading it. 0 for what it lacks.
 */
struct image_glimpse {
    uint64_t journal_index;
    uint64_t content_id;
    char table[TABLE_NAME_BYTES];
};
struct image_glimpse image_glimpse(struct span key_bytes, struct span value_bytes);

#endif
