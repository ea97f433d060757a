/* store - Berkeley DB, behind the journal. It knows bytes, not queues.
 * The index is small keyed records, changed all at once by store_commit(). Contents are large,
 * numbered and written once, in small steps; they mean nothing until the index names them.
 * Scratch contents are never synced, and are gone when the store is next opened.
 * Threads: one writer; any thread may read contents meanwhile.
 * Failure: after a failed write the store may only be closed. */
#ifndef QMGR_STORE_STORE_H
#define QMGR_STORE_STORE_H

#include "base/rope.h"

struct store;

enum store_area { STORE_DURABLE, STORE_SCRATCH, STORE_AREA_COUNT };

typedef qm_status store_visitor(void *context, struct span key, struct span value,
                                struct fault *fault);

QM_MUST_USE qm_status store_open(const char *folder, bool create, struct store **out,
                                 struct fault *fault);
void store_close(struct store *store);

/* For a copy only: frees its memory even after a bad page, at the risk of writing to it. */
void store_close_damaged(struct store *store);

/* Visits the index in the order of its keys. */
QM_MUST_USE qm_status store_each(struct store *store, store_visitor *visit, void *context,
                                 struct fault *fault);

/* The same, straight from the file of a store that is not open. It may lack the last commit. */
QM_MUST_USE qm_status store_peek(const char *folder, store_visitor *visit, void *context,
                                 struct fault *fault);

/* These two build the list of changes for store_commit(). */
void store_change_set(struct writer *changes, struct span key, struct span value);
void store_change_erase(struct writer *changes, struct span key);

/* On return the changes, and all earlier contents, no longer depend on Berkeley DB's own log. */
QM_MUST_USE qm_status store_commit(struct store *store, struct span changes, struct fault *fault);

QM_MUST_USE qm_status store_write_content(struct store *store, enum store_area area, uint64_t id,
                                          const struct rope *content, struct fault *fault);
QM_MUST_USE qm_status store_read_content(struct store *store, enum store_area area, uint64_t id,
                                         struct blob **out, struct fault *fault);

/* Content that is not there is no error. */
QM_MUST_USE qm_status store_remove_content(struct store *store, enum store_area area, uint64_t id,
                                           struct fault *fault);

/* Shrinks the files of contents that are nearly empty. A survey also measures the idle space in
 * the others, which reads a page of every content. */
QM_MUST_USE qm_status store_tidy(struct store *store, bool surveys, struct fault *fault);

/* For any thread: the room that was found inside the files, less what was written since. */
uint64_t store_idle_bytes(const struct store *store);

/* For any thread. With little space free, the store keeps its log short. */
void store_note_free_space(struct store *store, uint64_t bytes);

/* The highest id in the durable area, or 0. */
QM_MUST_USE qm_status store_last_content(struct store *store, uint64_t *id, struct fault *fault);

#endif
