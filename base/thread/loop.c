#include "base/thread/loop.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread/spin.h"
#include "base/thread/thread.h"

#include <event2/event.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct loop {
    struct event_base *events;
    struct list deferred;
    struct spin spin;

    pthread_mutex_t lock; /* Guards `posted`. */
    struct list posted;
    int bell;
    struct event *bell_event;

    bool has_thread;
    bool stopping;
    pthread_t thread;
    struct task stop;
};

static void run_all(struct list *tasks)
{
    for (struct task *task; (task = LIST_POP(tasks, struct task, node)) != NULL;)
        task->run(task);
}

static void run_posted(struct loop *loop)
{
    pthread_mutex_lock(&loop->lock);
    struct list tasks = loop->posted;
    loop->posted = (struct list){0};
    pthread_mutex_unlock(&loop->lock);
    run_all(&tasks);
}

/* The bell is edge-triggered and never read: its count cannot overflow in a lifetime. */
static void on_bell(evutil_socket_t descriptor, short what, void *loop)
{
    (void)descriptor, (void)what;
    run_posted(loop);
}

static struct event_base *new_events(void)
{
    struct event_config *config = event_config_new();
    if (config == NULL)
        return NULL;
    event_config_require_features(config, EV_FEATURE_ET);
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV);
    struct event_base *events = event_base_new_with_config(config);
    event_config_free(config);
    return events;
}

struct loop *loop_new(void)
{
    struct loop *loop = NEW(struct loop);
    pthread_mutex_init(&loop->lock, NULL);
    loop->events = new_events();
    loop->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (loop->events != NULL && loop->bell >= 0)
        loop->bell_event =
            event_new(loop->events, loop->bell, EV_READ | EV_PERSIST | EV_ET, on_bell, loop);
    if (loop->bell_event == NULL || event_add(loop->bell_event, NULL) != 0)
        qm_fatal("cannot make an event loop; check the limit on open files");
    return loop;
}

struct event_base *loop_events(struct loop *loop)
{
    return loop->events;
}

void loop_turn(struct loop *loop)
{
    bool may_sleep = loop->deferred.count == 0 && !spin_again(&loop->spin);
    int flags = may_sleep ? EVLOOP_ONCE : EVLOOP_ONCE | EVLOOP_NONBLOCK;
    if (event_base_loop(loop->events, flags) < 0)
        qm_fatal("the event loop failed");
    run_all(&loop->deferred);
}

void loop_expect(struct loop *loop, int64_t within_us)
{
    spin_expect(&loop->spin, within_us);
}

void loop_settle(struct loop *loop)
{
    run_posted(loop);
    run_all(&loop->deferred);
}

static void *run_thread(void *argument)
{
    struct loop *loop = argument;
    while (!loop->stopping)
        loop_turn(loop);
    return NULL;
}

void loop_start_thread(struct loop *loop, const char *name)
{
    loop->has_thread = true;
    loop->thread = thread_start(name, run_thread, loop);
}

static void stop(struct task *task)
{
    QM_OWNER(task, struct loop, stop)->stopping = true;
}

void loop_free(struct loop *loop)
{
    if (loop == NULL)
        return;
    if (loop->has_thread) {
        loop_post(loop, &loop->stop, stop);
        pthread_join(loop->thread, NULL);
    }
    event_free(loop->bell_event);
    event_base_free(loop->events);
    close(loop->bell);
    pthread_mutex_destroy(&loop->lock);
    free(loop);
}

void loop_post(struct loop *loop, struct task *task, void (*run)(struct task *))
{
    task->run = run;
    pthread_mutex_lock(&loop->lock);
    bool first = loop->posted.count == 0;
    int bell = loop->bell;
    list_append(&loop->posted, &task->node);
    pthread_mutex_unlock(&loop->lock);
    if (first)
        eventfd_write(bell, 1);
}

void loop_defer(struct loop *loop, struct task *task, void (*run)(struct task *))
{
    task->run = run;
    if (task->node.list == NULL)
        list_append(&loop->deferred, &task->node);
}

void loop_cancel_deferred(struct task *task)
{
    list_remove(&task->node);
}

static void arm(struct timer *timer, int64_t delay_ms)
{
    struct timeval delay = {.tv_sec = delay_ms / 1000, .tv_usec = delay_ms % 1000 * 1000};
    if (event_add(timer->event, &delay) != 0)
        qm_fatal("cannot set a timer");
}

/* libevent's cheap clock may be a tick behind, and its precise one costs a system call a turn. */
static void on_timer(evutil_socket_t descriptor, short what, void *argument)
{
    (void)descriptor, (void)what;
    struct timer *timer = argument;
    int64_t left_ms = timer->due_ms - clock_steady_ms();
    if (left_ms > 0) {
        arm(timer, left_ms);
        return;
    }
    timer_cancel(timer);
    timer->expired(timer);
}

void timer_set(struct timer *timer, struct loop *loop, int64_t delay_ms,
               void (*expired)(struct timer *))
{
    if (timer->event == NULL)
        timer->event = evtimer_new(loop->events, on_timer, timer);
    if (timer->event == NULL)
        qm_fatal("out of memory for a timer");
    timer->expired = expired;
    timer->due_ms = clock_steady_ms() + delay_ms + (delay_ms > 0); /* The clock rounds down. */
    arm(timer, delay_ms);
}

void timer_cancel(struct timer *timer)
{
    if (timer->event != NULL)
        event_free(timer->event);
    timer->event = NULL;
}
