#include "api/client/verbs/object.h"

#include "api/client/cause.h"
#include "api/client/property/charv.h"
#include "api/client/protection/guard.h"
#include "api/client/reconnect/keepsake.h"
#include "api/client/structure.h"
#include "api/client/transfer/distribution.h"
#include "api/client/verbs.h"
#include "message/reason.h"

#include <string.h>

struct mqi_open object_request(const MQOD *object, MQLONG options)
{
    struct mqi_open request = {.object_type = object->ObjectType, .options = options};
    memcpy(request.names.queue, object->ObjectName, sizeof object->ObjectName);
    memcpy(request.names.qmgr, object->ObjectQMgrName, sizeof object->ObjectQMgrName);
    memcpy(request.dynamic_name, object->DynamicQName, sizeof object->DynamicQName);
    memcpy(request.alternate_user, object->AlternateUserId, sizeof object->AlternateUserId);
    return request;
}

MQLONG object_read_topic(const MQOD *object, const void *theirs, struct writer *space,
                         struct mqi_open *request)
{
    if (object->ObjectType != MQOT_TOPIC)
        return MQRC_NONE;
    MQLONG reason = charv_read_text(&object->ObjectString, theirs, "ObjectString",
                                    MQRC_OBJECT_STRING_ERROR, space);
    request->topic = writer_span(space);
    return reason;
}

void object_write_descriptor(MQOD *ours, const struct mqi_names *resolved, struct span topic,
                             void *theirs)
{
    memcpy(ours->ResolvedQName, resolved->queue, sizeof ours->ResolvedQName);
    memcpy(ours->ResolvedQMgrName, resolved->qmgr, sizeof ours->ResolvedQMgrName);
    ours->ResolvedType = ours->ObjectType == MQOT_Q ? MQOT_Q : MQOT_NONE;
    if (ours->ObjectType == MQOT_TOPIC || topic.length > 0)
        ours->ResolvedType = MQOT_TOPIC;
    charv_write_text(&ours->ResObjectString, theirs, topic);
    structure_write(&mqod_structure, ours, theirs);
}

MQLONG object_open(struct conversation *conversation, const struct mqi_open *request,
                   struct span selection, struct mqi_opened *out)
{
    struct line *line = &conversation->line;
    struct writer *frame = &line_begin(line, MQI_OPEN)->own;
    mqi_encode_open(request, frame);
    write_span(frame, selection);
    struct reader reply;
    MQLONG reason = line_call(line, &reply);
    if (reason != MQRC_NONE)
        return reason;
    mqi_decode_opened(&reply, out);
    struct guard *guard = NULL;
    struct span policy = read_rest(&reply);
    if ((reason = line_check_reply(line, &reply, reason)) != MQRC_NONE)
        return reason;
    if ((reason = keepsake_add_object(conversation, out, policy)) != MQRC_NONE ||
        (reason = guard_new(policy, request->options, &guard)) != MQRC_NONE)
        object_close(conversation, out->handle, MQCO_NONE);
    if (guard != NULL) {
        guard->handle = out->handle;
        list_append(&conversation->guards, &guard->node);
    }
    return reason;
}

MQLONG object_close(struct conversation *conversation, MQHOBJ handle, MQLONG options)
{
    layout_encode(&mqi_close_layout, &(struct mqi_close){handle, options},
                  &line_begin(&conversation->line, MQI_CLOSE)->own);
    struct reader reply;
    MQLONG reason = line_call(&conversation->line, &reply);
    if (reason_completion(reason) != MQCC_FAILED) {
        guard_free(guard_find(&conversation->guards, handle));
        keepsake_remove(conversation, handle);
    }
    return reason;
}

static MQLONG open_one(struct conversation *conversation, MQOD *object, void *theirs,
                       MQLONG options, MQHOBJ *handle)
{
    struct mqi_open request = object_request(object, options);
    struct mqi_opened facts;
    struct writer topic = {0};
    MQLONG reason = charv_read_text(&object->SelectionString, theirs, "SelectionString",
                                    MQRC_SELECTION_STRING_ERROR, &conversation->scratch);
    if (reason == MQRC_NONE)
        reason = object_read_topic(object, theirs, &topic, &request);
    if (reason == MQRC_NONE)
        reason = object_open(conversation, &request, writer_span(&conversation->scratch), &facts);
    writer_free(&topic);
    if (reason != MQRC_NONE)
        return reason;
    if (opened_add(&conversation->opened, &facts, options) == NULL) {
        object_close(conversation, facts.handle, MQCO_NONE);
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    }
    *handle = facts.handle;
    if (facts.dynamic_type != 0) {
        memcpy(object->ObjectName, facts.resolved.queue, sizeof object->ObjectName);
        memcpy(object->ObjectQMgrName, facts.resolved.qmgr, sizeof object->ObjectQMgrName);
    }
    bool is_local =
        memcmp(facts.resolved.qmgr, conversation->terms.qmgr, sizeof facts.resolved.qmgr) == 0;
    object->KnownDestCount = object->ObjectType == MQOT_Q && is_local;
    object->UnknownDestCount = object->ObjectType == MQOT_Q && !is_local;
    object->InvalidDestCount = 0;
    object_write_descriptor(object, &facts.resolved, facts.topic, theirs);
    return MQRC_NONE;
}

MQLONG verb_open(MQHCONN connection, void *theirs, MQLONG options, MQHOBJ *handle)
{
    if (handle == NULL)
        return refuse(MQRC_HOBJ_ERROR, "the pointer to the object handle is NULL");
    *handle = MQHO_UNUSABLE_HOBJ;
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    MQOD object;
    reason = structure_read(&mqod_structure, theirs, &object);
    if (reason == MQRC_NONE)
        reason = object.RecsPresent == 0
                     ? open_one(conversation, &object, theirs, options, handle)
                     : distribution_open(conversation, &object, theirs, options, handle);
    conversation_leave(conversation);
    return reason;
}

static MQLONG close_opened(struct conversation *conversation, MQHOBJ handle, MQLONG options)
{
    struct opened *opened = NULL;
    MQLONG reason = opened_find(&conversation->opened, handle, &opened);
    if (reason != MQRC_NONE)
        return reason;
    if (opened->destinations != NULL)
        return distribution_close(conversation, opened, options);
    consumers_deregister(conversation, handle); /* Its last callback may close the handle itself. */
    reason = object_close(conversation, handle, options);
    if (reason_completion(reason) != MQCC_FAILED &&
        opened_find(&conversation->opened, handle, &opened) == MQRC_NONE)
        opened_remove(opened);
    return reason;
}

MQLONG verb_close(MQHCONN connection, MQHOBJ *handle, MQLONG options)
{
    if (handle == NULL)
        return refuse(MQRC_HOBJ_ERROR, "the pointer to the object handle is NULL");
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = close_opened(conversation, *handle, options);
    conversation_leave(conversation);
    if (reason_completion(reason) != MQCC_FAILED)
        *handle = MQHO_UNUSABLE_HOBJ;
    return reason;
}
