/* membership - how a group forms, and how its roster changes.
 * One member founds the group, with a seat for each, and the others copy its store. A wiped member
 * has a new id, having forgotten its votes: the active one vacates its seat, gives it that seat
 * without a vote, and adds the vote once it has caught up. Each step is one roster entry. */
#ifndef REPLICA_MEMBERSHIP_H
#define REPLICA_MEMBERSHIP_H

#include "replica/member.h"

/* Refuses data that belongs to a member of another name. */
QM_MUST_USE qm_status membership_check_name(const struct replica *replica, struct fault *fault);

/* Warns of names in qm.ini that the roster lacks, as to list one does not add it. */
void membership_check_list(const struct replica *replica);

/* Takes the next step, if there is one. Founding runs the loop, so it only sets `may_found`. */
void membership_review(struct replica *replica);
void membership_found(struct replica *replica);

/* For the active member. QM_IN_USE while an earlier change has yet to commit. */
QM_MUST_USE qm_status membership_add(struct replica *replica, const char *seat,
                                     struct fault *fault);
QM_MUST_USE qm_status membership_remove(struct replica *replica, const char *name,
                                        struct fault *fault);

#endif
