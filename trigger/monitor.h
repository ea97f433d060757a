/* monitor - an ordinary MQI program that starts a process for each trigger message.
 * Promise: it runs only what the PROCESS object says. The trigger reaches the program as one
 *          argument, an MQTMC2, which no shell ever interprets. */
#ifndef TRIGGER_MONITOR_H
#define TRIGGER_MONITOR_H

#include <cmqc.h>

enum monitor_end {
    MONITOR_QMGR_ENDED = 0,
    MONITOR_FAILED = 10,
    MONITOR_NEVER_RAN = 20,
};

struct monitor {
    MQHCONN connection;
    MQHOBJ queue; /* The initiation queue, open for input. */
    const char *qmgr_name;
    const char *queue_name;
};

/* Serves the queue until it cannot. The result is runmqtrm's exit status. */
enum monitor_end monitor_run(const struct monitor *monitor);

#endif
