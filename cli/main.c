/* ferry - one program for the daemon and every command. It also answers to other names. */
#include "base/text.h"
#include "cli/help/catalogue.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const struct subcommand *find(const char *name)
{
    return catalogue_find(name, &(struct suggestion){0});
}

static int refuse_unknown(const char *name)
{
    struct suggestion suggestion = {0};
    catalogue_find(name, &suggestion);
    if (name[0] == '-')
        complain("the command comes before its options, as in 'ferry status -m QM1'");
    else if (suggestion.best != NULL)
        complain("there is no command '%s'; did you mean '%s'?", name, suggestion.best);
    else
        complain("there is no command '%s'; 'ferry --help' lists them", name);
    return EXIT_USAGE;
}

/* A socket or a data file would otherwise be given a closed stream's number, and with it what is
 * printed. The stand-in is opened the wrong way round, so that using it still fails. */
static bool reserve_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
            return false;
    return true;
}

static int help_with(char *name)
{
    const struct subcommand *command = find(name);
    return command == NULL ? refuse_unknown(name)
                           : subcommand_run(command, 2, (char *[]){name, "--help", NULL});
}

int main(int argc, char **argv)
{
    if (!reserve_standard_streams())
        return complain("a standard stream is closed, and /dev/null cannot stand in for it");
    signal(SIGPIPE, SIG_IGN); /* A failed write must be seen, so that its message is not lost. */
    const struct subcommand *command = find(program_invocation_short_name);
    if (command != NULL)
        return subcommand_run(command, argc, argv);
    if (argc < 2) {
        catalogue_print(stderr);
        return EXIT_USAGE;
    }
    bool wants_help =
        text_equal(argv[1], "--help") || text_equal(argv[1], "-h") || text_equal(argv[1], "help");
    if (wants_help && argc > 2 && argv[2][0] != '-')
        return help_with(argv[2]);
    if (wants_help) {
        catalogue_print(stdout);
        return finish_output(EXIT_DONE);
    }
    if (text_equal(argv[1], "--version") || text_equal(argv[1], "version")) {
        print_version();
        return finish_output(EXIT_DONE);
    }
    command = find(argv[1]);
    return command == NULL ? refuse_unknown(argv[1]) : subcommand_run(command, argc - 1, argv + 1);
}
