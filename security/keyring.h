/* keyring - the certificates, revocation lists and private keys that some files hold.
 * A file is PEM, with any number of each in any order, or one certificate or list in DER.
 * Threads: once it has been filled, any may use, share or release it. */
#ifndef SECURITY_KEYRING_H
#define SECURITY_KEYRING_H

#include "security/identity.h"

#include <stdatomic.h>

#define KEYRING_MAX_FILE_BYTES (16 * MIB)
enum { KEYRING_MAX_KEYS = 16 };

struct keyring {
    STACK_OF(X509) * certificates;
    STACK_OF(X509_CRL) * revocations;
    EVP_PKEY *keys[KEYRING_MAX_KEYS];
    size_t key_count;
    atomic_uint references;
};

/* NULL for want of memory, which keyring_add_file() then reports. */
struct keyring *keyring_new(void);
struct keyring *keyring_share(struct keyring *keyring);
void keyring_release(struct keyring *keyring);

/* Refuses, naming the file, one that holds none of the three or anything damaged. */
QM_MUST_USE qm_status keyring_add_file(struct keyring *keyring, const char *path,
                                       struct fault *fault);
QM_MUST_USE bool keyring_add_key(struct keyring *keyring, EVP_PKEY *key);

/* The key of a certificate, or NULL. */
EVP_PKEY *keyring_key_of(const struct keyring *keyring, const X509 *certificate);
bool keyring_holds(const struct keyring *keyring, const X509 *certificate);

/* Whether they have the same certificates and lists. Either may be NULL. */
bool keyring_equal(const struct keyring *first, const struct keyring *second);

/* Of the certificates whose key it holds, the one valid now that lasts longest, with its issuers.
 */
QM_MUST_USE qm_status keyring_identity(const struct keyring *keyring, struct identity *out,
                                       struct fault *fault);

/* X509_V_OK if one of its certificates has signed this one, directly or through `chain`; otherwise
 * OpenSSL's code for why not. If it has any revocation list, it needs the issuer's, and in date. */
int keyring_verify(const struct keyring *keyring, X509 *certificate, STACK_OF(X509) * chain);

/* Turns such a code into the decision. A pinned certificate needs no authority, but may still be
 * out of date or revoked. The cause has no subject, as in "it expired on ...". */
QM_MUST_USE qm_status keyring_judge(const X509 *certificate, bool is_pinned, int verdict,
                                    struct fault *fault);

#endif
