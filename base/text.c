#include "base/text.h"

#include "base/unicode.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SUGGESTED = 32, LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029 };

void text_copy(char *target, size_t target_bytes, const char *source)
{
    size_t length = strnlen(source, target_bytes - 1);
    memmove(target, source, length);
    target[length] = '\0';
}

size_t text_field_length(const char *field, size_t field_bytes)
{
    size_t length = strnlen(field, field_bytes);
    while (length >= 8 && memcmp(field + length - 8, "        ", 8) == 0)
        length -= 8;
    while (length > 0 && field[length - 1] == ' ')
        length--;
    return length;
}

void text_from_field(char *target, size_t target_bytes, const char *field, size_t field_bytes)
{
    size_t length = text_field_length(field, QM_MIN(field_bytes, target_bytes - 1));
    memcpy(target, field, length);
    target[length] = '\0';
}

void text_to_field(char *field, size_t field_bytes, const char *source)
{
    size_t length = strnlen(source, field_bytes);
    memcpy(field, source, length);
    memset(field + length, ' ', field_bytes - length);
}

bool text_equal(const char *first, const char *second)
{
    return strcmp(first, second) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_control(uint32_t character)
{
    return character < ' ' || (character >= 0x7f && character < 0xa0) ||
           character == LINE_SEPARATOR || character == PARAGRAPH_SEPARATOR;
}

void text_make_printable(char *text)
{
    for (struct reader in = reader_of(span_of_text(text)); in.left > 0;) {
        const uint8_t *start = in.next;
        uint32_t character = 0;
        if (!utf8_read(&in, &character))
            read_u8(&in);
        if (is_control(character))
            *text++ = '?';
        else
            while (start < in.next)
                *text++ = (char)*start++;
    }
    *text = '\0';
}

void text_from_bytes(char *target, const uint8_t *bytes, size_t count)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < count; i++) {
        *target++ = digits[bytes[i] >> 4];
        *target++ = digits[bytes[i] & 15];
    }
    *target = '\0';
}

bool text_to_bytes(const char *text, uint8_t *bytes, size_t count)
{
    if (strspn(text, "0123456789ABCDEFabcdef") != 2 * count || text[2 * count] != '\0')
        return false;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return true;
}

bool text_to_number(const char *text, int64_t minimum, int64_t maximum, int64_t *out)
{
    char *end = NULL;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (errno != 0 || end == text || *end != '\0' || number < minimum || number > maximum)
        return false;
    *out = number;
    return true;
}

/* Insertions, deletions, changes and swaps of neighbours, whatever the letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t change = cost[i - 1][j - 1] + (strncasecmp(a + i - 1, b + j - 1, 1) != 0);
            size_t gap = QM_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = QM_MIN(change, gap);
            if (i > 1 && j > 1 && strncasecmp(a + i - 1, b + j - 2, 1) == 0 &&
                strncasecmp(a + i - 2, b + j - 1, 1) == 0)
                cost[i][j] = QM_MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void text_suggest(struct suggestion *suggestion, const char *word, const char *candidate)
{
    size_t word_length = strlen(word);
    size_t candidate_length = strlen(candidate);
    if (word_length > LONGEST_SUGGESTED || candidate_length > LONGEST_SUGGESTED)
        return;
    size_t distance = edit_distance(word, word_length, candidate, candidate_length);
    bool near = distance <= 1 + word_length / 4;
    if (near && (suggestion->best == NULL || distance < suggestion->distance))
        *suggestion = (struct suggestion){.best = candidate, .distance = distance};
}
