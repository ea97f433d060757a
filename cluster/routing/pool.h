/* pool - the hosts of one name, and whose turn it is. It is made when the name is first resolved,
 * and its hosts are gathered again whenever the cluster's generation has risen. */
#ifndef CLUSTER_ROUTING_POOL_H
#define CLUSTER_ROUTING_POOL_H

#include "cluster/parts.h"
#include "cluster/routing/choice.h"

/* As in router.h. */
struct pool_of_hosts *pool_find_queue(struct router *router, const char *name,
                                      struct object **stand_in);
struct pool_of_hosts *pool_find_qmgr(struct router *router, const char *name);
MQLONG pool_steer(struct client *client, struct path *path, enum steering steering);
MQLONG pool_rejoin_group(struct client *client, struct path *path, const MQBYTE24 group);
void pool_note_group(struct router *router, const struct path *path, const MQBYTE24 group);

enum fitness pool_best_fitness(const struct pool_of_hosts *pool);

void pools_free(struct cluster *cluster);

#endif
