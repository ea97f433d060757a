/* words - the parameters that only one command has. Its row lists them, each in one of these forms:
 *   NAME          a bare word; in a DISPLAY, something to show
 *   NAME()        takes any values
 *   NAME(A B C)   takes one of those */
#ifndef ADMIN_MQSC_SYNTAX_WORDS_H
#define ADMIN_MQSC_SYNTAX_WORDS_H

#include "admin/mqsc/syntax/lexer.h"
#include "base/text.h"

/* The form that suits the term best, or NULL if none has its name. The list may be NULL. */
const char *words_find(const char *const *forms, const struct term *term);
QM_MUST_USE bool words_check(const char *form, const struct term *term, struct syntax_error *error);

/* `space` holds the suggestion if one of these wins. */
void words_suggest(const char *const *forms, const char *word, struct suggestion *suggestion,
                   char *space, size_t space_bytes);

/* Whether the value is one of those between blanks, whatever the letter case. */
bool words_allow(const char *allowed, const char *value);

#endif
