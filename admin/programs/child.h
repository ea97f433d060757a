/* child - tells the core when a process that the daemon started has ended, and never blocks.
 * Ownership: a child lives inside its owner, which `ended` may free. */
#ifndef ADMIN_PROGRAMS_CHILD_H
#define ADMIN_PROGRAMS_CHILD_H

#include "base/thread/loop.h"

#include <sys/types.h>

struct child {
    pid_t process; /* Not reused until `ended` is called, so it is safe to signal. */
    struct loop *loop;
    struct event *event;
    struct timer poll;
    void (*ended)(struct child *child, int wait_status);
};

void child_watch(struct child *child, struct loop *loop, pid_t process,
                 void (*ended)(struct child *, int));

/* For when the daemon ends: the process goes on, unwatched. */
void child_abandon(struct child *child);

#endif
