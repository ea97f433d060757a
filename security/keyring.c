#include "security/keyring.h"

#include "base/clock.h"
#include "base/file/file.h"
#include "base/file/saved_text.h"
#include "base/text.h"
#include "security/peer_name.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHAIN_LENGTH = 8, SECURITY_LEVEL_112_BITS = 2 };

struct keyring *keyring_new(void)
{
    struct keyring *keyring = calloc(1, sizeof *keyring);
    if (keyring == NULL)
        return NULL;
    atomic_init(&keyring->references, 1);
    keyring->certificates = sk_X509_new_null();
    keyring->revocations = sk_X509_CRL_new_null();
    if (keyring->certificates != NULL && keyring->revocations != NULL)
        return keyring;
    keyring_release(keyring);
    return NULL;
}

struct keyring *keyring_share(struct keyring *keyring)
{
    if (keyring != NULL)
        atomic_fetch_add(&keyring->references, 1);
    return keyring;
}

void keyring_release(struct keyring *keyring)
{
    if (keyring == NULL || atomic_fetch_sub(&keyring->references, 1) > 1)
        return;
    sk_X509_pop_free(keyring->certificates, X509_free);
    sk_X509_CRL_pop_free(keyring->revocations, X509_CRL_free);
    for (size_t i = 0; i < keyring->key_count; i++)
        EVP_PKEY_free(keyring->keys[i]);
    free(keyring);
}

bool keyring_add_key(struct keyring *keyring, EVP_PKEY *key)
{
    if (key == NULL || keyring->key_count == KEYRING_MAX_KEYS || !EVP_PKEY_up_ref(key))
        return false;
    keyring->keys[keyring->key_count++] = key;
    return true;
}

static bool take_certificate(struct keyring *keyring, struct span der)
{
    X509 *certificate = d2i_X509(NULL, &der.bytes, (long)der.length);
    bool is_taken =
        certificate != NULL && X509_add_cert(keyring->certificates, certificate,
                                             X509_ADD_FLAG_UP_REF | X509_ADD_FLAG_NO_DUP);
    X509_free(certificate);
    return is_taken;
}

static bool take_revocations(struct keyring *keyring, struct span der)
{
    X509_CRL *list = d2i_X509_CRL(NULL, &der.bytes, (long)der.length);
    if (list != NULL && sk_X509_CRL_push(keyring->revocations, list) > 0)
        return true;
    X509_CRL_free(list);
    return false;
}

static bool take_key(struct keyring *keyring, struct span der)
{
    EVP_PKEY *key = d2i_AutoPrivateKey(NULL, &der.bytes, (long)der.length);
    bool is_taken = keyring_add_key(keyring, key);
    EVP_PKEY_free(key);
    return is_taken;
}

static const struct {
    const char *label;
    bool (*take)(struct keyring *keyring, struct span der);
} blocks[] = {
    {PEM_STRING_X509, take_certificate}, {PEM_STRING_X509_CRL, take_revocations},
    {PEM_STRING_PKCS8INF, take_key},     {PEM_STRING_RSA, take_key},
    {PEM_STRING_ECPRIVATEKEY, take_key},
};

/* QM_NOT_FOUND for a block of another kind, such as a key's parameters. */
static qm_status take_block(struct keyring *keyring, const char *label, const char *headers,
                            struct span der, struct fault *fault)
{
    if (text_equal(label, PEM_STRING_PKCS8) || strstr(headers, "ENCRYPTED") != NULL)
        return fault_set(fault, QM_INVALID,
                         "its key has a passphrase; 'openssl pkey' writes a copy without one");
    for (size_t i = 0; i < QM_COUNT(blocks); i++) {
        if (!text_equal(label, blocks[i].label))
            continue;
        if (blocks[i].take == take_key && keyring->key_count == KEYRING_MAX_KEYS)
            return fault_set(fault, QM_TOO_BIG, "there may be at most %d keys", KEYRING_MAX_KEYS);
        return blocks[i].take(keyring, der)
                   ? QM_OK
                   : fault_set(fault, QM_INVALID, "a %s in it is damaged", label);
    }
    return QM_NOT_FOUND;
}

