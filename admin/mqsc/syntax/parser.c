#include "admin/mqsc/syntax/parser.h"

#include "admin/mqsc/syntax/unmeasured.h"
#include "admin/mqsc/syntax/words.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool refuse_word(const struct term *term, const char *problem, const char *subject,
                        const struct suggestion *suggestion, struct syntax_error *error)
{
    if (suggestion->best == NULL)
        return syntax_error_set(error, term->offset, "%.64s %s%s", term->word, problem, subject);
    return syntax_error_set(error, term->offset, "%.64s %s%s; did you mean %s?", term->word,
                            problem, subject, suggestion->best);
}

static bool refuse_target(const struct command *command, const char *verb,
                          struct syntax_error *error)
{
    const struct term *term = &command->terms.items[command->terms.count > 1];
    struct suggestion suggestion = {0};
    struct writer targets = {0};
    for (size_t i = 0; i < command_def_count; i++) {
        if (!text_equal(command_defs[i].verb, verb))
            continue;
        text_suggest(&suggestion, term->word, command_defs[i].target);
        write_format(&targets, " %s", command_defs[i].target);
    }
    if (command->terms.count == 1)
        syntax_error_set(error, term->offset, "%s needs one of:%s", verb, writer_text(&targets));
    else if (suggestion.best != NULL)
        refuse_word(term, "is not something that ferry can ", verb, &suggestion, error);
    else
        syntax_error_set(error, term->offset,
                         "%.64s is not something that ferry can %s; it can %s:%s", term->word, verb,
                         verb, writer_text(&targets));
    writer_free(&targets);
    return false;
}

static bool refuse_verb(const struct term *term, struct syntax_error *error)
{
    struct suggestion suggestion = {0};
    struct writer verbs = {0};
    for (size_t i = 0; i < command_def_count; i++) {
        text_suggest(&suggestion, term->word, command_defs[i].verb);
        if (!words_allow(writer_text(&verbs), command_defs[i].verb))
            write_format(&verbs, " %s", command_defs[i].verb);
    }
    if (suggestion.best == NULL)
        refuse_word(term, "is not a command that ferry knows; it has:", writer_text(&verbs),
                    &suggestion, error);
    else
        refuse_word(term, "is not a command that ferry knows", "", &suggestion, error);
    writer_free(&verbs);
    return false;
}

static bool find_def(struct command *command, struct syntax_error *error)
{
    const struct term *terms = command->terms.items;
    const char *verb = grammar_full_word(terms[0].word);
    const char *target = command->terms.count > 1 ? grammar_full_word(terms[1].word) : "";
    const char *type = command_word(command, "TYPE");
    if (text_equal(target, "QUEUE") && type != NULL && text_equal(type, "QCLUSTER"))
        target = type;
    bool verb_is_known = false;
    for (const struct command_def *def = command_defs; def < command_defs + command_def_count;
         def++) {
        if (!text_equal(def->verb, verb))
            continue;
        if (terms[0].has_values)
            return syntax_error_set(error, terms[0].offset, "%s takes no value here", verb);
        verb_is_known = true;
        if (def->target == NULL || text_equal(def->target, target)) {
            command->def = def;
            return true;
        }
    }
    return verb_is_known ? refuse_target(command, verb, error) : refuse_verb(&terms[0], error);
}

static bool single_value(const struct term *term, const char **value, struct syntax_error *error)
{
    if (!term->has_values)
        return syntax_error_set(error, term->offset, "%s needs a value in parentheses", term->word);
    if (term->values.count > 1)
        return syntax_error_set(error, term->offset,
                                "%s takes one value; put text with blanks in quotes", term->word);
    *value = term->values.count == 0 ? "" : term->values.items[0];
    return true;
}

static bool no_value(const struct term *term, struct syntax_error *error)
{
    return !term->has_values ||
           syntax_error_set(error, term->offset, "%s takes no value here", term->word);
}

/* A new queue may have one of AMQP's wider names only if it says that it is for AMQP. */
static bool can_name(const struct command *command, const char *name)
{
    enum family family = command->def->family;
    bool is_wide = family == FAMILY_QUEUE && (!text_equal(command->def->verb, "DEFINE") ||
                                              command_term(command, "AMQPLIFE") != NULL);
    return is_wide ? queue_name_is_valid(name)
                   : name_is_valid(name, family_defs[family].name_length);
}

