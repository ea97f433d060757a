/* launcher - starts the program for a trigger, on behalf of either monitor.
 * Promise: it runs only what the PROCESS object says. The trigger reaches the program as one
 *          argument, an MQTMC2, which no shell ever interprets. */
#ifndef TRIGGER_LAUNCHER_H
#define TRIGGER_LAUNCHER_H

#include "base/status.h"

#include <cmqc.h>
#include <stdbool.h>
#include <sys/types.h>

/* Whoever can put to the initiation queue wrote the message, so the command is not taken from it:
 * the monitor fills these in from the PROCESS object. */
struct process_definition {
    MQLONG type;
    char program[MQ_PROCESS_APPL_ID_LENGTH + 1];
    char ending[MQ_PROCESS_ENV_DATA_LENGTH + 1];
};

struct trigger_launch {
    const char *qmgr_name;
    MQTM trigger;
    struct process_definition process;
    bool stays_in_front; /* A final & is left out, for a monitor that waits for nobody anyway. */
};

/* Both return MQFB_NONE, MQFB_APPL_TYPE_ERROR or MQFB_APPL_CANNOT_BE_STARTED. */
QM_MUST_USE MQLONG launch_check(const struct process_definition *process, const char *name,
                                struct fault *fault);
QM_MUST_USE MQLONG launch_program(const struct trigger_launch *launch, pid_t *out,
                                  struct fault *fault);

#endif
