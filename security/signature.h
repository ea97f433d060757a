/* signature - signs and verifies, with SHA-256, a context followed by a content.
 * The context is known to both sides and not sent; it ties a signature to its one purpose. */
#ifndef SECURITY_SIGNATURE_H
#define SECURITY_SIGNATURE_H

#include "base/rope.h"

#include <openssl/types.h>

enum { SIGNATURE_MAX_BYTES = 1024 };

struct signature {
    uint8_t bytes[SIGNATURE_MAX_BYTES];
    size_t length;
};

#define SIGNATURE_KEY_KINDS "EC, or RSA of 2048 to 8192 bits"
bool signature_suits(const EVP_PKEY *key);

/* The content is the rope from `offset` on. */
QM_MUST_USE bool signature_make(EVP_PKEY *key, struct span context, const struct rope *content,
                                size_t offset, struct signature *out);
QM_MUST_USE bool signature_holds(const X509 *signer, struct span context, struct span content,
                                 struct span signature);

#endif
