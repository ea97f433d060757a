#include "admin/mqsc/syntax/words.h"

#include <string.h>
#include <strings.h>

const char *words_find(const char *const *forms, const struct term *term)
{
    const char *found = NULL;
    for (; forms != NULL && *forms != NULL; forms++) {
        size_t length = strcspn(*forms, "(");
        if (strncmp(*forms, term->word, length) == 0 && term->word[length] == '\0' &&
            (found == NULL || ((*forms)[length] == '(') == term->has_values))
            found = *forms;
    }
    return found;
}

bool words_allow(const char *allowed, const char *value)
{
    size_t length = strlen(value);
    for (const char *word = allowed; *word != '\0'; word += strspn(word, " )")) {
        size_t word_length = strcspn(word, " )");
        if (word_length == length && strncasecmp(word, value, length) == 0)
            return true;
        word += word_length;
    }
    return false;
}

bool words_check(const char *form, const struct term *term, struct syntax_error *error)
{
    const char *allowed = strchr(form, '(');
    if ((allowed != NULL) != term->has_values)
        return syntax_error_set(error, term->offset,
                                allowed == NULL ? "%s takes no value here"
                                                : "%s needs a value in parentheses",
                                term->word);
    if (allowed == NULL || allowed[1] == ')' ||
        (term->values.count == 1 && words_allow(allowed + 1, term->values.items[0])))
        return true;
    return syntax_error_set(error, term->offset, "%s must be one of: %.*s", term->word,
                            (int)strlen(allowed) - 2, allowed + 1);
}

void words_suggest(const char *const *forms, const char *word, struct suggestion *suggestion,
                   char *space, size_t space_bytes)
{
    for (; forms != NULL && *forms != NULL; forms++) {
        char name[32];
        text_copy(name, QM_MIN(sizeof name, strcspn(*forms, "(") + 1), *forms);
        text_suggest(suggestion, word, name);
        if (suggestion->best == name) {
            text_copy(space, space_bytes, name);
            suggestion->best = space;
        }
    }
}
