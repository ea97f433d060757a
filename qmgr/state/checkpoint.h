/* checkpoint - writes the store behind the journal, and so frees both journal and memory.
 * The core cuts at its last appended index N, noting what changed since the previous cut, open
 * units included. Once N has committed, the checkpoint thread writes new contents, then makes the
 * cut the store's state in one transaction, and only then trims the journal. A message that was
 * consumed before the cut never touches the store. When memory is short, a cut also moves
 * non-persistent messages to scratch space. */
#ifndef QMGR_STATE_CHECKPOINT_H
#define QMGR_STATE_CHECKPOINT_H

#include "qmgr/qmgr.h"

struct run;
struct summary;

struct checkpointer *checkpointer_new(struct qmgr *qmgr);
void checkpointer_free(struct checkpointer *checkpointer);
void checkpoint_resume(struct checkpointer *checkpointer, const struct summary *summary);

/* A persistent message of the run has changed; the run is about to be freed. */
void checkpoint_note_change(struct checkpointer *checkpointer, struct run *run);
void checkpoint_forget(struct checkpointer *checkpointer, struct run *run);

/* Sees, at the end of the turn, whether a checkpoint is due. */
void checkpoint_review(struct checkpointer *checkpointer);

/* Has a checkpoint give back the space of what has been consumed, if there can be any. That also
 * happens unasked once a drain is over. */
void checkpoint_tidy(struct checkpointer *checkpointer);

/* The most that a checkpoint may have to save, but for one long message. */
uint64_t checkpoint_most_unsaved_bytes(const struct qmgr *qmgr);

/* Whether so many more bytes in memory would send non-persistent messages to scratch space. */
bool checkpoint_would_page_out(const struct qmgr *qmgr, size_t bytes);

/* Runs the loop until the store reflects the whole journal. */
void checkpoint_finish(struct qmgr *qmgr);

uint64_t checkpoint_index(const struct qmgr *qmgr);

/* For any thread that holds the gate: the index that the store's files reflect. */
uint64_t checkpoint_stored_index(const struct qmgr *qmgr);

/* Whether journal and store are keeping up. If not, producers should wait: the task is then
 * deferred once they are, and loop_cancel_deferred() withdraws it. */
bool checkpoint_has_room(const struct qmgr *qmgr);

/* As checkpoint_has_room(), for a message of that length that is about to be put. A long message
 * may overshoot the limits, and short ones are not held up by that. */
bool checkpoint_admit(struct qmgr *qmgr, size_t bytes);
void checkpoint_await_room(struct qmgr *qmgr, struct task *task, void (*run)(struct task *));

#endif
