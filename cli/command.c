#include "cli/command.h"

#include "base/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_LONG_CODE = 256,
    HELP_CODE = FIRST_LONG_CODE + MAX_OPTIONS,
    FIRST_REFUSED_CODE,
    CARRY_ON = -1,
};

size_t option_count(const struct subcommand *command)
{
    size_t count = 0;
    while (count < MAX_OPTIONS && command->options[count].help != NULL)
        count++;
    return count;
}

const char *option_dashes(const struct subcommand *command)
{
    return command->uses_one_dash ? "-" : "--";
}

bool subcommand_is_program(const struct subcommand *command)
{
    return command->usage_status != 0;
}

static void print_usage(const struct subcommand *command, FILE *out)
{
    fprintf(out, "usage: %s%s%s%s%s\n", subcommand_is_program(command) ? "" : "ferry ",
            command->name, option_count(command) > 0 ? " [OPTION]..." : "",
            command->operands[0] == '\0' ? "" : " ", command->operands);
}

static void print_help(const struct subcommand *command)
{
    print_usage(command, stdout);
    printf("\n%s\n%s", command->details, option_count(command) > 0 ? "\n" : "");
    for (size_t i = 0; i < option_count(command); i++) {
        const struct option_def *option = &command->options[i];
        int width = option->letter == 0 ? printf(command->uses_one_dash ? "  " : "      ")
                                        : printf("  -%c", option->letter);
        if (option->name != NULL)
            width += printf("%s%s%s", option->letter == 0 ? "" : ", ", option_dashes(command),
                            option->name);
        if (option->value != NULL)
            width += printf(" %s", option->value);
        printf("%*s%s\n", QM_MAX(26 - width, 2), "", option->help);
    }
    printf("\nExample:\n  %s\n", command->example);
}

