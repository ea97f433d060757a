#include "admin/mqsc/syntax/lexer.h"

#include "admin/mqsc/syntax/script.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TERMS = 512, MAX_VALUES = 1024 };

struct lexer {
    struct span text;
    size_t at;
    struct syntax_error *error;
};

bool syntax_error_set(struct syntax_error *error, size_t offset, const char *format, ...)
{
    error->offset = offset;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->fault.text, sizeof error->fault.text, format, arguments);
    va_end(arguments);
    return false;
}

/* 0 at the end. */
static uint8_t peek(const struct lexer *lexer)
{
    return lexer->at < lexer->text.length ? lexer->text.bytes[lexer->at] : 0;
}

static bool is_one_of(uint8_t byte, const char *set)
{
    return byte != 0 && strchr(set, byte) != NULL;
}

static uint8_t skip(struct lexer *lexer, const char *set)
{
    while (is_one_of(peek(lexer), set))
        lexer->at++;
    return peek(lexer);
}

static char *folded_since(const struct lexer *lexer, size_t start)
{
    char *text = memory_copy(lexer->text.bytes + start, lexer->at - start);
    for (char *letter = text; *letter != '\0'; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    return text;
}

/* Trailing blanks do not count, so ' ' is the empty value. */
static bool lex_quoted(struct lexer *lexer, struct term *term)
{
    size_t start = lexer->at++;
    struct writer value = {0};
    for (uint8_t byte; (byte = peek(lexer)) != 0;) {
        lexer->at++;
        if (byte == '\'' && peek(lexer) != '\'') {
            while (value.length > 0 && value.bytes[value.length - 1] == ' ')
                value.length--;
            *ARRAY_ADD(&term->values) = memory_text(writer_text(&value));
            writer_free(&value);
            return true;
        }
        lexer->at += byte == '\'';
        write_u8(&value, byte);
    }
    writer_free(&value);
    return syntax_error_set(lexer->error, start, "this quote is never closed");
}

static bool is_curly_quote(const struct lexer *lexer)
{
    const uint8_t *next = lexer->text.bytes + lexer->at;
    return lexer->text.length - lexer->at >= 3 && next[0] == 0xe2 && next[1] == 0x80 &&
           next[2] >= 0x98 && next[2] <= 0x9d;
}

/* Parentheses may nest, as in CONNAME(host(1414)). */
static bool lex_bare(struct lexer *lexer, struct term *term)
{
    size_t start = lexer->at;
    if (peek(lexer) == '"' || is_curly_quote(lexer))
        return syntax_error_set(lexer->error, start,
                                "MQSC quotes text with plain single quotes: '...'");
    size_t depth = 0;
    for (uint8_t byte; (byte = peek(lexer)) != 0 && (depth > 0 || !is_one_of(byte, " \t,)'"));
         lexer->at++)
        depth += (size_t)(byte == '(') - (byte == ')');
    *ARRAY_ADD(&term->values) = folded_since(lexer, start);
    return true;
}

static bool lex_values(struct lexer *lexer, struct term *term)
{
    size_t start = lexer->at++;
    term->has_values = true;
    for (uint8_t byte; (byte = skip(lexer, " \t,")) != ')';) {
        if (byte == 0)
            return syntax_error_set(lexer->error, start, "the ( after %.64s is never closed",
                                    term->word);
        if (term->values.count == MAX_VALUES)
            return syntax_error_set(lexer->error, lexer->at, "a list may have %d values",
                                    MAX_VALUES);
        if (!(byte == '\'' ? lex_quoted(lexer, term) : lex_bare(lexer, term)))
            return false;
    }
    lexer->at++;
    return true;
}

static bool lex_term(struct lexer *lexer, struct term_list *terms)
{
    size_t start = lexer->at;
    while (peek(lexer) != 0 && !is_one_of(peek(lexer), " \t,()'"))
        lexer->at++;
    if (lexer->at == start)
        return syntax_error_set(lexer->error, start, "expected a keyword, and found %c",
                                peek(lexer));
    if (terms->count == MAX_TERMS)
        return syntax_error_set(lexer->error, start, "a command may have %d keywords", MAX_TERMS);
    struct term *term = ARRAY_ADD(terms);
    *term = (struct term){.word = folded_since(lexer, start), .offset = start};
    return skip(lexer, " \t") != '(' || lex_values(lexer, term);
}

bool lex_command(struct span text, struct term_list *terms, struct syntax_error *error)
{
    *terms = (struct term_list){0};
    if (text.length > COMMAND_MAX_BYTES)
        return syntax_error_set(error, 0, "a command may be 1 MiB long");
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] < ' ' && text.bytes[i] != '\t')
            return syntax_error_set(error, i, "there is a control character here");
    struct lexer lexer = {.text = text, .error = error};
    while (skip(&lexer, " \t,") != 0)
        if (!lex_term(&lexer, terms))
            return false;
    return terms->count > 0 || syntax_error_set(error, 0, "there is no command");
}

void term_join_values(struct term *term)
{
    if (term->values.count < 2)
        return;
    struct writer joined = {0};
    for (size_t i = 0; i < term->values.count; i++) {
        write_format(&joined, "%s%s", i == 0 ? "" : ",", term->values.items[i]);
        free(term->values.items[i]);
    }
    term->values.items[0] = memory_text(writer_text(&joined));
    term->values.count = 1;
    writer_free(&joined);
}

void terms_free(struct term_list *terms)
{
    for (size_t i = 0; i < terms->count; i++) {
        for (size_t j = 0; j < terms->items[i].values.count; j++)
            free(terms->items[i].values.items[j]);
        free(terms->items[i].values.items);
        free(terms->items[i].word);
    }
    free(terms->items);
    *terms = (struct term_list){0};
}
