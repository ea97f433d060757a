/* alarm - a timer that is good to the microsecond, at the price of a descriptor.
 * Threads: its loop's. */
#ifndef BASE_THREAD_ALARM_H
#define BASE_THREAD_ALARM_H

#include "base/thread/loop.h"

#include <stdbool.h>

/* Zeroed means not set. */
struct alarm {
    struct event *event;
    void (*rung)(struct alarm *alarm);
};

/* Replaces any earlier time. Returns false if there is no descriptor to be had. */
bool alarm_set(struct alarm *alarm, struct loop *loop, int64_t delay_us,
               void (*rung)(struct alarm *));

void alarm_free(struct alarm *alarm);

#endif
