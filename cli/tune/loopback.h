/* loopback - two queue managers in a temporary folder, with a channel between them on 127.0.0.1.
 * Promise: they end with this process, however it ends. FERRY_HOME then names that folder.
 * Each function that fails has already told the user why. */
#ifndef CLI_TUNE_LOOPBACK_H
#define CLI_TUNE_LOOPBACK_H

#include "base/status.h"

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#define LOOPBACK_SENDER "NEAR"
#define LOOPBACK_CHANNEL "LOOPBACK"

/* Zeroed means stopped. */
struct loopback {
    char folder[PATH_MAX];
    pid_t near, far;
};

/* Stop it whatever the outcome. That removes the folder. */
QM_MUST_USE bool loopback_start(struct loopback *loopback);
void loopback_stop(struct loopback *loopback);

#endif
