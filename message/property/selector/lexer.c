#include "message/property/selector/lexer.h"

#include "message/property/naming.h"
#include "message/property/spans.h"

/* Each of these reads a token from the start of `rest`, and returns its length. */

static size_t mistake(struct selector_token *token, const char *why)
{
    token->kind = SELECTOR_MISTAKE;
    token->mistake = why;
    return 0;
}

static size_t read_string(struct span rest, uint8_t *decoded, struct selector_token *token)
{
    size_t length = 0;
    for (size_t i = 1; i < rest.length; i++) {
        if (rest.bytes[i] == '\'' && span_at(rest, ++i) != '\'') {
            token->literal =
                (struct operand){.family = FAMILY_STRING, .text = span_of(decoded, length)};
            return i;
        }
        decoded[length++] = rest.bytes[i];
    }
    return mistake(token, "the string has no closing quote");
}

static size_t read_byte_string(struct span rest, uint8_t *decoded, struct selector_token *token)
{
    size_t length = 0, i = strlen("0x\"");
    for (; byte_digit_value(span_at(rest, i)) < 16 && byte_digit_value(span_at(rest, i + 1)) < 16;
         i += 2)
        decoded[length++] =
            (uint8_t)(byte_digit_value(rest.bytes[i]) << 4 | byte_digit_value(rest.bytes[i + 1]));
    if (length == 0 || span_at(rest, i) != '"')
        return mistake(token, "a byte string is pairs of hexadecimal digits, as in 0x\"0AFF\"");
    token->literal = (struct operand){.family = FAMILY_BYTES, .text = span_of(decoded, length)};
    return i + 1;
}

static size_t read_integer(struct span rest, size_t start, unsigned base,
                           struct selector_token *token)
{
    uint64_t limit = base == 10 ? (uint64_t)INT64_MAX + 1 : UINT64_MAX, number = 0;
    size_t i = start;
    for (unsigned digit; (digit = byte_digit_value(span_at(rest, i))) < base; i++) {
        if (number > (limit - digit) / base)
            return mistake(token, "the number is too big");
        number = number * base + digit;
    }
    if (i == start)
        return mistake(token, "the number has no digits");
    token->literal = (struct operand){.family = FAMILY_INTEGER, .integer = (int64_t)number};
    token->needs_minus = base == 10 && number == limit;
    return i + (byte_lower(span_at(rest, i)) == 'l');
}

static size_t read_real(struct span rest, struct selector_token *token)
{
    struct span after = rest;
    struct writer stored = {0};
    bool is_number = value_parse(MQTYPE_FLOAT64, &after, &stored) && !stored.failed;
    double number = is_number ? value_real(writer_span(&stored)) : 0;
    writer_free(&stored);
    if (!is_number)
        return mistake(token, "the number is too big");
    uint8_t suffix = byte_lower(span_at(after, 0));
    token->literal =
        (struct operand){.family = FAMILY_REAL, .real = suffix == 'f' ? (float)number : number};
    return rest.length - after.length + (suffix == 'f' || suffix == 'd');
}

/* As in Java: 0x starts a hexadecimal number, and 0 an octal one. */
static size_t read_numeral(struct span rest, struct selector_token *token)
{
    size_t digits = 0, length;
    while (byte_is_digit(span_at(rest, digits)))
        digits++;
    uint8_t next = byte_lower(span_at(rest, digits));
    bool starts_with_zero = span_at(rest, 0) == '0';
    if (starts_with_zero && digits == 1 && next == 'x')
        length = read_integer(rest, 2, 16, token);
    else if (next == '.' || next == 'e' || next == 'f' || next == 'd')
        length = read_real(rest, token);
    else
        length = read_integer(rest, 0, starts_with_zero ? 8 : 10, token);
    if (length > 0 && naming_allows(span_at(rest, length)))
        return mistake(token, "the number is not well-formed");
    return length;
}

static size_t read_word(struct span rest, struct selector_token *token)
{
    struct span word = span_of(rest.bytes, 0);
    while (naming_allows(span_at(rest, word.length)))
        word.length++;
    bool is_true = span_is_any_case(word, "TRUE");
    if (is_true || span_is_any_case(word, "FALSE"))
        token->literal = (struct operand){.family = FAMILY_BOOLEAN, .integer = is_true};
    else
        token->kind = SELECTOR_WORD;
    return word.length;
}

static size_t read_symbol(struct span rest, struct selector_token *token)
{
    static const char *const symbols[] = {"<>", "<=", ">=", "<", ">", "=", "+",
                                          "-",  "*",  "/",  "(", ")", ","};
    token->kind = SELECTOR_SYMBOL;
    for (size_t i = 0; i < QM_COUNT(symbols); i++)
        if (span_take(&rest, symbols[i]))
            return strlen(symbols[i]);
    if (span_take(&rest, "\""))
        return mistake(token, "strings go in single quotes");
    if (span_take(&rest, "!="))
        return mistake(token, "write <> for \"not equal\"");
    return mistake(token, "this character has no meaning in a selector");
}

struct selector_token selector_token_at(uint8_t *text, size_t length, size_t offset)
{
    struct span rest = span_skip_blanks(span_of(text + offset, length - offset));
    struct selector_token token = {.kind = SELECTOR_LITERAL, .offset = length - rest.length};
    uint8_t first = span_at(rest, 0), second = span_at(rest, 1);
    size_t used = 0;
    if (rest.length == 0)
        token.kind = SELECTOR_END;
    else if (first == '\'')
        used = read_string(rest, text + token.offset, &token);
    else if (first == '0' && byte_lower(second) == 'x' && span_at(rest, 2) == '"')
        used = read_byte_string(rest, text + token.offset, &token);
    else if (byte_is_digit(first) || (first == '.' && byte_is_digit(second)))
        used = read_numeral(rest, &token);
    else if (first != '.' && naming_allows(first))
        used = read_word(rest, &token);
    else
        used = read_symbol(rest, &token);
    token.text = span_of(rest.bytes, used);
    return token;
}