static qm_status take_pem(struct keyring *keyring, const char *pem, struct fault *fault)
{
    BIO *text = BIO_new_mem_buf(pem, -1);
    char *label, *headers;
    unsigned char *der;
    long length;
    size_t count = 0;
    qm_status status = QM_OK;
    while (status == QM_OK && text != NULL && PEM_read_bio(text, &label, &headers, &der, &length)) {
        status = take_block(keyring, label, headers, span_of(der, (size_t)length), fault);
        count += status == QM_OK;
        status = status == QM_NOT_FOUND ? QM_OK : status;
        OPENSSL_free(label);
        OPENSSL_free(headers);
        OPENSSL_clear_free(der, (size_t)length);
    }
    BIO_free(text);
    if (status == QM_OK && ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        return fault_from_openssl(fault, QM_INVALID, "it is damaged or cut short");
    if (status == QM_OK && count == 0)
        return fault_set(fault, QM_INVALID,
                         "it holds no certificate, key or revocation list in PEM form");
    return status;
}

qm_status keyring_add_file(struct keyring *keyring, const char *path, struct fault *fault)
{
    if (keyring == NULL)
        return fault_set(fault, QM_NO_MEMORY, "out of memory for %s", path);
    struct writer raw = {0}, text = {0};
    qm_status status = file_read(path, KEYRING_MAX_FILE_BYTES, &raw, fault);
    struct span content = writer_span(&raw);
    if (status == QM_OK && !take_certificate(keyring, content) &&
        !take_revocations(keyring, content)) {
        status =
            saved_text_clean(content, &text, fault) == QM_OK
                ? take_pem(keyring, writer_text(&text), fault)
                : fault_set(fault, QM_INVALID,
                            "it is not PEM text; 'openssl pkcs12 -nodes' converts a .p12 file");
        if (status != QM_OK)
            fault_prefix(fault, "%s", path);
    }
    OPENSSL_cleanse(raw.bytes, raw.length);
    OPENSSL_cleanse(text.bytes, text.length);
    writer_free(&raw);
    writer_free(&text);
    ERR_clear_error();
    return status;
}

EVP_PKEY *keyring_key_of(const struct keyring *keyring, const X509 *certificate)
{
    EVP_PKEY *key = NULL;
    for (size_t i = 0; key == NULL && i < keyring->key_count; i++)
        if (X509_check_private_key(certificate, keyring->keys[i]))
            key = keyring->keys[i];
    ERR_clear_error();
    return key;
}

bool keyring_holds(const struct keyring *keyring, const X509 *certificate)
{
    for (int i = 0; i < sk_X509_num(keyring->certificates); i++)
        if (X509_cmp(sk_X509_value(keyring->certificates, i), certificate) == 0)
            return true;
    return false;
}

bool keyring_equal(const struct keyring *first, const struct keyring *second)
{
    if (first == NULL || second == NULL)
        return first == second;
    bool is_equal = sk_X509_num(first->certificates) == sk_X509_num(second->certificates) &&
                    sk_X509_CRL_num(first->revocations) == sk_X509_CRL_num(second->revocations);
    for (int i = 0; is_equal && i < sk_X509_num(first->certificates); i++)
        is_equal = keyring_holds(second, sk_X509_value(first->certificates, i));
    for (int i = 0; is_equal && i < sk_X509_CRL_num(first->revocations); i++)
        is_equal = X509_CRL_match(sk_X509_CRL_value(first->revocations, i),
                                  sk_X509_CRL_value(second->revocations, i)) == 0;
    return is_equal;
}

static int64_t lasts_until_ms(const X509 *certificate)
{
    return certificate_start_ms(certificate) > clock_wall_ms() ? 0
                                                               : certificate_end_ms(certificate);
}

static X509 *issuer_of(const struct keyring *keyring, X509 *certificate)
{
    for (int i = 0; i < sk_X509_num(keyring->certificates); i++) {
        X509 *issuer = sk_X509_value(keyring->certificates, i);
        if (X509_self_signed(issuer, 0) == 0 && X509_check_issued(issuer, certificate) == X509_V_OK)
            return issuer;
    }
    return NULL;
}

qm_status keyring_identity(const struct keyring *keyring, struct identity *out, struct fault *fault)
{
    struct identity best = {0};
    for (int i = 0; i < sk_X509_num(keyring->certificates); i++) {
        X509 *certificate = sk_X509_value(keyring->certificates, i);
        EVP_PKEY *key = keyring_key_of(keyring, certificate);
        if (key != NULL &&
            (best.key == NULL || lasts_until_ms(certificate) > lasts_until_ms(best.certificate)))
            best = (struct identity){.key = key, .certificate = certificate};
    }
    if (best.key == NULL)
        return fault_set(fault, QM_INVALID, "%s",
                         keyring->key_count == 0 ? "there is no private key"
                                                 : "no certificate there belongs to the key");
    *out = identity_share(&best);
    X509 *issuer = best.certificate;
    for (int i = 0; i < MAX_CHAIN_LENGTH && (issuer = issuer_of(keyring, issuer)) != NULL; i++)
        if ((out->chain == NULL && (out->chain = sk_X509_new_null()) == NULL) ||
            !X509_add_cert(out->chain, issuer, X509_ADD_FLAG_UP_REF | X509_ADD_FLAG_NO_DUP)) {
            identity_free(out);
            return fault_from_openssl(fault, QM_NO_MEMORY, "cannot gather the issuers");
        }
    return QM_OK;
}

/* An authority's own issuer need have no list. A stale list is still read, since a pinned
 * certificate is refused only if it is on it. */
static int on_doubt(int is_good, X509_STORE_CTX *check)
{
    int error = X509_STORE_CTX_get_error(check);
    if (!is_good && error == X509_V_ERR_CRL_HAS_EXPIRED)
        *(int *)X509_STORE_CTX_get_app_data(check) = error;
    return is_good || error == X509_V_ERR_CRL_HAS_EXPIRED ||
           (error == X509_V_ERR_UNABLE_TO_GET_CRL && X509_STORE_CTX_get_error_depth(check) > 0);
}

static int verify(const struct keyring *keyring, X509 *certificate, STACK_OF(X509) * chain,
                  unsigned long flags)
{
    int verdict = X509_V_OK;
    X509_STORE_CTX *check = X509_STORE_CTX_new();
    if (check == NULL || !X509_STORE_CTX_init(check, NULL, certificate, chain) ||
        !X509_STORE_CTX_set_app_data(check, &verdict)) {
        X509_STORE_CTX_free(check);
        return X509_V_ERR_OUT_OF_MEM;
    }
    if (sk_X509_CRL_num(keyring->revocations) > 0)
        flags |= X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL;
    X509_STORE_CTX_set0_trusted_stack(check, keyring->certificates);
    X509_STORE_CTX_set0_crls(check, keyring->revocations);
    X509_STORE_CTX_set_flags(check, flags);
    X509_STORE_CTX_set_depth(check, MAX_CHAIN_LENGTH);
    X509_STORE_CTX_set_verify_cb(check, on_doubt);
    X509_VERIFY_PARAM_set_auth_level(X509_STORE_CTX_get0_param(check), SECURITY_LEVEL_112_BITS);
    if (X509_verify_cert(check) != 1)
        verdict = QM_MAX(X509_STORE_CTX_get_error(check), X509_V_ERR_UNSPECIFIED);
    X509_STORE_CTX_free(check);
    ERR_clear_error();
    return verdict;
}

/* The whole chain is tried first, so that a revoked intermediate authority is noticed. */
int keyring_verify(const struct keyring *keyring, X509 *certificate, STACK_OF(X509) * chain)
{
    if (keyring == NULL || certificate == NULL)
        return X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY;
    int verdict = verify(keyring, certificate, chain, 0);
    return verdict == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT
               ? verify(keyring, certificate, chain, X509_V_FLAG_PARTIAL_CHAIN)
               : verdict;
}

static const struct {
    int verdict;
    const char *cause;
} causes[] = {
    {X509_V_ERR_CERT_REVOKED, "it has been revoked"},
    {X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT, "it is self-signed, and not pinned"},
    {X509_V_ERR_CERT_HAS_EXPIRED, "the certificate of its authority has expired"},
    {X509_V_ERR_CRL_HAS_EXPIRED, "the revocation list is out of date"},
    {X509_V_ERR_UNABLE_TO_GET_CRL, "there is no revocation list from its issuer"},
};

qm_status keyring_judge(const X509 *certificate, bool is_pinned, int verdict, struct fault *fault)
{
    char date[DATE_TEXT_BYTES], issuer[PEER_NAME_BYTES];
    if (certificate_end_ms(certificate) < clock_wall_ms())
        return fault_set(fault, QM_NOT_AUTHORIZED, "it expired on %s",
                         certificate_date(certificate_end_ms(certificate), date));
    if (certificate_start_ms(certificate) > clock_wall_ms())
        return fault_set(fault, QM_NOT_AUTHORIZED, "it is not valid until %s",
                         certificate_date(certificate_start_ms(certificate), date));
    if (verdict == X509_V_OK || (is_pinned && verdict != X509_V_ERR_CERT_REVOKED))
        return QM_OK;
    for (size_t i = 0; i < QM_COUNT(causes); i++)
        if (causes[i].verdict == verdict)
            return fault_set(fault, QM_NOT_AUTHORIZED, "%s", causes[i].cause);
    peer_name_of_issuer(certificate, issuer);
    return fault_set(fault, QM_NOT_AUTHORIZED,
                     "no trusted authority vouches for it (issuer %.100s: %s)", issuer,
                     X509_verify_cert_error_string(verdict));
}