static bool is_pattern(const struct command *command, const char *name)
{
    char stem[NAME_BYTES];
    size_t length = strlen(name);
    if (length == 0 || length > family_defs[command->def->family].name_length + 1 ||
        name[length - 1] != '*')
        return false;
    text_copy(stem, length, name);
    return length == 1 || can_name(command, stem);
}

static bool parse_name(struct command *command, const struct term *term, struct syntax_error *error)
{
    if (command->def->family == FAMILY_COUNT)
        return !term->has_values || single_value(term, &command->name, error);
    const struct family_def *family = &family_defs[command->def->family];
    if (command->def->family == FAMILY_QMGR)
        return no_value(term, error);
    if (!single_value(term, &command->name, error))
        return false;
    if (can_name(command, command->name) || command->def->family == FAMILY_SUBSCRIPTION ||
        (command->def->attribute_use == ATTRIBUTES_SHOW && is_pattern(command, command->name)))
        return true;
    return syntax_error_set(error, term->offset, "'%.80s' cannot name a %s: use 1 to %zu %s",
                            command->name, family->noun, family->name_length, NAME_RULE);
}

static bool parse_keyword(struct command *command, enum keyword keyword, const struct term *term,
                          struct syntax_error *error)
{
    const char *allowed = keyword_defs[keyword].values;
    command->keywords[keyword] = "";
    if (allowed == NULL)
        return no_value(term, error);
    if (!single_value(term, &command->keywords[keyword], error))
        return false;
    if (allowed[0] == '\0' && command->keywords[keyword][0] == '\0')
        return syntax_error_set(error, term->offset, "%s needs a value in parentheses", term->word);
    if (allowed[0] != '\0' && !words_allow(allowed, command->keywords[keyword]))
        return syntax_error_set(error, term->offset, "%s must be one of: %s", term->word, allowed);
    return true;
}

static unsigned kinds_of(const struct command *command)
{
    if (command->kind != KIND_COUNT)
        return KIND_BIT(command->kind);
    return family_kinds(command->family) |
           (command->family == FAMILY_CHANNEL ? KIND_BIT(KIND_CLNTCONN) : 0);
}

/* CHLTYPE, or a display's TYPE, decides which other attributes there are, wherever it stands. */
static bool parse_kind(struct command *command, const struct term *term, struct syntax_error *error)
{
    enum attribute_id id = attribute_named(family_kinds(command->def->family), term->word);
    const char *text = "";
    struct value value;
    if (!single_value(term, &text, error))
        return false;
    if (command->def->attribute_use == ATTRIBUTES_SHOW && text_equal(text, "ALL"))
        return true;
    error->offset = term->offset;
    if (attribute_parse(id, text, &value, &error->fault) != QM_OK)
        return false;
    unsigned kinds = kinds_of(command);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if ((kinds & KIND_BIT(kind)) && kind_defs[kind].subtype == value.number) {
            command->kind = kind;
            command->family = kind_defs[kind].family;
        }
    }
    return true;
}

static const char *kind_keyword(enum family family)
{
    if (family == FAMILY_CHANNEL)
        return "CHLTYPE";
    return family == FAMILY_AUTHINFO ? "AUTHTYPE" : "TYPE";
}

static bool names_kind(const struct command *command, const struct term *term)
{
    return term->has_values && command->def->kind == KIND_COUNT &&
           text_equal(term->word, kind_keyword(command->def->family));
}

/* A slip in NOTRIGGER must not suggest its opposite. `negated` holds the word if that wins. */
static void suggest_attribute(const struct command *command, const char *word,
                              struct suggestion *suggestion, char negated[NAME_BYTES])
{
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        if (!(attributes[id].kinds & kinds_of(command)))
            continue;
        text_suggest(suggestion, word, attributes[id].name);
        if (attributes[id].type != TYPE_FLAG || command->def->attribute_use != ATTRIBUTES_SET)
            continue;
        char candidate[NAME_BYTES];
        snprintf(candidate, sizeof candidate, "NO%s", attributes[id].name);
        if (attributes[id].opposite != NULL)
            TEXT_COPY(candidate, attributes[id].opposite);
        text_suggest(suggestion, word, candidate);
        if (suggestion->best == candidate)
            suggestion->best = memcpy(negated, candidate, sizeof candidate);
    }
}