static void say(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

static void say(const char *format, va_list arguments)
{
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    text_make_printable(text);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

int complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return EXIT_FAILED;
}

int complain_of_usage(const struct subcommand *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    print_usage(command, stderr);
    fprintf(stderr, "Add --help for the options and an example.\n");
    return command->usage_status == 0 ? EXIT_USAGE : command->usage_status;
}

int finish_output(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain("cannot write the output: %s", strerror(errno));
    return status;
}

struct getopt_tables {
    char letters[2 * MAX_OPTIONS + 2];
    struct option names[2 * MAX_OPTIONS + 2];
};

static int need_of_value(const struct option_def *option)
{
    if (option->value == NULL)
        return no_argument;
    return option->value[0] == '[' ? optional_argument : required_argument;
}

static struct getopt_tables make_tables(const struct subcommand *command)
{
    struct getopt_tables tables = {":", {{"help", no_argument, NULL, HELP_CODE}}};
    char *letter = tables.letters + 1;
    struct option *name = tables.names + 1;
    for (size_t i = 0; i < option_count(command); i++) {
        const struct option_def *option = &command->options[i];
        if (option->letter != 0)
            *letter++ = option->letter;
        if (option->letter != 0 && option->value != NULL)
            *letter++ = ':';
        if (option->name != NULL)
            *name++ = (struct option){option->name, need_of_value(option), NULL,
                                      FIRST_LONG_CODE + (int)i};
    }
    for (int i = 0; i < MAX_OPTIONS && command->refused[i].name != NULL; i++)
        *name++ = (struct option){command->refused[i].name, 0, NULL, FIRST_REFUSED_CODE + i};
    return tables;
}

static const struct option_def *option_of_code(const struct subcommand *command, int code)
{
    for (size_t i = 0; i < option_count(command); i++)
        if (code == command->options[i].letter || code == FIRST_LONG_CODE + (int)i)
            return &command->options[i];
    return NULL;
}

/* `code` is getopt's optopt: the letter, the code of a known long option, or 0. */
static int refuse_option(const struct subcommand *command, int code, const char *argument)
{
    int length = (int)strcspn(argument, "=");
    if (code >= FIRST_LONG_CODE)
        return complain_of_usage(command, "%.*s takes no value", length, argument);
    if (code != 0)
        return complain_of_usage(command, "there is no option -%c", code);
    char word[64];
    snprintf(word, sizeof word, "%.*s", length, argument);
    struct suggestion suggestion = {0};
    for (size_t i = 0; i < option_count(command); i++)
        if (command->options[i].name != NULL)
            text_suggest(&suggestion, word + strspn(word, "-"), command->options[i].name);
    if (suggestion.best == NULL)
        return complain_of_usage(command, "there is no option %s", word);
    return complain_of_usage(command, "there is no option %s; did you mean %s%s?", word,
                             option_dashes(command), suggestion.best);
}

static int explain_refusal(const struct subcommand *command, const struct refused_option *option)
{
    complain("-%s is not supported: %s", option->name, option->cause);
    return command->usage_status;
}

static bool asks_for_help(int code, const char *argument)
{
    return code == HELP_CODE ||
           (code == '?' && (optopt == 'h' || optopt == '?' || text_equal(argument, "-?")));
}

/* Left to itself, getopt takes a value that may be left out only after an equals sign. */
static const char *take_value(const struct option_def *option, char **argv)
{
    if (optarg != NULL)
        return optarg;
    bool follows = need_of_value(option) == optional_argument && argv[optind] != NULL &&
                   argv[optind][0] != '-';
    return follows ? argv[optind++] : "";
}

/* Returns CARRY_ON, or the exit status. */
static int parse(struct arguments *arguments, int argc, char **argv)
{
    const struct subcommand *command = arguments->command;
    struct getopt_tables tables = make_tables(command);
    __typeof__(getopt_long) *next = command->uses_one_dash ? getopt_long_only : getopt_long;
    for (int code; (code = next(argc, argv, tables.letters, tables.names, NULL)) != -1;) {
        const struct option_def *def = option_of_code(command, code);
        if (asks_for_help(code, argv[optind - 1])) {
            print_help(command);
            return finish_output(EXIT_DONE);
        }
        if (code >= FIRST_REFUSED_CODE)
            return explain_refusal(command, &command->refused[code - FIRST_REFUSED_CODE]);
        if (code == ':')
            return complain_of_usage(command, "%s needs a value", argv[optind - 1]);
        if (def == NULL)
            return refuse_option(command, optopt, argv[optind - 1]);
        *ARRAY_ADD(&arguments->options) = (struct given_option){def, take_value(def, argv)};
    }
    arguments->operands = argv + optind;
    arguments->operand_count = argc - optind;
    if (arguments->operand_count < command->min_operands)
        return complain_of_usage(command, "%.*s is missing", (int)strcspn(command->operands, " "),
                                 command->operands);
    if (command->max_operands != ANY_NUMBER && arguments->operand_count > command->max_operands)
        return complain_of_usage(command, "did not expect '%s'",
                                 arguments->operands[command->max_operands]);
    return CARRY_ON;
}

/* Moves them behind a --, in their order. The caller frees the array. */
static char **set_operands_apart(const struct subcommand *command, int *argc, char **argv)
{
    char **sorted = memory_zeroed(((size_t)*argc + 2) * sizeof *sorted);
    int count = 0;
    for (int i = 0; i < *argc; i++)
        if (i == 0 || !command->is_operand(argv[i]))
            sorted[count++] = argv[i];
    if (count < *argc)
        sorted[count++] = "--";
    for (int i = 1; i < *argc; i++)
        if (command->is_operand(argv[i]))
            sorted[count++] = argv[i];
    *argc = count;
    return sorted;
}

int subcommand_run(const struct subcommand *command, int argc, char **argv)
{
    struct arguments arguments = {.command = command};
    char **sorted = command->is_operand == NULL ? NULL : set_operands_apart(command, &argc, argv);
    int status = parse(&arguments, argc, sorted == NULL ? argv : sorted);
    if (status == CARRY_ON)
        status = command->run(&arguments);
    free(arguments.options.items);
    free((void *)sorted);
    return status;
}

bool option_is(const struct given_option *option, const char *name)
{
    return text_equal(name, option->def->name == NULL ? (char[]){option->def->letter, '\0'}
                                                      : option->def->name);
}

const char *option_text(const struct arguments *arguments, const char *name, const char *otherwise)
{
    for (size_t i = arguments->options.count; i-- > 0;)
        if (option_is(&arguments->options.items[i], name))
            return arguments->options.items[i].value;
    return otherwise;
}

bool option_given(const struct arguments *arguments, const char *name)
{
    return option_text(arguments, name, NULL) != NULL;
}

bool option_number(const struct arguments *arguments, const char *name, int64_t minimum,
                   int64_t maximum, int64_t *number)
{
    const char *text = option_text(arguments, name, NULL);
    if (text == NULL || text_to_number(text, minimum, maximum, number))
        return true;
    complain_of_usage(arguments->command, "%s%s must be a whole number from %lld to %lld, not '%s'",
                      option_dashes(arguments->command), name, (long long)minimum,
                      (long long)maximum, text);
    return false;
}
