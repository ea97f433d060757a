#include "qmgr/client/open/resolve.h"

#include "base/text.h"
#include "qmgr/client/router.h"
#include "qmgr/object/catalog.h"

struct xmit_reasons {
    MQLONG missing, not_local, wrong_usage;
};

bool resolve_is_own_name(const struct client *client, const char *qmgr_name)
{
    return qmgr_name[0] == '\0' || text_equal(qmgr_name, client->qmgr->name);
}

bool resolve_leads_here(const struct qmgr *qmgr, const char *qmgr_name)
{
    const struct object *alias = catalog_find(qmgr, FAMILY_QUEUE, qmgr_name);
    return text_equal(qmgr_name, qmgr->name) ||
           (alias != NULL && text_equal(object_text(alias, ATTR_RQMNAME), qmgr->name));
}

static struct object *find_queue(const struct client *client, const char *name)
{
    return catalog_find(client->qmgr, FAMILY_QUEUE, name);
}

static MQLONG use_transmission_queue(struct client *client, const char *name,
                                     const struct xmit_reasons *reasons, struct path *path)
{
    struct object *queue = find_queue(client, name);
    if (queue == NULL)
        return client_refuse(client, reasons->missing, "transmission queue %s is not defined",
                             name);
    if (queue->kind != KIND_QLOCAL)
        return client_refuse(client, reasons->not_local,
                             "transmission queue %s is not a local queue", name);
    if (object_number(queue, ATTR_USAGE) != MQUS_TRANSMISSION)
        return client_refuse(client, reasons->wrong_usage, "queue %s lacks USAGE(XMITQ)", name);
    path->objects[path->count++] = queue;
    return MQRC_NONE;
}

static MQLONG use_cluster(struct client *client, struct pool_of_hosts *hosts, struct path *path)
{
    struct object *queue = find_queue(client, CLUSTER_TRANSMIT_QUEUE);
    if (queue == NULL || queue->queue == NULL)
        return client_refuse(client, MQRC_CLUSTER_RESOURCE_ERROR,
                             "there is no local queue " CLUSTER_TRANSMIT_QUEUE);
    path->is_remote = true;
    path->hosts = hosts;
    path->objects[path->count++] = queue;
    return MQRC_NONE;
}

/* Returns false, and changes nothing, if no cluster has such a queue. */
static bool resolve_in_cluster(struct client *client, const char *name, struct path *path,
                               MQLONG *reason)
{
    struct router *router = client->qmgr->router;
    struct object *stand_in = NULL;
    struct pool_of_hosts *hosts =
        router == NULL ? NULL : router->find_queue(router, name, &stand_in);
    if (hosts == NULL)
        return false;
    path->objects[path->count++] = stand_in;
    TEXT_COPY(path->route.queue, name);
    *reason = use_cluster(client, hosts, path);
    return true;
}

/* The cause has been kept. A name that is unknown here may be known to a name server. */
static MQLONG doubt(struct client *client, MQLONG reason)
{
    struct router *router = client->qmgr->router;
    const char *cluster = router == NULL ? NULL : router->unheard_cluster(router);
    if (cluster == NULL)
        return reason;
    return client_refuse(client, MQRC_CLUSTER_RESOLUTION_ERROR,
                         "%s, and is not in touch with a name server of cluster %s",
                         client_cause(client), cluster);
}

/* Whether puts to that local queue may go to other hosts of its name. */
static bool shares_load(const struct client *client, const struct object *queue)
{
    if (queue->kind != KIND_QLOCAL || !object_is_in_cluster(queue))
        return false;
    MQLONG use = object_number(queue, ATTR_CLWLUSEQ);
    if (use == MQCLWL_USEQ_AS_Q_MGR)
        use = object_number(catalog_qmgr(client->qmgr), ATTR_QMGR_CLWLUSEQ);
    return use == MQCLWL_USEQ_ANY || object_number(queue, ATTR_PUT) == MQQA_PUT_INHIBITED;
}

/* Through the named transmission queue, else the one named like the far end, else a cluster, else
 * the default. */
static MQLONG resolve_route(struct client *client, const char *xmitq_name, const char *qmgr_name,
                            const char *queue_name, struct path *path)
{
    static const struct xmit_reasons named = {MQRC_UNKNOWN_XMIT_Q, MQRC_XMIT_Q_TYPE_ERROR,
                                              MQRC_XMIT_Q_USAGE_ERROR};
    static const struct xmit_reasons fallback = {
        MQRC_UNKNOWN_DEF_XMIT_Q, MQRC_DEF_XMIT_Q_TYPE_ERROR, MQRC_DEF_XMIT_Q_USAGE_ERROR};
    path->is_remote = true;
    TEXT_COPY(path->route.qmgr, qmgr_name);
    TEXT_COPY(path->route.queue, queue_name);
    if (xmitq_name[0] != '\0')
        return use_transmission_queue(client, xmitq_name, &named, path);
    if (find_queue(client, qmgr_name) != NULL)
        return use_transmission_queue(client, qmgr_name, &named, path);
    struct router *router = client->qmgr->router;
    struct pool_of_hosts *hosts = router == NULL ? NULL : router->find_qmgr(router, qmgr_name);
    if (hosts != NULL)
        return use_cluster(client, hosts, path);
    const char *default_name = object_text(catalog_qmgr(client->qmgr), ATTR_DEFXMITQ);
    if (default_name[0] != '\0')
        return use_transmission_queue(client, default_name, &fallback, path);
    client_keep_cause(client, "%s has no route to queue manager %s", client->qmgr->name, qmgr_name);
    return doubt(client, MQRC_UNKNOWN_REMOTE_Q_MGR);
}

