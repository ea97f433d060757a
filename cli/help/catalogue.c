#include "cli/help/catalogue.h"

#include "cli/familiar/familiar.h"
#include "cli/storage/commands.h"

#define COMMANDS(...) ((const struct subcommand *const[]){__VA_ARGS__, NULL})

const struct command_group command_groups[] = {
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
    {"Setting up a shell", COMMANDS(&completion_command, &manual_command)},
    {"For existing scripts; each is also a program of its own", familiar_commands},
    {0},
};

const struct subcommand *catalogue_find(const char *name, struct suggestion *nearest)
{
    for (const struct command_group *group = command_groups; group->title != NULL; group++) {
        for (const struct subcommand *const *each = group->commands; *each != NULL; each++) {
            if (text_equal((*each)->name, name))
                return *each;
            text_suggest(nearest, name, (*each)->name);
        }
    }
    return NULL;
}

void catalogue_print(FILE *out)
{
    fprintf(out, "usage: ferry COMMAND [ARGUMENT]...\n\n"
                 "ferry is a " FERRY_PURPOSE ".\n");
    for (const struct command_group *group = command_groups; group->title != NULL; group++) {
        fprintf(out, "\n%s:\n", group->title);
        for (const struct subcommand *const *each = group->commands; *each != NULL; each++)
            fprintf(out, "  %-12s%s\n", (*each)->name, (*each)->summary);
    }
    fprintf(out, "\n'ferry COMMAND --help' explains one. For a start:\n  " FIRST_STEPS "\n");
}
