#include "admin/programs/child.h"

#include "base/log.h"

#include <event2/event.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 100 };

void child_abandon(struct child *child)
{
    timer_cancel(&child->poll);
    if (child->event == NULL)
        return;
    int descriptor = event_get_fd(child->event);
    event_free(child->event);
    child->event = NULL;
    close(descriptor);
}

static void reap(struct timer *timer)
{
    struct child *child = QM_OWNER(timer, struct child, poll);
    int status = 0;
    child_abandon(child);
    if (waitpid(child->process, &status, WNOHANG) == 0)
        timer_set(&child->poll, child->loop, POLL_MS, reap);
    else
        child->ended(child, status);
}

static void on_readable(evutil_socket_t descriptor, short what, void *child)
{
    (void)descriptor, (void)what;
    reap(&((struct child *)child)->poll);
}

void child_watch(struct child *child, struct loop *loop, pid_t process,
                 void (*ended)(struct child *, int))
{
    *child = (struct child){.process = process, .loop = loop, .ended = ended};
    int descriptor = (int)syscall(SYS_pidfd_open, process, 0);
    if (descriptor < 0) { /* Out of descriptors, or an old kernel. */
        timer_set(&child->poll, loop, POLL_MS, reap);
        return;
    }
    child->event = event_new(loop_events(loop), descriptor, EV_READ, on_readable, child);
    if (child->event == NULL || event_add(child->event, NULL) != 0)
        qm_fatal("cannot watch a process");
}
