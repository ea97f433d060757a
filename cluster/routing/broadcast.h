/* broadcast - publications on a cluster's topics.
 * Promise: one crosses once to each member that has a matching pattern, and from there goes no
 *          further. A member may send and receive them unless an authority record says otherwise.
 */
#ifndef CLUSTER_ROUTING_BROADCAST_H
#define CLUSTER_ROUTING_BROADCAST_H

#include "cluster/parts.h"

/* As in router.h and liaison.h. */
MQLONG broadcast_send(struct router *router, struct fan_out *fan_out, const char *topic,
                      const struct message *message, size_t *count);
MQLONG broadcast_receive(struct liaison *liaison, struct client *partner, struct message *message);

#endif
