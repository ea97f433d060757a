#include "api/client/protection/sealing.h"

#include "api/client/cause.h"
#include "message/presentation.h"
#include "message/property/property.h"

#include <string.h>

#define CONTENT_MAGIC "FRY1"
enum { MAGIC_BYTES = 4 };

static void write_content(const struct outgoing *message, MQLONG qmgr_ccsid, struct writer *out)
{
    MQLONG ccsid = message->descriptor.CodedCharSetId;
    write_bytes(out, CONTENT_MAGIC, MAGIC_BYTES);
    write_bytes(out, message->descriptor.Format, MQ_FORMAT_LENGTH);
    write_u32(out, (uint32_t)message->descriptor.Encoding);
    write_u32(out,
              (uint32_t)(ccsid == MQCCSI_Q_MGR || ccsid == MQCCSI_INHERIT ? qmgr_ccsid : ccsid));
    write_u32(out, (uint32_t)message->properties.length);
    write_bytes(out, message->properties.bytes, message->properties.length);
    write_bytes(out, message->front.bytes, message->front.length);
    write_bytes(out, message->body.bytes, message->body.length);
}

static bool read_content(struct span content, struct message *message)
{
    struct reader in = reader_of(content);
    const uint8_t *magic = read_take(&in, MAGIC_BYTES);
    read_bytes(&in, message->descriptor.Format, MQ_FORMAT_LENGTH);
    message->descriptor.Encoding = (MQLONG)read_u32(&in);
    message->descriptor.CodedCharSetId = (MQLONG)read_u32(&in);
    size_t length = read_u32(&in);
    message->properties.span = span_of(read_take(&in, length), length);
    message->body.span = read_rest(&in);
    return !in.failed && memcmp(magic, CONTENT_MAGIC, MAGIC_BYTES) == 0 &&
           properties_are_valid(message->properties.span);
}

MQLONG sealing_seal(const struct conversation *conversation, const struct guard *guard,
                    struct outgoing *copy, struct writer *space)
{
    MQMD *descriptor = &copy->descriptor;
    if (descriptor->MsgFlags & (MQMF_SEGMENT | MQMF_LAST_SEGMENT))
        return refuse(MQRC_SEGMENTS_NOT_SUPPORTED, "a protected queue takes only whole messages");
    descriptor->MsgFlags &= ~MQMF_SEGMENTATION_ALLOWED;
    /* A dead letter, say, that is being sent on by someone who cannot open it. */
    if (descriptor_has_format(descriptor, FORMAT_PROTECTED))
        return copy->properties.length == 0 && envelope_suits(&guard->policy, copy->body)
                   ? MQRC_NONE
                   : refuse(MQRC_SECURITY_ERROR, "the message has the Format " FORMAT_PROTECTED
                                                 ", and is not protected as the policy asks");
    if (!guard->has_keys)
        return refuse(MQRC_SECURITY_ERROR, "%s", guard->lack.text);
    struct fault fault;
    write_content(copy, conversation->terms.ccsid, space);
    qm_status status = envelope_seal(&guard->policy, &guard->keys, space, &fault);
    if (status != QM_OK)
        return refuse(status == QM_NO_MEMORY ? MQRC_STORAGE_NOT_AVAILABLE : MQRC_SECURITY_ERROR,
                      "cannot protect the message with FERRY_KEYS: %s", fault.text);
    MQLONG channel_limit = conversation->terms.max_message_bytes;
    if (space->length > (channel_limit > 0 ? (size_t)channel_limit : MESSAGE_MAX_BYTES))
        return refuse(channel_limit > 0 ? MQRC_DATA_LENGTH_ERROR : MQRC_MSG_TOO_BIG_FOR_Q_MGR,
                      "protected, the message has %zu bytes, which is more than MAXMSGL",
                      space->length);
    memcpy(descriptor->Format, FORMAT_PROTECTED, MQ_FORMAT_LENGTH);
    copy->properties = copy->front = (struct writer){0};
    copy->body = writer_span(space);
    return MQRC_NONE;
}

/* Properties that were added on the way are dropped, as no signature covers them. */
static qm_status unseal(const struct guard *guard, struct message *message, struct writer *space,
                        struct fault *fault)
{
    if (!descriptor_has_format(&message->descriptor, FORMAT_PROTECTED))
        return guard->policy.tolerates ? QM_OK
                                       : fault_set(fault, QM_NOT_AUTHORIZED, "it is not protected");
    write_bytes(space, message->body.span.bytes, message->body.span.length);
    qm_status status = envelope_open(&guard->policy, &guard->keys, space, fault);
    if (status == QM_OK && !read_content(writer_span(space), message))
        return fault_set(fault, QM_MALFORMED, "its content is not in a form that this ferry knows");
    return status;
}

