/* logbook - the journal, seen as the Raft log: the term of each entry after the base, the rosters
 * among them, and the latest entries themselves. Older ones are read back by a worker.
 * Threads: the core. */
#ifndef REPLICA_LOG_LOGBOOK_H
#define REPLICA_LOG_LOGBOOK_H

#include "journal/excerpt.h"
#include "qmgr/qmgr.h"
#include "replica/log/papers.h"

struct term_start {
    uint64_t index, term;
};

struct dated_roster {
    uint64_t index;
    struct roster roster;
};

/* Lasts until the logbook is next changed or read. */
struct page {
    struct entry entry;
    struct blob *home;
};

/* Others may read the first four. */
struct logbook {
    struct qmgr *qmgr;
    struct base base;
    uint64_t last_index;
    uint64_t synced_index;

    ARRAY(struct term_start) terms;
    ARRAY(struct dated_roster) rosters;
    ARRAY(struct page) recent; /* From `recent_start` on; the last is that of `last_index`. */
    size_t recent_start, recent_bytes;
    uint64_t stored_count; /* Entries given to the scribe. */
    uint64_t stale_count;  /* Until it has written more than this, it reports replaced ones. */
    uint64_t cut_count;
};

/* One reader's window on the older entries. It must outlive the pool. */
struct bookmark {
    struct logbook *logbook;
    void (*ready)(struct bookmark *bookmark);
    bool is_reading;
    uint64_t cut_count;
    struct job job;
    uint64_t first_index, last_index;
    struct excerpt excerpt;
    qm_status status;
    struct fault fault;
};

/* Gives the journal, for the queue manager to take over. */
QM_MUST_USE qm_status logbook_open(struct logbook *logbook, struct qmgr *qmgr,
                                   struct journal **journal, struct fault *fault);
void logbook_free(struct logbook *logbook);

/* 0 for an index before the base or after the end. */
uint64_t logbook_term(const struct logbook *logbook, uint64_t index);

/* The roster in force at an index that is not before the base. */
const struct roster *logbook_roster(const struct logbook *logbook, uint64_t index,
                                    uint64_t *roster_index);
struct base logbook_base_at(const struct logbook *logbook, uint64_t index);

/* Copies entries in, in place of any from the first one's index on, and has them written. */
void logbook_store(struct logbook *logbook, const struct entry *entries, size_t count);

/* Returns whether `synced_index` has risen. */
bool logbook_note_written(struct logbook *logbook, const struct scribe_report *report);

/* Lets entries up to `index` leave memory, if there are many. */
void logbook_shed(struct logbook *logbook, uint64_t index);

/* Lets the journal be trimmed up to a base that has been saved. */
void logbook_rebase(struct logbook *logbook, const struct base *base);

/* For an index after the base. If it gives false, the bookmark's `ready` is called later. */
bool logbook_read(struct bookmark *bookmark, uint64_t index, struct page *page);
void bookmark_free(struct bookmark *bookmark);

#endif
