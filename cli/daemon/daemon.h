/* daemon - wires a queue manager, its transmission agent and its server together, and runs them. */
#ifndef CLI_DAEMON_DAEMON_H
#define CLI_DAEMON_DAEMON_H

#include "cli/daemon/config.h"
#include "wire/home.h"

#include <signal.h>

#define DAEMON_LOG_FILE "ferry.log" /* In its folder, when it does not run in the foreground. */

/* SIGTERM and SIGINT give programs the `quiesce` setting's time to disconnect. These give them
 * as long as they take, and none. */
enum { DAEMON_END_PATIENTLY = SIGUSR1, DAEMON_END_IMMEDIATELY = SIGUSR2 };

/* Those two tell programs not to reconnect, unless this has come first. */
enum { DAEMON_LET_RECONNECT = SIGURG };

/* Makes the queue manager and applies the scripts, but starts nothing. */
QM_MUST_USE qm_status daemon_create(const struct abode *abode, struct config *config,
                                    struct fault *fault);

/* Returns when it has been told to stop, or if it cannot start. */
QM_MUST_USE qm_status daemon_run(const struct abode *abode, struct config *config,
                                 struct fault *fault);

#endif
