/* identity - a queue manager's key and the certificate that names it.
 * Threads: an identity and a certificate never change, so any thread may use one. */
#ifndef SECURITY_IDENTITY_H
#define SECURITY_IDENTITY_H

#include "base/bytes.h"

#include <openssl/x509.h>

enum { FINGERPRINT_BYTES = 32, DATE_TEXT_BYTES = 32 };

/* Zeroed means none. */
struct identity {
    EVP_PKEY *key;
    X509 *certificate;
    STACK_OF(X509) * chain; /* The intermediate authorities behind it; may be NULL. */
};

/* A new P-256 key, with a self-signed certificate whose common name is `name`. */
QM_MUST_USE qm_status identity_create(const char *name, struct identity *out, struct fault *fault);

/* As PEM: the key, then the certificate. */
QM_MUST_USE qm_status identity_encode(const struct identity *identity, struct writer *out,
                                      struct fault *fault);
QM_MUST_USE qm_status identity_decode(struct span pem, struct identity *out, struct fault *fault);

/* Another reference to the same parts. Each is freed. */
struct identity identity_share(const struct identity *identity);
void identity_free(struct identity *identity);

/* As PEM, a request that an authority certify the key for `subject` and the common name `name`. */
QM_MUST_USE qm_status identity_request(const struct identity *identity, const char *name,
                                       const char *subject, struct writer *out,
                                       struct fault *fault);

/* Reads the first certificate in the text. The caller frees it with X509_free(). */
QM_MUST_USE qm_status certificate_decode(struct span pem, X509 **out, struct fault *fault);
void certificate_encode(X509 *certificate, struct writer *out);

/* Its one common name; false if it has none, several, or one that does not fit. */
QM_MUST_USE bool certificate_name(const X509 *certificate, char *name, size_t name_bytes);

/* SHA-256 of its DER. */
QM_MUST_USE bool certificate_fingerprint(const X509 *certificate,
                                         uint8_t fingerprint[FINGERPRINT_BYTES]);

/* By the wall clock. A certificate with a date that cannot be read ended long ago. */
int64_t certificate_start_ms(const X509 *certificate);
int64_t certificate_end_ms(const X509 *certificate);
int64_t certificate_time_ms(const ASN1_TIME *time);
const char *certificate_date(int64_t wall_ms, char text[DATE_TEXT_BYTES]);

/* Describes OpenSSL's first error on this thread, and forgets the rest. */
qm_status fault_from_openssl(struct fault *fault, qm_status status, const char *action);

#endif
