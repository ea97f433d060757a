/* stream - a socket, with or without TLS. It never raises SIGPIPE, so the MQI library can use it.
 * On a blocking socket the calls simply wait. */
#ifndef WIRE_STREAM_H
#define WIRE_STREAM_H

#include "base/rope.h"

#include <openssl/types.h>

#define HANDSHAKE_STAGE "in the TLS handshake with %s"

struct stream {
    int socket; /* -1 when closed. */
    SSL *tls;
};

enum stream_result {
    STREAM_DONE,
    STREAM_WANTS_READ,
    STREAM_WANTS_WRITE,
    STREAM_ENDED, /* The fault says how. */
};

QM_MUST_USE qm_status stream_begin_tls(struct stream *stream, SSL_CTX *context, bool is_server,
                                       struct fault *fault);
enum stream_result stream_handshake(struct stream *stream, struct fault *fault);

/* Borrowed; NULL if the peer showed none. */
X509 *stream_peer_certificate(const struct stream *stream);

/* Borrowed: the key that this end proved in the handshake, which lasts as long as the stream. */
EVP_PKEY *stream_own_key(const struct stream *stream);

/* Each moves some bytes, not necessarily all. Writing starts at `*offset`, and advances it. */
enum stream_result stream_read(struct stream *stream, struct iovec space, size_t *count,
                               struct fault *fault);
enum stream_result stream_write(struct stream *stream, const struct rope *rope, size_t *offset,
                                struct fault *fault);

/* Whether TLS holds bytes that the socket will not announce again. */
bool stream_has_buffered(const struct stream *stream);
void stream_close(struct stream *stream);

#endif
