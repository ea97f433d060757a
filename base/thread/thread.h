/* thread - starts a named thread that takes no signals; they belong to the core. */
#ifndef BASE_THREAD_THREAD_H
#define BASE_THREAD_THREAD_H

#include <pthread.h>

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);

#endif
