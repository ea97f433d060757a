/* A link over TLS, with both ends on the test's thread. */
#include "security/tls.h"
#include "tests/support/test.h"
#include "wire/link.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#define STREAM_BYTES (4 * MIB)

struct scene {
    struct stream peer;
    struct rope bytes;
    size_t sent_bytes;
    struct link *link;
    size_t frames;
};

/* Returns the other end, once both have shaken hands. */
static struct stream connect_peer(struct stream *peer)
{
    int sockets[2];
    struct identity identity;
    SSL_CTX *context = NULL;
    struct fault fault;
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
    ck_assert_int_eq(identity_create("QM", &identity, &fault), QM_OK);
    ck_assert_int_eq(tls_context_new(&identity, &context, &fault), QM_OK);
    struct stream own = {.socket = sockets[0]};
    *peer = (struct stream){.socket = sockets[1]};
    ck_assert_int_eq(stream_begin_tls(&own, context, true, &fault), QM_OK);
    ck_assert_int_eq(stream_begin_tls(peer, context, false, &fault), QM_OK);
    do
        ck_assert_int_ne(stream_handshake(peer, &fault), STREAM_ENDED);
    while (stream_handshake(&own, &fault) == STREAM_WANTS_READ);
    SSL_CTX_free(context);
    identity_free(&identity);
    return own;
}

TEST(an_error_left_by_other_code_does_not_end_a_stream)
{
    struct stream peer, own = connect_peer(&peer);
    struct fault fault;
    char byte;
    size_t count;
    ERR_raise(ERR_LIB_USER, ERR_R_INTERNAL_ERROR);
    ck_assert_int_eq(stream_read(&own, (struct iovec){&byte, 1}, &count, &fault),
                     STREAM_WANTS_READ);
    stream_close(&own);
    stream_close(&peer);
}

static void fill_socket(struct scene *scene)
{
    struct fault fault;
    while (scene->sent_bytes < rope_length(&scene->bytes) &&
           stream_write(&scene->peer, &scene->bytes, &scene->sent_bytes, &fault) == STREAM_DONE)
        continue;
}

/* Called for every record that the link reads, so the socket never runs dry. */
static void on_record(int is_written, int version, int type, const void *bytes, size_t length,
                      SSL *tls, void *scene)
{
    (void)is_written, (void)version, (void)type, (void)bytes, (void)length, (void)tls;
    fill_socket(scene);
}

static void on_readable(void *owner)
{
    struct scene *scene = owner;
    for (struct frame frame; link_peek(scene->link, &frame); link_consume(scene->link))
        scene->frames++;
}

static void on_ended(void *owner, const struct link_end *end)
{
    (void)owner;
    ck_abort_msg("%s", end->cause);
}

static const size_t frame_lengths[] = {STREAM_BYTES, 1000};

TEST_EACH(a_peer_that_never_pauses_cannot_keep_the_turn, frame_lengths)
{
    static const struct link_handler handler = {on_readable, on_ended, NULL, NULL};
    struct scene scene = {0};
    size_t frame_count = STREAM_BYTES / frame_lengths[_i];
    for (size_t i = 0; i < frame_count; i++) {
        struct frame_mark mark = frame_begin(&scene.bytes, 1);
        write_zeros(&scene.bytes.own, frame_lengths[_i]);
        frame_end(&scene.bytes, mark);
    }
    struct stream own = connect_peer(&scene.peer);
    SSL_set_msg_callback(own.tls, on_record);
    SSL_set_msg_callback_arg(own.tls, &scene);
    struct loop *loop = loop_new();
    scene.link = link_new(own);
    link_set_limit(scene.link, STREAM_BYTES);
    link_attach(scene.link, loop, &handler, &scene);
    /* After one short record, TLS holds part of another whenever the link pauses for its owner. */
    ck_assert(SSL_write_ex(scene.peer.tls, scene.bytes.own.bytes, 1000, &scene.sent_bytes));
    fill_socket(&scene);

    while (scene.frames < frame_count) {
        uint64_t before = BIO_number_read(SSL_get_rbio(own.tls));
        loop_turn(loop);
        ck_assert_uint_lt(BIO_number_read(SSL_get_rbio(own.tls)) - before, STREAM_BYTES / 2);
    }
    link_free(scene.link);
    loop_free(loop);
    stream_close(&scene.peer);
    rope_free(&scene.bytes);
}
