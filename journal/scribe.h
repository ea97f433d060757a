/* scribe - the journal thread. It writes what it has been given, then reports to the core. */
#ifndef JOURNAL_SCRIBE_H
#define JOURNAL_SCRIBE_H

#include "base/blob.h"
#include "base/memory.h"
#include "base/thread/loop.h"
#include "journal/journal.h"

/* Commits come back to back if each is asked for within this time of the last one's end. Only then
 * do the core and the scribe spin for each other, so that light traffic costs nothing extra. */
enum { BACK_TO_BACK_US = 300 };

/* Entries, and for each the blob that holds its records, or NULL if they came from malloc. */
struct batch {
    ARRAY(struct entry) entries;
    ARRAY(struct blob *) homes;
};

struct scribe_report {
    uint64_t synced_index;
    uint64_t used_bytes;
    uint64_t entry_count; /* Written since the start, replaced ones included. */
    size_t record_bytes;  /* Written since the last report. */
    bool wants_spare;
    int64_t write_us; /* That the last write took. */
};

typedef void scribe_listener(void *context, const struct scribe_report *report);

void batch_add(struct batch *batch, const struct entry *entry, struct blob *home);
void batch_add_copy(struct batch *batch, const struct entry *entry); /* In a blob of its own. */
size_t batch_clear(struct batch *batch); /* Returns how many bytes of records it held. */
void batch_free(struct batch *batch);

struct scribe *scribe_start(struct journal *journal, struct loop *core, scribe_listener *written,
                            void *context);

/* Takes the entries, and leaves the batch empty. One whose index is not the next replaces all
 * from that index on. */
void scribe_submit(struct scribe *scribe, struct batch *batch, bool may_spin);

/* Closes the journal. The core's loop must not run afterwards. */
void scribe_free(struct scribe *scribe);

#endif
