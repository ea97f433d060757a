/* shipping - sends missives. libraft counts the entries in flight and not their bytes, and expects
 * them at hand; so those that it asks for are owed, and go in frames of bounded size as the link
 * and the disk allow. */
#ifndef REPLICA_SHIPPING_H
#define REPLICA_SHIPPING_H

#include "replica/member.h"

void shipping_send(void *replica, uint64_t id, const struct missive *missive);
void shipping_go_on(struct fellow *fellow);

/* For a new link: nothing is owed. */
void shipping_reset(struct fellow *fellow);

#endif
