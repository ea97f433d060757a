/* way - a cluster sender, and how it fares. One to a member is defined after that member's CLUSRCVR
 * when it is first needed, follows its changes, and goes once it has gone and nothing waits. */
#ifndef CLUSTER_ROUTING_WAY_H
#define CLUSTER_ROUTING_WAY_H

#include "cluster/parts.h"
#include "cluster/routing/choice.h"
#include "cluster/routing/mover.h"
#include "mta/channel.h"

struct way {
    struct cluster *cluster;
    char channel[CHANNEL_NAME_BYTES];
    char member[NAME_BYTES]; /* Blank until a name server has first answered. */
    struct talk *talk;       /* While it is connected. */
    bool is_called_for;      /* It is to connect, though no message waits. */

    enum fitness fitness;     /* UNHEARD while it is idle, or has just begun to connect. */
    enum channel_state state; /* As last seen, */
    int64_t since_ms;         /* and since when it has been so without moving a batch. */
    uint64_t batches;
    enum attendance attendance; /* The member's, as last seen. */
    struct mover mover;
};

void ways_adopt(struct cluster *cluster); /* The cluster senders that have none yet. */
void ways_free(struct cluster *cluster);

/* Follows the directory. */
void ways_update(struct cluster *cluster);

/* Starts those that are needed, judges each, and moves messages off those that are stuck. */
void ways_tend(struct cluster *cluster);

struct way *way_find(const struct cluster *cluster, const char *channel); /* Or NULL. */

/* Whether a channel of its name leads elsewhere from here. */
bool receiver_is_taken(const struct listing *receiver);

/* How one of a member's receivers can be reached. If its name is taken, it is down. */
enum fitness receiver_fitness(const struct listing *receiver);
bool receiver_is_tried(const struct listing *receiver); /* That is no mere hearsay. */

/* The member's fittest, and among those the one with the highest NETPRTY; or NULL. */
const struct listing *receiver_to_use(const struct member *member);

/* Sees that there is a channel, and that it will connect. Gives its transmission queue, or NULL. */
struct object *way_open(const struct listing *receiver, struct fault *fault);

/* INACTIVE for a channel that has none, or is NULL. */
struct channel_status way_status(const struct cluster *cluster, const struct object *channel);

#endif
