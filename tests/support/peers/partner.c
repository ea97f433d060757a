#include "tests/support/peers/partner.h"

#include "base/text.h"
#include "security/tls.h"

#include <openssl/ssl.h>
#include <sys/socket.h>

static void require(qm_status status, const struct fault *fault)
{
    ck_assert_msg(status == QM_OK, "%s", status == QM_OK ? "" : fault->text);
}

struct partner partner_new(const char *name)
{
    struct partner partner = {.stream.socket = -1};
    struct fault fault;
    require(identity_create(name, &partner.identity, &fault), &fault);
    TEXT_COPY(partner.self.name, name);
    random_fill(partner.self.uuid, UUID_BYTES);
    return partner;
}

static void hang_up(struct partner *partner)
{
    stream_close(&partner->stream);
    deframer_free(&partner->input);
}

void partner_free(struct partner *partner)
{
    hang_up(partner);
    identity_free(&partner->identity);
}

void partner_be_trusted(const struct partner *partner, const struct daemon *truster)
{
    struct writer pem = {0};
    certificate_encode(partner->identity.certificate, &pem);
    write_file("partner.pem", writer_text(&pem));
    writer_free(&pem);
    output_of("ferry trust -m %s partner.pem", truster->name);
}

static void shake_hands(struct partner *partner, int socket, bool is_server)
{
    ck_assert_int_ge(socket, 0);
    socket_limit_patience(socket);
    partner->stream.socket = socket;
    partner->input.limit_bytes = FRAME_MAX_BYTES;
    SSL_CTX *context = NULL;
    struct fault fault = {""};
    require(tls_context_new(&partner->identity, &context, &fault), &fault);
    require(stream_begin_tls(&partner->stream, context, is_server, &fault), &fault);
    SSL_CTX_free(context);
    if (partner->hides_certificate)
        SSL_certs_clear(partner->stream.tls);
    ck_assert_msg(stream_handshake(&partner->stream, &fault) == STREAM_DONE, "%s", fault.text);
}

void partner_dial(struct partner *partner, int port)
{
    hang_up(partner);
    random_fill(partner->id.epoch, EPOCH_BYTES);
    shake_hands(partner, loopback_connect(port), false);
}

void partner_answer(struct partner *partner, int listening_socket)
{
    hang_up(partner);
    shake_hands(partner, accept4(listening_socket, NULL, NULL, SOCK_CLOEXEC), true);
}

struct packet partner_greeting(const struct partner *partner, enum packet_type type)
{
    return (struct packet){.type = type,
                           .id = partner->id,
                           .channel = PAIR_CHANNEL,
                           .from = partner->self,
                           .terms = {4 * MIB, 50, 300, false}};
}

struct packet partner_log_in(struct partner *partner, int port)
{
    partner_dial(partner, port);
    partner_send(partner, partner_greeting(partner, PACKET_HELLO));
    struct packet accept = partner_receive(partner);
    ck_assert_msg(accept.type == PACKET_ACCEPT, "not accepted: %s", accept.farewell.cause);
    partner->seal =
        (struct seal){PAIR_CHANNEL, partner->self, accept.from, partner->identity.key, NULL};
    return accept;
}

struct packet partner_batch(const struct partner *partner, uint64_t number, const char *text)
{
    struct packet batch = {.type = PACKET_BATCH, .id = partner->id};
    batch.id.number = number;
    MQMD descriptor = descriptor_initial();
    descriptor.Persistence = MQPER_PERSISTENT;
    struct message *message = message_new(&descriptor, span_of_text(text), NULL);
    ck_assert(message != NULL && message_set_route(message, &(struct route){"ORDERS", "DEPOT"}));
    *ARRAY_ADD(&batch.messages) = message;
    return batch;
}

void partner_send(struct partner *partner, struct packet packet)
{
    struct rope bytes = {0};
    packet_encode(&packet, &partner->seal, &bytes);
    packet_clear(&packet);
    partner_send_bytes(partner, &bytes);
}

void partner_send_bytes(struct partner *partner, struct rope *bytes)
{
    struct fault fault = {""};
    ck_assert(!bytes->own.failed);
    for (size_t offset = 0; offset < rope_length(bytes);)
        ck_assert_msg(stream_write(&partner->stream, bytes, &offset, &fault) == STREAM_DONE, "%s",
                      fault.text);
    rope_free(bytes);
}

static bool await_frame(struct partner *partner, struct frame *frame)
{
    while (!deframer_peek(&partner->input, frame)) {
        struct fault fault;
        struct iovec space;
        size_t count = 0;
        require(deframer_space(&partner->input, &space, &fault), &fault);
        enum stream_result result = stream_read(&partner->stream, space, &count, &fault);
        if (result == STREAM_ENDED)
            return false;
        ck_assert_msg(result == STREAM_DONE, "the queue manager neither answered nor closed");
        deframer_filled(&partner->input, count);
    }
    return true;
}

struct packet partner_receive(struct partner *partner)
{
    struct packet packet = {.type = PACKET_HEARTBEAT};
    for (struct frame frame; packet.type == PACKET_HEARTBEAT; deframer_consume(&partner->input)) {
        struct fault fault;
        if (!await_frame(partner, &frame))
            return (struct packet){.type = PACKET_CLOSE};
        require(packet_decode(&frame, &partner->seal, &packet, &fault), &fault);
    }
    return packet;
}

const char *partner_await_close(struct partner *partner)
{
    struct packet packet = partner_receive(partner);
    ck_assert_int_eq(packet.type, PACKET_CLOSE);
    ck_assert(socket_is_closed_by_peer(partner->stream.socket));
    hang_up(partner);
    return format("%s", packet.farewell.cause);
}
