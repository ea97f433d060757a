/* The verbs that open, close and inquire. */
#include "api/client/object.h"

#include "api/client/cause.h"
#include "api/client/conversation.h"
#include "api/client/structure.h"
#include "api/client/verbs.h"
#include "message/reason.h"

#include <string.h>

MQLONG object_read_descriptor(const void *theirs, MQOD *ours, struct mqi_open *request)
{
    MQLONG reason = structure_read(&mqod_structure, theirs, ours);
    request->object_type = ours->ObjectType;
    memcpy(request->names.queue, ours->ObjectName, sizeof ours->ObjectName);
    memcpy(request->names.qmgr, ours->ObjectQMgrName, sizeof ours->ObjectQMgrName);
    if (reason == MQRC_NONE && (ours->RecsPresent != 0 || ours->SelectionString.VSLength != 0))
        reason = refuse(MQRC_FUNCTION_NOT_SUPPORTED,
                        "distribution lists and selectors are not supported yet");
    return reason;
}

void object_write_descriptor(MQOD *ours, const struct mqi_names *resolved, void *theirs)
{
    memcpy(ours->ResolvedQName, resolved->queue, sizeof ours->ResolvedQName);
    memcpy(ours->ResolvedQMgrName, resolved->qmgr, sizeof ours->ResolvedQMgrName);
    ours->ResolvedType = ours->ObjectType == MQOT_Q ? MQOT_Q : MQOT_NONE;
    structure_write(&mqod_structure, ours, theirs);
}

static MQLONG open_object(struct line *line, void *their_object, MQLONG options, MQHOBJ *handle)
{
    MQOD object;
    struct mqi_open request = {.options = options};
    MQLONG reason = object_read_descriptor(their_object, &object, &request);
    if (reason != MQRC_NONE)
        return reason;
    layout_encode(&mqi_open_layout, &request, &line_begin(line, MQI_OPEN)->own);
    struct reader reply;
    reason = line_call(line, &reply);
    if (reason != MQRC_NONE)
        return reason;
    struct mqi_opened opened;
    layout_decode(&mqi_opened_layout, &reply, &opened);
    *handle = opened.handle;
    object_write_descriptor(&object, &opened.resolved, their_object);
    return line_check_reply(line, &reply, reason);
}

MQLONG verb_open(MQHCONN connection, void *object, MQLONG options, MQHOBJ *handle)
{
    if (handle == NULL)
        return refuse(MQRC_HOBJ_ERROR, "the pointer to the object handle is NULL");
    *handle = MQHO_UNUSABLE_HOBJ;
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = open_object(&conversation->line, object, options, handle);
    conversation_leave(conversation);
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
    struct mqi_close request = {*handle, options};
    layout_encode(&mqi_close_layout, &request, &line_begin(&conversation->line, MQI_CLOSE)->own);
    struct reader reply;
    reason = line_call(&conversation->line, &reply);
    conversation_leave(conversation);
    if (reason_completion(reason) != MQCC_FAILED)
        *handle = MQHO_UNUSABLE_HOBJ;
    return reason;
}

static MQLONG check_arrays(const struct attribute_arrays *arrays)
{
    if (arrays->selector_count < 0)
        return refuse(MQRC_SELECTOR_COUNT_ERROR, "SelectorCount is negative");
    if (arrays->selector_count > MQI_MAX_SELECTORS)
        return refuse(MQRC_SELECTOR_LIMIT_EXCEEDED, "SelectorCount is above %d", MQI_MAX_SELECTORS);
    if (arrays->selector_count > 0 && arrays->selectors == NULL)
        return refuse(MQRC_SELECTOR_ERROR, "the pointer to the selectors is NULL");
    if (arrays->integer_count < 0)
        return refuse(MQRC_INT_ATTR_COUNT_ERROR, "IntAttrCount is negative");
    if (arrays->integer_count > 0 && arrays->integers == NULL)
        return refuse(MQRC_INT_ATTRS_ARRAY_ERROR, "the pointer to the integers is NULL");
    if (arrays->character_count < 0)
        return refuse(MQRC_CHAR_ATTR_LENGTH_ERROR, "CharAttrLength is negative");
    if (arrays->character_count > 0 && arrays->characters == NULL)
        return refuse(MQRC_CHAR_ATTRS_ERROR, "the pointer to the characters is NULL");
    return MQRC_NONE;
}

/* Gives what fits. The queue manager's own warning comes first. */
static MQLONG copy_answers(struct reader *reply, const struct attribute_arrays *arrays,
                           MQLONG reason)
{
    size_t count = read_number_up_to(reply, MQI_MAX_SELECTORS);
    for (size_t i = 0; i < count; i++) {
        MQLONG integer = read_signed(reply);
        if (i < (size_t)arrays->integer_count)
            arrays->integers[i] = integer;
    }
    struct span characters = read_rest(reply);
    size_t fitting = QM_MIN(characters.length, (size_t)arrays->character_count);
    if (fitting > 0)
        memcpy(arrays->characters, characters.bytes, fitting);
    if (reason == MQRC_NONE && count > (size_t)arrays->integer_count)
        return refuse(MQRC_INT_ATTR_COUNT_TOO_SMALL, "there are %zu integers to give", count);
    if (reason == MQRC_NONE && fitting < characters.length)
        return refuse(MQRC_CHAR_ATTRS_TOO_SHORT, "there are %zu characters to give",
                      characters.length);
    return reason;
}

static MQLONG inquire(struct line *line, MQHOBJ handle, const struct attribute_arrays *arrays)
{
    MQLONG reason = check_arrays(arrays);
    if (reason != MQRC_NONE)
        return reason;
    struct writer *out = &line_begin(line, MQI_INQUIRE)->own;
    write_signed(out, handle);
    write_number(out, (uint64_t)arrays->selector_count);
    for (MQLONG i = 0; i < arrays->selector_count; i++)
        write_signed(out, arrays->selectors[i]);
    struct reader reply;
    reason = line_call(line, &reply);
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    reason = copy_answers(&reply, arrays, reason);
    return line_check_reply(line, &reply, reason);
}

MQLONG verb_inquire(MQHCONN connection, MQHOBJ handle, const struct attribute_arrays *arrays)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = inquire(&conversation->line, handle, arrays);
    conversation_leave(conversation);
    return reason;
}
