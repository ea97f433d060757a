/* A channel's packet is refused with a cause, or survives encoding. The input is a type and a body.
 * A batch is given a good signature, so that what lies behind that check is reached. */
#include "base/text.h"
#include "mta/transport/packet.h"
#include "security/identity.h"
#include "security/signature.h"
#include "tests/fuzz/fuzz.h"

enum { SIGNATURE_LENGTH_BYTES = 2 };

static const struct seal *the_seal(void)
{
    static struct identity identity;
    static struct seal seal;
    if (identity.key == NULL) {
        FUZZ_REQUIRE(identity_create("A", &identity, &(struct fault){0}) == QM_OK);
        seal = (struct seal){"C", {.name = "A"}, {.name = "B"}, identity.key, identity.certificate};
    }
    return &seal;
}

/* As docs/protocol.md specifies. */
static void sign(struct rope *body)
{
    const struct seal *seal = the_seal();
    struct writer context = {0};
    write_text(&context, "ferry batch 1");
    write_text(&context, seal->channel);
    write_text(&context, seal->sender.name);
    write_zeros(&context, UUID_BYTES);
    write_text(&context, seal->receiver.name);
    write_zeros(&context, UUID_BYTES);
    struct signature signature;
    FUZZ_REQUIRE(signature_make(seal->key, writer_span(&context), body, 0, &signature));
    write_bytes(&body->own, signature.bytes, signature.length);
    write_u16(&body->own, (uint16_t)signature.length);
    writer_free(&context);
}

static bool decode(struct span input, struct packet *packet)
{
    struct reader in = reader_of(input);
    struct frame frame = {.type = read_u8(&in)};
    struct rope body = {0};
    write_bytes(&body.own, in.next, in.left);
    if (frame.type == PACKET_BATCH)
        sign(&body);
    frame.body = writer_span(&body.own);
    struct fault fault = {0};
    bool is_good = packet_decode(&frame, the_seal(), packet, &fault) == QM_OK;
    FUZZ_REQUIRE(is_good || (fault.text[0] != '\0' && packet->messages.count == 0));
    rope_free(&body);
    return is_good;
}

/* Gives it in the form of an input, and clears it. */
static struct writer encode(struct packet *packet)
{
    struct rope frame = {0};
    packet_encode(packet, the_seal(), &frame);
    struct writer out = {0};
    write_u8(&out, (uint8_t)packet->type);
    struct span piece;
    for (size_t at = FRAME_HEADER_BYTES; (piece = rope_piece(&frame, at)).length > 0;
         at += piece.length)
        write_bytes(&out, piece.bytes, piece.length);
    if (packet->type == PACKET_BATCH) {
        out.length -= SIGNATURE_LENGTH_BYTES;
        struct reader tail = reader_of(span_of(out.bytes + out.length, SIGNATURE_LENGTH_BYTES));
        out.length -= read_u16(&tail);
    }
    rope_free(&frame);
    packet_clear(packet);
    return out;
}

void fuzz_try(struct span input)
{
    struct packet packet;
    if (!decode(input, &packet))
        return;
    for (size_t i = 0; i < packet.messages.count; i++) {
        FUZZ_REQUIRE(packet.messages.items[i]->route != NULL);
        packet.messages.items[i]->expires_at_ms = 0; /* Its encoding depends on the time. */
    }
    struct writer first = encode(&packet);
    FUZZ_REQUIRE(decode(writer_span(&first), &packet));
    struct writer second = encode(&packet);
    FUZZ_REQUIRE_SAME(&first, &second);
}

void fuzz_seed(void)
{
    for (enum packet_type type = PACKET_HELLO; type < PACKET_TYPE_LIMIT; type++) {
        struct packet packet = {.type = type,
                                .channel = "C",
                                .from.name = "A",
                                .terms.batch_messages = 1,
                                .farewell.cause = "why"};
        *ARRAY_ADD(&packet.messages) = fuzz_sample_message();
        struct writer seed = encode(&packet);
        FUZZ_REQUIRE(decode(writer_span(&seed), &packet));
        packet_clear(&packet);
        fuzz_offer_written(&seed);
    }
}
