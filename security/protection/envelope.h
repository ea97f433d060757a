/* envelope - signs and encrypts some content as a policy asks, and undoes that.
 * Format: CMS in DER. A signature is SignedData that holds the content and the signer's
 *         certificates. Encryption is AuthEnvelopedData, with AES-GCM, around that or the content.
 *         The content must therefore not start as DER does.
 * Threads: any. */
#ifndef SECURITY_PROTECTION_ENVELOPE_H
#define SECURITY_PROTECTION_ENVELOPE_H

#include "security/protection/keys.h"
#include "security/protection/policy.h"

/* Both replace the bytes in place. After a failure they are of no use. */
QM_MUST_USE qm_status envelope_seal(const struct protection_policy *policy,
                                    const struct protection_keys *keys, struct writer *bytes,
                                    struct fault *fault);

/* QM_NO_MEMORY says nothing against the envelope. */
QM_MUST_USE qm_status envelope_open(const struct protection_policy *policy,
                                    const struct protection_keys *keys, struct writer *bytes,
                                    struct fault *fault);

/* Whether it is an envelope already, and hides as much as the policy asks. It is not verified. */
bool envelope_suits(const struct protection_policy *policy, struct span bytes);

#endif
