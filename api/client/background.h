/* background - starts a thread of the library's own, which takes none of the program's signals. */
#ifndef API_CLIENT_BACKGROUND_H
#define API_CLIENT_BACKGROUND_H

#include "base/status.h"

#include <cmqc.h>
#include <pthread.h>
#include <stdint.h>

QM_MUST_USE MQLONG background_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Waits on a condition for at most that long, by the steady clock. */
void background_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t limit_ms);
void background_init_condition(pthread_cond_t *condition);

#endif
