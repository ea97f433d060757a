/* pattern - the half of a rule that says which dead letters it is for. */
#ifndef CLI_DEAD_LETTERS_PATTERN_H
#define CLI_DEAD_LETTERS_PATTERN_H

#include "cli/dead_letters/letter.h"
#include "cli/dead_letters/symbols.h"

enum { PATTERN_FIELD_COUNT = 13 };

struct pattern_field {
    const char *keyword;
    size_t offset, bytes;       /* In a struct dead_letter. */
    enum symbol_family symbols; /* SYMBOLS_NONE for text. */
};

extern const struct pattern_field pattern_fields[PATTERN_FIELD_COUNT];

struct condition {
    bool is_set;
    MQLONG number;
    char text[2 * NAME_BYTES]; /* ? stands for one character, and * for any number. */
};

/* Zeroed matches every letter. */
struct pattern {
    struct condition conditions[PATTERN_FIELD_COUNT];
};

bool pattern_matches(const struct pattern *pattern, const struct dead_letter *letter);

#endif
