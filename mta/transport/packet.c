#include "mta/transport/packet.h"

#include "base/clock.h"
#include "base/text.h"
#include "security/signature.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "FERRYMTA"
#define SIGNATURE_PURPOSE "ferry batch 1"
enum { MAGIC_BYTES = 8, SIGNATURE_LENGTH_BYTES = 2 };

/* What follows the id, in this order. A greeting also has the magic and the version before it. */
enum {
    GREETING = 1,
    TERMS = 2,
    HISTORY = 4,
    CREDIT = 8,
    MESSAGES = 16,
    MANNER = 32,
    CAUSE = 64,
    TRIAL = 128,
    NOTE = 256
};

static unsigned parts_of(enum packet_type type)
{
    static const unsigned parts[PACKET_TYPE_LIMIT] = {
        [PACKET_HELLO] = GREETING | TERMS,
        [PACKET_ACCEPT] = GREETING | TERMS | HISTORY | CREDIT,
        [PACKET_BATCH] = MESSAGES,
        [PACKET_CONFIRM] = CREDIT,
        [PACKET_CLOSE] = MANNER | CAUSE,
        [PACKET_JOIN] = GREETING,
        [PACKET_SUMMON] = GREETING,
        [PACKET_BLOCK] = CAUSE,
        [PACKET_FINISH] = CAUSE,
        [PACKET_TRIAL] = GREETING | TERMS | CREDIT | TRIAL,
        [PACKET_NOTE] = NOTE,
    };
    return type < PACKET_TYPE_LIMIT ? parts[type] : 0;
}

struct farewell farewell_of(enum manner manner, const char *cause)
{
    struct farewell farewell = {.manner = manner};
    TEXT_COPY(farewell.cause, cause);
    return farewell;
}

struct farewell abruptly(const char *cause)
{
    return farewell_of(MANNER_ABRUPT, cause);
}

bool farewell_settles(const struct farewell *farewell)
{
    return farewell->manner == MANNER_SETTLED || farewell->manner == MANNER_COME_AGAIN;
}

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

static void decode_greeting(struct reader *in, struct packet *packet)
{
    READ_TEXT(in, packet->channel);
    READ_TEXT(in, packet->from.name);
    read_bytes(in, packet->from.uuid, UUID_BYTES);
    in->failed |= !name_is_valid(packet->channel, CHANNEL_NAME_LENGTH) ||
                  !name_is_valid(packet->from.name, NAME_LENGTH);
}

static void encode_terms(const struct terms *terms, struct writer *out)
{
    write_u32(out, terms->max_message_bytes);
    write_u32(out, terms->batch_messages);
    write_u32(out, terms->heartbeat_seconds);
    write_u8(out, terms->is_fast);
}

static void decode_terms(struct reader *in, struct terms *terms)
{
    terms->max_message_bytes = read_u32(in);
    terms->batch_messages = read_u32(in);
    terms->heartbeat_seconds = read_u32(in);
    terms->is_fast = read_number_up_to(in, 1);
    in->failed |= terms->batch_messages == 0;
}

static void encode_trial(const struct trial_terms *trial, struct writer *out)
{
    write_u8(out, trial->is_bare);
    write_u32(out, trial->life_ms);
    write_u32(out, trial->receive_buffer_bytes);
    write_u32(out, trial->own_receive_buffer_bytes);
    write_u32(out, trial->own_batch_messages);
    write_u8(out, trial->is_requester);
}

