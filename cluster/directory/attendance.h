/* attendance - which members are connected to a name server. It is a hint about those that there is
 * no channel to, and is never stored. A name server tells only what it sees for itself. */
#ifndef CLUSTER_DIRECTORY_ATTENDANCE_H
#define CLUSTER_DIRECTORY_ATTENDANCE_H

#include "cluster/directory/talk.h"

/* At a name server. A review follows when one of the member's registrations has begun or ended. */
void attendance_send_all(struct talk *talk, const struct directory *directory);
void attendance_review(struct member *member);

/* At the others. */
void attendance_hear(struct directory *directory, const struct note *note);
void attendance_forget(struct directory *directory);

void attendance_set(struct member *member, enum attendance attendance); /* It may be NULL. */

#endif
