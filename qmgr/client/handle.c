#include "qmgr/client/handle.h"

#include "base/text.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/triggering.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

#define OPEN_FOR_ANYTHING (OPEN_FOR_INPUT | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE)
#define BIND_OPTIONS (MQOO_BIND_ON_OPEN | MQOO_BIND_NOT_FIXED | MQOO_BIND_ON_GROUP)
#define KNOWN_OPTIONS                                                                   \
    (OPEN_FOR_ANYTHING | BIND_OPTIONS | MQOO_FAIL_IF_QUIESCING | MQOO_SET_ALL_CONTEXT | \
     MQOO_NO_READ_AHEAD | MQOO_RESOLVE_LOCAL_Q)

bool options_clash(MQLONG options, MQLONG exclusive)
{
    return __builtin_popcount((unsigned)(options & exclusive)) > 1;
}

static MQLONG check_options(struct client *client, MQLONG options)
{
    const char *why = NULL;
    if (options & ~KNOWN_OPTIONS)
        return client_refuse(client, MQRC_OPTIONS_ERROR, "open options 0x%x are not supported",
                             (unsigned)(options & ~KNOWN_OPTIONS));
    if (!(options & OPEN_FOR_ANYTHING))
        why = "none of the open options asks for any access";
    else if (options_clash(options, OPEN_FOR_INPUT) || options_clash(options, BIND_OPTIONS))
        why = "the open options contradict each other";
    else if ((options & MQOO_SET_ALL_CONTEXT) && !(options & MQOO_OUTPUT))
        why = "context options need MQOO_OUTPUT";
    return why == NULL ? MQRC_NONE : client_refuse(client, MQRC_OPTIONS_ERROR, "%s", why);
}

static MQLONG find_queue(struct client *client, const struct open_request *request,
                         struct path *path)
{
    MQLONG reason = resolve_queue(client, request->qmgr_name, request->name, path);
    if (reason != MQRC_NONE)
        return reason;
    if (path_last(path)->kind == KIND_QMODEL)
        return client_refuse(client, MQRC_FUNCTION_NOT_SUPPORTED,
                             "model queues cannot be opened yet");
    MQLONG local_only = OPEN_FOR_INPUT | MQOO_BROWSE;
    if (!text_equal(path_first(path)->name, request->name))
        local_only |= MQOO_INQUIRE;
    if (path->is_remote && (request->options & local_only))
        return client_refuse(client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "%s is on queue manager %s, and can only be put to from here",
                             request->name, path->route.qmgr);
    return MQRC_NONE;
}

static MQLONG find_other(struct client *client, const struct open_request *request,
                         struct path *path)
{
    enum family family = family_of_type(request->object_type);
    const char *own_name = client->qmgr->name;
    if (family != FAMILY_QMGR && family != FAMILY_PROCESS)
        return client_refuse(client, MQRC_OBJECT_TYPE_ERROR, "objects of type %d cannot be opened",
                             request->object_type);
    if (request->options & ~(MQOO_INQUIRE | MQOO_FAIL_IF_QUIESCING))
        return client_refuse(client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "a %s can be opened only to inquire", family_defs[family].noun);
    if (request->qmgr_name[0] != '\0' && !text_equal(request->qmgr_name, own_name))
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_Q_MGR, "this is %s, not %s", own_name,
                             request->qmgr_name);
    const char *name = family == FAMILY_QMGR && request->name[0] == '\0' ? own_name : request->name;
    *path = (struct path){.objects = {catalog_find(client->qmgr, family, name)}, .count = 1};
    if (path_first(path) == NULL)
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_NAME, "%s has no %s named %s", own_name,
                             family_defs[family].noun, name);
    return MQRC_NONE;
}

static MQLONG claim_input(struct client *client, struct queue *queue, MQLONG options)
{
    if (options & MQOO_INPUT_AS_Q_DEF)
        options = object_number(queue->object, ATTR_DEFSOPT);
    bool exclusive = (options & MQOO_INPUT_EXCLUSIVE) || !object_number(queue->object, ATTR_SHARE);
    if (queue->held_exclusively || (exclusive && queue->input_handles > 0))
        return client_refuse(client, MQRC_OBJECT_IN_USE, "%s is already open for %sinput",
                             queue->object->name, queue->held_exclusively ? "exclusive " : "");
    queue->held_exclusively = exclusive;
    if (queue->input_handles++ == 0)
        triggering_after_first_open(queue);
    return MQRC_NONE;
}

