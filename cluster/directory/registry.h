/* registry - keeps directories alike. A member tells its name servers of itself, and they tell it
 * of everyone. A name server is a member too, and so hears from the others that it calls.
 * Promise: news of a third party is believed only from a name server that an administrator named,
 *          and no queue manager registers on the strength of a directory's word. */
#ifndef CLUSTER_DIRECTORY_REGISTRY_H
#define CLUSTER_DIRECTORY_REGISTRY_H

#include "cluster/directory/talk.h"

/* On a talk to a name server: registers in each cluster in which it is not yet welcome. */
void registry_greet(struct talk *talk);
void registry_hear(struct talk *talk, const struct note *note);
void registry_part(struct talk *talk);

/* At a name server, once the cause of a refusal may have gone: has them register again. */
void registry_invite_refused(struct cluster *cluster);

/* Passes on a change that has been applied here. `source` may be NULL. */
void registry_spread(const struct member *member, struct span change, const struct talk *source);

/* Removes or readmits it, and tells everyone. */
void registry_set_standing(struct member *member, uint64_t standing);

/* Tells of this member afresh, and asks anew about all others. */
void registry_refresh(struct directory *directory);

/* Whether it is a name server, or is welcome at one. */
bool registry_is_in_touch(const struct directory *directory);

qm_status registry_vouch(struct liaison *liaison, const struct object *channel, const char *partner,
                         const char *fingerprint, bool *is_vouched_for, struct fault *fault);

#endif
