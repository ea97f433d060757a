#include "message/amqp/alias.h"

#include "base/text.h"
#include "base/unicode.h"

#include <openssl/sha.h>
#include <string.h>

#define ID_PREFIX "ID:"
enum { ID_BYTES = sizeof(MQBYTE24), ID_DIGITS = 2 * ID_BYTES, ALIAS_DIGEST_BYTES = 20 };

bool long_name_is_valid(struct span name)
{
    struct reader in = reader_of(name);
    for (uint32_t character; in.left > 0;)
        if (!utf8_read(&in, &character) || character < ' ' ||
            (character >= 0x7f && character < 0xa0))
            return false;
    return name.length <= SHORT_STRING_LENGTH;
}

/* False if it does not fit, or would not be the same text. */
static bool copy_text(struct span text, char *out, size_t out_bytes)
{
    if (text.length == 0 || text.length >= out_bytes)
        return false;
    memcpy(out, text.bytes, text.length);
    out[text.length] = '\0';
    return strlen(out) == text.length;
}

static bool has_prefix(struct span text, const char *prefix, struct span *rest)
{
    struct reader in = reader_of(text);
    bool has_it = span_says(read_octets(&in, strlen(prefix)), prefix);
    *rest = read_rest(&in);
    return has_it;
}

void long_name_shorten(struct span name, char out[NAME_BYTES])
{
    if (copy_text(name, out, NAME_BYTES) && queue_name_is_valid(out))
        return;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256(name.bytes, name.length, digest);
    text_copy(out, NAME_BYTES, ALIAS_PREFIX);
    text_from_bytes(out + strlen(ALIAS_PREFIX), digest, ALIAS_DIGEST_BYTES);
}

bool name_is_alias(const char *name)
{
    return text_starts_with(name, ALIAS_PREFIX) &&
           strlen(name + strlen(ALIAS_PREFIX)) == (size_t)2 * ALIAS_DIGEST_BYTES;
}

void address_resolve(struct span address, char queue[NAME_BYTES], char qmgr[NAME_BYTES])
{
    struct span rest;
    const uint8_t *colon = has_prefix(address, REMOTE_PREFIX, &rest) && rest.length > 0
                               ? memchr(rest.bytes, ':', rest.length)
                               : NULL;
    size_t length = colon == NULL ? 0 : (size_t)(colon - rest.bytes);
    if (copy_text(span_of(rest.bytes, length), qmgr, NAME_BYTES))
        address = span_of(rest.bytes + length + 1, rest.length - length - 1);
    else
        qmgr[0] = '\0';
    long_name_shorten(address, queue);
}

/* Cutting a long one would merge ids that start alike. */
void id_from_text(struct span text, MQBYTE24 id)
{
    char digits[ID_DIGITS + 1];
    uint8_t digest[SHA256_DIGEST_LENGTH] = {0};
    struct span rest;
    if (has_prefix(text, ID_PREFIX, &rest) && rest.length == ID_DIGITS &&
        copy_text(rest, digits, sizeof digits) && text_to_bytes(digits, id, ID_BYTES))
        return;
    if (text.length > ID_BYTES)
        SHA256(text.bytes, text.length, digest);
    else if (text.length > 0)
        memcpy(digest, text.bytes, text.length);
    memcpy(id, digest, ID_BYTES);
}

void id_write_hexadecimal(const MQBYTE24 id, struct writer *out)
{
    char digits[ID_DIGITS + 1];
    text_from_bytes(digits, id, ID_BYTES);
    write_bytes(out, ID_PREFIX, strlen(ID_PREFIX));
    write_bytes(out, digits, ID_DIGITS);
}

void id_write_text(const MQBYTE24 id, struct writer *out)
{
    size_t length = 0;
    while (length < ID_BYTES && id[length] >= ' ' && id[length] <= '~')
        length++;
    if (span_is_zero(span_of(id + length, ID_BYTES - length)))
        write_bytes(out, id, length);
    else
        id_write_hexadecimal(id, out);
}
