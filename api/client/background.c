#include "api/client/background.h"

#include "api/client/cause.h"
#include "base/clock.h"

#include <signal.h>

MQLONG background_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL}; /* A callback's own to handle. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < QM_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error == 0 ? MQRC_NONE : refuse(MQRC_RESOURCE_PROBLEM, "cannot start a thread");
}

void background_init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &steady);
    pthread_condattr_destroy(&steady);
}

void background_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t limit_ms)
{
    int64_t deadline_ms = clock_steady_ms() + limit_ms + 1;
    pthread_cond_timedwait(condition, lock,
                           &(struct timespec){deadline_ms / 1000, deadline_ms % 1000 * 1000000});
}
