/* ferry - one program for the daemon and every command. It also answers to other names. */
#include "base/text.h"
#include "base/version.h"
#include "cli/familiar/familiar.h"
#include "cli/storage/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define COMMANDS(...) ((const struct subcommand *const[]){__VA_ARGS__, NULL})

static const struct group {
    const char *title;
    const struct subcommand *const *commands; /* Ends with NULL. */
} groups[] = {
    {"Running and configuring",
     COMMANDS(&run_command, &mqsc_command, &check_command, &apply_command, &ccdt_command)},
    {"Messages", COMMANDS(&put_command, &get_command, &browse_command, &publish_command,
                          &subscribe_command, &dlq_command, &export_command, &import_command)},
    {"Finding out what is going on", COMMANDS(&status_command, &top_command, &why_command,
                                              &reason_command, &bench_command, &tune_command)},
    {"Security", COMMANDS(&cert_command, &trust_command, &user_command)},
    {"High availability and clusters", COMMANDS(&replica_command, &cluster_command)},
    {"Backup and damage", COMMANDS(&backup_command, &restore_command, &verify_command,
                                   &salvage_command, &journal_command)},
    {"For existing scripts; each is also a program of its own", familiar_commands},
};

/* If there is none of that name, `nearest` may hold one like it. */
static const struct subcommand *find_or_suggest(const char *name, struct suggestion *nearest)
{
    for (const struct group *group = groups; group < groups + QM_COUNT(groups); group++) {
        for (const struct subcommand *const *each = group->commands; *each != NULL; each++) {
            if (text_equal((*each)->name, name))
                return *each;
            text_suggest(nearest, name, (*each)->name);
        }
    }
    return NULL;
}

static const struct subcommand *find(const char *name)
{
    return find_or_suggest(name, &(struct suggestion){0});
}

static void print_overview(FILE *out)
{
    fprintf(out, "usage: ferry COMMAND [ARGUMENT]...\n\n"
                 "ferry is a message queue manager for programs that use the MQI.\n");
    for (const struct group *group = groups; group < groups + QM_COUNT(groups); group++) {
        fprintf(out, "\n%s:\n", group->title);
        for (const struct subcommand *const *each = group->commands; *each != NULL; each++)
            fprintf(out, "  %-10s%s\n", (*each)->name, (*each)->summary);
    }
    fprintf(out, "\n'ferry COMMAND --help' explains one. For a start:\n"
                 "  ferry run QM1 &\n"
                 "  echo 'DEFINE QLOCAL(ORDERS)' | ferry mqsc\n"
                 "  ferry put ORDERS hello && ferry get ORDERS\n");
}

static int refuse_unknown(const char *name)
{
    struct suggestion suggestion = {0};
    find_or_suggest(name, &suggestion);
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
        print_overview(stderr);
        return EXIT_USAGE;
    }
    bool wants_help =
        text_equal(argv[1], "--help") || text_equal(argv[1], "-h") || text_equal(argv[1], "help");
    if (wants_help && argc > 2 && argv[2][0] != '-')
        return help_with(argv[2]);
    if (wants_help) {
        print_overview(stdout);
        return finish_output(EXIT_DONE);
    }
    if (text_equal(argv[1], "--version") || text_equal(argv[1], "version")) {
        printf("ferry " FERRY_VERSION "\n");
        return finish_output(EXIT_DONE);
    }
    command = find(argv[1]);
    return command == NULL ? refuse_unknown(argv[1]) : subcommand_run(command, argc - 1, argv + 1);
}
