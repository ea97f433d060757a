/* journal - the write-ahead log: numbered entries in a row of segments.
 * Promise:   entries survive power loss once journal_write() has returned QM_OK. Opening cuts a
 *            torn tail, keeping its bytes in a file, and refuses any other gap or damage.
 * Ownership: journal_write() copies the entries.
 * Threads:   one writer at a time. The shelf may be stocked and trimmed from any other.
 * Failure:   after a failed write the journal may only be closed. */
#ifndef JOURNAL_JOURNAL_H
#define JOURNAL_JOURNAL_H

#include "journal/scan.h"
#include "journal/shelf.h"

#define JOURNAL_SEGMENT_BYTES (16 * MIB)

struct journal;

struct journal_options {
    const char *folder;
    const uint8_t *owner; /* The queue manager's UUID. */
    size_t segment_bytes; /* For new segments: whole blocks, with room for the largest entry. */
};

QM_MUST_USE qm_status journal_create(const struct journal_options *options, struct fault *fault);

/* One whose first entry will be `first_index`, rather than 1. */
QM_MUST_USE qm_status journal_create_at(const struct journal_options *options, uint64_t first_index,
                                        struct fault *fault);

/* Shows `visit` every entry from `from_index` on, which the journal must reach back to. */
QM_MUST_USE qm_status journal_open(const struct journal_options *options, uint64_t from_index,
                                   entry_visitor *visit, void *context, struct journal **out,
                                   struct fault *fault);
void journal_close(struct journal *journal);

/* The entries' indexes go on from the last one. */
QM_MUST_USE qm_status journal_write(struct journal *journal, const struct entry *entries,
                                    size_t count, struct fault *fault);

/* Drops the entries from `index` on. A crash meanwhile leaves some prefix that has all the rest. */
QM_MUST_USE qm_status journal_cut(struct journal *journal, uint64_t index, struct fault *fault);

uint64_t journal_last_index(const struct journal *journal);

/* Space that the entries replayed and written have taken, padding included. */
uint64_t journal_used_bytes(const struct journal *journal);

/* Whether the next segment will soon be needed, and has no file yet. */
bool journal_wants_spare(const struct journal *journal);
struct shelf *journal_shelf(struct journal *journal);

#endif
