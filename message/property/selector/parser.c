#include "message/property/selector/parser.h"

#include "base/unicode.h"
#include "message/property/fields.h"
#include "message/property/naming.h"
#include "message/property/selector/lexer.h"
#include "message/property/selector/like.h"
#include "message/property/spans.h"

enum { MAX_NESTING = 100 };

/* What an expression may turn out to be: a set of these. */
enum {
    MAY_BE_TRUTH = 1 << FAMILY_BOOLEAN,
    MAY_BE_NUMBER = 1 << FAMILY_INTEGER | 1 << FAMILY_REAL,
    MAY_BE_STRING = 1 << FAMILY_STRING,
    MAY_BE_ANYTHING = MAY_BE_TRUTH | MAY_BE_NUMBER | MAY_BE_STRING | 1 << FAMILY_BYTES,
};

enum level {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN
};

static const struct infix {
    const char *text;
    enum level level;
    enum operation operation;
    unsigned operands;
} infixes[] = {
    {"OR", LEVEL_OR, OP_OR, MAY_BE_TRUTH},
    {"AND", LEVEL_AND, OP_AND, MAY_BE_TRUTH},
    {"=", LEVEL_COMPARISON, OP_EQUAL, MAY_BE_ANYTHING},
    {"<>", LEVEL_COMPARISON, OP_UNEQUAL, MAY_BE_ANYTHING},
    {"<", LEVEL_COMPARISON, OP_LESS, MAY_BE_NUMBER},
    {"<=", LEVEL_COMPARISON, OP_LESS_OR_EQUAL, MAY_BE_NUMBER},
    {">", LEVEL_COMPARISON, OP_GREATER, MAY_BE_NUMBER},
    {">=", LEVEL_COMPARISON, OP_GREATER_OR_EQUAL, MAY_BE_NUMBER},
    {"+", LEVEL_SUM, OP_ADD, MAY_BE_NUMBER},
    {"-", LEVEL_SUM, OP_SUBTRACT, MAY_BE_NUMBER},
    {"*", LEVEL_PRODUCT, OP_MULTIPLY, MAY_BE_NUMBER},
    {"/", LEVEL_PRODUCT, OP_DIVIDE, MAY_BE_NUMBER},
};

/* The first mistake sticks, and from then on no token matches anything. */
struct parser {
    struct selector *selector;
    size_t length;
    struct selector_token token;
    size_t nesting, stack_depth;
};

static unsigned parse_level(struct parser *parser, enum level level);

static void fail_at(struct parser *parser, size_t offset, const char *why)
{
    if (parser->token.kind != SELECTOR_MISTAKE)
        parser->token =
            (struct selector_token){.kind = SELECTOR_MISTAKE, .offset = offset, .mistake = why};
}

static void fail(struct parser *parser, const char *why)
{
    fail_at(parser, parser->token.offset, why);
}

static void advance(struct parser *parser)
{
    if (parser->token.kind != SELECTOR_MISTAKE)
        parser->token = selector_token_at(parser->selector->text, parser->length,
                                          parser->token.offset + parser->token.text.length);
}

static bool is_at(const struct parser *parser, const char *text)
{
    return (parser->token.kind == SELECTOR_WORD || parser->token.kind == SELECTOR_SYMBOL) &&
           span_is_any_case(parser->token.text, text);
}

static bool take(struct parser *parser, const char *text)
{
    bool is_there = is_at(parser, text);
    if (is_there)
        advance(parser);
    return is_there;
}

static void expect(struct parser *parser, const char *text, const char *why)
{
    if (!take(parser, text))
        fail(parser, why);
}

static void require(struct parser *parser, size_t offset, unsigned found, unsigned wanted)
{
    if ((found & wanted) == 0)
        fail_at(parser, offset,
                wanted == MAY_BE_TRUTH    ? "a condition is expected"
                : wanted == MAY_BE_NUMBER ? "a number is expected"
                                          : "a string is expected");
}

