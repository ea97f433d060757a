/* shelf - the journal's folder: which segments are in use, and the spare files for the next ones.
 * Threads: any, so that blanking and recycling need not hold up the writer. */
#ifndef JOURNAL_SHELF_H
#define JOURNAL_SHELF_H

#include "journal/segment.h"

struct shelf;

QM_MUST_USE qm_status shelf_open(const char *folder, size_t segment_bytes, struct shelf **out,
                                 struct fault *fault);
void shelf_free(struct shelf *shelf);

size_t shelf_segment_count(struct shelf *shelf);
uint64_t shelf_first_index(struct shelf *shelf, size_t position);

/* These two give the first index of a segment: of the one that holds an entry, or 0 if that is
 * gone; and of the oldest among the last `count`. */
uint64_t shelf_segment_holding(struct shelf *shelf, uint64_t index);
uint64_t shelf_start_of_last(struct shelf *shelf, size_t count);

/* Makes a spare file if there is none. */
bool shelf_needs_stock(struct shelf *shelf);
QM_MUST_USE qm_status shelf_stock(struct shelf *shelf, struct fault *fault);

QM_MUST_USE qm_status shelf_begin_segment(struct shelf *shelf, struct segment *segment,
                                          uint64_t first_index, const uint8_t owner[UUID_BYTES],
                                          struct fault *fault);

/* Recycles the segments that hold nothing after `index`. The last one always stays. */
QM_MUST_USE qm_status shelf_trim(struct shelf *shelf, uint64_t index, struct fault *fault);

/* From now on trimming leaves every entry after `index`. */
void shelf_pin(struct shelf *shelf, uint64_t index);

/* Only for the writer. */
QM_MUST_USE qm_status shelf_remove_last(struct shelf *shelf, struct fault *fault);

/* Gives back the space of all spare files but one. */
void shelf_shed(struct shelf *shelf);

#endif
