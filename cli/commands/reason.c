#include "message/reason.h"

#include "admin/reasons/advice.h"
#include "base/text.h"
#include "cli/command.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "MQRC_"

enum { UNKNOWN = -1, LINE_COLUMNS = 80, LABEL_COLUMNS = 12, LONGEST_NAME = 64 };

static const struct {
    MQLONG reason;
    const char *name;
} names[] = {
#include "reason_names.h"
    /* Second names, which that list leaves out. */
    {MQRC_TRUNCATED, "MQRC_TRUNCATED"},
    {MQRC_PAGESET_FULL, "MQRC_PAGESET_FULL"},
};

static MQLONG parse_digits(const char *text, int base)
{
    char *end;
    unsigned long number = strtoul(text, &end, base);
    bool is_valid = isxdigit((unsigned char)text[0]) && *end == '\0' && number <= INT32_MAX;
    return is_valid && reason_lookup((MQLONG)number) != NULL ? (MQLONG)number : UNKNOWN;
}

/* Dumps and manuals write hexadecimal without 0x, as in 0825 or 7F3. */
static MQLONG parse_number(const char *text)
{
    MQLONG reason = parse_digits(text, 10);
    bool is_plain_decimal = text[0] != '0' && text[strspn(text, "0123456789")] == '\0';
    return reason != UNKNOWN || is_plain_decimal ? reason : parse_digits(text, 16);
}

static MQLONG parse_name(const char *text, struct suggestion *suggestion)
{
    char word[LONGEST_NAME];
    TEXT_COPY(word, text);
    for (char *next = word; *next != '\0'; next++)
        *next = (char)(*next == '-' ? '_' : toupper((unsigned char)*next)); /* COBOL has hyphens. */
    const char *bare = text_starts_with(word, PREFIX) ? word + strlen(PREFIX) : word;
    for (size_t i = 0; i < QM_COUNT(names); i++) {
        const char *candidate = names[i].name + strlen(PREFIX);
        if (text_equal(bare, candidate))
            return names[i].reason;
        text_suggest(suggestion, bare, candidate);
    }
    return UNKNOWN;
}

static void print_paragraph(const char *label, const char *text)
{
    int column = printf("%-*s", LABEL_COLUMNS - 1, label);
    while (*text != '\0') {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_COLUMNS)
            column = printf("\n%*s", LABEL_COLUMNS - 1, "") - 1;
        column += printf(" %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    printf("\n");
}

static int run(const struct arguments *arguments)
{
    const char *code = arguments->operands[0];
    struct suggestion suggestion = {0};
    MQLONG reason =
        isdigit((unsigned char)code[0]) ? parse_number(code) : parse_name(code, &suggestion);
    if (reason == UNKNOWN && suggestion.best != NULL)
        return complain("'%s' is not a reason code; did you mean " PREFIX "%s?", code,
                        suggestion.best);
    if (reason == UNKNOWN)
        return complain("'%s' is not a reason code; give a number such as 2085, or a name", code);
    printf("%d (0x%04X) %s\n", reason, (unsigned)reason, reason_name(reason));
    const struct advice *advice = advice_find(reason);
    if (advice != NULL) {
        print_paragraph("Meaning:", advice->meaning);
        print_paragraph("What to do:", advice->remedy);
    }
    return finish_output(EXIT_DONE);
}

const struct subcommand reason_command = {
    .name = "reason",
    .summary = "explain an MQI reason code",
    .operands = "CODE",
    .min_operands = 1,
    .max_operands = 1,
    .details =
        "Prints a reason code's number and name and, for the common ones, what it means and\n"
        "what to do. CODE is a number (2085), a hexadecimal number (0x825), or a name with or\n"
        "without MQRC_. No queue manager is needed.",
    .example = "ferry reason 2085",
    .run = run,
};