static bool refuse_term(const struct command *command, const struct term *term,
                        struct syntax_error *error)
{
    const struct command_def *def = command->def;
    struct suggestion suggestion = {0};
    for (enum keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++)
        if (def->keywords & 1U << keyword)
            text_suggest(&suggestion, term->word, keyword_defs[keyword].word);
    char negated[NAME_BYTES];
    words_suggest(def->columns, term->word, &suggestion, negated, sizeof negated);
    if (def->attribute_use != ATTRIBUTES_NONE && def->columns == NULL)
        suggest_attribute(command, term->word, &suggestion, negated);
    bool is_typed = def->kind == KIND_COUNT && command->kind != KIND_COUNT;
    char *subject =
        memory_format("%s %s%s%s", def->verb, def->target == NULL ? "alone" : def->target,
                      is_typed ? " of type " : "", is_typed ? kind_defs[command->kind].word : "");
    refuse_word(term, "is not a keyword of ", subject, &suggestion, error);
    free(subject);
    return false;
}

/* A flag's negative form names the flag too. */
static enum attribute_id find_attribute(const struct command *command, const char *word,
                                        bool *is_negated)
{
    enum attribute_id id = attribute_named(kinds_of(command), word);
    *is_negated = id == ATTRIBUTE_COUNT;
    return *is_negated ? attribute_negated(kinds_of(command), word) : id;
}

static bool parse_assignment(struct command *command, const struct term *term,
                             struct syntax_error *error)
{
    bool is_negated;
    enum attribute_id id = find_attribute(command, grammar_full_word(term->word), &is_negated);
    if (id == ATTRIBUTE_COUNT)
        return refuse_term(command, term, error);
    if (!attribute_is_settable(id))
        return syntax_error_set(error, term->offset, "%s can be displayed, but not set",
                                term->word);
    for (size_t i = 0; i < command->assignments.count; i++)
        if (command->assignments.items[i].id == id && !attributes[id].repeats)
            return syntax_error_set(error, term->offset, "%s is given twice", attributes[id].name);
    struct assignment *assignment = ARRAY_ADD(&command->assignments);
    *assignment = (struct assignment){id, {!is_negated, ""}};
    if (attributes[id].type == TYPE_FLAG)
        return no_value(term, error);
    if (attributes[id].type == TYPE_NAMES)
        term_join_values(&command->terms.items[term - command->terms.items]);
    const char *text = "";
    error->offset = term->offset;
    return single_value(term, &text, error) &&
           attribute_parse(id, text, &assignment->value, &error->fault) == QM_OK;
}

static bool parse_own_word(struct command *command, const struct term *term,
                           struct syntax_error *error)
{
    const char *form = words_find(command->def->columns, term);
    if (form == NULL && is_unmeasured(command->def, term->word))
        form = term->word;
    if (form == NULL)
        return refuse_term(command, term, error);
    if (!term->has_values)
        *ARRAY_ADD(&command->shown) = term->word;
    else if (command->def->check != NULL && command_term(command, term->word) != term)
        return syntax_error_set(error, term->offset, "%s is given twice", term->word);
    return words_check(form, term, error);
}

static bool parse_shown(struct command *command, const struct term *term,
                        struct syntax_error *error)
{
    const char *word = grammar_full_word(term->word);
    if (command->def->columns != NULL)
        return parse_own_word(command, term, error);
    if (attribute_named(kinds_of(command), word) == ATTRIBUTE_COUNT)
        return refuse_term(command, term, error);
    *ARRAY_ADD(&command->shown) = word;
    return no_value(term, error);
}

