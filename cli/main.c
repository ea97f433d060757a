/* ferry - one program for the daemon and every command. It also answers to other names. */
#include "base/text.h"
#include "base/version.h"
#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

static const struct subcommand *const commands[] = {
    &run_command,    &put_command,  &get_command,   &browse_command,   &mqsc_command,
    &status_command, &cert_command, &trust_command, &runmqtrm_command,
};

static const struct subcommand *find(const char *name)
{
    for (size_t i = 0; i < QM_COUNT(commands); i++)
        if (text_equal(commands[i]->name, name))
            return commands[i];
    return NULL;
}

static void print_overview(FILE *out)
{
    fprintf(out, "usage: ferry COMMAND [ARGUMENT]...\n\n"
                 "ferry is a message queue manager for programs that use the MQI.\n\n");
    for (size_t i = 0; i < QM_COUNT(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fprintf(out, "\n'ferry COMMAND --help' explains one. For a start:\n"
                 "  ferry run QM1 &\n"
                 "  echo 'DEFINE QLOCAL(ORDERS)' | ferry mqsc\n"
                 "  ferry put ORDERS hello && ferry get ORDERS\n");
}

static int refuse_unknown(const char *name)
{
    struct suggestion suggestion = {0};
    for (size_t i = 0; i < QM_COUNT(commands); i++)
        text_suggest(&suggestion, name, commands[i]->name);
    if (suggestion.best != NULL)
        complain("there is no command '%s'; did you mean '%s'?", name, suggestion.best);
    else
        complain("there is no command '%s'; 'ferry --help' lists them", name);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN); /* A failed write must be seen, so that its message is not lost. */
    const struct subcommand *command = find(program_invocation_short_name);
    if (command != NULL)
        return subcommand_run(command, argc, argv);
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    bool wants_help =
        text_equal(argv[1], "--help") || text_equal(argv[1], "-h") || text_equal(argv[1], "help");
    if (wants_help && argc > 2 && (command = find(argv[2])) != NULL)
        return subcommand_run(command, 2, (char *[]){argv[2], "--help", NULL});
    if (wants_help) {
        print_overview(stdout);
        return finish_output(EXIT_DONE);
    }
    if (text_equal(argv[1], "--version")) {
        printf("ferry " FERRY_VERSION "\n");
        return finish_output(EXIT_DONE);
    }
    command = find(argv[1]);
    return command == NULL ? refuse_unknown(argv[1]) : subcommand_run(command, argc - 1, argv + 1);
}
