#include "api/client/transfer/fetch.h"

#include "api/client/cause.h"
#include "api/client/opened.h"
#include "api/client/property/carriage.h"
#include "api/client/protection/sealing.h"
#include "api/client/reconnect/reconnection.h"
#include "api/client/structure.h"
#include "api/client/transfer/outgoing.h"
#include "base/clock.h"
#include "message/convert/convert.h"
#include "message/descriptor.h"
#include "message/reason.h"

#include <string.h>

enum { READ_AHEAD_MESSAGES = 127 };
#define POSITION_MATCHES (MQMO_MATCH_GROUP_ID | MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET)

MQLONG fetch_read(struct conversation *conversation, const void *descriptor, const void *options,
                  struct fetch *out)
{
    MQLONG reason = structure_read(&mqgmo_structure, options, &out->options);
    bool has_handle = out->options.MsgHandle != MQHM_NONE;
    if (reason == MQRC_NONE && has_handle)
        reason = carriage_check(conversation->handle, out->options.MsgHandle, &out->descriptor);
    out->descriptor.Version = MQMD_VERSION_2;
    if (reason == MQRC_NONE && (descriptor != NULL || !has_handle))
        reason = structure_read(&mqmd_structure, descriptor, &out->descriptor);
    if (reason != MQRC_NONE)
        return reason;
    if ((out->options.Options & MQGMO_LOGICAL_ORDER) && out->options.Version < MQGMO_VERSION_2)
        return refuse(MQRC_WRONG_GMO_VERSION, "MQGMO_LOGICAL_ORDER needs an MQGMO of version 2");
    if (out->descriptor.Version < MQMD_VERSION_2 &&
        ((out->options.Options & MQGMO_LOGICAL_ORDER) ||
         (out->options.MatchOptions & POSITION_MATCHES)))
        return refuse(MQRC_WRONG_MD_VERSION,
                      "logical order and matching in a group need an MQMD of version 2");
    if ((out->options.MatchOptions & MQMO_MATCH_MSG_TOKEN) &&
        out->options.Version < MQGMO_VERSION_3)
        return refuse(MQRC_WRONG_GMO_VERSION, "MQMO_MATCH_MSG_TOKEN needs an MQGMO of version 3");
    return check_order_option(conversation, out->options.Options & MQGMO_LOGICAL_ORDER);
}

/* Only what is matched is filled in, so that two requests for the same thing are equal. */
static struct mqi_get request_of(const struct conversation *conversation, const struct fetch *fetch)
{
    MQLONG limit = conversation->terms.max_message_bytes;
    MQLONG match = fetch->options.MatchOptions;
    struct mqi_get request = {
        .handle = fetch->handle,
        .options = fetch->options.Options,
        .buffer_bytes = fetch->buffer_bytes,
        .descriptor_version = fetch->descriptor.Version,
        .has_message_handle = fetch->options.MsgHandle != MQHM_NONE,
        .match_options = match,
        .sequence = match & MQMO_MATCH_MSG_SEQ_NUMBER ? fetch->descriptor.MsgSeqNumber : 0,
        .offset = match & MQMO_MATCH_OFFSET ? fetch->descriptor.Offset : 0};
    if (guard_find(&conversation->guards, fetch->handle) !=
        NULL) { /* Only the whole can be opened. */
        request.buffer_bytes = INT32_MAX;
        request.options &= ~MQGMO_ACCEPT_TRUNCATED_MSG;
    }
    if (limit > 0 && limit < request.buffer_bytes) {
        request.buffer_bytes = limit;
        request.options &= ~MQGMO_ACCEPT_TRUNCATED_MSG;
    }
    if (match & MQMO_MATCH_MSG_ID)
        memcpy(request.message_id, fetch->descriptor.MsgId, sizeof request.message_id);
    if (match & MQMO_MATCH_CORREL_ID)
        memcpy(request.correlation_id, fetch->descriptor.CorrelId, sizeof request.correlation_id);
    if (match & MQMO_MATCH_GROUP_ID)
        memcpy(request.group_id, fetch->descriptor.GroupId, sizeof request.group_id);
    if (match & MQMO_MATCH_MSG_TOKEN)
        memcpy(request.token, fetch->options.MsgToken, sizeof request.token);
    return request;
}

