#include "qmgr/client/handle.h"

#include "base/text.h"
#include "message/property/selector.h"
#include "message/reason.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/get/holding.h"
#include "qmgr/client/get/inspection.h"
#include "qmgr/client/get/marks.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/router.h"
#include "qmgr/client/topic/subscribe.h"
#include "qmgr/object/catalog.h"
#include "qmgr/topic/managed.h"

#include <stdlib.h>

bool options_clash(MQLONG options, MQLONG exclusive)
{
    return __builtin_popcount((unsigned)(options & exclusive)) > 1;
}

MQLONG handle_find(struct client *client, MQHOBJ number, struct handle **out)
{
    *out = map_get(&client->handles, MAP_KEY(number));
    if (*out != NULL)
        return MQRC_NONE;
    return client_refuse(client, MQRC_HOBJ_ERROR, "object handle %d is not open on this connection",
                         number);
}

bool handle_renumber(struct client *client, MQHOBJ from, MQHOBJ to)
{
    struct handle *handle = map_get(&client->handles, MAP_KEY(from));
    const struct handle *occupant = map_get(&client->handles, MAP_KEY(to));
    MQLONG limit = object_number(catalog_qmgr(client->qmgr), ATTR_MAXHANDS);
    if (to <= 0 || to > MAX_HANDLE_NUMBER || (occupant != NULL && occupant != handle) ||
        (handle == NULL && (from != MQHO_NONE || client->handles.count >= (size_t)limit)))
        return false;
    if (handle == NULL)
        handle =
            memory_copy(&(struct handle){.client = client, .fate = MQRC_Q_DELETED}, sizeof *handle);
    map_remove(&client->handles, MAP_KEY(from));
    handle->number = to;
    map_add(&client->handles, MAP_KEY(to), handle);
    return true;
}

MQLONG handle_check(struct handle *handle, MQLONG needed, MQLONG reason)
{
    if (handle->is_subscription)
        return client_refuse(handle->client, MQRC_HOBJ_ERROR,
                             "the handle is a subscription's; its messages come through Hobj");
    if (handle->fate != MQRC_NONE)
        return client_refuse(
            handle->client, handle->fate, "the queue has been %s since it was opened",
            handle->fate == MQRC_Q_DELETED ? "deleted" : "changed by force, or its policy has,");
    if (!(handle->options & needed))
        return client_refuse(handle->client, reason, "%s was not opened with the option for that",
                             path_first(&handle->path)->name);
    return authority_check_handle(handle, needed);
}

static void leave_queue(struct handle *handle)
{
    struct queue *queue = handle->queue;
    inspection_cancel(handle);
    holdings_release(&handle->locked);
    holdings_release(&handle->reserved);
    if (handle->options & MQOO_CO_OP)
        marks_leave(queue);
    if (handle->options & MQOO_OUTPUT)
        queue->output_handles--;
    if ((handle->options & OPEN_FOR_INPUT) && --queue->input_handles == 0) {
        queue->held_exclusively = false;
        queue_stir(queue, STIR_UNSERVED);
    }
}

static void let_go(struct handle *handle)
{
    if (handle->queue != NULL)
        leave_queue(handle);
    for (size_t i = 0; i < handle->path.count; i++)
        handle->path.objects[i]->open_handles--;
    handle->path.count = 0;
    handle->queue = NULL;
}

static struct object *own_temporary_queue(const struct handle *handle)
{
    struct object *object =
        handle->made_queue && handle->queue != NULL ? handle->queue->object : NULL;
    return object != NULL && dynamic_is_temporary(object) ? object : NULL;
}

void handle_free(struct handle *handle)
{
    if (handle == NULL)
        return;
    struct object *temporary = own_temporary_queue(handle);
    struct object *subscription =
        handle->is_subscription && handle->path.count > 0 ? path_first(&handle->path) : NULL;
    let_go(handle);
    map_remove(&handle->client->handles, MAP_KEY(handle->number));
    if (temporary != NULL)
        dynamic_delete(handle->client->qmgr, temporary);
    if (subscription != NULL)
        subscribe_let_go(handle->client->qmgr, subscription);
    if (handle->is_managed)
        managed_queue_review(handle->client->qmgr);
    free(handle->topic);
    selector_free(handle->selector);
    marks_free(handle->marks);
    message_release(handle->context);
    free(handle->locked.items);
    free(handle->reserved.items);
    free(handle);
}

