#include "base/thread/thread.h"

#include "base/log.h"

#include <signal.h>
#include <string.h>

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error != 0)
        qm_fatal("cannot start the %s thread: %s", name, strerror(error));
    pthread_setname_np(thread, name);
    return thread;
}
