/* commands - what the grammar's rows run. */
#ifndef ADMIN_MQSC_COMMANDS_H
#define ADMIN_MQSC_COMMANDS_H

#include "admin/mqsc/execute.h"

typedef enum outcome command_runner(struct execution *execution, const struct command *command);

command_runner run_define, run_alter, run_delete;
command_runner run_display, run_display_channel_status;
command_runner run_start_channel, run_stop_channel, run_start_listener, run_stop_listener;

extern const char *const channel_status_columns[];

#endif
