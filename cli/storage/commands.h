/* commands - the subcommands that copy, inspect and rescue what a queue manager stores. */
#ifndef CLI_STORAGE_COMMANDS_H
#define CLI_STORAGE_COMMANDS_H

#include "cli/command.h"

extern const struct subcommand export_command, import_command, journal_command, verify_command,
    backup_command, restore_command, salvage_command;

#endif
