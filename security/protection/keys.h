/* keys - a program's folder of keys and certificates, for protected messages.
 * Only files called ca.* or ca-* hold authorities. Any other certificate stands for its own holder
 * alone, even if it claims the right to sign others, as most self-signed ones do. */
#ifndef SECURITY_PROTECTION_KEYS_H
#define SECURITY_PROTECTION_KEYS_H

#include "security/keyring.h"

/* Zeroed means none. */
struct protection_keys {
    struct keyring *people, *authorities;
    struct identity own; /* Zeroed if the folder holds no private key. */
};

/* The caller frees them either way. */
QM_MUST_USE qm_status protection_keys_read(const char *folder, struct protection_keys *keys,
                                           struct fault *fault);
void protection_keys_free(struct protection_keys *keys);

/* Whether it is in date, not revoked, and either in the folder or from an authority there. */
QM_MUST_USE qm_status protection_keys_judge(const struct protection_keys *keys, X509 *certificate,
                                            STACK_OF(X509) * chain, struct fault *fault);

#endif
