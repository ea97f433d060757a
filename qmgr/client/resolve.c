#include "qmgr/client/resolve.h"

#include "base/text.h"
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

/* Through the named transmission queue, else the one named like the far end, else the default. */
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
    const char *default_name = object_text(catalog_qmgr(client->qmgr), ATTR_DEFXMITQ);
    if (default_name[0] != '\0')
        return use_transmission_queue(client, default_name, &fallback, path);
    return client_refuse(client, MQRC_UNKNOWN_REMOTE_Q_MGR, "%s has no route to queue manager %s",
                         client->qmgr->name, qmgr_name);
}

static MQLONG follow_remote(struct client *client, const struct object *remote, struct path *path)
{
    const char *qmgr_name = object_text(remote, ATTR_RQMNAME);
    const char *queue_name = object_text(remote, ATTR_RNAME);
    if (resolve_is_own_name(client, qmgr_name))
        return client_refuse(client, MQRC_UNKNOWN_REMOTE_Q_MGR,
                             "the RQMNAME of %s must name another queue manager", remote->name);
    if (queue_name[0] == '\0')
        return client_refuse(client, MQRC_REMOTE_Q_NAME_ERROR, "%s has no RNAME", remote->name);
    return resolve_route(client, object_text(remote, ATTR_XMITQ), qmgr_name, queue_name, path);
}

static MQLONG follow_alias(struct client *client, const struct object *alias, struct path *path)
{
    const char *target_name = object_text(alias, ATTR_TARGET);
    struct object *target = catalog_find(
        client->qmgr, family_of_type(object_number(alias, ATTR_TARGTYPE)), target_name);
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

static MQLONG resolve_here(struct client *client, const char *queue_name, struct path *path)
{
    struct object *object = find_queue(client, queue_name);
    if (object == NULL)
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_NAME, "%s has no queue named %s",
                             client->qmgr->name, queue_name);
    path->objects[path->count++] = object;
    MQLONG reason = object->kind == KIND_QALIAS ? follow_alias(client, object, path) : MQRC_NONE;
    if (reason == MQRC_NONE && path_last(path)->kind == KIND_QREMOTE)
        reason = follow_remote(client, path_last(path), path);
    return reason;
}

MQLONG resolve_queue(struct client *client, const char *qmgr_name, const char *queue_name,
                     struct path *path)
{
    *path = (struct path){0};
    if (resolve_is_own_name(client, qmgr_name))
        return resolve_here(client, queue_name, path);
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
    if (object_text(alias, ATTR_RNAME)[0] != '\0' || real_name[0] == '\0')
        return client_refuse(client, MQRC_UNKNOWN_REMOTE_Q_MGR,
                             "to stand for a queue manager, %s needs an RQMNAME and no RNAME",
                             alias->name);
    path->objects[path->count++] = alias;
    if (resolve_is_own_name(client, real_name))
        return resolve_here(client, queue_name, path);
    return resolve_route(client, object_text(alias, ATTR_XMITQ), real_name, queue_name, path);
}

const struct object *path_inhibitor(const struct path *path, enum attribute_id id)
{
    for (size_t i = 0; i < path->count; i++)
        if (object_number(path->objects[i], id) != 0)
            return path->objects[i];
    return NULL;
}