static void describe_position(const MQMD *descriptor, MQGMO *options)
{
    MQLONG flags = descriptor->MsgFlags;
    options->GroupStatus = flags & MQMF_MSG_IN_GROUP ? MQGS_MSG_IN_GROUP : MQGS_NOT_IN_GROUP;
    options->SegmentStatus = flags & MQMF_SEGMENT ? MQSS_SEGMENT : MQSS_NOT_A_SEGMENT;
    options->Segmentation = flags & MQMF_SEGMENTATION_ALLOWED ? MQSEG_ALLOWED : MQSEG_INHIBITED;
    if (flags & MQMF_LAST_MSG_IN_GROUP)
        options->GroupStatus = MQGS_LAST_MSG_IN_GROUP;
    if (flags & MQMF_LAST_SEGMENT)
        options->SegmentStatus = MQSS_LAST_SEGMENT;
}

/* The message has been taken already, so whatever goes wrong is a warning, and leaves it as it was.
 */
static MQLONG convert(struct conversation *conversation, struct fetch *fetch,
                      struct representation target, struct fetched *out, MQLONG reason)
{
    bool is_truncated = (size_t)out->data_length > out->data.length;
    MQMD converted = fetch->descriptor;
    struct fault fault;
    writer_free(&conversation->scratch);
    MQLONG trouble = convert_message(&converted, target, out->data, is_truncated,
                                     &conversation->scratch, &fault);
    if (trouble != MQRC_NONE)
        return is_truncated ? reason : refuse(AS_WARNING(trouble), "%s", fault.text);
    size_t length = conversation->scratch.length;
    if (length > (size_t)fetch->buffer_bytes &&
        !(fetch->options.Options & MQGMO_ACCEPT_TRUNCATED_MSG))
        return refuse(AS_WARNING(MQRC_CONVERTED_MSG_TOO_BIG),
                      "converted, the message has %zu bytes", length);
    if (length > (size_t)fetch->buffer_bytes)
        reason =
            refuse(MQRC_TRUNCATED_MSG_ACCEPTED, "converted, the message has %zu bytes", length);
    fetch->descriptor = converted;
    out->data = span_of(conversation->scratch.bytes, QM_MIN(length, (size_t)fetch->buffer_bytes));
    out->data_length = is_truncated ? out->data_length : (MQLONG)length;
    return reason;
}

static bool is_under_syncpoint(const struct fetch *fetch)
{
    return (fetch->options.Options & MQGMO_SYNCPOINT) ||
           ((fetch->options.Options & MQGMO_SYNCPOINT_IF_PERSISTENT) &&
            fetch->descriptor.Persistence == MQPER_PERSISTENT);
}

static MQLONG accept_message(struct conversation *conversation, const struct opened *opened,
                             struct fetch *fetch, struct reader *in, struct fetched *out,
                             MQLONG reason)
{
    struct representation target = {fetch->descriptor.Encoding, fetch->descriptor.CodedCharSetId};
    if (target.ccsid == MQCCSI_Q_MGR || target.ccsid == MQCCSI_APPL)
        target.ccsid = target.ccsid == MQCCSI_APPL ? CCSID_UTF8 : conversation->terms.ccsid;
    struct mqi_got got;
    layout_decode(&mqi_got_layout, in, &got);
    descriptor_decode(in, &fetch->descriptor);
    struct span properties = read_span(in);
    out->data = read_span(in);
    out->data_length = got.data_length;
    in->failed |= out->data.length > (size_t)fetch->buffer_bytes;
    if (in->failed)
        return line_check_reply(&conversation->line, in, reason);
    if (reason == MQRC_TRUNCATED_MSG_FAILED && got.data_length <= fetch->buffer_bytes)
        return refuse(MQRC_DATA_LENGTH_ERROR,
                      "the message has %d bytes, more than the channel carries", got.data_length);
    out->has_message = true;
    conversation->has_work |= reason != MQRC_TRUNCATED_MSG_FAILED && is_under_syncpoint(fetch);
    if ((fetch->options.Options & MQGMO_CONVERT) && reason != MQRC_TRUNCATED_MSG_FAILED &&
        convert_is_needed(&fetch->descriptor, target, out->data))
        reason = convert(conversation, fetch, target, out, reason);
    if (fetch->options.MsgHandle != MQHM_NONE) {
        MQLONG trouble = carriage_unload(conversation->handle, fetch->options.MsgHandle,
                                         &fetch->descriptor, properties);
        reason = trouble == MQRC_NONE ? reason : AS_WARNING(trouble);
    }
    describe_position(&fetch->descriptor, &fetch->options);
    memcpy(fetch->options.MsgToken, got.token, sizeof got.token);
    memcpy(fetch->options.ResolvedQName, opened->facts.resolved.queue,
           sizeof fetch->options.ResolvedQName);
    fetch->options.ReturnedLength = (MQLONG)out->data.length;
    return reason;
}

