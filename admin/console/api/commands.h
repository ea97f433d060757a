/* commands - runs MQSC for a request, as its user. */
#ifndef ADMIN_CONSOLE_API_COMMANDS_H
#define ADMIN_CONSOLE_API_COMMANDS_H

#include "admin/console/request.h"

/* Runs VERB('name') and gives what mqsc_execute_as_json() does; or NULL, having refused the
 * request. The name must be one that web_name() has passed, as those have no quotes. */
json_t *command_run_for(struct web_request *request, const char *verb, const char *name);

#endif
