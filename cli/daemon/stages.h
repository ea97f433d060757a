/* stages - the steps of a daemon's life, which a lone queue manager and a replica take alike. */
#ifndef CLI_DAEMON_STAGES_H
#define CLI_DAEMON_STAGES_H

#include "cli/daemon/reload.h"

enum { STOP_SIGNAL_COUNT = 5 };

struct daemon {
    struct admin parts;
    struct event *signal_events[STOP_SIGNAL_COUNT];
    unsigned stop_requests; /* A second one ends the wait for programs. */
    bool is_patient, is_hurried, lets_reconnect;
    struct timer grace;
    struct reloader *reloader;
    struct amqp *amqp;
};

void daemon_watch_signals(struct daemon *daemon);

/* Activates the queue manager and applies the scripts. After a failure nothing of it is written. */
QM_MUST_USE qm_status daemon_prepare(struct daemon *daemon, struct config *config,
                                     struct fault *fault);

/* Starts listeners, channels and programs, unless what was prepared can never commit. */
QM_MUST_USE qm_status daemon_open_doors(struct daemon *daemon, const struct config *config,
                                        struct fault *fault);

/* Gives programs their time to disconnect. */
void daemon_quiesce(struct daemon *daemon);

/* For a member that never served; otherwise it closes with the doors. */
void daemon_close_console(struct daemon *daemon);

/* These two end every life, whatever it got to. */
void daemon_close_doors(struct daemon *daemon);
void daemon_close(struct daemon *daemon);

#endif
