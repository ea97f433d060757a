/* store - Berkeley DB, behind the journal. It knows bytes, not queues.
 * The index is small keyed records, whose keys must not begin with a zero. Contents are large,
 * numbered and written once; each may have a small label, which can be had without reading it.
 * All changes to both take effect together, at store_commit().
 * Scratch contents are gone when the store is next opened.
 * Threads: one writer; any thread may read contents meanwhile.
 * Failure: after a failed write the store may only be closed. */
#ifndef QMGR_STORE_STORE_H
#define QMGR_STORE_STORE_H

#include "base/rope.h"

struct store;

enum store_area { STORE_DURABLE, STORE_SCRATCH, STORE_AREA_COUNT };

typedef qm_status store_visitor(void *context, struct span key, struct span value,
                                struct fault *fault);
typedef void label_visitor(void *context, uint64_t id, struct span label);

QM_MUST_USE qm_status store_open(const char *folder, bool create, struct store **out,
                                 struct fault *fault);
void store_close(struct store *store);

/* Fails, naming it, if a file of contents is missing or cut short. */
QM_MUST_USE qm_status store_require_contents(struct store *store, struct fault *fault);

/* Removes the files that an earlier process left unlisted. It must come before the first write. */
QM_MUST_USE qm_status store_remove_strays(struct store *store, struct fault *fault);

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

/* Ids are above zero, and rise from call to call. A content is never empty. */
QM_MUST_USE qm_status store_write_content(struct store *store, enum store_area area, uint64_t id,
                                          const struct rope *content, struct span label,
                                          struct fault *fault);
QM_MUST_USE qm_status store_read_content(struct store *store, enum store_area area, uint64_t id,
                                         struct blob **out, struct fault *fault);

/* Of durable contents. Labels that are damaged are passed over. */
void store_each_label(struct store *store, label_visitor *visit, void *context);

/* Fails for the first file whose labels are damaged. */
QM_MUST_USE qm_status store_check_labels(struct store *store, struct fault *fault);

/* Content that is not there is no error. */
void store_remove_content(struct store *store, enum store_area area, uint64_t id);

/* Just after a commit: does a bounded part of the work of rewriting sparse files. Unless it is
 * eager, it leaves those that are still being emptied. */
QM_MUST_USE qm_status store_tidy(struct store *store, bool is_eager, bool *has_more,
                                 struct fault *fault);

#endif
