/* catalogue - every command, in the groups that the overview shows. The help, the manual pages and
 * the shell's completion are all made from it. */
#ifndef CLI_HELP_CATALOGUE_H
#define CLI_HELP_CATALOGUE_H

#include "base/text.h"
#include "cli/command.h"

#include <stdio.h>

#define FERRY_PURPOSE "message queue manager for programs that use the MQI"

/* Indented as a command's example is. */
#define FIRST_STEPS                                 \
    "ferry run QM1 & ferry status -m QM1 --wait\n"  \
    "  echo 'DEFINE QLOCAL(ORDERS)' | ferry mqsc\n" \
    "  ferry put ORDERS hello && ferry get ORDERS"

struct command_group {
    const char *title;
    const struct subcommand *const *commands; /* Ends with NULL. */
};

extern const struct command_group command_groups[]; /* Ends with one that has no title. */
extern const struct subcommand completion_command, manual_command;

/* If there is none of that name, `nearest` may hold one like it. */
const struct subcommand *catalogue_find(const char *name, struct suggestion *nearest);
void catalogue_print(FILE *out);

void print_version(void);

#endif
