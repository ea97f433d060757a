#include "api/client/transfer/outgoing.h"

#include "api/client/cause.h"
#include "api/client/property/carriage.h"
#include "api/client/protection/sealing.h"
#include "api/client/structure.h"
#include "message/extension.h"
#include "message/message.h"
#include "message/property/rfh2.h"
#include "message/reason.h"

#include <string.h>

MQLONG check_buffer(const struct message_arguments *message)
{
    if (message->length < 0)
        return refuse(MQRC_BUFFER_LENGTH_ERROR, "BufferLength is negative");
    if (message->length > 0 && message->buffer == NULL)
        return refuse(MQRC_BUFFER_ERROR, "the pointer to the buffer is NULL");
    return MQRC_NONE;
}

MQLONG check_order_option(const struct conversation *conversation, bool is_logical)
{
    if (is_logical && conversation->reconnection != NULL)
        return refuse(MQRC_RECONNECT_INCOMPATIBLE,
                      "a reconnection would lose the place in a logical order");
    return MQRC_NONE;
}

static bool has_handles(const MQPMO *options)
{
    return options->OriginalMsgHandle != MQHM_NONE || options->NewMsgHandle != MQHM_NONE;
}

static MQLONG read_descriptor(struct conversation *conversation, struct outgoing *out)
{
    const void *theirs = out->theirs->descriptor;
    out->given = descriptor_initial();
    MQLONG reason = theirs == NULL && has_handles(&out->options)
                        ? MQRC_NONE
                        : structure_read(&mqmd_structure, theirs, &out->given);
    bool has_descriptor = theirs != NULL && !(out->options.Options & MQPMO_MD_FOR_OUTPUT_ONLY);
    out->descriptor = has_descriptor ? out->given : descriptor_initial();
    if (reason == MQRC_NONE && has_handles(&out->options))
        reason = carriage_load(conversation->handle, &out->options, has_descriptor,
                               &out->descriptor, &out->properties);
    return reason;
}

/* A segment may end inside a header, and the offsets of those that follow count all its bytes. */
static bool is_partial(const struct outgoing *out)
{
    MQLONG flags = out->descriptor.MsgFlags;
    if (flags & MQMF_LAST_SEGMENT)
        return out->descriptor.Offset != 0 || (out->options.Options & MQPMO_LOGICAL_ORDER);
    return flags & MQMF_SEGMENT;
}

static MQLONG take_in_headers(struct outgoing *out)
{
    bool is_old = out->given.Version == MQMD_VERSION_1;
    /* Behind an MQMD that uses its own fields of version 2, an MQMDE is only data. */
    bool has_extension = descriptor_has_format(&out->descriptor, MQFMT_MD_EXTENSION) &&
                         !extension_is_needed(&out->descriptor);
    if (is_old && !has_extension && (out->options.Options & MQPMO_LOGICAL_ORDER))
        return refuse(MQRC_WRONG_MD_VERSION, "MQPMO_LOGICAL_ORDER needs an MQMD of version 2");
    if (has_extension && !extension_absorb(&out->descriptor, &out->body) && is_old)
        return refuse(MQRC_MDE_ERROR,
                      "the Format says MQHMDE, and the data starts with no valid MQMDE");
    if (!descriptor_has_format(&out->descriptor, MQFMT_RF_HEADER_2) || is_partial(out))
        return MQRC_NONE;
    struct fault fault;
    MQLONG reason =
        rfh2_absorb(&out->descriptor, &out->body, &out->front, &out->properties, &fault);
    return reason == MQRC_NONE ? reason : refuse(reason, "%s", fault.text);
}

static MQLONG check_lengths(const struct conversation *conversation, const struct outgoing *out)
{
    MQLONG channel_limit = conversation->terms.max_message_bytes;
    if (out->front.failed || out->properties.failed)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    if (out->properties.length > PROPERTIES_MAX_BYTES)
        return refuse(MQRC_PROPERTIES_TOO_BIG, "a message may have 4 MiB of properties");
    if (channel_limit > 0 && out->theirs->length > channel_limit)
        return refuse(MQRC_DATA_LENGTH_ERROR,
                      "%d bytes is more than the channel's limit of %d; raise MAXMSGL at both ends",
                      out->theirs->length, channel_limit);
    if (out->front.length + out->body.length > MESSAGE_MAX_BYTES)
        return refuse(MQRC_MSG_TOO_BIG_FOR_Q_MGR, "no message may be longer than 100 MiB");
    return MQRC_NONE;
}

MQLONG outgoing_read(struct conversation *conversation, const struct message_arguments *theirs,
                     struct outgoing *out)
{
    out->theirs = theirs;
    out->properties = out->front = (struct writer){0};
    out->body = span_of(theirs->buffer, (size_t)theirs->length);
    MQLONG reason = structure_read(&mqpmo_structure, theirs->options, &out->options);
    if (reason == MQRC_NONE)
        reason = check_order_option(conversation, out->options.Options & MQPMO_LOGICAL_ORDER);
    if (reason == MQRC_NONE)
        reason = read_descriptor(conversation, out);
    if (reason == MQRC_NONE)
        reason = check_buffer(theirs);
    if (reason == MQRC_NONE)
        reason = take_in_headers(out);
    return reason == MQRC_NONE ? check_lengths(conversation, out) : reason;
}

void outgoing_free(struct outgoing *outgoing)
{
    writer_free(&outgoing->properties);
    writer_free(&outgoing->front);
}

