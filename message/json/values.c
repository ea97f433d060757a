#include "message/json/values.h"

#include "base/unicode.h"
#include "message/property/value.h"

#include <limits.h>
#include <openssl/evp.h>
#include <string.h>

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

bool bytes_are_text(struct span bytes)
{
    uint32_t character;
    for (struct reader in = reader_of(bytes); in.left > 0;)
        if (!utf8_read(&in, &character) ||
            (character < ' ' && character != '\t' && character != '\n' && character != '\r'))
            return false;
    return true;
}

json_t *bytes_to_json(struct span bytes)
{
    if (bytes_are_text(bytes))
        return json_stringn(bytes.length == 0 ? "" : (const char *)bytes.bytes, bytes.length);
    struct writer digits = {0};
    json_t *json = NULL;
    if (write_room(&digits, bytes.length / 3 * 4 + 5) != NULL) {
        EVP_EncodeBlock(digits.bytes, bytes.bytes, (int)bytes.length);
        json = json_pack("{ss}", "base64", digits.bytes);
    }
    writer_free(&digits);
    return json;
}

/* OpenSSL alone would let padding pass in the middle. */
bool bytes_from_base64(const char *digits, size_t length, struct writer *out)
{
    size_t padding = length - strspn(digits, BASE64_DIGITS);
    if (length % 4 != 0 || length > INT_MAX || padding > 2 ||
        strspn(digits + length - padding, "=") != padding)
        return false;
    uint8_t *room = write_room(out, length / 4 * 3 + 1);
    if (room == NULL || EVP_DecodeBlock(room, (const uint8_t *)digits, (int)length) < 0)
        return false;
    out->length += length / 4 * 3 - padding;
    return true;
}

bool bytes_from_json(const json_t *json, struct writer *out)
{
    if (json_is_string(json)) {
        write_bytes(out, json_string_value(json), json_string_length(json));
        return !out->failed;
    }
    const json_t *digits = json_object_get(json, "base64");
    return json_is_string(digits) && json_object_size(json) == 1 &&
           bytes_from_base64(json_string_value(digits), json_string_length(digits), out);
}

json_t *value_to_json(MQLONG type, struct span value)
{
    struct writer text = {0};
    value_format(type, value, &text);
    json_t *json = text.failed ? NULL : bytes_to_json(writer_span(&text));
    writer_free(&text);
    return json;
}

bool value_from_json(MQLONG type, const json_t *json, struct writer *out)
{
    struct writer text = {0};
    bool is_good = bytes_from_json(json, &text);
    struct span rest = span_of(writer_text(&text), text.length);
    is_good = is_good && value_parse(type, &rest, out) && rest.length == 0 && !out->failed;
    writer_free(&text);
    return is_good;
}
