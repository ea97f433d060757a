/* loop - one thread's event loop, and the way other threads hand it work.
 * A turn:    the ready sockets, timers and posted tasks, then the deferred tasks until none is
 *            left. Deferring is how a turn's work is batched and how callbacks avoid re-entry.
 * Ownership: tasks and timers live inside their owners; a task may free its owner.
 * Threads:   loop_post() from any; all else from the loop's own, or before it runs. */
#ifndef BASE_THREAD_LOOP_H
#define BASE_THREAD_LOOP_H

#include "base/list.h"

#include <stdint.h>

struct loop;

struct task {
    struct list_node node;
    void (*run)(struct task *task);
};

struct timer {
    struct event *event;
    int64_t due_ms;
    void (*expired)(struct timer *timer);
};

struct loop *loop_new(void);
struct event_base *loop_events(struct loop *loop);

/* Waits for something to happen, and sees to it. */
void loop_turn(struct loop *loop);

/* Work is likely to come within this time, so the loop spins for it rather than sleeping. */
void loop_expect(struct loop *loop, int64_t within_us);

/* Sees to what has been posted or deferred, without waiting. */
void loop_settle(struct loop *loop);

/* Gives the loop a thread of its own, which loop_free() ends once it has run what was posted. */
void loop_start_thread(struct loop *loop, const char *name);
void loop_free(struct loop *loop);

/* Tasks run in the order of posting. A posted task cannot be withdrawn. */
void loop_post(struct loop *loop, struct task *task, void (*run)(struct task *));

/* Deferring a task that is already deferred does nothing. */
void loop_defer(struct loop *loop, struct task *task, void (*run)(struct task *));
void loop_cancel_deferred(struct task *task);

/* Never expires early. Setting a timer again replaces its time. Zeroed means not set. */
void timer_set(struct timer *timer, struct loop *loop, int64_t delay_ms,
               void (*expired)(struct timer *));
void timer_cancel(struct timer *timer);

#endif
