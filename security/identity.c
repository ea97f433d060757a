#include "security/identity.h"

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

void identity_free(struct identity *identity)
{
    EVP_PKEY_free(identity->key);
    X509_free(identity->certificate);
    *identity = (struct identity){0};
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
