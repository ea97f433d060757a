#include "security/protection/policy.h"

#include "base/text.h"

#include <string.h>

void protection_policy_encode(const struct protection_policy *policy, struct writer *out)
{
    write_number(out, policy->digest_bits);
    write_number(out, policy->cipher_bits);
    write_u8(out, policy->tolerates);
    write_span(out, policy->signers);
    write_span(out, policy->recipients);
}

void protection_policy_decode(struct reader *in, struct protection_policy *policy)
{
    policy->digest_bits = (unsigned)read_number_up_to(in, 512);
    policy->cipher_bits = (unsigned)read_number_up_to(in, 256);
    policy->tolerates = read_u8(in);
    policy->signers = read_span(in);
    policy->recipients = read_span(in);
}

bool protection_next_pattern(struct reader *list, char pattern[PEER_NAME_BYTES])
{
    if (list->left == 0)
        return false;
    const uint8_t *end = memchr(list->next, '\n', list->left);
    size_t length = end == NULL ? list->left : (size_t)(end - list->next);
    const uint8_t *line = read_take(list, length + (end != NULL));
    text_from_field(pattern, PEER_NAME_BYTES, (const char *)line, length);
    return true;
}
