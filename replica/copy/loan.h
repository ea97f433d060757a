/* loan - sends this member's store to one that cannot catch up from the journal.
 * The gate is held only while the files are opened: volumes never change, and an open one outlives
 * its removal; the index and its log, which are small, are copied. So checkpoints go on meanwhile.
 * The borrower asks for each piece, which bounds the memory at both ends.
 *   PEER_PIECE   file name (text), offset (number), whether it ends the file (1), bytes to the end
 *   PEER_LENT    the queue manager's UUID (16), the lender's term (number), the store's base */
#ifndef REPLICA_COPY_LOAN_H
#define REPLICA_COPY_LOAN_H

#include "replica/member.h"

bool loan_is_store_file(const char *name);

bool loan_on_borrow(struct fellow *fellow, const struct frame *frame);
bool loan_on_more(struct fellow *fellow, const struct frame *frame);
void loan_end(struct fellow *fellow);

#endif
