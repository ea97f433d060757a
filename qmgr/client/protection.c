#include "qmgr/client/protection.h"

#include "qmgr/object/catalog.h"
#include "security/protection/policy.h"

/* That of the first name on the way to have one. What waits on a transmission queue is left be. */
static const struct object *policy_of(const struct handle *handle)
{
    const struct qmgr *qmgr = handle->client->qmgr;
    const struct path *path = &handle->path;
    if (catalog_count(qmgr, FAMILY_POLICY) == 0 || handle->queue == NULL ||
        !(handle->options & (OPEN_FOR_INPUT | MQOO_BROWSE | MQOO_OUTPUT)) ||
        (!path->is_remote && object_number(path_last(path), ATTR_USAGE) == MQUS_TRANSMISSION))
        return NULL;
    const struct object *policy = NULL;
    for (size_t i = 0; policy == NULL && i < path->count - path->is_remote; i++)
        policy = catalog_find(qmgr, FAMILY_POLICY, path->objects[i]->name);
    if (policy == NULL && path->is_remote)
        policy = catalog_find(qmgr, FAMILY_POLICY, path->route.queue);
    if (policy == NULL && path->is_remote)
        policy = catalog_find(qmgr, FAMILY_POLICY, path_last(path)->name);
    return policy;
}

MQLONG protection_adopt(struct handle *handle)
{
    const struct object *policy = policy_of(handle);
    handle->follows_policy = true;
    handle->is_protected = policy != NULL && (object_number(policy, ATTR_SIGNALG) != 0 ||
                                              object_number(policy, ATTR_ENCALG) != 0);
    if (handle->is_protected && handle->selector != NULL)
        return client_refuse(handle->client, MQRC_SELECTION_NOT_AVAILABLE,
                             "POLICY(%s) hides the properties that a selector would read",
                             policy->name);
    return MQRC_NONE;
}

void protection_describe(const struct handle *handle, struct writer *out)
{
    const struct object *policy = handle->is_protected ? policy_of(handle) : NULL;
    if (policy == NULL)
        return;
    protection_policy_encode(
        &(struct protection_policy){
            .digest_bits = (unsigned)object_number(policy, ATTR_SIGNALG),
            .cipher_bits = (unsigned)object_number(policy, ATTR_ENCALG),
            .tolerates = !object_number(policy, ATTR_ENFORCE),
            .signers = span_of_text(object_text(policy, ATTR_SIGNER)),
            .recipients = span_of_text(object_text(policy, ATTR_RECIP)),
        },
        out);
}

MQLONG protection_check_put(struct handle *handle, const MQMD *descriptor)
{
    if (!handle->is_protected || descriptor_has_format(descriptor, FORMAT_PROTECTED))
        return MQRC_NONE;
    return client_refuse(handle->client, MQRC_SECURITY_ERROR,
                         "the queue has had a policy since this program connected");
}

void protection_spoil_handles(struct qmgr *qmgr, const struct object *policy)
{
    LIST_EACH (client, &qmgr->clients, struct client, node) {
        struct map_cursor cursor = {0};
        for (struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
            if (handle->follows_policy && handle->fate == MQRC_NONE &&
                policy_of(handle) == policy) {
                handle->fate = MQRC_OBJECT_CHANGED;
                queue_stir(handle->queue, STIR_CHANGED);
            }
    }
}
