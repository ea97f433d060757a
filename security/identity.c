#include "security/identity.h"

#include "base/clock.h"
#include "security/peer_name.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <string.h>

enum { VALID_DAYS = 20 * 365, BACKDATED_SECONDS = 24 * 60 * 60 };

qm_status fault_from_openssl(struct fault *fault, qm_status status, const char *action)
{
    const char *cause = ERR_reason_error_string(ERR_peek_error());
    fault_set(fault, status, "%s: %s", action, cause == NULL ? "no reason given" : cause);
    ERR_clear_error();
    return status;
}

static bool fill_certificate(X509 *certificate, const char *name, EVP_PKEY *key)
{
    uint64_t serial;
    X509_NAME *subject = X509_get_subject_name(certificate);
    return X509_set_version(certificate, X509_VERSION_3) &&
           RAND_bytes((unsigned char *)&serial, sizeof serial) == 1 &&
           ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) &&
           X509_gmtime_adj(X509_getm_notBefore(certificate), -BACKDATED_SECONDS) &&
           X509_time_adj_ex(X509_getm_notAfter(certificate), VALID_DAYS, 0, NULL) &&
           X509_NAME_add_entry_by_NID(subject, NID_commonName, MBSTRING_UTF8,
                                      (const unsigned char *)name, -1, -1, 0) &&
           X509_set_issuer_name(certificate, subject) && X509_set_pubkey(certificate, key) &&
           X509_sign(certificate, key, EVP_sha256()) > 0;
}

qm_status identity_create(const char *name, struct identity *out, struct fault *fault)
{
    *out = (struct identity){.key = EVP_EC_gen("P-256"), .certificate = X509_new()};
    if (out->key != NULL && out->certificate != NULL &&
        fill_certificate(out->certificate, name, out->key))
        return QM_OK;
    identity_free(out);
    return fault_from_openssl(fault, QM_IO, "cannot make a key and certificate");
}

/* Frees the BIO. */
static void drain(BIO *memory, bool is_complete, struct writer *out)
{
    char *bytes = NULL;
    long length = is_complete ? BIO_get_mem_data(memory, &bytes) : 0;
    write_bytes(out, bytes, (size_t)length);
    out->failed |= !is_complete;
    BIO_free(memory);
}

void certificate_encode(X509 *certificate, struct writer *out)
{
    BIO *memory = BIO_new(BIO_s_mem());
    drain(memory, memory != NULL && PEM_write_bio_X509(memory, certificate), out);
}

qm_status identity_encode(const struct identity *identity, struct writer *out, struct fault *fault)
{
    BIO *memory = BIO_new(BIO_s_mem());
    drain(memory,
          memory != NULL &&
              PEM_write_bio_PrivateKey(memory, identity->key, NULL, NULL, 0, NULL, NULL),
          out);
    certificate_encode(identity->certificate, out);
    return out->failed ? fault_from_openssl(fault, QM_NO_MEMORY, "cannot encode the key") : QM_OK;
}

static BIO *open_text(struct span pem)
{
    return pem.length > 0 && pem.length < INT32_MAX ? BIO_new_mem_buf(pem.bytes, (int)pem.length)
                                                    : NULL;
}

qm_status certificate_decode(struct span pem, X509 **out, struct fault *fault)
{
    BIO *text = open_text(pem);
    *out = text == NULL ? NULL : PEM_read_bio_X509(text, NULL, NULL, "");
    BIO_free(text);
    ERR_clear_error();
    return *out != NULL ? QM_OK
                        : fault_set(fault, QM_INVALID,
                                    "found no whole certificate in PEM form, from -----BEGIN "
                                    "CERTIFICATE----- to -----END CERTIFICATE-----");
}

qm_status identity_decode(struct span pem, struct identity *out, struct fault *fault)
{
    BIO *text = open_text(pem);
    *out = (struct identity){.key = text == NULL ? NULL
                                                 : PEM_read_bio_PrivateKey(text, NULL, NULL, "")};
    BIO_free(text);
    qm_status status = out->key == NULL
                           ? fault_from_openssl(fault, QM_INVALID, "cannot read the key")
                           : certificate_decode(pem, &out->certificate, fault);
    if (status != QM_OK)
        identity_free(out);
    return status;
}