static void parse_as(struct parser *parser, enum level level, unsigned wanted)
{
    size_t offset = parser->token.offset;
    require(parser, offset, parse_level(parser, level), wanted);
}

static struct step *emit(struct parser *parser, enum operation operation, size_t operand_count)
{
    struct step *step = ARRAY_ADD(&parser->selector->steps);
    *step = (struct step){.operation = operation, .operand_count = operand_count};
    parser->stack_depth = parser->stack_depth + 1 - operand_count;
    parser->selector->stack_depth = QM_MAX(parser->selector->stack_depth, parser->stack_depth);
    return step;
}

static unsigned parse_literal(struct parser *parser, bool is_negative)
{
    struct operand literal = parser->token.literal;
    if (parser->token.kind != SELECTOR_LITERAL)
        fail(parser, "a value is expected");
    if (parser->token.needs_minus && !is_negative)
        fail(parser, "the number is too big");
    if (is_negative) {
        require(parser, parser->token.offset, 1U << literal.family, MAY_BE_NUMBER);
        literal.integer = (int64_t)(0 - (uint64_t)literal.integer);
        literal.real = -literal.real;
    }
    emit(parser, OP_CONSTANT, 0)->constant = literal;
    advance(parser);
    return 1U << literal.family;
}

static unsigned parse_name(struct parser *parser)
{
    static const char *const keywords[] = {"NULL", "NOT", "AND", "OR",    "BETWEEN",
                                           "LIKE", "IN",  "IS",  "ESCAPE"};
    struct span name = parser->token.text;
    for (size_t i = 0; i < QM_COUNT(keywords); i++)
        if (is_at(parser, keywords[i]))
            fail(parser, i == 0 ? "write IS NULL or IS NOT NULL" : "a value is expected");
    if (span_begins(name, span_of_text("Root.")) && fields_find(name) == FIELD_COUNT)
        fail(parser, "this is not Root.MQMD. and the name of a field");
    if (span_at(name, name.length - 1) == '.' || memmem(name.bytes, name.length, "..", 2) != NULL)
        fail(parser, "a part of the name is empty");
    emit(parser, OP_PROPERTY, 0)->constant.text = naming_canonical(name);
    if (span_is(name, "JMSDeliveryMode"))
        emit(parser, OP_MODE_NAME, 1);
    advance(parser);
    return MAY_BE_ANYTHING;
}

/* All recursion that the text can deepen comes through here. */
static unsigned parse_nested(struct parser *parser, enum level level, unsigned wanted)
{
    size_t offset = parser->token.offset;
    if (parser->nesting == MAX_NESTING) {
        fail(parser, "the nesting is deeper than 100");
        return wanted;
    }
    parser->nesting++;
    unsigned found = parse_level(parser, level);
    parser->nesting--;
    require(parser, offset, found, wanted);
    return found;
}

static unsigned parse_signed(struct parser *parser)
{
    bool is_negative = take(parser, "-");
    if (is_negative && parser->token.kind == SELECTOR_LITERAL)
        return parse_literal(parser, true);
    if (is_negative || take(parser, "+")) {
        parse_nested(parser, LEVEL_SIGN, MAY_BE_NUMBER);
        emit(parser, OP_CONSTANT, 0)->constant =
            (struct operand){.family = FAMILY_INTEGER, .integer = is_negative ? -1 : 1};
        emit(parser, OP_MULTIPLY, 2);
        return MAY_BE_NUMBER;
    }
    if (take(parser, "(")) {
        unsigned found = parse_nested(parser, LEVEL_OR, MAY_BE_ANYTHING);
        expect(parser, ")", "')' is expected");
        return found;
    }
    return parser->token.kind == SELECTOR_WORD ? parse_name(parser) : parse_literal(parser, false);
}

static struct span take_string(struct parser *parser)
{
    struct operand literal = parser->token.literal;
    if (parser->token.kind != SELECTOR_LITERAL || literal.family != FAMILY_STRING)
        fail(parser, "a string in single quotes is expected");
    advance(parser);
    return literal.text;
}

