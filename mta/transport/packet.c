#include "mta/transport/packet.h"

#include "base/clock.h"
#include "base/text.h"
#include "security/signature.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "FERRYMTA"
#define SIGNATURE_PURPOSE "ferry batch 1"
enum { MAGIC_BYTES = 8, SIGNATURE_LENGTH_BYTES = 2 };

void batch_id_encode(const struct batch_id *id, struct writer *out)
{
    write_bytes(out, id->epoch, EPOCH_BYTES);
    write_u64(out, id->number);
}

void batch_id_decode(struct reader *in, struct batch_id *id)
{
    read_bytes(in, id->epoch, EPOCH_BYTES);
    id->number = read_u64(in);
}

bool batch_id_same_epoch(const struct batch_id *first, const struct batch_id *second)
{
    return memcmp(first->epoch, second->epoch, EPOCH_BYTES) == 0;
}

static void encode_party(const struct party *party, struct writer *out)
{
    write_text(out, party->name);
    write_bytes(out, party->uuid, UUID_BYTES);
}

static void encode_greeting(const struct packet *packet, struct writer *out)
{
    write_text(out, packet->channel);
    encode_party(&packet->from, out);
    write_u32(out, packet->terms.max_message_bytes);
    write_u32(out, packet->terms.batch_messages);
    write_u32(out, packet->terms.heartbeat_seconds);
}

static void decode_greeting(struct reader *in, struct packet *packet)
{
    READ_TEXT(in, packet->channel);
    READ_TEXT(in, packet->from.name);
    read_bytes(in, packet->from.uuid, UUID_BYTES);
    packet->terms.max_message_bytes = read_u32(in);
    packet->terms.batch_messages = read_u32(in);
    packet->terms.heartbeat_seconds = read_u32(in);
    in->failed |= !name_is_valid(packet->channel, CHANNEL_NAME_LENGTH) ||
                  !name_is_valid(packet->from.name, NAME_LENGTH) ||
                  packet->terms.batch_messages == 0;
}

static struct writer signature_context(const struct seal *seal)
{
    struct writer context = {0};
    write_text(&context, SIGNATURE_PURPOSE);
    write_text(&context, seal->channel);
    encode_party(&seal->sender, &context);
    encode_party(&seal->receiver, &context);
    return context;
}

/* The two clocks may differ, so expiry travels as the time that is left. */
static void encode_message(const struct message *message, int64_t now_ms, struct rope *out)
{
    struct message travelling = {.descriptor = message->descriptor,
                                 .route = message->route,
                                 .properties = message->properties,
                                 .body = message->body};
    travelling.descriptor.Expiry = message_expiry_left(message, now_ms);
    message_encode_head(&travelling, &out->own);
    rope_add(out, message->body);
}

static void encode_batch(const struct packet *packet, const struct seal *seal, struct rope *out,
                         size_t body_offset)
{
    int64_t now_ms = clock_wall_ms();
    write_number(&out->own, packet->messages.count);
    for (size_t i = 0; i < packet->messages.count; i++)
        encode_message(packet->messages.items[i], now_ms, out);
    struct writer context = signature_context(seal);
    struct signature signature = {0};
    out->own.failed |= context.failed || !signature_make(seal->key, writer_span(&context), out,
                                                         body_offset, &signature);
    write_bytes(&out->own, signature.bytes, signature.length);
    write_u16(&out->own, (uint16_t)signature.length);
    writer_free(&context);
}

void packet_encode(const struct packet *packet, const struct seal *seal, struct rope *out)
{
    struct frame_mark mark = frame_begin(out, packet->type);
    bool is_greeting = packet->type == PACKET_HELLO || packet->type == PACKET_ACCEPT;
    if (is_greeting) {
        write_bytes(&out->own, MAGIC, MAGIC_BYTES);
        write_u16(&out->own, CHANNEL_PROTOCOL_VERSION);
    }
    batch_id_encode(&packet->id, &out->own);
    if (is_greeting)
        encode_greeting(packet, &out->own);
    if (packet->type == PACKET_ACCEPT)
        batch_id_encode(&packet->last, &out->own);
    if (packet->type == PACKET_ACCEPT || packet->type == PACKET_CONFIRM)
        write_u64(&out->own, packet->credit);
    if (packet->type == PACKET_BATCH)
        encode_batch(packet, seal, out, mark.rope_offset + FRAME_HEADER_BYTES);
    if (packet->type == PACKET_CLOSE)
        write_text(&out->own, packet->cause);
    frame_end(out, mark);
}

