#include "security/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#define MAX_CERTIFICATE_BYTES (16 * KIB)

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
    *out = context;
    return QM_OK;
}

/* Returns how many it added. */
static size_t add_certificates(X509_STORE *store, struct span pem)
{
    size_t count = 0;
    BIO *text = pem.length == 0 ? NULL : BIO_new_mem_buf(pem.bytes, (int)pem.length);
    for (X509 *certificate;
         text != NULL && (certificate = PEM_read_bio_X509(text, NULL, NULL, "")) != NULL;) {
        count += X509_STORE_add_cert(store, certificate) == 1;
        X509_free(certificate);
    }
    BIO_free(text);
    return count;
}

qm_status tls_check_peer(const SSL *tls, struct span trusted_pem, struct fault *fault)
{
    X509_STORE *store = X509_STORE_new();
    X509_STORE_CTX *check = X509_STORE_CTX_new();
    qm_status status = QM_OK;
    if (store == NULL || check == NULL || !X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN) ||
        !X509_STORE_CTX_init(check, store, SSL_get0_peer_certificate(tls),
                             SSL_get_peer_cert_chain(tls)))
        status = fault_from_openssl(fault, QM_NO_MEMORY, "cannot check the certificate");
    else if (add_certificates(store, trusted_pem) == 0)
        status = fault_set(fault, QM_INVALID, "it holds no certificate in PEM form");
    else if (X509_verify_cert(check) != 1)
        status =
            fault_set(fault, QM_NOT_AUTHORIZED, "it does not vouch for the certificate shown: %s",
                      X509_verify_cert_error_string(X509_STORE_CTX_get_error(check)));
    X509_STORE_CTX_free(check);
    X509_STORE_free(store);
    ERR_clear_error();
    return status;
}