static void next_id(struct conversation *conversation, MQBYTE24 id)
{
    MQBYTE *counter = conversation->terms.first_message_id + 16;
    struct reader in = reader_of(span_of(counter, 8));
    store_u64(counter, read_u64(&in) + 1);
    memcpy(id, conversation->terms.first_message_id, MQ_MSG_ID_LENGTH);
}

/* There will be no reply to bring the ids, so they are made here. Returns the options to send. */
static MQLONG make_ids(struct conversation *conversation, struct outgoing *outgoing)
{
    MQLONG options = outgoing->options.Options;
    MQMD *descriptor = &outgoing->descriptor;
    if ((options & MQPMO_NEW_MSG_ID) || span_is_zero(span_of(descriptor->MsgId, MQ_MSG_ID_LENGTH)))
        next_id(conversation, descriptor->MsgId);
    if (options & MQPMO_NEW_CORREL_ID)
        next_id(conversation, descriptor->CorrelId);
    memcpy(outgoing->given.MsgId, descriptor->MsgId, MQ_MSG_ID_LENGTH);
    memcpy(outgoing->given.CorrelId, descriptor->CorrelId, MQ_CORREL_ID_LENGTH);
    return options & ~(MQPMO_NEW_MSG_ID | MQPMO_NEW_CORREL_ID);
}

static MQLONG send_as_it_is(struct conversation *conversation, struct outgoing *outgoing,
                            MQHOBJ handle, const struct mqi_open *open, struct mqi_names *resolved)
{
    struct line *line = &conversation->line;
    bool wants_reply = !(outgoing->options.Options & MQPMO_ASYNC_RESPONSE);
    struct mqi_put request = {
        handle, wants_reply ? outgoing->options.Options : make_ids(conversation, outgoing),
        outgoing->options.Context};
    struct rope *out = line_begin(line, open == NULL ? MQI_PUT : MQI_PUT1);
    if (open != NULL)
        mqi_encode_open(open, &out->own);
    layout_encode(&mqi_put_layout, &request, &out->own);
    descriptor_encode(&outgoing->descriptor, &out->own);
    write_span(&out->own, writer_span(&outgoing->properties));
    write_bytes(&out->own, outgoing->front.bytes, outgoing->front.length);
    rope_add(out, (struct slice){.span = outgoing->body});
    bool is_in_unit = request.options & MQPMO_SYNCPOINT;
    if (!wants_reply) {
        conversation->has_work |= is_in_unit;
        return line_post(line, is_in_unit); /* Nobody can see it before the commit. */
    }

    struct reader reply;
    MQLONG reason = line_call(line, &reply);
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    conversation->has_work |= is_in_unit;
    layout_decode(&mqi_receipt_layout, &reply, &outgoing->given);
    layout_decode(&mqi_names_layout, &reply, resolved);
    if (open != NULL && open->object_type == MQOT_TOPIC)
        outgoing->topic = read_span(&reply);
    return line_check_reply(line, &reply, reason);
}

static MQLONG send_guarded(struct conversation *conversation, const struct guard *guard,
                           struct outgoing *outgoing, MQHOBJ handle, const struct mqi_open *open,
                           struct mqi_names *resolved)
{
    if (guard == NULL)
        return send_as_it_is(conversation, outgoing, handle, open, resolved);
    struct outgoing sealed = *outgoing;
    struct writer space = {0};
    MQLONG reason = sealing_seal(conversation, guard, &sealed, &space);
    if (reason == MQRC_NONE)
        reason = send_as_it_is(conversation, &sealed, handle, open, resolved);
    outgoing->given = sealed.given;
    writer_free(&space);
    return reason;
}

static MQLONG ask_for_guard(struct line *line, struct mqi_open open, MQLONG put_options,
                            struct guard **out)
{
    open.options = put_options;
    mqi_encode_open(&open, &line_begin(line, MQI_POLICY)->own);
    struct reader reply;
    MQLONG reason = line_call(line, &reply);
    return reason == MQRC_NONE ? guard_new(read_rest(&reply), MQOO_OUTPUT, out) : reason;
}

/* MQPUT1 asks first only where there are policies. The queue manager refuses what that misses. */
MQLONG outgoing_send(struct conversation *conversation, struct outgoing *outgoing, MQHOBJ handle,
                     const struct mqi_open *open, struct mqi_names *resolved)
{
    if (open == NULL)
        return send_guarded(conversation, guard_find(&conversation->guards, handle), outgoing,
                            handle, open, resolved);
    if (!conversation->terms.has_policies) {
        MQLONG reason = send_as_it_is(conversation, outgoing, handle, open, resolved);
        if (reason != MQRC_SECURITY_ERROR)
            return reason;
        conversation->terms.has_policies = true;
    }
    struct guard *guard = NULL;
    MQLONG reason = ask_for_guard(&conversation->line, *open, outgoing->options.Options, &guard);
    if (reason == MQRC_NONE)
        reason = send_guarded(conversation, guard, outgoing, handle, open, resolved);
    guard_free(guard);
    return reason;
}

void outgoing_write_back(struct conversation *conversation, const struct outgoing *outgoing)
{
    if (outgoing->theirs->descriptor != NULL)
        structure_write(&mqmd_structure, &outgoing->given, outgoing->theirs->descriptor);
    structure_write(&mqpmo_structure, &outgoing->options, outgoing->theirs->options);
    if (has_handles(&outgoing->options))
        carriage_note_put(conversation->handle, &outgoing->options, &outgoing->given);
}
