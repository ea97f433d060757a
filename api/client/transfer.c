/* The verbs that put and get. */
#include "api/client/cause.h"
#include "api/client/conversation.h"
#include "api/client/object.h"
#include "api/client/structure.h"
#include "api/client/verbs.h"
#include "message/message.h"
#include "message/reason.h"

#include <string.h>

static MQLONG check_buffer(const struct message_arguments *message)
{
    if (message->length < 0)
        return refuse(MQRC_BUFFER_LENGTH_ERROR, "BufferLength is negative");
    if (message->length > 0 && message->buffer == NULL)
        return refuse(MQRC_BUFFER_ERROR, "the pointer to the buffer is NULL");
    return MQRC_NONE;
}

static MQLONG read_put_arguments(const struct message_arguments *message, MQMD *descriptor,
                                 MQPMO *options)
{
    MQLONG reason = structure_read(&mqmd_structure, message->descriptor, descriptor);
    if (reason == MQRC_NONE)
        reason = structure_read(&mqpmo_structure, message->options, options);
    if (reason == MQRC_NONE)
        reason = check_buffer(message);
    if (reason != MQRC_NONE)
        return reason;
    if ((size_t)message->length > MESSAGE_MAX_BYTES)
        return refuse(MQRC_MSG_TOO_BIG_FOR_Q_MGR, "no message may be longer than 100 MiB");
    if (options->RecsPresent != 0)
        return refuse(MQRC_RECS_PRESENT_ERROR, "the handle is not a distribution list");
    if (options->OriginalMsgHandle != MQHM_NONE || options->NewMsgHandle != MQHM_NONE)
        return refuse(MQRC_HMSG_ERROR, "message handles are not supported yet");
    return MQRC_NONE;
}

/* With `open`, it is an MQPUT1. */
static MQLONG put(struct line *line, MQHOBJ handle, const struct mqi_open *open,
                  const struct message_arguments *message, struct mqi_names *resolved)
{
    MQMD descriptor;
    MQPMO options;
    MQLONG reason = read_put_arguments(message, &descriptor, &options);
    if (reason != MQRC_NONE)
        return reason;
    struct rope *out = line_begin(line, open == NULL ? MQI_PUT : MQI_PUT1);
    if (open != NULL)
        layout_encode(&mqi_open_layout, open, &out->own);
    layout_encode(&mqi_put_layout, &(struct mqi_put){handle, options.Options}, &out->own);
    descriptor_encode(&descriptor, &out->own);
    rope_add(out, (struct slice){.span = span_of(message->buffer, (size_t)message->length)});

    struct reader reply;
    reason = line_call(line, &reply);
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    layout_decode(&mqi_receipt_layout, &reply, &descriptor);
    layout_decode(&mqi_names_layout, &reply, resolved);
    memcpy(options.ResolvedQName, resolved->queue, sizeof resolved->queue);
    memcpy(options.ResolvedQMgrName, resolved->qmgr, sizeof resolved->qmgr);
    structure_write(&mqmd_structure, &descriptor, message->descriptor);
    structure_write(&mqpmo_structure, &options, message->options);
    return line_check_reply(line, &reply, reason);
}

MQLONG verb_put(MQHCONN connection, MQHOBJ handle, const struct message_arguments *message)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    struct mqi_names resolved;
    reason = put(&conversation->line, handle, NULL, message, &resolved);
    conversation_leave(conversation);
    return reason;
}

MQLONG verb_put1(MQHCONN connection, void *their_object, const struct message_arguments *message)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    MQOD object;
    struct mqi_open open = {0};
    struct mqi_names resolved;
    reason = object_read_descriptor(their_object, &object, &open);
    if (reason == MQRC_NONE)
        reason = put(&conversation->line, MQHO_NONE, &open, message, &resolved);
    if (reason_completion(reason) != MQCC_FAILED)
        object_write_descriptor(&object, &resolved, their_object);
    conversation_leave(conversation);
    return reason;
}

static MQLONG read_get_arguments(const struct message_arguments *message, MQMD *descriptor,
                                 MQGMO *options)
{
    MQLONG reason = structure_read(&mqmd_structure, message->descriptor, descriptor);
    if (reason == MQRC_NONE)
        reason = structure_read(&mqgmo_structure, message->options, options);
    if (reason == MQRC_NONE)
        reason = check_buffer(message);
    if (reason == MQRC_NONE && options->MsgHandle != MQHM_NONE)
        reason = refuse(MQRC_HMSG_ERROR, "message handles are not supported yet");
    return reason;
}

static MQLONG get(struct line *line, MQHOBJ handle, const struct message_arguments *message,
                  MQLONG *data_length)
{
    MQMD descriptor;
    MQGMO options;
    MQLONG reason = read_get_arguments(message, &descriptor, &options);
    if (reason != MQRC_NONE)
        return reason;
    struct mqi_get request = {handle, options.Options, options.WaitInterval, options.MatchOptions,
                              message->length};
    struct writer *out = &line_begin(line, MQI_GET)->own;
    layout_encode(&mqi_get_layout, &request, out);
    descriptor_encode(&descriptor, out);

    struct reader reply;
    reason = line_call(line, &reply);
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    struct mqi_got got;
    layout_decode(&mqi_got_layout, &reply, &got);
    descriptor_decode(&reply, &descriptor);
    options.ReturnedLength = QM_MAX(0, QM_MIN(got.data_length, message->length));
    if (options.ReturnedLength > 0)
        read_bytes(&reply, message->buffer, (size_t)options.ReturnedLength);
    *data_length = got.data_length;
    memcpy(options.ResolvedQName, got.queue, sizeof got.queue);
    structure_write(&mqmd_structure, &descriptor, message->descriptor);
    structure_write(&mqgmo_structure, &options, message->options);
    return line_check_reply(line, &reply, reason);
}

MQLONG verb_get(MQHCONN connection, MQHOBJ handle, const struct message_arguments *message,
                MQLONG *data_length)
{
    if (data_length == NULL)
        return refuse(MQRC_DATA_LENGTH_ERROR, "the pointer to DataLength is NULL");
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    reason = get(&conversation->line, handle, message, data_length);
    conversation_leave(conversation);
    return reason;
}
