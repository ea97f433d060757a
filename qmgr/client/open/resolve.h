/* resolve - follows a queue's name through aliases and remote definitions to a local queue. */
#ifndef QMGR_CLIENT_OPEN_RESOLVE_H
#define QMGR_CLIENT_OPEN_RESOLVE_H

#include "qmgr/client/client.h"
#include "qmgr/object/object.h"

/* At most: a queue-manager alias, an alias, a remote definition, what stands in for a cluster's
 * queue, a transmission queue. */
enum { PATH_MAX_OBJECTS = 5 };

struct path {
    struct object *objects[PATH_MAX_OBJECTS];
    size_t count;
    bool is_remote;     /* The last object is a transmission queue, and `route` is set. */
    struct route route; /* The names at the far end. */

    struct pool_of_hosts *hosts; /* If it leads through a cluster, and must be steered. */
    bool is_loose;               /* It was last steered for a message that may move. */
};

static inline struct object *path_first(const struct path *path)
{
    return path->objects[0];
}

static inline struct object *path_last(const struct path *path)
{
    return path->objects[path->count - 1];
}

/* A blank name is this queue manager's too. */
bool resolve_is_own_name(const struct client *client, const char *qmgr_name);

/* Whether that is this queue manager's name, or an alias of it. */
bool resolve_leads_here(const struct qmgr *qmgr, const char *qmgr_name);

/* Ends at a local or a model queue, or at the topic that an alias stands for. A queue is sought in
 * clusters too if no queue manager is named. */
QM_MUST_USE MQLONG resolve_queue(struct client *client, const char *qmgr_name,
                                 const char *queue_name, struct path *path);

/* The first object whose PUT or GET attribute is DISABLED, or NULL. */
const struct object *path_inhibitor(const struct path *path, enum attribute_id id);

#endif
