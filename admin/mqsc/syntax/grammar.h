/* grammar - the MQSC commands, as tables: verbs, what they act on, and the keywords they take. */
#ifndef ADMIN_MQSC_SYNTAX_GRAMMAR_H
#define ADMIN_MQSC_SYNTAX_GRAMMAR_H

#include "admin/admin.h"
#include "qmgr/object/attribute.h"

struct command;
struct execution;
struct syntax_error;

/* Keywords that are not attributes. */
enum keyword {
    KEYWORD_ACTION,
    KEYWORD_ALL,
    KEYWORD_CLUSINFO,
    KEYWORD_FORCE,
    KEYWORD_IGNSTATE,
    KEYWORD_LIKE,
    KEYWORD_MODE,
    KEYWORD_NOPURGE,
    KEYWORD_NOREPLACE,
    KEYWORD_PURGE,
    KEYWORD_REPLACE,
    KEYWORD_WHERE,
    KEYWORD_COUNT,
};

struct keyword_def {
    const char *word;
    const char *values; /* NULL for none; "" for any one; else those allowed, between blanks. */
};

/* What else may follow the name. */
enum attribute_use { ATTRIBUTES_NONE, ATTRIBUTES_SET, ATTRIBUTES_SHOW };

struct command_def {
    const char *verb;
    const char *target; /* NULL for a verb that stands alone. */
    enum family family; /* FAMILY_COUNT if any name, or none, will do. */
    enum kind kind;     /* KIND_COUNT for any of the family. */
    enum outcome (*run)(struct execution *execution, const struct command *command);
    enum attribute_use attribute_use;
    unsigned keywords;          /* A bit for each. */
    const char *const *columns; /* Its own words, as words.h describes; ends with NULL. */

    /* The right over its object, or else over the queue manager. With none, it is for
     * administrators. */
    unsigned needs;

    /* Or NULL: what more can be checked without a queue manager. */
    bool (*check)(const struct command *command, struct syntax_error *error);
    bool changes_records; /* Through records.h, so that it can be rehearsed. */
};

extern const struct keyword_def keyword_defs[KEYWORD_COUNT];
extern const struct command_def command_defs[];
extern const size_t command_def_count;

/* The full form of an abbreviation or a synonym; any other word is returned as it is. */
const char *grammar_full_word(const char *word);

#endif
