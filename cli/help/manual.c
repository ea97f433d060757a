/* Manual pages, in the macros of man(7). */
#include "base/version.h"
#include "cli/help/catalogue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char overview_ending[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B FERRY_HOME\n"
    "The folder that holds the queue managers, by default \\(ti/.local/state/ferry.\n"
    "Without it, commands and programs look in /var/lib/ferry as well.\n"
    ".TP\n.BR MQSERVER \", \" MQSSLKEYR\n"
    "The channel to a queue manager elsewhere, as CHANNEL/TCP/host(port), and a file with its\n"
    "certificate.\n"
    ".TP\n.BR FERRY_USER \", \" FERRY_PASSWORD \", \" FERRY_PASSWORD_FILE\n"
    "Who to log in as.\n"
    ".SH EXIT STATUS\n"
    "0 for done, 1 for failed and 2 for wrong usage.\n"
    "The programs for existing scripts have their usual codes.\n"
    ".SH SEE ALSO\n"
    "The full manual, in share/doc/ferry under the installation's prefix.\n";

/* So that nothing is taken for a request, and an example can be pasted. */
static void put_text(FILE *out, const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['~'] = "\\(ti", ['^'] = "\\(ha", ['"'] = "\\(dq"};
    for (const char *at = text; *at != '\0'; at++) {
        unsigned char letter = (unsigned char)*at;
        if (letter == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", out);
        if (letter < QM_COUNT(escapes) && escapes[letter] != NULL)
            fputs(escapes[letter], out);
        else
            fputc(letter, out);
    }
}

static void put_between(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    put_text(out, text);
    fputs(after, out);
}

/* An indented line is a row of a table, which the next sentence must not run on from. */
static void put_details(FILE *out, const char *details)
{
    char *copy = memory_text(details);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;)
        put_between(out, "", line, line[0] == ' ' ? "\n.br\n" : "\n");
    free(copy);
}

static char *page_name(const struct subcommand *command)
{
    return memory_format("%s%s", subcommand_is_program(command) ? "" : "ferry-", command->name);
}

static void put_title(FILE *out, const char *name, const char *summary)
{
    put_between(out, ".TH ", name, " 1 \"\" \"ferry " FERRY_VERSION "\" \"ferry manual\"\n");
    put_between(out, ".nh\n.ad l\n.SH NAME\n", name, " \\- ");
    put_between(out, "", summary, "\n");
}

static void put_example(FILE *out, const char *example)
{
    put_between(out, ".SH EXAMPLE\n.EX\n  ", example, "\n.EE\n");
}

static void put_option(FILE *out, const struct subcommand *command, const struct option_def *option)
{
    fputs(".TP\n", out);
    if (option->letter != 0)
        fprintf(out, "\\fB\\-%c\\fR%s", option->letter, option->name == NULL ? "" : ", ");
    if (option->name != NULL) {
        put_between(out, "\\fB", option_dashes(command), "");
        put_between(out, "", option->name, "\\fR");
    }
    if (option->value != NULL)
        put_between(out, " \\fI", option->value, "\\fR");
    put_between(out, "\n", option->help, "\n");
}

static void put_command_page(FILE *out, const char *name, const struct subcommand *command)
{
    put_title(out, name, command->summary);
    fprintf(out, ".SH SYNOPSIS\n.B %s%s\n%s", subcommand_is_program(command) ? "" : "ferry ",
            command->name, option_count(command) > 0 ? "[OPTION]... " : "");
    put_text(out, command->operands);
    fputs("\n.SH DESCRIPTION\n", out);
    put_details(out, command->details);
    if (option_count(command) > 0)
        fputs(".SH OPTIONS\n", out);
    for (size_t i = 0; i < option_count(command); i++)
        put_option(out, command, &command->options[i]);
    for (size_t i = 0; i < MAX_OPTIONS && command->refused[i].name != NULL; i++) {
        fputs(i == 0 ? ".SH OPTIONS THAT ARE REFUSED\n" : "", out);
        put_between(out, ".TP\n.B \\-", command->refused[i].name, "\n");
        put_between(out, "", command->refused[i].cause, "\n");
    }
    put_example(out, command->example);
    fputs(".SH SEE ALSO\n.BR ferry (1)\n", out);
}

static void put_overview_page(FILE *out)
{
    put_title(out, "ferry", FERRY_PURPOSE);
    fputs(".SH SYNOPSIS\n.B ferry\nCOMMAND [ARGUMENT]...\n.br\n"
          ".B ferry\n\\-\\-help | \\-\\-version\n.SH COMMANDS\n",
          out);
    for (const struct command_group *group = command_groups; group->title != NULL; group++) {
        put_between(out, ".SS ", group->title, "\n");
        for (const struct subcommand *const *each = group->commands; *each != NULL; each++) {
            char *name = page_name(*each);
            put_between(out, ".TP 22\n.BR ", name, " (1)\n");
            put_between(out, "", (*each)->summary, "\n");
            free(name);
        }
    }
    put_example(out, FIRST_STEPS);
    fputs(overview_ending, out);
}

/* With no command, the overview. Explains a failure. */
static bool write_page(const char *folder, const struct subcommand *command)
{
    char *name = command == NULL ? memory_text("ferry") : page_name(command);
    char *path = memory_format("%s/%s.1", folder, name);
    FILE *out = fopen(path, "we");
    bool is_written = out != NULL;
    if (is_written) {
        if (command == NULL)
            put_overview_page(out);
        else
            put_command_page(out, name, command);
        is_written = !ferror(out);
        is_written &= fclose(out) == 0;
    }
    if (!is_written)
        complain("cannot write %s: %s", path, strerror(errno));
    free(path);
    free(name);
    return is_written;
}

static int run(const struct arguments *arguments)
{
    const char *folder = arguments->operands[0];
    if (folder[0] == '\0')
        return complain_of_usage(arguments->command, "FOLDER is empty");
    bool is_written = write_page(folder, NULL);
    for (const struct command_group *group = command_groups; group->title != NULL; group++)
        for (const struct subcommand *const *each = group->commands; *each != NULL; each++)
            is_written = is_written && write_page(folder, *each);
    return is_written ? EXIT_DONE : EXIT_FAILED;
}

const struct subcommand manual_command = {
    .name = "manual",
    .summary = "write the manual pages",
    .operands = "FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .details = "Writes a manual page for each command into FOLDER, which must exist. An installed\n"
               "ferry has them already.",
    .example = "ferry manual /tmp && man /tmp/ferry-run.1",
    .run = run,
};