static void parse_like(struct parser *parser)
{
    size_t offset = parser->token.offset;
    struct span pattern = take_string(parser), escape = {0};
    if (take(parser, "ESCAPE")) {
        size_t escape_offset = parser->token.offset;
        escape = take_string(parser);
        struct reader in = reader_of(escape);
        if (!utf8_read(&in, &(uint32_t){0}) || in.left > 0)
            fail_at(parser, escape_offset, "ESCAPE takes one character");
    }
    if (!like_compile(parser->selector->text + offset, &pattern.length, escape))
        fail_at(parser, offset, "the pattern ends with its escape character");
    emit(parser, OP_LIKE, 1)->constant.text = pattern;
}

static void parse_list(struct parser *parser)
{
    size_t count = 1;
    expect(parser, "(", "'(' is expected");
    do {
        parse_literal(parser, take(parser, "-"));
        count++;
    } while (take(parser, ","));
    expect(parser, ")", "',' or ')' is expected");
    emit(parser, OP_IN, count);
}

/* Whatever may follow a value, other than an infix. False if nothing does. */
static bool parse_predicate(struct parser *parser, size_t offset, unsigned found)
{
    bool is_null_test = take(parser, "IS");
    bool is_negated = take(parser, "NOT");
    if (is_null_test) {
        expect(parser, "NULL", "NULL is expected");
        emit(parser, OP_IS_NULL, 1);
    } else if (take(parser, "BETWEEN")) {
        require(parser, offset, found, MAY_BE_NUMBER);
        parse_as(parser, LEVEL_SUM, MAY_BE_NUMBER);
        expect(parser, "AND", "AND is expected");
        parse_as(parser, LEVEL_SUM, MAY_BE_NUMBER);
        emit(parser, is_negated ? OP_NOT_BETWEEN : OP_BETWEEN, 3);
        return true;
    } else if (take(parser, "LIKE")) {
        require(parser, offset, found, MAY_BE_STRING);
        parse_like(parser);
    } else if (take(parser, "IN")) {
        parse_list(parser);
    } else {
        if (is_negated)
            fail(parser, "BETWEEN, IN or LIKE is expected");
        return false;
    }
    if (is_negated)
        emit(parser, OP_NOT, 1);
    return true;
}

static const struct infix *take_infix(struct parser *parser, enum level level)
{
    for (size_t i = 0; i < QM_COUNT(infixes); i++)
        if (infixes[i].level == level && take(parser, infixes[i].text))
            return &infixes[i];
    return NULL;
}

static unsigned parse_level(struct parser *parser, enum level level)
{
    if (level == LEVEL_SIGN)
        return parse_signed(parser);
    if (level == LEVEL_NOT && take(parser, "NOT")) {
        parse_nested(parser, LEVEL_NOT, MAY_BE_TRUTH);
        emit(parser, OP_NOT, 1);
        return MAY_BE_TRUTH;
    }
    size_t offset = parser->token.offset;
    unsigned found = parse_level(parser, level + 1);
    if (level == LEVEL_COMPARISON && parse_predicate(parser, offset, found))
        return MAY_BE_TRUTH;
    for (const struct infix *infix; (infix = take_infix(parser, level)) != NULL;) {
        require(parser, offset, found, infix->operands);
        parse_as(parser, level + 1, infix->operands);
        emit(parser, infix->operation, 2);
        found = level > LEVEL_COMPARISON ? MAY_BE_NUMBER : MAY_BE_TRUTH;
    }
    return found;
}

const char *selector_parse(struct selector *selector, size_t length, size_t *offset)
{
    struct parser parser = {.selector = selector, .length = length};
    advance(&parser);
    size_t start = parser.token.offset;
    unsigned found = parse_level(&parser, LEVEL_OR);
    if (parser.token.kind != SELECTOR_END)
        fail(&parser, "an operator or the end is expected");
    require(&parser, start, found, MAY_BE_TRUTH);
    *offset = parser.token.offset;
    return parser.token.mistake;
}
