/* unsupported - commands that parse, so that a script can be checked, but that are then refused. */
#ifndef ADMIN_MQSC_ACTIONS_UNSUPPORTED_H
#define ADMIN_MQSC_ACTIONS_UNSUPPORTED_H

#include "admin/mqsc/syntax/parser.h"

extern const char *const cluster_words[];

/* Why ferry will not run the command, whatever the queue manager holds; or NULL. */
const char *command_refusal(const struct command *command);

#endif
