/* tls - the TLS 1.3 context that a queue manager uses for every connection, in or out.
 * The handshake proves only that the peer holds the key of the certificate that it showed. The
 * caller then decides whether to trust that certificate, and so can tell the peer why not. */
#ifndef SECURITY_TLS_H
#define SECURITY_TLS_H

#include "security/identity.h"

/* A client with no identity passes NULL. The caller frees it with SSL_CTX_free(). */
QM_MUST_USE qm_status tls_context_new(const struct identity *identity, SSL_CTX **out,
                                      struct fault *fault);

/* Before its handshake: makes one connection show this identity, of which it keeps a reference. */
QM_MUST_USE bool tls_show(SSL *tls, const struct identity *identity);

#endif
