#include "cli/dead_letters/rules.h"

#include "admin/mqsc/syntax/lexer.h"
#include "admin/mqsc/syntax/script.h"
#include "cli/command.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBER = 999999999, DEFAULT_RETRY_SECONDS = 60 };
enum scope { FOR_CONTROL, FOR_ANY_RULE, FOR_FORWARDING };

/* One entry of the table, while it is read. */
struct draft {
    struct control control;
    struct rule rule;
    bool has_action;
    const struct term *first_for[FOR_FORWARDING + 1];
    struct syntax_error error;

    /* The term in hand. */
    const struct term *term;
    const char *value;
};

struct parser {
    struct rules *rules;
    const char *source;
    size_t entry_count, error_count;
};

static bool refuse_value(struct draft *draft, const char *expected)
{
    return syntax_error_set(&draft->error, draft->term->offset, "%s must be %s, not '%s'",
                            draft->term->word, expected, draft->value);
}

/* The value's place among the words, which end with NULL; or -1. */
static int choose(const struct draft *draft, const char *const *words)
{
    for (int i = 0; words[i] != NULL; i++)
        if (strcasecmp(draft->value, words[i]) == 0)
            return i;
    return -1;
}

#define CHOOSE(draft, ...) choose(draft, (const char *const[]){__VA_ARGS__, NULL})

static bool read_name(struct draft *draft, char name[NAME_BYTES], const char *expected)
{
    text_copy(name, NAME_BYTES, draft->value);
    return name[0] == '\0' || name_is_valid(draft->value, NAME_LENGTH) ||
           refuse_value(draft, expected);
}

static bool read_input_queue(struct draft *draft)
{
    return read_name(draft, draft->control.queue, "a queue's name");
}

static bool read_input_qmgr(struct draft *draft)
{
    return read_name(draft, draft->control.qmgr, "a queue manager's name");
}

static bool read_interval(struct draft *draft)
{
    return text_to_number(draft->value, 0, MAX_NUMBER, &draft->control.retry_seconds) ||
           refuse_value(draft, "a number of seconds");
}

static bool read_wait(struct draft *draft)
{
    int choice = CHOOSE(draft, "NO", "YES");
    draft->control.wait_seconds = choice == 0 ? 0 : WAIT_FOR_EVER;
    return choice >= 0 ||
           text_to_number(draft->value, 0, MAX_NUMBER, &draft->control.wait_seconds) ||
           refuse_value(draft, "YES, NO or a number of seconds");
}

static bool read_action(struct draft *draft)
{
    int choice = CHOOSE(draft, "DISCARD", "IGNORE", "RETRY", "FWD");
    draft->has_action = true;
    draft->rule.action = (enum action)QM_MAX(choice, 0);
    return choice >= 0 || refuse_value(draft, "DISCARD, IGNORE, RETRY or FWD");
}

static bool read_forward_queue(struct draft *draft)
{
    const char *expected = "a queue's name, &DESTQ or &REPLYQ";
    if (draft->value[0] == '\0')
        return refuse_value(draft, expected);
    TEXT_COPY(draft->rule.forwarding.to.queue, draft->value);
    return text_equal(draft->value, "&DESTQ") || text_equal(draft->value, "&REPLYQ") ||
           read_name(draft, draft->rule.forwarding.to.queue, expected);
}

static bool read_forward_qmgr(struct draft *draft)
{
    TEXT_COPY(draft->rule.forwarding.to.qmgr, draft->value);
    return text_equal(draft->value, "&DESTQM") || text_equal(draft->value, "&REPLYQM") ||
           read_name(draft, draft->rule.forwarding.to.qmgr,
                     "a queue manager's name, &DESTQM or &REPLYQM");
}

static bool read_header(struct draft *draft)
{
    int choice = CHOOSE(draft, "NO", "YES");
    draft->rule.forwarding.keeps_header = choice == 1;
    return choice >= 0 || refuse_value(draft, "YES or NO");
}

