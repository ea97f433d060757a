/* affinity - which host each recent group of messages was sent to. The parts of a group, or the
 * segments of a message, may come through different handles, as they do at a gateway. It keeps the
 * latest groups alone, and stores nothing. */
#ifndef CLUSTER_ROUTING_AFFINITY_H
#define CLUSTER_ROUTING_AFFINITY_H

#include "base/list.h"
#include "base/map.h"
#include "message/message.h"

/* Zeroed means empty. */
struct affinities {
    struct map by_group;
    struct list by_age;
};

void affinity_note(struct affinities *affinities, const struct route *route, const MQBYTE24 group);

/* The member, or NULL. */
const char *affinity_find(const struct affinities *affinities, const char *queue,
                          const MQBYTE24 group);

void affinities_free(struct affinities *affinities);

#endif
