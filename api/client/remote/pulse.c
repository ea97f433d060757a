#include "api/client/remote/pulse.h"

#include "api/client/background.h"
#include "api/client/cause.h"

#include <stdlib.h>

struct pulse {
    struct line *line;
    int64_t interval_ms;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_stopped;
};

static void *beat(void *argument)
{
    struct pulse *pulse = argument;
    pthread_mutex_lock(&pulse->lock);
    while (!pulse->is_stopped) {
        background_wait(&pulse->stopped, &pulse->lock, pulse->interval_ms);
        if (!pulse->is_stopped)
            line_send_heartbeat(pulse->line);
    }
    pthread_mutex_unlock(&pulse->lock);
    return NULL;
}

static void pulse_free(struct pulse *pulse)
{
    pthread_cond_destroy(&pulse->stopped);
    pthread_mutex_destroy(&pulse->lock);
    free(pulse);
}

MQLONG pulse_start(struct line *line, MQLONG heartbeat_seconds, struct pulse **out)
{
    struct pulse *pulse = calloc(1, sizeof *pulse);
    if (pulse == NULL)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    pulse->line = line;
    pulse->interval_ms = heartbeat_seconds * INT64_C(500);
    pthread_mutex_init(&pulse->lock, NULL);
    background_init_condition(&pulse->stopped);
    MQLONG reason = background_start(&pulse->thread, beat, pulse);
    if (reason == MQRC_NONE)
        *out = pulse;
    else
        pulse_free(pulse);
    return reason;
}

void pulse_stop(struct pulse *pulse)
{
    if (pulse == NULL)
        return;
    pthread_mutex_lock(&pulse->lock);
    pulse->is_stopped = true;
    pthread_cond_signal(&pulse->stopped);
    pthread_mutex_unlock(&pulse->lock);
    pthread_join(pulse->thread, NULL);
    pulse_free(pulse);
}
