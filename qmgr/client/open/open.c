/* Opening a handle. */
#include "base/text.h"
#include "message/property/selector.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/get/marks.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/router.h"
#include "qmgr/client/topic/publish.h"
#include "qmgr/client/trigger/triggering.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

#define OPEN_FOR_ANYTHING (OPEN_FOR_INPUT | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE | MQOO_SET)
#define BIND_OPTIONS (MQOO_BIND_ON_OPEN | MQOO_BIND_NOT_FIXED | MQOO_BIND_ON_GROUP)
#define READ_AHEAD_OPTIONS (MQOO_READ_AHEAD | MQOO_NO_READ_AHEAD)
#define CONTEXT_OPTIONS                                                               \
    (MQOO_PASS_IDENTITY_CONTEXT | MQOO_PASS_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT | \
     MQOO_SET_ALL_CONTEXT)
#define FOR_ANY_OBJECT (MQOO_INQUIRE | MQOO_FAIL_IF_QUIESCING | MQOO_ALTERNATE_USER_AUTHORITY)
#define KNOWN_OPTIONS                                                                           \
    (OPEN_FOR_ANYTHING | FOR_ANY_OBJECT | BIND_OPTIONS | READ_AHEAD_OPTIONS | CONTEXT_OPTIONS | \
     MQOO_SAVE_ALL_CONTEXT | MQOO_CO_OP | MQOO_RESOLVE_LOCAL_Q | MQOO_RESOLVE_NAMES |           \
     MQOO_NO_MULTICAST)

MQLONG handle_check_room(struct client *client)
{
    MQLONG limit = object_number(catalog_qmgr(client->qmgr), ATTR_MAXHANDS);
    if (client->handles.count >= (size_t)limit)
        return client_refuse(client, MQRC_HANDLE_NOT_AVAILABLE,
                             "the connection has reached MAXHANDS(%d)", limit);
    return MQRC_NONE;
}

static MQLONG check_options(struct client *client, MQLONG options)
{
    static const struct {
        MQLONG options, needed;
        const char *why;
    } dependent[] = {
        {~0, OPEN_FOR_ANYTHING, "none of the open options asks for any access"},
        {CONTEXT_OPTIONS, MQOO_OUTPUT, "passing or setting context needs MQOO_OUTPUT"},
        {MQOO_SAVE_ALL_CONTEXT, OPEN_FOR_INPUT, "MQOO_SAVE_ALL_CONTEXT needs MQOO_INPUT_*"},
        {MQOO_CO_OP, MQOO_BROWSE, "MQOO_CO_OP needs MQOO_BROWSE"},
    };
    if (options & ~KNOWN_OPTIONS)
        return client_refuse(client, MQRC_OPTIONS_ERROR, "0x%x are no open options",
                             (unsigned)(options & ~KNOWN_OPTIONS));
    for (size_t i = 0; i < QM_COUNT(dependent); i++)
        if ((options == 0 || (options & dependent[i].options)) && !(options & dependent[i].needed))
            return client_refuse(client, MQRC_OPTIONS_ERROR, "%s", dependent[i].why);
    if (options_clash(options, OPEN_FOR_INPUT) || options_clash(options, BIND_OPTIONS) ||
        options_clash(options, READ_AHEAD_OPTIONS))
        return client_refuse(client, MQRC_OPTIONS_ERROR, "the open options contradict each other");
    if (!client->speaks_amqp && handle_check_room(client) != MQRC_NONE)
        return MQRC_HANDLE_NOT_AVAILABLE;
    return client_check_quiescing(client, options & MQOO_FAIL_IF_QUIESCING);
}

/* A cluster's other queues can be put to and inquired about, and only the first is balanced. */
static bool needs_own_queue(const struct client *client, const struct open_request *request)
{
    return (request->options & (OPEN_FOR_INPUT | MQOO_BROWSE | MQOO_SET)) ||
           ((request->options & MQOO_INQUIRE) &&
            catalog_find(client->qmgr, FAMILY_QUEUE, request->name) != NULL);
}

static MQLONG find_queue(struct client *client, const struct open_request *request,
                         struct path *path)
{
    bool stays = request->qmgr_name[0] == '\0' && needs_own_queue(client, request);
    MQLONG reason =
        resolve_queue(client, stays ? client->qmgr->name : request->qmgr_name, request->name, path);
    if (reason != MQRC_NONE)
        return reason;
    /* The path then starts at the route, so MQINQ and MQSET would reach the wrong object. */
    if (!resolve_is_own_name(client, request->qmgr_name) &&
        (request->options & OPEN_FOR_ANYTHING & ~MQOO_OUTPUT))
        return client_refuse(client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "with ObjectQMgrName %s, a queue can only be put to",
                             request->qmgr_name);
    if (path->is_remote && (request->options & (OPEN_FOR_INPUT | MQOO_BROWSE)))
        return client_refuse(client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "%s is on queue manager %s, and can only be put to from here",
                             request->name,
                             path->route.qmgr[0] == '\0' ? "of a cluster" : path->route.qmgr);
    return MQRC_NONE;
}

