/* commands - the subcommands that copy, inspect and rescue what a queue manager stores. */
#ifndef CLI_STORAGE_COMMANDS_H
#define CLI_STORAGE_COMMANDS_H

#include "cli/command.h"

extern const struct subcommand export_command, import_command, journal_command, verify_command,
    backup_command, restore_command, salvage_command;

/* What `ferry export` does with its arguments, for so many messages. Gives the exit status. */
int export_messages(const struct arguments *arguments, bool removes, size_t limit);

#endif