/* Writes what the queue manager would have sent, had it been able to read the message, and gives
 * the reason that would have come with it. */
static MQLONG deliver(const struct message *message, struct mqi_got got, const struct fetch *fetch,
                      struct writer *out)
{
    struct presentation shown;
    present(message, &message->descriptor, (enum property_form)got.property_form,
            fetch->descriptor.Version, &shown);
    size_t whole = shown.front.length + shown.body.length;
    size_t length = QM_MIN(whole, (size_t)fetch->buffer_bytes);
    size_t front_bytes = QM_MIN(shown.front.length, length);
    got.data_length = (MQLONG)whole;
    layout_encode(&mqi_got_layout, &got, out);
    descriptor_encode(&shown.descriptor, out);
    write_span(out, shown.properties);
    write_number(out, length);
    write_bytes(out, shown.front.bytes, front_bytes);
    write_bytes(out, shown.body.bytes, length - front_bytes);
    out->failed |= shown.front.failed;
    writer_free(&shown.front);
    if (out->failed)
        return MQRC_STORAGE_NOT_AVAILABLE;
    if (length == whole)
        return MQRC_NONE;
    return fetch->options.Options & MQGMO_ACCEPT_TRUNCATED_MSG
               ? refuse(MQRC_TRUNCATED_MSG_ACCEPTED, "the message had %zu bytes", whole)
               : refuse(MQRC_TRUNCATED_MSG_FAILED,
                        "the message has %zu bytes, and was left on the queue", whole);
}

static MQLONG examine(const struct guard *guard, const struct fetch *fetch, struct message *message,
                      struct mqi_got got, struct writer *out, struct fault *fault)
{
    struct writer space = {0};
    qm_status status = unseal(guard, message, &space, fault);
    MQLONG finding = status == QM_NO_MEMORY ? MQRC_STORAGE_NOT_AVAILABLE : MQRC_SECURITY_ERROR;
    if (status == QM_OK)
        finding = deliver(message, got, fetch, out);
    writer_free(&space);
    return finding;
}

static MQLONG tell(struct line *line, MQHOBJ handle, MQLONG finding, const char *cause,
                   bool *is_passed_over)
{
    bool is_left = finding == MQRC_TRUNCATED_MSG_FAILED || finding == MQRC_STORAGE_NOT_AVAILABLE;
    struct writer *frame = &line_begin(line, MQI_SETTLE)->own;
    write_signed(frame, handle);
    write_u8(frame, finding == MQRC_SECURITY_ERROR ? MQI_REJECT : is_left ? MQI_LEAVE : MQI_ACCEPT);
    write_text(frame, cause);
    struct reader reply;
    MQLONG reason = line_call(line, &reply);
    *is_passed_over = reason == MQRC_SECURITY_ERROR && read_u8(&reply);
    return reason;
}

MQLONG sealing_settle(struct conversation *conversation, const struct guard *guard,
                      const struct fetch *fetch, struct reader *reply, MQLONG reason,
                      bool *is_passed_over)
{
    struct mqi_got got;
    struct message message = {0};
    layout_decode(&mqi_got_layout, reply, &got);
    descriptor_decode(reply, &message.descriptor);
    message.properties.span = read_span(reply);
    message.body.span = read_span(reply);
    if (reply->failed || reply->left > 0)
        return line_check_reply(&conversation->line, &(struct reader){.failed = true}, reason);
    if (reason == MQRC_TRUNCATED_MSG_FAILED)
        return refuse(MQRC_DATA_LENGTH_ERROR,
                      "protected, the message has %d bytes, more than the channel carries",
                      got.data_length);
    struct writer *out = &conversation->unsealed;
    struct fault fault = {""};
    writer_free(out);
    MQLONG finding = examine(guard, fetch, &message, got, out, &fault);
    MQLONG outcome = tell(&conversation->line, guard->handle, finding, fault.text, is_passed_over);
    if (reason_completion(outcome) == MQCC_FAILED)
        return outcome;
    if (reason_completion(finding) == MQCC_FAILED)
        return refuse(finding, "the message could not be opened, and stays on its queue");
    *reply = reader_of(writer_span(out));
    if (finding != MQRC_NONE)
        return finding;
    return outcome == MQRC_NONE ? reason : outcome;
}