static MQLONG follow_remote(struct client *client, const struct object *remote, struct path *path)
{
    const char *qmgr_name = object_text(remote, ATTR_RQMNAME);
    const char *queue_name = object_text(remote, ATTR_RNAME);
    MQLONG reason;
    if (qmgr_name[0] == '\0' && resolve_in_cluster(client, queue_name, path, &reason))
        return reason;
    if (resolve_is_own_name(client, qmgr_name))
        return client_refuse(client, MQRC_UNKNOWN_REMOTE_Q_MGR,
                             "the RQMNAME of %s must name another queue manager", remote->name);
    if (queue_name[0] == '\0')
        return client_refuse(client, MQRC_REMOTE_Q_NAME_ERROR, "%s has no RNAME", remote->name);
    return resolve_route(client, object_text(remote, ATTR_XMITQ), qmgr_name, queue_name, path);
}

static MQLONG follow_alias(struct client *client, const struct object *alias, bool may_roam,
                           struct path *path)
{
    const char *target_name = object_text(alias, ATTR_TARGET);
    struct object *target = catalog_find(
        client->qmgr, family_of_type(object_number(alias, ATTR_TARGTYPE)), target_name);
    MQLONG reason;
    if (object_number(alias, ATTR_TARGTYPE) == MQOT_Q &&
        (target == NULL || (may_roam && shares_load(client, target))) &&
        resolve_in_cluster(client, target_name, path, &reason))
        return reason;
    if (target == NULL)
        return client_refuse(client, MQRC_UNKNOWN_ALIAS_BASE_Q,
                             "alias %s has TARGET(%s), which is not defined", alias->name,
                             target_name);
    if (target->kind == KIND_QALIAS || target->kind == KIND_QMODEL)
        return client_refuse(client, MQRC_ALIAS_BASE_Q_TYPE_ERROR,
                             "alias %s must stand for a local or a remote queue", alias->name);
    path->objects[path->count++] = target;
    return MQRC_NONE;
}

/* What arrives over a channel names its queue manager, and so is not balanced a second time. */
static MQLONG resolve_here(struct client *client, const char *queue_name, bool may_roam,
                           struct path *path)
{
    struct object *object = find_queue(client, queue_name);
    MQLONG reason;
    if (may_roam && (object == NULL || shares_load(client, object)) &&
        resolve_in_cluster(client, queue_name, path, &reason))
        return reason;
    if (object == NULL && resolve_in_cluster(client, queue_name, &(struct path){0}, &reason))
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_NAME,
                             "%s has no queue named %s. Other members of its cluster have; those "
                             "can only be put to, and with no queue manager named",
                             client->qmgr->name, queue_name);
    if (object == NULL) {
        client_keep_cause(client, "%s has no queue named %s", client->qmgr->name, queue_name);
        return may_roam ? doubt(client, MQRC_UNKNOWN_OBJECT_NAME) : MQRC_UNKNOWN_OBJECT_NAME;
    }
    path->objects[path->count++] = object;
    reason = object->kind == KIND_QALIAS ? follow_alias(client, object, may_roam, path) : MQRC_NONE;
    if (reason == MQRC_NONE && path_last(path)->kind == KIND_QREMOTE)
        reason = follow_remote(client, path_last(path), path);
    return reason;
}

MQLONG resolve_queue(struct client *client, const char *qmgr_name, const char *queue_name,
                     struct path *path)
{
    *path = (struct path){0};
    if (resolve_is_own_name(client, qmgr_name))
        return resolve_here(client, queue_name, qmgr_name[0] == '\0', path);
    if (!name_is_valid(qmgr_name, NAME_LENGTH))
        return client_refuse(client, MQRC_UNKNOWN_REMOTE_Q_MGR, "'%s' is not a name", qmgr_name);
    if (queue_name[0] == '\0')
        return client_refuse(client, MQRC_REMOTE_Q_NAME_ERROR, "no queue at %s is named",
                             qmgr_name);
    if (!queue_name_is_valid(queue_name))
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_NAME, "'%s' is not a name", queue_name);

    struct object *alias = find_queue(client, qmgr_name);
    if (alias == NULL || alias->kind != KIND_QREMOTE)
        return resolve_route(client, "", qmgr_name, queue_name, path);
    const char *real_name = object_text(alias, ATTR_RQMNAME);
    if (object_text(alias, ATTR_RNAME)[0] != '\0')
        return client_refuse(client, MQRC_UNKNOWN_REMOTE_Q_MGR,
                             "to stand for a queue manager, %s must have no RNAME", alias->name);
    path->objects[path->count++] = alias;
    if (resolve_is_own_name(client, real_name))
        return resolve_here(client, queue_name, real_name[0] == '\0', path);
    return resolve_route(client, object_text(alias, ATTR_XMITQ), real_name, queue_name, path);
}

const struct object *path_inhibitor(const struct path *path, enum attribute_id id)
{
    for (size_t i = 0; i < path->count; i++)
        if (object_number(path->objects[i], id) != 0)
            return path->objects[i];
    return NULL;
}
