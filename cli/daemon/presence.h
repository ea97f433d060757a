/* presence - how far a queue manager's daemon has got, or how it ended, for other processes to see.
 * The daemon keeps one word in the file `state`, which any user may read, and has that file locked
 * for as long as it lives. So a word that was left by a crash is never taken for the present. */
#ifndef CLI_DAEMON_PRESENCE_H
#define CLI_DAEMON_PRESENCE_H

#include "wire/home.h"

enum phase {
    PHASE_STARTING,
    PHASE_RUNNING,
    PHASE_REPLICA, /* A member of a group, while it is not active. */
    PHASE_QUIESCING,
    PHASE_ENDED_NORMALLY,
    PHASE_ENDED_IMMEDIATELY,
    PHASE_ENDED_UNEXPECTEDLY,
    PHASE_COUNT,
};

struct presence {
    enum phase phase;
    int process; /* 0 if it has ended, or runs in another PID namespace. */
};

/* For the daemon. A failure is only logged. */
void presence_announce(const char *folder, enum phase phase);

struct presence presence_of(const struct abode *abode);
bool phase_is_live(enum phase phase);
const char *phase_name(enum phase phase);

#endif
