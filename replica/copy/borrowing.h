/* borrowing - copies another member's store into the next generation, and then switches to it.
 * Promise: until the manifest names the new generation, which is whole and synced by then, the old
 *          one is untouched. Consensus is paused meanwhile, so the journal that is given up holds
 *          nothing that the group counts on and the copy lacks. */
#ifndef REPLICA_COPY_BORROWING_H
#define REPLICA_COPY_BORROWING_H

#include "replica/member.h"

/* Does nothing if one is under way, or has just failed. */
void borrowing_begin(struct fellow *lender);
bool borrowing_on_frame(struct fellow *lender, const struct frame *frame);

/* Gives up, if it is from this fellow. */
void borrowing_lose(struct fellow *fellow);

uint64_t borrowing_bytes(const struct borrowing *borrowing);

/* Removes the generation before the current one, and an unfinished one after it. */
QM_MUST_USE qm_status borrowing_clear_up(const struct qmgr *qmgr, struct fault *fault);

#endif