static bool read_authority(struct draft *draft)
{
    int choice = CHOOSE(draft, "DEF", "CTX");
    draft->rule.forwarding.as_its_user = choice == 1;
    return choice >= 0 || refuse_value(draft, "DEF or CTX");
}

static bool read_attempts(struct draft *draft)
{
    return text_to_number(draft->value, 1, MAX_NUMBER, &draft->rule.attempts) ||
           refuse_value(draft, "a number from 1 to 999999999");
}

static const struct {
    const char *keyword;
    enum scope scope;
    bool (*read)(struct draft *draft);
} keywords[] = {
    {"INPUTQ", FOR_CONTROL, read_input_queue},    {"INPUTQM", FOR_CONTROL, read_input_qmgr},
    {"RETRYINT", FOR_CONTROL, read_interval},     {"WAIT", FOR_CONTROL, read_wait},
    {"ACTION", FOR_ANY_RULE, read_action},        {"PUTAUT", FOR_ANY_RULE, read_authority},
    {"RETRY", FOR_ANY_RULE, read_attempts},       {"FWDQ", FOR_FORWARDING, read_forward_queue},
    {"FWDQM", FOR_FORWARDING, read_forward_qmgr}, {"HEADER", FOR_FORWARDING, read_header},
};

static bool refuse_word(struct draft *draft, const char *word, const char *what, const char *best)
{
    return syntax_error_set(&draft->error, draft->term->offset, "%s is not %s%s%s%s", word, what,
                            best == NULL ? "" : "; did you mean ", best == NULL ? "" : best,
                            best == NULL ? "" : "?");
}

static bool read_number_condition(struct draft *draft, enum symbol_family symbols,
                                  struct condition *condition)
{
    int64_t number = 0;
    struct suggestion suggestion = {0};
    if (text_to_number(draft->value, INT32_MIN, INT32_MAX, &number)) {
        condition->number = (MQLONG)number;
        return true;
    }
    return symbol_value(symbols, draft->value, &condition->number, &suggestion) ||
           refuse_word(draft, draft->value, "a number, a lone * or a name for one",
                       suggestion.best);
}

static bool read_condition(struct draft *draft, size_t index)
{
    const struct pattern_field *field = &pattern_fields[index];
    struct condition *condition = &draft->rule.pattern.conditions[index];
    condition->is_set = !text_equal(draft->value, "*");
    if (condition->is_set && field->symbols != SYMBOLS_NONE)
        return read_number_condition(draft, field->symbols, condition);
    size_t characters = 0;
    for (const char *next = draft->value; *next != '\0'; next++)
        characters += *next != '*';
    TEXT_COPY(condition->text, draft->value);
    if (characters > field->bytes || strlen(draft->value) >= sizeof condition->text)
        return syntax_error_set(&draft->error, draft->term->offset, "%s has at most %zu characters",
                                field->keyword, field->bytes);
    return true;
}

static bool take_value(struct draft *draft, enum scope scope)
{
    const struct term *term = draft->term;
    if (draft->first_for[scope] == NULL)
        draft->first_for[scope] = term;
    if (term->values.count != 1)
        return syntax_error_set(&draft->error, term->offset, "%s needs one value, in parentheses",
                                term->word);
    draft->value = term->values.items[0];
    return true;
}

static bool read_term(struct draft *draft)
{
    const char *word = draft->term->word;
    struct suggestion suggestion = {0};
    for (size_t i = 0; i < QM_COUNT(keywords); i++) {
        if (text_equal(word, keywords[i].keyword))
            return take_value(draft, keywords[i].scope) && keywords[i].read(draft);
        text_suggest(&suggestion, word, keywords[i].keyword);
    }
    for (size_t i = 0; i < PATTERN_FIELD_COUNT; i++) {
        if (text_equal(word, pattern_fields[i].keyword))
            return take_value(draft, FOR_ANY_RULE) && read_condition(draft, i);
        text_suggest(&suggestion, word, pattern_fields[i].keyword);
    }
    return refuse_word(draft, word, "a keyword", suggestion.best);
}

