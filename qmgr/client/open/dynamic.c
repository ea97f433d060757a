#include "qmgr/client/open/dynamic.h"

#include "base/text.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/get/get.h"
#include "qmgr/object/catalog.h"
#include "qmgr/topic/managed.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { SUFFIX_DIGITS = 16 };

static bool make_name(struct qmgr *qmgr, const char *pattern, char name[NAME_BYTES])
{
    size_t length = strlen(pattern);
    if (length > 0 && length <= NAME_LENGTH - SUFFIX_DIGITS + 1 && pattern[length - 1] == '*')
        snprintf(name, NAME_BYTES, "%.*s%016" PRIX64, (int)length - 1, pattern,
                 qmgr->next_unique++);
    else
        text_copy(name, NAME_BYTES, pattern);
    return name_is_valid(name, NAME_LENGTH);
}

MQLONG dynamic_create(struct handle *handle, const char *name_pattern)
{
    struct client *client = handle->client;
    struct path *path = &handle->path;
    struct qmgr *qmgr = client->qmgr;
    const struct object *model = path_last(path);
    char name[NAME_BYTES];
    if (name_pattern == NULL || !make_name(qmgr, name_pattern, name))
        return client_refuse(
            client, MQRC_DYNAMIC_Q_NAME_ERROR,
            "DynamicQName must be a name, or up to 32 characters of one and then *");
    if (catalog_find(qmgr, FAMILY_QUEUE, name) != NULL)
        return client_refuse(client, MQRC_OBJECT_ALREADY_EXISTS,
                             "there is already a queue named %s", name);
    if (catalog_count(qmgr, FAMILY_QUEUE) >= qmgr->settings.max_queues)
        return client_refuse(client, MQRC_RESOURCE_PROBLEM,
                             "%s has reached max_queues, which is %zu", qmgr->name,
                             qmgr->settings.max_queues);
    struct object *draft = object_like(KIND_QLOCAL, name, model);
    object_set_number(draft, ATTR_DEFTYPE, object_number(model, ATTR_MODEL_DEFTYPE));
    struct principal creator = authority_acting_user(handle);
    draft->creator = creator.is_administrator ? NULL : memory_text(creator.name);
    *path = (struct path){.objects = {catalog_save(qmgr, draft)}, .count = 1};
    if (!dynamic_is_temporary(path_last(path)))
        client_reveal_after_all(client);
    return MQRC_NONE;
}

bool dynamic_is_temporary(const struct object *queue)
{
    return object_number(queue, ATTR_DEFTYPE) == MQQDT_TEMPORARY_DYNAMIC;
}

MQLONG dynamic_check_deletable(struct handle *handle, bool purging)
{
    const struct queue *queue = handle->queue;
    if (queue == NULL ||
        object_number(path_first(&handle->path), ATTR_DEFTYPE) != MQQDT_PERMANENT_DYNAMIC)
        return client_refuse(
            handle->client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
            "closing deletes only a permanent dynamic queue, or one's own temporary one");
    if (managed_queue_is(queue->object))
        return client_refuse(handle->client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "a managed queue is deleted with its subscription");
    if (!handle->made_queue &&
        authority_check(handle->client, OBJTYPE_QUEUE, queue->object->name, RIGHT_DLT) != MQRC_NONE)
        return MQRC_NOT_AUTHORIZED;
    if (queue->uncommitted > 0 || (queue->depth > 0 && !purging))
        return client_refuse(handle->client, MQRC_Q_NOT_EMPTY, "%s has %smessages",
                             queue->object->name, queue->uncommitted > 0 ? "uncommitted " : "");
    return MQRC_NONE;
}

void dynamic_delete(struct qmgr *qmgr, struct object *queue)
{
    handles_spoil(qmgr, queue, MQRC_Q_DELETED);
    get_retry_parked(queue->queue, true);
    if (queue->queue->uncommitted > 0)
        LIST_EACH (client, &qmgr->clients, struct client, node) {
            unit_forsake(client->syncpoint, queue->queue);
            unit_forsake(client->instant, queue->queue);
        }
    catalog_delete(qmgr, queue);
}

void dynamic_delete_temporary(struct qmgr *qmgr)
{
    struct map_cursor cursor = {0};
    for (struct object *queue; (queue = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;)
        if (dynamic_is_temporary(queue))
            catalog_delete(qmgr, queue);
}