/* A value that the attribute could never have is a slip, not a question with an empty answer. */
static bool check_filter_value(const struct command *command, const struct term *term,
                               struct syntax_error *error)
{
    const struct filter *filter = &command->filter;
    bool is_possible = true;
    error->offset = term->offset;
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        const struct attribute *attribute = &attributes[id];
        struct value value;
        int64_t number;
        if (!(attribute->kinds & kinds_of(command)) ||
            !text_equal(attribute->name, filter->attribute))
            continue;
        if (attribute->type == TYPE_FLAG)
            is_possible =
                words_allow("YES NO", filter->value) ||
                syntax_error_set(error, term->offset, "compare %s with YES or NO", attribute->name);
        else
            is_possible = attribute_is_text(id) ||
                          (attribute->type == TYPE_NUMBER &&
                           text_to_number(filter->value, INT64_MIN, INT64_MAX, &number)) ||
                          attribute_parse(id, filter->value, &value, &error->fault) == QM_OK;
        if (is_possible)
            break;
    }
    return is_possible;
}

/* What is filtered on is also shown. */
static bool parse_where(struct command *command, const struct term *term,
                        struct syntax_error *error)
{
    command->keywords[KEYWORD_WHERE] = "";
    if (!filter_parse(term, &command->filter, error) ||
        !parse_shown(command, &(struct term){.word = term->values.items[0], .offset = term->offset},
                     error))
        return false;
    command->filter.attribute = grammar_full_word(command->filter.attribute);
    if (is_unmeasured(command->def, command->filter.attribute))
        return syntax_error_set(error, term->offset,
                                "ferry does not measure %s, so cannot compare it",
                                command->filter.attribute);
    return command->def->columns != NULL || check_filter_value(command, term, error);
}

static bool parse_term(struct command *command, const struct term *term, struct syntax_error *error)
{
    for (enum keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++) {
        if (!(command->def->keywords & 1U << keyword) ||
            !text_equal(keyword_defs[keyword].word, term->word))
            continue;
        if (command->keywords[keyword] != NULL)
            return syntax_error_set(error, term->offset, "%s is given twice", term->word);
        return keyword == KEYWORD_WHERE ? parse_where(command, term, error)
                                        : parse_keyword(command, keyword, term, error);
    }
    if (command->def->attribute_use == ATTRIBUTES_SET)
        return parse_assignment(command, term, error);
    if (command->def->attribute_use == ATTRIBUTES_SHOW)
        return parse_shown(command, term, error);
    return parse_own_word(command, term, error);
}

static bool check_whole(const struct command *command, struct syntax_error *error)
{
    static const enum keyword opposites[][2] = {{KEYWORD_REPLACE, KEYWORD_NOREPLACE},
                                                {KEYWORD_PURGE, KEYWORD_NOPURGE}};
    for (size_t i = 0; i < QM_COUNT(opposites); i++)
        if (command->keywords[opposites[i][0]] != NULL &&
            command->keywords[opposites[i][1]] != NULL)
            return syntax_error_set(error, 0, "%s and %s contradict each other",
                                    keyword_defs[opposites[i][0]].word,
                                    keyword_defs[opposites[i][1]].word);
    if (command->kind == KIND_COUNT && text_equal(command->def->verb, "DEFINE"))
        return syntax_error_set(error, command->terms.items[1].offset, "DEFINE %s needs %s",
                                command->def->target, kind_keyword(command->family));
    return command->def->check == NULL || command->def->check(command, error);
}

bool command_parse(struct span text, struct command *command, struct syntax_error *error)
{
    *command = (struct command){.name = ""};
    if (!lex_command(text, &command->terms, error) || !find_def(command, error))
        return false;
    const struct term *terms = command->terms.items;
    size_t first = command->def->target == NULL ? 1 : 2;
    const struct term *kind_term = NULL;
    command->family = command->def->family;
    command->kind = command->def->kind;
    if (first == 2 && !parse_name(command, &terms[1], error))
        return false;
    for (size_t i = first; i < command->terms.count; i++) {
        if (!names_kind(command, &terms[i]))
            continue;
        if (kind_term != NULL)
            return syntax_error_set(error, terms[i].offset, "%s is given twice", terms[i].word);
        kind_term = &terms[i];
    }
    if (kind_term != NULL && !parse_kind(command, kind_term, error))
        return false;
    for (size_t i = first; i < command->terms.count; i++)
        if (&terms[i] != kind_term && !parse_term(command, &terms[i], error))
            return false;
    return check_whole(command, error);
}