static void decode_trial(struct reader *in, struct trial_terms *trial)
{
    trial->is_bare = read_number_up_to(in, 1);
    trial->life_ms = read_u32(in);
    trial->receive_buffer_bytes = read_u32(in);
    trial->own_receive_buffer_bytes = read_u32(in);
    trial->own_batch_messages = read_u32(in);
    trial->is_requester = read_number_up_to(in, 1);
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
                                 .hops = message->hops,
                                 .heading = message->heading,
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
    write_u8(&out->own, packet->is_fast);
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
    unsigned parts = parts_of(packet->type);
    struct batch_id id = packet->id;
    if (parts & GREETING) {
        write_bytes(&out->own, MAGIC, MAGIC_BYTES);
        write_u16(&out->own, CHANNEL_PROTOCOL_VERSION);
    }
    if (parts & MANNER)
        id.number = packet->farewell.last_number;
    batch_id_encode(&id, &out->own);
    if (parts & GREETING) {
        write_text(&out->own, packet->channel);
        encode_party(&packet->from, &out->own);
    }
    if (parts & TERMS)
        encode_terms(&packet->terms, &out->own);
    if (parts & HISTORY) {
        batch_id_encode(&packet->last, &out->own);
        batch_id_encode(&packet->seen, &out->own);
        write_u64(&out->own, packet->run);
    }
    if (parts & CREDIT)
        write_u64(&out->own, packet->credit);
    if (parts & MESSAGES)
        encode_batch(packet, seal, out, mark.rope_offset + FRAME_HEADER_BYTES);
    if (parts & MANNER)
        write_u8(&out->own, (uint8_t)packet->farewell.manner);
    if (parts & CAUSE)
        write_text(&out->own, packet->farewell.cause);
    if (parts & TRIAL)
        encode_trial(&packet->trial, &out->own);
    if (parts & NOTE)
        rope_add(out, packet->note);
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
    packet->is_fast = read_number_up_to(in, 1);
    for (size_t left = read_number_up_to(in, MAX_BATCH_MESSAGES); left > 0 && !in->failed; left--) {
        struct message *message = message_decode(in, home);
        if (message != NULL)
            *ARRAY_ADD(&packet->messages) = message;
        in->failed |= message == NULL || message->route == NULL ||
                      (packet->is_fast && message_is_persistent(message));
    }
}

static void decode_parts(struct reader *in, unsigned parts, struct blob *home,
                         struct packet *packet)
{
    batch_id_decode(in, &packet->id);
    if (parts & GREETING)
        decode_greeting(in, packet);
    if (parts & TERMS)
        decode_terms(in, &packet->terms);
    if (parts & HISTORY) {
        batch_id_decode(in, &packet->last);
        batch_id_decode(in, &packet->seen);
        packet->run = read_u64(in);
    }
    if (parts & CREDIT)
        packet->credit = read_u64(in);
    if (parts & MESSAGES)
        decode_messages(in, home, packet);
    if (parts & MANNER) {
        packet->farewell.last_number = packet->id.number;
        packet->farewell.manner = (enum manner)read_number_up_to(in, MANNER_CALLING_BACK);
    }
    if (parts & CAUSE)
        READ_TEXT(in, packet->farewell.cause);
    if (parts & TRIAL)
        decode_trial(in, &packet->trial);
    if (parts & NOTE)
        in->failed |= !slice_keep(&packet->note, read_rest(in), home);
    text_make_printable(packet->farewell.cause);
}

qm_status packet_decode(const struct frame *frame, const struct seal *seal, struct packet *packet,
                        struct fault *fault)
{
    *packet = (struct packet){.type = frame->type};
    struct reader in = reader_of(frame->body);
    if (frame->type < PACKET_HELLO || frame->type >= PACKET_TYPE_LIMIT)
        return fault_set(fault, QM_MALFORMED, "a frame has the unknown type %u", frame->type);
    unsigned parts = parts_of(frame->type);
    qm_status status = parts & GREETING ? check_version(&in, fault) : QM_OK;
    if (parts & MESSAGES)
        status = verify(&in, seal, fault);
    if (status != QM_OK)
        return status;
    decode_parts(&in, parts, frame->home, packet);
    if (read_finished(&in))
        return QM_OK;
    packet_clear(packet);
    return fault_set(fault, QM_MALFORMED, "a frame of type %u is malformed", frame->type);
}

void packet_clear(struct packet *packet)
{
    for (size_t i = 0; i < packet->messages.count; i++)
        message_release(packet->messages.items[i]);
    blob_release(packet->note.blob);
    packet->note = (struct slice){0};
    free(packet->messages.items);
    packet->messages.items = NULL;
    packet->messages.count = packet->messages.capacity = 0;
}