/* What was read ahead goes back to the queue, so MQCO_QUIESCE has nothing to wait for. */
MQLONG handle_close(struct handle *handle, MQLONG options)
{
    struct client *client = handle->client;
    MQLONG deleting = options & (MQCO_DELETE | MQCO_DELETE_PURGE);
    bool is_for_subscription = options == MQCO_KEEP_SUB || options == MQCO_REMOVE_SUB;
    if (handle->is_subscription || (is_for_subscription && handle->fate == MQRC_Q_DELETED))
        return subscribe_close(handle, options);
    if (is_for_subscription)
        return client_refuse(client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "the handle is not a subscription's");
    if ((options & ~(deleting | MQCO_QUIESCE)) || options_clash(options, deleting))
        return client_refuse(client, MQRC_OPTIONS_ERROR, "0x%x are no valid close options",
                             (unsigned)options);
    if (deleting && handle->fate != MQRC_Q_DELETED && own_temporary_queue(handle) == NULL) {
        MQLONG reason = dynamic_check_deletable(handle, deleting == MQCO_DELETE_PURGE);
        if (reason != MQRC_NONE)
            return reason;
        dynamic_delete(client->qmgr, handle->queue->object);
        client_reveal_after_all(client);
    }
    MQLONG warning = grouping_warn_unfinished(&handle->putting.now, client);
    if (warning == MQRC_NONE)
        warning = grouping_warn_unfinished(&handle->getting.now, client);
    handle_free(handle);
    return warning;
}

/* A group, or the segments of a message, would be of no use if they were parted. */
static MQLONG steer(struct handle *handle, const MQMD *descriptor, bool is_logical)
{
    struct client *client = handle->client;
    const struct router *router = client->qmgr->router;
    if (!handle->is_roaming || (is_logical && grouping_is_open(&handle->putting.now)))
        return router->steer(client, &handle->path, STEER_CHECK);
    if (!(descriptor->MsgFlags & (GROUP_FLAGS | SEGMENT_FLAGS)))
        return router->steer(client, &handle->path, STEER_LOOSE);
    if (is_logical || (descriptor->MsgSeqNumber == 1 && descriptor->Offset == 0))
        return router->steer(client, &handle->path, STEER_BOUND);
    return router->rejoin_group(client, &handle->path, descriptor->GroupId);
}

MQLONG handle_steer(struct handle *handle, const MQMD *descriptor, bool is_logical)
{
    MQLONG reason = steer(handle, descriptor, is_logical);
    handle->queue->object->open_handles--;
    handle->queue->output_handles--;
    handle->queue = path_last(&handle->path)->queue;
    handle->queue->object->open_handles++;
    handle->queue->output_handles++;
    return reason;
}

void handle_back_out(struct handle *handle)
{
    holdings_release(&handle->reserved);
    grouping_undo(&handle->putting, handle->client);
    grouping_undo(&handle->getting, handle->client);
}

static bool path_has(const struct path *path, const struct object *object)
{
    for (size_t i = 0; i < path->count; i++)
        if (path->objects[i] == object)
            return true;
    return false;
}

/* A changed temporary queue must still go with its maker, so only a deleted one is let go of. */
static void spoil(struct handle *handle, MQLONG fate)
{
    handle->fate = fate;
    if (handle->queue != NULL)
        queue_stir(handle->queue, STIR_CHANGED);
    if (fate == MQRC_Q_DELETED)
        let_go(handle);
}

void handles_spoil(struct qmgr *qmgr, const struct object *object, MQLONG fate)
{
    if (object->open_handles == 0)
        return;
    LIST_EACH (client, &qmgr->clients, struct client, node) {
        struct map_cursor cursor = {0};
        for (struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
            if (path_has(&handle->path, object))
                spoil(handle, fate);
    }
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