/* Waiting or not makes no difference to a message that is here. */
static bool has_ahead(const struct opened *opened, struct mqi_get request)
{
    request.options =
        (request.options & ~MQGMO_WAIT) | (opened->ahead_request.options & MQGMO_WAIT);
    return opened->ahead_offset < opened->ahead.length &&
           memcmp(&request, &opened->ahead_request, sizeof request) == 0;
}

/* It is on record before the program sees it: should that then die, it counts as backed out.
 * Gives MQI_START_OVER if the queue manager must be asked instead. */
static MQLONG take_ahead(struct conversation *conversation, struct opened *opened,
                         struct fetch *fetch, struct fetched *out)
{
    struct reader in = reader_of(span_of(opened->ahead.bytes + opened->ahead_offset,
                                         opened->ahead.length - opened->ahead_offset));
    const struct fetch asked = *fetch;
    bool had_work = conversation->has_work;
    MQLONG reason = accept_message(conversation, opened, fetch, &in, out, MQRC_NONE);
    opened->ahead_offset = opened->ahead.length - in.left;
    opened->has_taken_ahead = true;
    /* A put passes the context of the get before it, so a later get must not overtake it. */
    bool may_wait = in.left > 0 && !(opened->options & MQOO_SAVE_ALL_CONTEXT);
    MQLONG trouble = line_tell_taken(&conversation->line, fetch->handle, may_wait);
    if (trouble == MQRC_NONE)
        return reason;
    *fetch = asked;
    *out = (struct fetched){.which = out->which};
    conversation->has_work = had_work;
    return line_may_be_mended(&conversation->line) ? MQI_START_OVER : trouble;
}

/* The next request would overwrite the reply, so that is read from a copy afterwards. */
static MQLONG confirm(struct conversation *conversation, struct reader *reply, MQLONG reason)
{
    struct writer *copy = &conversation->unsealed;
    writer_free(copy);
    write_bytes(copy, reply->next, reply->left);
    if (copy->failed) {
        line_hang_up(&conversation->line); /* That puts the message back. */
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    }
    line_begin(&conversation->line, MQI_CONFIRM);
    MQLONG trouble = line_call(&conversation->line, reply);
    *reply = trouble == MQRC_NONE ? reader_of(writer_span(copy)) : (struct reader){0};
    return trouble == MQRC_NONE ? reason : trouble;
}

static void write_gets(struct conversation *conversation, const struct fetch *fetches, size_t count,
                       int64_t waited_ms)
{
    struct writer *frame = &line_begin(&conversation->line, MQI_GET)->own;
    struct opened *opened = NULL;
    write_number(frame, count);
    for (size_t i = 0;
         i < count && opened_find(&conversation->opened, fetches[i].handle, &opened) == MQRC_NONE;
         i++) {
        struct mqi_get request = request_of(conversation, &fetches[i]);
        request.wait_ms = fetches[i].options.WaitInterval;
        if (request.wait_ms > 0)
            request.wait_ms = (MQLONG)QM_MAX(request.wait_ms - waited_ms, 0);
        request.read_ahead = opened->facts.reads_ahead ? READ_AHEAD_MESSAGES : 0;
        layout_encode(&mqi_get_layout, &request, frame);
        opened_forget_ahead(opened);
    }
}

static MQLONG ask(struct conversation *conversation, struct fetch *fetches, size_t count, int bell,
                  struct fetched *out)
{
    struct opened *opened = NULL;
    struct reader reply;
    MQLONG reason = line_call_until(&conversation->line, bell, &reply);
    if (reason == MQI_START_OVER || !line_is_open(&conversation->line))
        return reason;
    out->which = read_number_up_to(&reply, count - 1);
    if (conversation->reconnection != NULL && read_u8(&reply) &&
        reason_completion(reason = confirm(conversation, &reply, reason)) == MQCC_FAILED)
        return reason;
    struct fetch *fetch = &fetches[out->which];
    if (reply.left == 0 || opened_find(&conversation->opened, fetch->handle, &opened) != MQRC_NONE)
        return line_check_reply(&conversation->line, &reply, reason);
    const struct guard *guard = guard_find(&conversation->guards, fetch->handle);
    if (guard != NULL)
        reason = sealing_settle(conversation, guard, fetch, &reply, reason, &out->is_passed_over);
    if (guard != NULL && reason_completion(reason) == MQCC_FAILED)
        return reason;
    opened->ahead_request = request_of(conversation, fetch);
    reason = accept_message(conversation, opened, fetch, &reply, out, reason);
    struct span rest = read_rest(&reply);
    write_bytes(&opened->ahead, rest.bytes, rest.length);
    if (opened->ahead.failed) /* They stay reserved until the next request. */
        writer_free(&opened->ahead);
    return reason;
}

