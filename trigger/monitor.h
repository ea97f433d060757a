/* monitor - an ordinary MQI program that starts a process for each trigger message, and waits.
 * Failure: a message that starts no program, or one that fails, is dead-lettered with 265, 266 or
 *          267; without a usable dead-letter queue it is logged and dropped. */
#ifndef TRIGGER_MONITOR_H
#define TRIGGER_MONITOR_H

#include "trigger/run.h"

#include <cmqc.h>

enum monitor_end {
    MONITOR_QMGR_ENDED = 0,
    MONITOR_FAILED = 10,
    MONITOR_NEVER_RAN = 20,
};

struct monitor {
    MQHCONN connection;
    MQHOBJ queue; /* The initiation queue, open for input. */
    const char *queue_name;

    /* Told when a program starts, and when it ends. */
    void (*report)(MQHCONN connection, const struct program_run *run);
};

/* Serves the queue until it cannot. The result is runmqtrm's exit status. */
enum monitor_end monitor_run(const struct monitor *monitor);

#endif