static MQLONG find_other(struct client *client, const struct open_request *request,
                         struct path *path)
{
    enum family family = family_of_type(request->object_type);
    const char *own_name = client->qmgr->name;
    if (family != FAMILY_QMGR && family != FAMILY_PROCESS && family != FAMILY_NAMELIST)
        return client_refuse(client, MQRC_OBJECT_TYPE_ERROR, "objects of type %d cannot be opened",
                             request->object_type);
    if (request->options & ~FOR_ANY_OBJECT)
        return client_refuse(client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "a %s can be opened only to inquire", family_defs[family].noun);
    if (!resolve_is_own_name(client, request->qmgr_name))
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_Q_MGR, "this is %s, not %s", own_name,
                             request->qmgr_name);
    const char *name = family == FAMILY_QMGR && request->name[0] == '\0' ? own_name : request->name;
    *path = (struct path){.objects = {catalog_find(client->qmgr, family, name)}, .count = 1};
    if (path_first(path) == NULL)
        return client_refuse(client, MQRC_UNKNOWN_OBJECT_NAME, "%s has no %s named %s", own_name,
                             family_defs[family].noun, name);
    return MQRC_NONE;
}

static MQLONG find_object(struct handle *draft, const struct open_request *request)
{
    if (request->object_type == MQOT_TOPIC)
        return publish_find_topic(draft, request);
    if (request->object_type != MQOT_Q)
        return find_other(draft->client, request, &draft->path);
    MQLONG reason = find_queue(draft->client, request, &draft->path);
    if (reason != MQRC_NONE || path_last(&draft->path)->kind != KIND_TOPIC)
        return reason;
    if (!request->takes_topic_alias)
        return client_refuse(draft->client, MQRC_ALIAS_BASE_Q_TYPE_ERROR,
                             "%s stands for a topic, and a queue is needed", request->name);
    return publish_follow_alias(draft);
}

static MQLONG bind_to_host(struct handle *draft, enum steering binding)
{
    struct path *path = &draft->path;
    bool names_qmgr = path->route.qmgr[0] != '\0';
    if (draft->options & BIND_OPTIONS)
        draft->is_roaming = !(draft->options & MQOO_BIND_ON_OPEN);
    else
        draft->is_roaming = object_number(path_first(path), ATTR_DEFBIND) != MQBND_BIND_ON_OPEN;
    draft->is_roaming &= !names_qmgr;
    return draft->client->qmgr->router->steer(draft->client, path,
                                              draft->is_roaming ? STEER_CHECK : binding);
}

static MQLONG compile_selection(struct client *client, const struct open_request *request,
                                struct selector **out)
{
    struct fault fault;
    if (request->selection.length == 0)
        return MQRC_NONE;
    if (selector_compile(request->selection, out, &fault) != QM_OK)
        return client_refuse(client, MQRC_SELECTOR_SYNTAX_ERROR, "%s", fault.text);
    if (*out != NULL && !(request->options & (OPEN_FOR_INPUT | MQOO_BROWSE)))
        return client_refuse(client, MQRC_SELECTOR_INVALID_FOR_TYPE,
                             "only gets and browses can select");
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

struct handle *handle_add(const struct handle *draft)
{
    struct handle *handle = memory_copy(draft, sizeof *draft);
    struct client *client = handle->client;
    handle->queue = path_last(&handle->path)->queue;
    do
        handle->number = client->last_handle = client->last_handle % MAX_HANDLE_NUMBER + 1;
    while (map_get(&client->handles, MAP_KEY(handle->number)) != NULL);
    map_add(&client->handles, MAP_KEY(handle->number), handle);
    for (size_t i = 0; i < handle->path.count; i++)
        handle->path.objects[i]->open_handles++;
    if ((handle->options & MQOO_OUTPUT) && handle->queue != NULL)
        handle->queue->output_handles++;
    if (handle->options & MQOO_CO_OP)
        marks_join(handle->queue);
    return handle;
}

MQLONG handle_open(struct client *client, const struct open_request *request, struct handle **out)
{
    struct handle draft = {.client = client,
                           .options = request->options,
                           .is_managed = request->is_managed,
                           .is_vouched_for = request->is_vouched_for};
    if (request->options & MQOO_ALTERNATE_USER_AUTHORITY)
        TEXT_COPY(draft.alternate_user, request->alternate_user);
    MQLONG reason = check_options(client, request->options);
    if (reason == MQRC_NONE)
        reason = find_object(&draft, request);
    if (reason == MQRC_NONE)
        reason = authority_check_handle(&draft, request->options);
    if (reason == MQRC_NONE && draft.path.hosts != NULL && (request->options & MQOO_OUTPUT))
        reason = bind_to_host(&draft, request->can_wait ? STEER_SURE : STEER_BOUND);
    if (reason == MQRC_NONE)
        reason = compile_selection(client, request, &draft.selector);
    draft.made_queue = reason == MQRC_NONE && path_last(&draft.path)->kind == KIND_QMODEL;
    if (draft.made_queue)
        reason = dynamic_create(&draft, request->dynamic_name);
    if (reason == MQRC_NONE && (request->options & OPEN_FOR_INPUT))
        reason = claim_input(client, path_last(&draft.path)->queue, request->options);
    if (reason == MQRC_NONE) {
        *out = handle_add(&draft);
    } else {
        selector_free(draft.selector);
        free(draft.topic);
    }
    return reason;
}
