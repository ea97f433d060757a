/* policy - what a queue's protection policy asks of the libraries that put and get. */
#ifndef SECURITY_PROTECTION_POLICY_H
#define SECURITY_PROTECTION_POLICY_H

#include "security/peer_name.h"

#include "base/bytes.h"

/* The lists are borrowed: patterns for distinguished names, one a line. */
struct protection_policy {
    unsigned digest_bits; /* Of SHA-2; 0 for no signature. */
    unsigned cipher_bits; /* Of AES; 0 for no encryption. */
    bool tolerates;       /* A message with no protection at all may be got. */
    struct span signers, recipients;
};

void protection_policy_encode(const struct protection_policy *policy, struct writer *out);
void protection_policy_decode(struct reader *in, struct protection_policy *policy);

/* Takes the next pattern from a list; false at its end. */
bool protection_next_pattern(struct reader *list, char pattern[PEER_NAME_BYTES]);

#endif
