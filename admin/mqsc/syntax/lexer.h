/* lexer - cuts one MQSC command into terms: a word, perhaps followed by values in parentheses.
 * Unquoted text is folded to upper case. Blanks and commas both separate. */
#ifndef ADMIN_MQSC_SYNTAX_LEXER_H
#define ADMIN_MQSC_SYNTAX_LEXER_H

#include "base/bytes.h"
#include "base/memory.h"

struct term {
    char *word;
    size_t offset;
    bool has_values;
    ARRAY(char *) values;
};

struct term_list {
    struct term *items;
    size_t count, capacity;
};

struct syntax_error {
    size_t offset;
    struct fault fault;
};

/* Always false, so that a caller can describe and return in one line. */
bool syntax_error_set(struct syntax_error *error, size_t offset, const char *format, ...)
    QM_PRINTF(3);

/* The caller frees the terms either way. */
QM_MUST_USE bool lex_command(struct span text, struct term_list *terms, struct syntax_error *error);
/* Makes its values one, with commas between them. */
void term_join_values(struct term *term);
void terms_free(struct term_list *terms);

#endif
