/* daemon - wires a queue manager, its transmission agent and its server together, and runs them. */
#ifndef CLI_DAEMON_DAEMON_H
#define CLI_DAEMON_DAEMON_H

#include "cli/daemon/config.h"
#include "wire/home.h"

/* Returns when it has been told to stop, or if it cannot start. */
QM_MUST_USE qm_status daemon_run(const struct abode *abode, struct config *config,
                                 struct fault *fault);

#endif
