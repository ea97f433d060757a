#include "qmgr/client/authority.h"

#include "base/log.h"
#include "base/text.h"
#include "qmgr/object/catalog.h"

/* Why a partner may not do that, or NULL. */
static const char *judge_partner(const struct client *client, const struct path *path,
                                 MQLONG options)
{
    const struct object *queue = path_last(path);
    if ((options & ~(MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT)) != 0 || queue->kind != KIND_QLOCAL)
        return "a partner may only put to queues";
    if (path->is_remote)
        return path->count > 1 && path->objects[path->count - 2]->kind == KIND_QREMOTE
                   ? NULL
                   : "a partner may use only routes that a QREMOTE defines";
    if (object_number(queue, ATTR_USAGE) == MQUS_TRANSMISSION)
        return "a partner may not put straight to a transmission queue";
    if (text_starts_with(queue->name, "SYSTEM."))
        return "a partner may not put to a SYSTEM queue";
    if (catalog_is_initiation_queue(client->qmgr, queue->name))
        return "a partner may not put to an initiation queue";
    return NULL;
}

MQLONG authority_check_open(struct client *client, const struct path *path, MQLONG options)
{
    const char *why = "it has no authority";
    if (client->principal.standing >= STANDING_APPLICATION)
        why = NULL;
    else if (client->principal.standing == STANDING_PARTNER)
        why = judge_partner(client, path, options);
    if (why == NULL)
        return MQRC_NONE;
    log_warning(path_last(path)->name, "refused to %s: %s", client->principal.name, why);
    return client_refuse(client, MQRC_NOT_AUTHORIZED, "%s may not open %s", client->principal.name,
                         path_first(path)->name);
}
