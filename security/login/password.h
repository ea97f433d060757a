/* password - salted scrypt hashes. Making or checking one takes 16 MiB and tens of milliseconds.
 * Format:  the cost as a power of two (1), the salt (16), the hash (32).
 * Threads: any but the core. */
#ifndef SECURITY_LOGIN_PASSWORD_H
#define SECURITY_LOGIN_PASSWORD_H

#include "base/bytes.h"

enum { PASSWORD_MAX_BYTES = 256 };

struct password_hash {
    uint8_t cost;
    uint8_t salt[16];
    uint8_t digest[32];
};

QM_MUST_USE qm_status password_hash_make(struct span password, struct password_hash *out,
                                         struct fault *fault);

/* With a zeroed hash it gives false, but takes as long, so as not to reveal who is a user. */
bool password_hash_matches(const struct password_hash *hash, struct span password);

void password_hash_encode(const struct password_hash *hash, struct writer *out);
void password_hash_decode(struct reader *in, struct password_hash *out);

#endif
