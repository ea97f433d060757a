/* Completion for bash: a table of each command's words, and one function that reads it. */
#include "cli/help/catalogue.h"

#include <ctype.h>
#include <string.h>

/* When it offers nothing, bash falls back on the names of files. */
static const char completer[] =
    "_ferry_qmgrs() {\n"
    "    \"${1%\"${1##*/}\"}ferry\" dspmq 2>/dev/null | sed -n 's/^QMNAME(\\([^)]*\\)).*/\\1/p'\n"
    "}\n"
    "_ferry() {\n"
    "    local command=${1##*/} first=1 words= options= valued= actions= word\n"
    "    [[ $command != ferry ]] || command=${COMP_WORDS[1]} first=2\n"
    "    _ferry_describe \"$command\"\n"
    "    if ((COMP_CWORD < first)) || [[ $command == help ]]; then\n"
    "        words=\"$_ferry_commands help --help --version\"\n"
    "    elif [[ \" $valued \" == *\" $3:QMGR \"* ]]; then\n"
    "        words=$(_ferry_qmgrs \"$1\")\n"
    "    elif [[ \" $valued \" == *\" $3:\"* ]]; then\n"
    "        words=\n"
    "    elif [[ $2 == -* ]]; then\n"
    "        words=\"$options --help\"\n"
    "    elif [[ $actions == ' QMGR' ]]; then\n"
    "        words=$(_ferry_qmgrs \"$1\")\n"
    "    else\n"
    "        words=$actions\n"
    "        for word in \"${COMP_WORDS[@]:first:COMP_CWORD-first}\"; do\n"
    "            [[ \"$actions \" != *\" $word \"* ]] || words=\n"
    "        done\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
    "}\n";

/* By custom, -m names the queue manager. */
static void print_options(const struct subcommand *command, bool as_valued)
{
    for (size_t i = 0; i < option_count(command); i++) {
        const struct option_def *option = &command->options[i];
        const char *kind = !as_valued ? "" : option->letter == 'm' ? ":QMGR" : ":";
        if (as_valued && (option->value == NULL || option->value[0] == '['))
            continue;
        if (option->letter != 0)
            printf(" -%c%s", option->letter, kind);
        if (option->name != NULL)
            printf(" %s%s%s", option_dashes(command), option->name, kind);
    }
}

/* An operand in small letters, as in "add|list [USER]", is typed as it stands. NAME is a
 * queue manager's. */
static void print_actions(const char *operands)
{
    static const char separators[] = " |[].";
    while (*(operands += strspn(operands, separators)) != '\0') {
        int length = (int)strcspn(operands, separators);
        if (islower((unsigned char)*operands))
            printf(" %.*s", length, operands);
        else if (length == 4 && text_starts_with(operands, "NAME"))
            printf(" QMGR");
        operands += length;
    }
}

static void print_description(const struct subcommand *command)
{
    printf("    %s) options='", command->name);
    print_options(command, false);
    printf("' valued='");
    print_options(command, true);
    printf("' actions='");
    print_actions(command->operands);
    printf("' ;;\n");
}

static void print_name(const struct subcommand *command)
{
    printf(" %s", command->name);
}

static void print_name_of_program(const struct subcommand *command)
{
    if (subcommand_is_program(command))
        print_name(command);
}

static void print_each(const char *before, void (*print)(const struct subcommand *),
                       const char *after)
{
    fputs(before, stdout);
    for (const struct command_group *group = command_groups; group->title != NULL; group++)
        for (const struct subcommand *const *each = group->commands; *each != NULL; each++)
            print(*each);
    fputs(after, stdout);
}

static int run(const struct arguments *arguments)
{
    (void)arguments;
    print_each("# Made by 'ferry completion'.\n_ferry_commands='", print_name, "'\n");
    print_each("_ferry_describe() {\n    case $1 in\n", print_description, "    esac\n}\n");
    fputs(completer, stdout);
    print_each("complete -o default -F _ferry ferry", print_name_of_program, "\n");
    return finish_output(EXIT_DONE);
}

const struct subcommand completion_command = {
    .name = "completion",
    .summary = "print a script that teaches bash the commands and options",
    .operands = "",
    .details =
        "Prints a script with which bash completes commands, options and the names of queue\n"
        "managers. An installed ferry has it where bash-completion looks.",
    .example = "source <(ferry completion)",
    .run = run,
};
