#include "base/thread/alarm.h"

#include "base/memory.h"

#include <event2/event.h>
#include <sys/timerfd.h>
#include <unistd.h>

static void on_ready(evutil_socket_t descriptor, short what, void *argument)
{
    (void)what;
    struct alarm *alarm = argument;
    uint64_t expiries;
    if (read(descriptor, &expiries, sizeof expiries) > 0)
        alarm->rung(alarm);
}

static bool prepare(struct alarm *alarm, struct loop *loop)
{
    int descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (descriptor < 0)
        return false;
    alarm->event = event_new(loop_events(loop), descriptor, EV_READ | EV_PERSIST, on_ready, alarm);
    if (alarm->event == NULL)
        close(descriptor);
    else if (event_add(alarm->event, NULL) != 0)
        alarm_free(alarm);
    return alarm->event != NULL;
}

bool alarm_set(struct alarm *alarm, struct loop *loop, int64_t delay_us,
               void (*rung)(struct alarm *))
{
    delay_us = QM_MAX(delay_us, 1); /* 0 would disarm it. */
    struct itimerspec time = {.it_value = {delay_us / 1000000, delay_us % 1000000 * 1000}};
    alarm->rung = rung;
    return (alarm->event != NULL || prepare(alarm, loop)) &&
           timerfd_settime(event_get_fd(alarm->event), 0, &time, NULL) == 0;
}

void alarm_free(struct alarm *alarm)
{
    if (alarm->event == NULL)
        return;
    int descriptor = event_get_fd(alarm->event);
    event_free(alarm->event);
    close(descriptor);
    alarm->event = NULL;
}
