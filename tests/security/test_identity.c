/* Identities, their signatures, and what TLS accepts. */
#include "security/signature.h"
#include "security/tls.h"
#include "tests/support/test.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

static struct identity identity_named(const char *name)
{
    struct identity identity;
    struct fault fault;
    ck_assert_int_eq(identity_create(name, &identity, &fault), QM_OK);
    return identity;
}

TEST(a_signature_holds_only_for_its_key_context_and_content)
{
    struct identity made = identity_named("QM"), other = identity_named("QM"), restored;
    struct writer pem = {0};
    struct fault fault;
    ck_assert_int_eq(identity_encode(&made, &pem, &fault), QM_OK);
    ck_assert_int_eq(identity_decode(writer_span(&pem), &restored, &fault), QM_OK);

    struct rope rope = {0};
    write_format(&rope.own, "head:content");
    struct span context = span_of_text("context"), content = span_of_text("content");
    struct signature signature;
    ck_assert(signature_make(restored.key, context, &rope, 5, &signature));
    struct span bytes = span_of(signature.bytes, signature.length);
    ck_assert(signature_holds(made.certificate, context, content, bytes));
    ck_assert(!signature_holds(other.certificate, context, content, bytes));
    ck_assert(!signature_holds(made.certificate, content, content, bytes));
    ck_assert(!signature_holds(made.certificate, context, context, bytes));
    for (bytes.length = 0; bytes.length < signature.length; bytes.length++)
        ck_assert(!signature_holds(made.certificate, context, content, bytes));

    rope_free(&rope);
    writer_free(&pem);
    identity_free(&made);
    identity_free(&other);
    identity_free(&restored);
}

static void add_name(X509_NAME *subject, const char *name, int length)
{
    ck_assert(X509_NAME_add_entry_by_NID(subject, NID_commonName, V_ASN1_UTF8STRING,
                                         (const unsigned char *)name, length, -1, 0));
}

TEST(a_certificate_has_a_name_only_if_it_is_beyond_doubt)
{
    char name[8];
    X509 *certificate = X509_new();
    X509_NAME *subject = X509_get_subject_name(certificate);
    ck_assert(!certificate_name(certificate, name, sizeof name));
    add_name(subject, "DEPOT", 5);
    ck_assert(certificate_name(certificate, name, sizeof name));
    ck_assert_str_eq(name, "DEPOT");
    ck_assert(!certificate_name(certificate, name, 5));
    add_name(subject, "BANK\0x", 6);
    ck_assert(!certificate_name(certificate, name, sizeof name));
    X509_NAME_ENTRY_free(X509_NAME_delete_entry(subject, 0));
    ck_assert(!certificate_name(certificate, name, sizeof name));
    X509_free(certificate);
}

static const struct {
    int version;
    bool has_key;
    const char *cause; /* NULL for success. */
} callers[] = {
    {TLS1_3_VERSION, true, NULL},
    {TLS1_2_VERSION, true, "unsupported protocol"},
    {TLS1_3_VERSION, false, "bad signature"},
};

/* OpenSSL will not pair a certificate with another's key, so it is given one that looks right. */
static void show_without_key(SSL *caller, const struct identity *shown)
{
    struct identity own = identity_named("SHOP");
    X509 *copy = X509_dup(shown->certificate);
    ck_assert(X509_set_pubkey(copy, own.key));
    ck_assert(SSL_use_cert_and_key(caller, copy, own.key, NULL, 1));
    ck_assert(X509_set_pubkey(copy, shown->key));
    X509_free(copy);
    identity_free(&own);
}

TEST_EACH(a_handshake_needs_tls_1_3_and_the_key_of_the_certificate, callers)
{
    struct identity identity = identity_named("SHOP");
    SSL_CTX *context = NULL;
    struct fault fault;
    ck_assert_int_eq(tls_context_new(&identity, &context, &fault), QM_OK);
    SSL *caller = SSL_new(context), *listener = SSL_new(context);
    BIO *near = NULL, *far = NULL;
    ck_assert(BIO_new_bio_pair(&near, 0, &far, 0));
    SSL_set_bio(caller, near, near);
    SSL_set_bio(listener, far, far);
    ck_assert(SSL_set_min_proto_version(caller, callers[_i].version));
    ck_assert(SSL_set_max_proto_version(caller, callers[_i].version));
    if (!callers[_i].has_key)
        show_without_key(caller, &identity);

    int result;
    do {
        SSL_connect(caller);
        result = SSL_get_error(listener, SSL_accept(listener));
    } while (result == SSL_ERROR_WANT_READ);
    ck_assert((result == SSL_ERROR_NONE) == (callers[_i].cause == NULL));
    ck_assert_pstr_eq(ERR_reason_error_string(ERR_peek_last_error()), callers[_i].cause);
    SSL_free(caller);
    SSL_free(listener);
    SSL_CTX_free(context);
    identity_free(&identity);
}