MQLONG fetch_any(struct conversation *conversation, struct fetch *fetches, size_t count, int bell,
                 struct fetched *out)
{
    *out = (struct fetched){0};
    for (; out->which < count; out->which++) {
        struct fetch *fetch = &fetches[out->which];
        struct opened *opened = NULL;
        MQLONG reason = opened_find(&conversation->opened, fetch->handle, &opened);
        if (reason != MQRC_NONE)
            return reason;
        if (opened->destinations != NULL)
            return refuse(MQRC_NOT_OPEN_FOR_INPUT, "a distribution list is only for output");
        if (opened->ahead.length > 0 && has_ahead(opened, request_of(conversation, fetch)) &&
            (reason = take_ahead(conversation, opened, fetch, out)) != MQI_START_OVER)
            return reason;
    }
    int64_t start_ms = conversation->reconnection == NULL ? 0 : clock_steady_ms();
    for (int64_t waited_ms = 0;; waited_ms = clock_steady_ms() - start_ms) {
        out->which = 0;
        write_gets(conversation, fetches, count, waited_ms);
        MQLONG reason = ask(conversation, fetches, count, bell, out);
        if (reason != MQI_START_OVER)
            return reason;
    }
}

struct opened *fetch_ask_for_more(struct conversation *conversation, struct writer *frame)
{
    struct opened *chosen = NULL;
    LIST_EACH (opened, &conversation->opened, struct opened, node) {
        size_t left_bytes = opened->ahead.length - opened->ahead_offset;
        if (opened->has_taken_ahead && left_bytes > 0 && left_bytes < MQI_READ_AHEAD_BYTES / 2)
            chosen = opened;
        opened->has_taken_ahead = false;
    }
    /* Once they have come they cannot be declined, so the room is made first. */
    if (chosen == NULL || !opened_make_room_ahead(chosen, 2 * MQI_READ_AHEAD_BYTES))
        return NULL;
    struct mqi_get request = chosen->ahead_request;
    request.read_ahead = READ_AHEAD_MESSAGES;
    layout_encode(&mqi_get_layout, &request, frame);
    return chosen;
}

void fetch_release(struct conversation *conversation, MQHOBJ handle)
{
    struct opened *opened = NULL;
    if (opened_find(&conversation->opened, handle, &opened) != MQRC_NONE ||
        opened->ahead_offset == opened->ahead.length)
        return;
    opened_forget_ahead(opened);
    write_signed(&line_begin(&conversation->line, MQI_RELEASE)->own, handle);
    if (line_post(&conversation->line, false) != MQRC_NONE)
        return; /* A broken connection has released them too. */
}

static MQLONG get(struct conversation *conversation, MQHOBJ handle,
                  const struct message_arguments *message, MQLONG *data_length)
{
    struct fetch fetch = {.handle = handle, .buffer_bytes = message->length};
    struct fetched fetched = {0};
    MQLONG reason = fetch_read(conversation, message->descriptor, message->options, &fetch);
    if (reason == MQRC_NONE)
        reason = check_buffer(message);
    if (reason == MQRC_NONE)
        reason = fetch_any(conversation, &fetch, 1, -1, &fetched);
    if (fetched.has_message || reason == MQRC_DATA_LENGTH_ERROR)
        *data_length = fetched.data_length;
    if (!fetched.has_message)
        return reason;
    if (fetched.data.length > 0)
        memcpy(message->buffer, fetched.data.bytes, fetched.data.length);
    if (message->descriptor != NULL)
        structure_write(&mqmd_structure, &fetch.descriptor, message->descriptor);
    structure_write(&mqgmo_structure, &fetch.options, message->options);
    return reason;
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
    reason = get(conversation, handle, message, data_length);
    conversation_leave(conversation);
    return reason;
}