/* Leaves the reader with only what the signature covers. */
static qm_status verify(struct reader *in, const struct seal *seal, struct fault *fault)
{
    struct reader tail = *in;
    read_take(&tail, in->left - SIGNATURE_LENGTH_BYTES);
    size_t signature_bytes = read_u16(&tail);
    if (tail.failed || signature_bytes + SIGNATURE_LENGTH_BYTES > in->left || seal->signer == NULL)
        return fault_set(fault, QM_MALFORMED, "a batch is malformed or out of place");
    in->left -= signature_bytes + SIGNATURE_LENGTH_BYTES;
    struct writer context = signature_context(seal);
    bool holds = !context.failed &&
                 signature_holds(seal->signer, writer_span(&context), span_of(in->next, in->left),
                                 span_of(in->next + in->left, signature_bytes));
    writer_free(&context);
    return holds ? QM_OK : fault_set(fault, QM_NOT_AUTHORIZED, "a batch has a bad signature");
}

static qm_status check_version(struct reader *in, struct fault *fault)
{
    const uint8_t *magic = read_take(in, MAGIC_BYTES);
    uint16_t version = read_u16(in);
    if (in->failed || memcmp(magic, MAGIC, MAGIC_BYTES) != 0)
        return fault_set(fault, QM_MALFORMED,
                         "the other end does not speak ferry's channel protocol");
    if (version > CHANNEL_PROTOCOL_VERSION)
        return fault_set(fault, QM_TOO_NEW, "version %u of the channel protocol is newer than %d",
                         version, CHANNEL_PROTOCOL_VERSION);
    return QM_OK;
}

static void decode_messages(struct reader *in, struct blob *home, struct packet *packet)
{
    for (size_t left = read_number_up_to(in, MAX_BATCH_MESSAGES); left > 0 && !in->failed; left--) {
        struct message *message = message_decode(in, home);
        if (message != NULL)
            *ARRAY_ADD(&packet->messages) = message;
        in->failed |= message == NULL || message->route == NULL;
    }
}

qm_status packet_decode(const struct frame *frame, const struct seal *seal, struct packet *packet,
                        struct fault *fault)
{
    *packet = (struct packet){.type = frame->type};
    struct reader in = reader_of(frame->body);
    bool is_greeting = frame->type == PACKET_HELLO || frame->type == PACKET_ACCEPT;
    if (frame->type < PACKET_HELLO || frame->type >= PACKET_TYPE_LIMIT)
        return fault_set(fault, QM_MALFORMED, "a frame has the unknown type %u", frame->type);
    qm_status status = is_greeting ? check_version(&in, fault) : QM_OK;
    if (frame->type == PACKET_BATCH)
        status = verify(&in, seal, fault);
    if (status != QM_OK)
        return status;

    batch_id_decode(&in, &packet->id);
    if (is_greeting)
        decode_greeting(&in, packet);
    if (frame->type == PACKET_ACCEPT)
        batch_id_decode(&in, &packet->last);
    if (frame->type == PACKET_ACCEPT || frame->type == PACKET_CONFIRM)
        packet->credit = read_u64(&in);
    if (frame->type == PACKET_BATCH)
        decode_messages(&in, frame->home, packet);
    if (frame->type == PACKET_CLOSE)
        READ_TEXT(&in, packet->cause);
    text_make_printable(packet->cause);
    if (read_finished(&in))
        return QM_OK;
    packet_clear(packet);
    return fault_set(fault, QM_MALFORMED, "a frame of type %u is malformed", frame->type);
}

void packet_clear(struct packet *packet)
{
    for (size_t i = 0; i < packet->messages.count; i++)
        message_release(packet->messages.items[i]);
    free(packet->messages.items);
    packet->messages.items = NULL;
    packet->messages.count = packet->messages.capacity = 0;
}