static struct handle *add_handle(struct client *client, const struct path *path, MQLONG options)
{
    struct handle *handle = NEW(struct handle);
    *handle = (struct handle){
        .client = client, .options = options, .path = *path, .queue = path_last(path)->queue};
    do
        handle->number = client->last_handle = client->last_handle % INT32_MAX + 1;
    while (map_get(&client->handles, MAP_KEY(handle->number)) != NULL);
    map_add(&client->handles, MAP_KEY(handle->number), handle);
    for (size_t i = 0; i < path->count; i++)
        path->objects[i]->open_handles++;
    if (options & MQOO_OUTPUT)
        handle->queue->output_handles++;
    return handle;
}

MQLONG handle_open(struct client *client, const struct open_request *request, struct handle **out)
{
    MQLONG limit = object_number(catalog_qmgr(client->qmgr), ATTR_MAXHANDS);
    if (client->handles.count >= (size_t)limit)
        return client_refuse(client, MQRC_HANDLE_NOT_AVAILABLE,
                             "the connection has reached MAXHANDS(%d)", limit);
    struct path path;
    MQLONG reason = check_options(client, request->options);
    if (reason == MQRC_NONE)
        reason = request->object_type == MQOT_Q ? find_queue(client, request, &path)
                                                : find_other(client, request, &path);
    if (reason == MQRC_NONE)
        reason = authority_check_open(client, &path, request->options);
    if (reason == MQRC_NONE && (request->options & OPEN_FOR_INPUT))
        reason = claim_input(client, path_last(&path)->queue, request->options);
    if (reason == MQRC_NONE)
        *out = add_handle(client, &path, request->options);
    return reason;
}

MQLONG handle_find(struct client *client, MQHOBJ number, struct handle **out)
{
    *out = map_get(&client->handles, MAP_KEY(number));
    if (*out != NULL)
        return MQRC_NONE;
    client_refuse(client, MQRC_HOBJ_ERROR, "object handle %d is not open on this connection",
                  number);
    return MQRC_HOBJ_ERROR;
}

MQLONG handle_close(struct handle *handle, MQLONG options)
{
    if (options == MQCO_DELETE || options == MQCO_DELETE_PURGE)
        return client_refuse(handle->client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "only a dynamic queue can be deleted by closing it");
    if (options != MQCO_NONE)
        return client_refuse(handle->client, MQRC_OPTIONS_ERROR,
                             "close options 0x%x are not supported", (unsigned)options);
    handle_free(handle);
    return MQRC_NONE;
}

void handle_free(struct handle *handle)
{
    if (handle == NULL)
        return;
    struct queue *queue = handle->queue;
    if (handle->options & MQOO_OUTPUT)
        queue->output_handles--;
    if ((handle->options & OPEN_FOR_INPUT) && --queue->input_handles == 0) {
        queue->held_exclusively = false;
        queue_stir(queue, STIR_UNSERVED);
    }
    for (size_t i = 0; i < handle->path.count; i++)
        handle->path.objects[i]->open_handles--;
    map_remove(&handle->client->handles, MAP_KEY(handle->number));
    free(handle);
}

void handles_spoil(struct qmgr *qmgr, const struct object *object)
{
    LIST_EACH (client, &qmgr->clients, struct client, node) {
        struct map_cursor cursor = {0};
        for (struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
            for (size_t i = 0; i < handle->path.count; i++)
                handle->is_spoiled |= handle->path.objects[i] == object;
    }
}

MQLONG handle_check(struct handle *handle)
{
    if (handle->is_spoiled)
        return client_refuse(handle->client, MQRC_OBJECT_CHANGED,
                             "%s has been changed; open it again", path_first(&handle->path)->name);
    return MQRC_NONE;
}

struct route handle_resolved_names(const struct handle *handle, bool local_queue)
{
    struct route names = {0};
    if (handle->path.is_remote && !local_queue)
        return handle->path.route;
    if (handle->queue != NULL) {
        TEXT_COPY(names.queue, handle->queue->object->name);
        TEXT_COPY(names.qmgr, handle->client->qmgr->name);
    }
    return names;
}
