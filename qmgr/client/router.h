/* router - how the cluster, a layer above, takes part in resolving names and in publishing.
 * A path through a cluster is found in two steps. Resolving ends it at CLUSTER_TRANSMIT_QUEUE,
 * which stands for every host and never holds a message. Steering replaces that with one host's
 * transmission queue, or with the local queue, and may be done again for each message. */
#ifndef QMGR_CLIENT_ROUTER_H
#define QMGR_CLIENT_ROUTER_H

#include "qmgr/client/open/resolve.h"

#define CLUSTER_TRANSMIT_PREFIX "SYSTEM.CLUSTER.TRANSMIT."
#define CLUSTER_TRANSMIT_QUEUE CLUSTER_TRANSMIT_PREFIX "QUEUE"

/* Where a publication is bound for on its way to another member. No program can name it. */
#define CLUSTER_PUBLICATIONS "(publications)"

enum steering {
    STEER_CHECK, /* Only makes sure that the host, or before there is one any host, takes puts. */
    STEER_BOUND, /* Chooses a host, which messages must wait for. */
    STEER_SURE, /* The same, but gives MQRC_CALL_IN_PROGRESS while that host has yet to be tried. */
    STEER_LOOSE, /* Chooses one for a message that may yet move to another. */
};

struct fan_out;

struct router {
    /* The hosts of a queue's name, or of a queue manager's; NULL if there are none. A queue's come
     * with an object that stands in for them, and lasts while it has open handles. */
    struct pool_of_hosts *(*find_queue)(struct router *router, const char *name,
                                        struct object **stand_in);
    struct pool_of_hosts *(*find_qmgr)(struct router *router, const char *name);
    MQLONG (*steer)(struct client *client, struct path *path, enum steering steering);

    /* Binds to the host that was last noted for the group or, if there is none, to a new one. */
    MQLONG (*rejoin_group)(struct client *client, struct path *path, const MQBYTE24 group);
    void (*note_group)(struct router *router, const struct path *path, const MQBYTE24 group);

    /* A cluster that may have names that are not known here, for want of a name server; or NULL. */
    const char *(*unheard_cluster)(struct router *router);

    /* Plans a copy for each other member that has a subscriber, and adds their number. */
    MQLONG(*broadcast)
    (struct router *router, struct fan_out *fan_out, const char *topic,
     const struct message *message, size_t *count);

    /* An object as it was before a change, or will be after it. Nothing may be changed in this
     * call. */
    void (*notice)(struct router *router, const struct object *object);
};

#endif
