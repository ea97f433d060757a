#include "wire/stream.h"

#include "security/identity.h"
#include "wire/tcp.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_PIECES = 64 };
#define CLOSED_BY_PEER "the other end closed the connection"

static BIO_METHOD *quiet_socket;

/* TLS sends a record at a time. Told that more follow, the kernel makes one packet of several. */
static _Thread_local bool more_follows;

static int send_quietly(BIO *bio, const char *bytes, int count)
{
    int sent = (int)send((int)BIO_get_fd(bio, NULL), bytes, (size_t)count,
                         MSG_NOSIGNAL | (more_follows ? MSG_MORE : 0));
    BIO_clear_retry_flags(bio);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR))
        BIO_set_retry_write(bio);
    return sent;
}

/* OpenSSL's own socket BIO, but for the write() that would raise SIGPIPE. */
static void make_quiet_socket(void)
{
    const BIO_METHOD *model = BIO_s_socket();
    quiet_socket = BIO_meth_new(BIO_TYPE_SOCKET, "quiet socket");
    if (quiet_socket == NULL)
        return;
    BIO_meth_set_write(quiet_socket, send_quietly);
    BIO_meth_set_read(quiet_socket, BIO_meth_get_read(model));
    BIO_meth_set_ctrl(quiet_socket, BIO_meth_get_ctrl(model));
    BIO_meth_set_create(quiet_socket, BIO_meth_get_create(model));
    BIO_meth_set_destroy(quiet_socket, BIO_meth_get_destroy(model));
}

qm_status stream_begin_tls(struct stream *stream, SSL_CTX *context, bool is_server,
                           struct fault *fault)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_quiet_socket);
    stream->tls = quiet_socket == NULL ? NULL : SSL_new(context);
    BIO *bio = stream->tls == NULL ? NULL : BIO_new(quiet_socket);
    if (bio == NULL)
        return fault_from_openssl(fault, QM_NO_MEMORY, "cannot start TLS");
    BIO_set_fd(bio, stream->socket, BIO_NOCLOSE);
    SSL_set_bio(stream->tls, bio, bio);
    if (is_server)
        SSL_set_accept_state(stream->tls);
    else
        SSL_set_connect_state(stream->tls);
    return QM_OK;
}

static enum stream_result judge_socket(ssize_t result, enum stream_result wanted,
                                       struct fault *fault)
{
    if (result > 0)
        return STREAM_DONE;
    if (result < 0 && (errno == EAGAIN || errno == EINTR))
        return wanted;
    if (result == 0 || errno == 0)
        fault_set(fault, QM_IO, CLOSED_BY_PEER);
    else
        fault_from_errno(fault, "the connection failed");
    return STREAM_ENDED;
}

/* OpenSSL explains a failure by the thread's error queue and errno, which may both be stale. */
static void forget_errors(void)
{
    if (ERR_peek_error() != 0)
        ERR_clear_error();
    errno = 0;
}

static enum stream_result judge_tls(const struct stream *stream, int result, struct fault *fault)
{
    switch (SSL_get_error(stream->tls, result)) {
    case SSL_ERROR_NONE:
        return STREAM_DONE;
    case SSL_ERROR_WANT_READ:
        return STREAM_WANTS_READ;
    case SSL_ERROR_WANT_WRITE:
        return STREAM_WANTS_WRITE;
    case SSL_ERROR_ZERO_RETURN:
        return judge_socket(0, STREAM_ENDED, fault);
    case SSL_ERROR_SYSCALL:
        ERR_clear_error();
        return judge_socket(-1, STREAM_ENDED, fault);
    default:
        fault_from_openssl(fault, QM_MALFORMED, "TLS failed");
        return STREAM_ENDED;
    }
}

enum stream_result stream_handshake(struct stream *stream, struct fault *fault)
{
    char peer[ADDRESS_TEXT_BYTES];
    tcp_peer_text(stream->socket, peer); /* A reset would make it unknown. */
    forget_errors();
    enum stream_result result = judge_tls(stream, SSL_do_handshake(stream->tls), fault);
    if (result == STREAM_ENDED)
        fault_prefix(fault, HANDSHAKE_STAGE, peer);
    return result;
}

EVP_PKEY *stream_own_key(const struct stream *stream)
{
    return stream->tls == NULL ? NULL : SSL_get_privatekey(stream->tls);
}

X509 *stream_peer_certificate(const struct stream *stream)
{
    return stream->tls == NULL ? NULL : SSL_get0_peer_certificate(stream->tls);
}

enum stream_result stream_read(struct stream *stream, struct iovec space, size_t *count,
                               struct fault *fault)
{
    *count = 0;
    if (stream->tls != NULL) {
        forget_errors();
        return judge_tls(stream, SSL_read_ex(stream->tls, space.iov_base, space.iov_len, count),
                         fault);
    }
    ssize_t result = recv(stream->socket, space.iov_base, space.iov_len, 0);
    *count = (size_t)QM_MAX(result, 0);
    return judge_socket(result, STREAM_WANTS_READ, fault);
}

enum stream_result stream_write(struct stream *stream, const struct rope *rope, size_t *offset,
                                struct fault *fault)
{
    if (stream->tls != NULL) {
        struct span piece = rope_piece(rope, *offset);
        size_t count = 0;
        forget_errors();
        more_follows =
            *offset + QM_MIN(piece.length, (size_t)SSL3_RT_MAX_PLAIN_LENGTH) < rope_length(rope);
        int result = SSL_write_ex(stream->tls, piece.bytes, piece.length, &count);
        more_follows = false;
        *offset += count;
        return judge_tls(stream, result, fault);
    }
    struct iovec pieces[MAX_PIECES];
    struct msghdr message = {.msg_iov = pieces,
                             .msg_iovlen = rope_gather(rope, *offset, pieces, MAX_PIECES)};
    ssize_t result = sendmsg(stream->socket, &message, MSG_NOSIGNAL);
    *offset += (size_t)QM_MAX(result, 0);
    return judge_socket(result, STREAM_WANTS_WRITE, fault);
}

bool stream_has_buffered(const struct stream *stream)
{
    return stream->tls != NULL && SSL_has_pending(stream->tls);
}

void stream_close(struct stream *stream)
{
    SSL_free(stream->tls);
    if (stream->socket >= 0)
        close(stream->socket);
    *stream = (struct stream){.socket = -1};
}
