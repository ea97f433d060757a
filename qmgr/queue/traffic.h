/* traffic - what has passed through a queue since the daemon became active, and how fast.
 * No timer samples it: a rate is the average between two looks, whoever takes them. */
#ifndef QMGR_QUEUE_TRAFFIC_H
#define QMGR_QUEUE_TRAFFIC_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed means none yet. */
struct traffic {
    uint64_t puts, gets; /* Committed ones. A message that expires counts as got. */

    bool has_rates;
    float puts_a_second, gets_a_second;
    int64_t looked_ms;
    uint64_t puts_then, gets_then;
};

/* Brings the rates up to date. There are none unless an earlier look was recent. */
void traffic_look(struct traffic *traffic, int64_t now_ms);

#endif
