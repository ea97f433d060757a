/* parser - checks one MQSC command against the grammar and the attribute table. Needs no daemon. */
#ifndef ADMIN_MQSC_SYNTAX_PARSER_H
#define ADMIN_MQSC_SYNTAX_PARSER_H

#include "admin/mqsc/syntax/filter.h"
#include "admin/mqsc/syntax/grammar.h"
#include "admin/mqsc/syntax/lexer.h"

struct assignment {
    enum attribute_id id;
    struct value value;
};

/* Its text is borrowed from its terms. */
struct command {
    struct term_list terms;
    const struct command_def *def;
    enum family family;
    enum kind kind; /* KIND_COUNT if the command does not say. */
    const char *name;
    const char *keywords[KEYWORD_COUNT]; /* NULL if absent; else the value, or "". */
    ARRAY(struct assignment) assignments;
    ARRAY(const char *) shown;
    struct filter filter;
};

/* The caller frees the command either way. */
QM_MUST_USE bool command_parse(struct span text, struct command *command,
                               struct syntax_error *error);
void command_free(struct command *command);

bool command_ends_script(const struct command *command);

/* A DEFINE or an ALTER of an object: its answer is short, and never deferred. */
bool command_is_definition(const struct command *command);

/* The first value of one of the command's own words; "" if it has none, and NULL if it is absent.
 */
const char *command_word(const struct command *command, const char *word);
const struct term *command_term(const struct command *command, const char *word); /* With values. */
bool command_shows(const struct command *command, const char *name);

#endif
