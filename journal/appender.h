/* appender - the core's end of the journal, and the thread that writes for it.
 * Records gather in an open entry. Once somebody waits for them, the end of the core's turn hands
 * them to the journal thread, which writes all that arrived during its previous write. There is no
 * timer, and nothing is written until the core's loop runs.
 * Threads: the core alone. Failure: a failed write stops the daemon. */
#ifndef JOURNAL_APPENDER_H
#define JOURNAL_APPENDER_H

#include "base/blob.h"
#include "base/thread/pool.h"
#include "journal/scribe.h"

struct appender;

struct journal_progress {
    uint64_t appended_index;
    uint64_t synced_index;
    uint64_t committed_index; /* What may be revealed. On one node, whatever is synced. */
    uint64_t used_bytes;      /* As journal_used_bytes(). */
    size_t unwritten_bytes;
};

/* Lives inside its owner. Zeroed means not waiting. */
struct commit_wait {
    struct list_node node;
    uint64_t index;
    void (*committed)(struct commit_wait *wait);
};

/* Takes over the journal. `progressed` is called after each write. */
struct appender *appender_start(struct journal *journal, struct loop *core, struct pool *pool,
                                void (*progressed)(void *context), void *context);

/* Drops what is not yet written. The pool must have finished first. */
void appender_free(struct appender *appender);

/* Appends one record, made of a head and a shared tail; returns the index that completes it. */
uint64_t appender_add(struct appender *appender, struct span head, struct slice tail);

/* Ends the open entry, so that later records get later indexes; returns the last index. */
uint64_t appender_seal(struct appender *appender);

/* Has all that was appended written soon, though nobody waits for it. */
void appender_hurry(struct appender *appender);

/* Hands over at once what the end of the turn would. */
void appender_flush(struct appender *appender);

/* From now on nothing more is written. */
void appender_renounce(struct appender *appender);

/* Returns false, and never calls back, if the index is committed already. */
QM_MUST_USE bool appender_await(struct appender *appender, struct commit_wait *wait, uint64_t index,
                                void (*committed)(struct commit_wait *));
void commit_wait_cancel(struct commit_wait *wait);

const struct journal_progress *appender_progress(const struct appender *appender);
struct shelf *appender_shelf(struct appender *appender);

/* ---- With replicas ---- */

/* Stands between the appender and the disk, and decides what is committed. */
struct keeper {
    void (*take)(struct keeper *keeper, struct batch *batch); /* It must empty the batch. */
    void (*written)(struct keeper *keeper, const struct scribe_report *report);
};

/* Memory reflects the journal up to `index`, which need not be its end. */
void appender_entrust(struct appender *appender, struct keeper *keeper, uint64_t index);

/* As scribe_submit(). */
void appender_write(struct appender *appender, struct batch *batch);

/* This entry, the next, is committed. Unless it was appended here, memory has just applied it. */
void appender_commit(struct appender *appender, const struct entry *entry);

/* Appends an entry that holds no records, and hands it over at once. */
void appender_add_marker(struct appender *appender, enum entry_type type, struct span content);

bool appender_is_renounced(const struct appender *appender);

#endif
