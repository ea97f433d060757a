/* lexer - cuts a selector into tokens.
 * Ownership: literals are decoded in place, so the text must be writable and outlive the tokens. */
#ifndef MESSAGE_PROPERTY_SELECTOR_LEXER_H
#define MESSAGE_PROPERTY_SELECTOR_LEXER_H

#include "message/property/selector/program.h"

enum selector_token_kind {
    SELECTOR_END,
    SELECTOR_WORD, /* A name or a keyword. */
    SELECTOR_SYMBOL,
    SELECTOR_LITERAL,
    SELECTOR_MISTAKE,
};

struct selector_token {
    enum selector_token_kind kind;
    size_t offset;
    struct span text;
    struct operand literal;
    bool needs_minus; /* 9223372036854775808, which fits only when negative. */
    const char *mistake;
};

/* The first token at or after `offset`. The next one is after its text. */
struct selector_token selector_token_at(uint8_t *text, size_t length, size_t offset);

#endif
