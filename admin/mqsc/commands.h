/* commands - what the grammar's rows run. */
#ifndef ADMIN_MQSC_COMMANDS_H
#define ADMIN_MQSC_COMMANDS_H

#include "admin/mqsc/execute.h"

typedef enum outcome command_runner(struct execution *execution, const struct command *command);
typedef bool command_checker(const struct command *command, struct syntax_error *error);

command_runner run_define, run_alter, run_delete, run_set_policy;
command_runner run_display, run_display_channel_status, run_display_listener_status;
command_runner run_display_qmgr_status, run_display_queue_status, run_display_connections,
    run_stop_connection;
command_runner run_clear, run_ping_qmgr, run_ping_channel, run_reset_channel, run_resolve_channel;
command_runner run_refresh_security, run_nothing_to_do;
command_runner run_start_channel, run_stop_channel, run_start_listener, run_stop_listener;

/* Says, once for each, which of the attributes that the command set have no effect. */
void report_harmless(struct execution *execution, const struct command *command,
                     const struct object *draft);

extern const char *const channel_status_columns[];
extern const char *const listener_status_columns[];
extern const char *const qmgr_status_columns[];
extern const char *const queue_status_columns[];
extern const char *const connection_columns[];

#endif