struct identity identity_share(const struct identity *identity)
{
    struct identity shared = *identity;
    EVP_PKEY_up_ref(shared.key);
    X509_up_ref(shared.certificate);
    shared.chain = shared.chain == NULL ? NULL : X509_chain_up_ref(shared.chain);
    return shared;
}

void identity_free(struct identity *identity)
{
    EVP_PKEY_free(identity->key);
    X509_free(identity->certificate);
    sk_X509_pop_free(identity->chain, X509_free);
    *identity = (struct identity){0};
}

static qm_status fill_request(X509_REQ *request, EVP_PKEY *key, const char *name,
                              const char *subject, struct fault *fault)
{
    X509_NAME *parts = X509_REQ_get_subject_name(request);
    qm_status status = peer_name_build(subject, parts, fault);
    if (status != QM_OK)
        return status;
    if (X509_NAME_get_index_by_NID(parts, NID_commonName, -1) >= 0)
        return fault_set(fault, QM_INVALID, "leave CN out of the subject, as it is always %s",
                         name);
    if (!X509_NAME_add_entry_by_NID(parts, NID_commonName, MBSTRING_UTF8,
                                    (const unsigned char *)name, -1, -1, 0) ||
        !X509_REQ_set_pubkey(request, key) || X509_REQ_sign(request, key, EVP_sha256()) <= 0)
        return fault_from_openssl(fault, QM_IO, "cannot sign the request");
    return QM_OK;
}

qm_status identity_request(const struct identity *identity, const char *name, const char *subject,
                           struct writer *out, struct fault *fault)
{
    X509_REQ *request = X509_REQ_new();
    qm_status status = request == NULL ? fault_from_openssl(fault, QM_NO_MEMORY, "no request")
                                       : fill_request(request, identity->key, name, subject, fault);
    if (status == QM_OK) {
        BIO *memory = BIO_new(BIO_s_mem());
        drain(memory, memory != NULL && PEM_write_bio_X509_REQ(memory, request), out);
    }
    X509_REQ_free(request);
    return status;
}

bool certificate_name(const X509 *certificate, char *name, size_t name_bytes)
{
    const X509_NAME *subject = X509_get_subject_name(certificate);
    int position = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
    if (position < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, position) >= 0)
        return false;
    unsigned char *text = NULL;
    int length = ASN1_STRING_to_UTF8(
        &text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, position)));
    bool fits =
        length > 0 && (size_t)length < name_bytes && memchr(text, '\0', (size_t)length) == NULL;
    if (fits) {
        memcpy(name, text, (size_t)length);
        name[length] = '\0';
    }
    OPENSSL_free(text);
    return fits;
}

bool certificate_fingerprint(const X509 *certificate, uint8_t fingerprint[FINGERPRINT_BYTES])
{
    return X509_digest(certificate, EVP_sha256(), fingerprint, NULL) == 1;
}

int64_t certificate_time_ms(const ASN1_TIME *time)
{
    struct tm fields;
    return ASN1_TIME_to_tm(time, &fields) ? (int64_t)timegm(&fields) * 1000 : -1;
}

int64_t certificate_start_ms(const X509 *certificate)
{
    return certificate_time_ms(X509_get0_notBefore(certificate));
}

int64_t certificate_end_ms(const X509 *certificate)
{
    return certificate_start_ms(certificate) == -1
               ? 0
               : QM_MAX(certificate_time_ms(X509_get0_notAfter(certificate)), 0);
}

const char *certificate_date(int64_t wall_ms, char text[DATE_TEXT_BYTES])
{
    struct tm fields = clock_utc(wall_ms);
    strftime(text, DATE_TEXT_BYTES, "%Y-%m-%d %H:%M UTC", &fields);
    return text;
}