static bool read_terms(struct draft *draft, const struct term_list *terms)
{
    for (size_t i = 0; i < terms->count; i++) {
        draft->term = &terms->items[i];
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_equal(terms->items[earlier].word, draft->term->word))
                return syntax_error_set(&draft->error, draft->term->offset, "%s is given twice",
                                        draft->term->word);
        if (!read_term(draft))
            return false;
    }
    return true;
}

static bool check_entry(struct draft *draft, bool is_first)
{
    const struct term *control = draft->first_for[FOR_CONTROL];
    const struct term *forwarding = draft->first_for[FOR_FORWARDING];
    if (control != NULL)
        return (is_first && draft->first_for[FOR_ANY_RULE] == NULL && forwarding == NULL) ||
               syntax_error_set(&draft->error, control->offset,
                                "%s belongs in the control entry, which comes before the rules",
                                control->word);
    if (!draft->has_action)
        return syntax_error_set(&draft->error, 0,
                                "the rule has no ACTION; end a line with + to continue it");
    if (draft->rule.action != ACTION_FORWARD && forwarding != NULL)
        return syntax_error_set(&draft->error, forwarding->offset, "%s needs ACTION(FWD)",
                                forwarding->word);
    if (draft->rule.action == ACTION_FORWARD && draft->rule.forwarding.to.queue[0] == '\0')
        return syntax_error_set(&draft->error, 0, "ACTION(FWD) needs FWDQ");
    return true;
}

static bool read_entry(void *context, const struct script *script, struct span text)
{
    struct parser *parser = context;
    struct term_list terms = {0};
    struct draft draft = {.control = parser->rules->control,
                          .rule = {.line = script_position(script, 0).line,
                                   .forwarding = {.keeps_header = true},
                                   .attempts = 1}};
    bool is_first = parser->entry_count++ == 0;
    if (!lex_command(text, &terms, &draft.error) || !read_terms(&draft, &terms) ||
        !check_entry(&draft, is_first)) {
        struct position position = script_position(script, draft.error.offset);
        complain("%s:%zu:%zu: %s", parser->source, position.line, position.column,
                 draft.error.fault.text);
        parser->error_count++;
    } else if (draft.has_action) {
        *ARRAY_ADD(&parser->rules->list) = draft.rule;
    } else {
        parser->rules->control = draft.control;
    }
    terms_free(&terms);
    return true;
}

bool rules_parse(struct span clean_text, const char *source, struct rules *out)
{
    *out = (struct rules){
        .control = {.retry_seconds = DEFAULT_RETRY_SECONDS, .wait_seconds = WAIT_FOR_EVER}};
    struct parser parser = {.rules = out, .source = source};
    struct script script = {.command_found = read_entry, .context = &parser};
    script_feed(&script, clean_text);
    script_free(&script);
    if (parser.error_count == 0 && out->list.count == 0)
        complain("%s has no rule; one is needed, such as ACTION(RETRY)", source);
    return parser.error_count == 0 && out->list.count > 0;
}

void rules_free(struct rules *rules)
{
    free(rules->list.items);
}

struct forwarding rule_forwarding(const struct rule *rule, const struct dead_letter *letter)
{
    struct forwarding way = rule->forwarding, back = dead_letter_way_back(letter);
    back.as_its_user = way.as_its_user;
    if (rule->action == ACTION_RETRY)
        return back;
    if (text_equal(way.to.queue, "&DESTQ"))
        TEXT_COPY(way.to.queue, back.to.queue);
    else if (text_equal(way.to.queue, "&REPLYQ"))
        TEXT_FROM_FIELD(way.to.queue, letter->descriptor.ReplyToQ);
    if (text_equal(way.to.qmgr, "&DESTQM"))
        TEXT_COPY(way.to.qmgr, back.to.qmgr);
    else if (text_equal(way.to.qmgr, "&REPLYQM"))
        TEXT_FROM_FIELD(way.to.qmgr, letter->descriptor.ReplyToQMgr);
    return way;
}
