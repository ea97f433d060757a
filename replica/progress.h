/* progress - moves a member's indexes along: what the queue manager appends goes to consensus, what
 * is committed goes to the queue manager, and the base follows the checkpoints. */
#ifndef REPLICA_PROGRESS_H
#define REPLICA_PROGRESS_H

#include "replica/member.h"

/* Fills in the keeper and the bookmark. */
void progress_prepare(struct replica *replica);

/* Sees, at the end of the turn, to what has been committed. */
void progress_review(struct replica *replica);
void progress_review_base(struct replica *replica);

#endif
