#include "security/tls.h"

#include <openssl/ssl.h>

#define MAX_CERTIFICATE_BYTES (16 * KIB)
#define READ_BUFFER_BYTES (68 * KIB) /* Four records. An idle connection holds none. */

static int leave_to_caller(X509_STORE_CTX *chain, void *unused)
{
    (void)chain, (void)unused;
    return 1;
}

qm_status tls_context_new(const struct identity *identity, SSL_CTX **out, struct fault *fault)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    if (context == NULL || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:"
                                           "TLS_CHACHA20_POLY1305_SHA256") ||
        (identity != NULL && (!SSL_CTX_use_certificate(context, identity->certificate) ||
                              !SSL_CTX_use_PrivateKey(context, identity->key)))) {
        SSL_CTX_free(context);
        return fault_from_openssl(fault, QM_INVALID, "cannot set up TLS");
    }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, leave_to_caller, NULL);
    SSL_CTX_set_max_cert_list(context, MAX_CERTIFICATE_BYTES);
    /* No resumption: every connection shows its certificate. Frames mark their own ends. */
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_default_read_buffer_len(context, READ_BUFFER_BYTES);
    *out = context;
    return QM_OK;
}

bool tls_show(SSL *tls, const struct identity *identity)
{
    return SSL_use_cert_and_key(tls, identity->certificate, identity->key, identity->chain, 1) == 1;
}
