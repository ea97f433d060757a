#include "qmgr/queue/traffic.h"

enum { SHORTEST_SPAN_MS = 500, LONGEST_SPAN_MS = 90000 };

void traffic_look(struct traffic *traffic, int64_t now_ms)
{
    int64_t span_ms = now_ms - traffic->looked_ms;
    if (span_ms < SHORTEST_SPAN_MS)
        return;
    traffic->has_rates = traffic->looked_ms != 0 && span_ms <= LONGEST_SPAN_MS;
    float to_rate = traffic->has_rates ? 1000.0F / (float)span_ms : 0;
    traffic->puts_a_second = (float)(traffic->puts - traffic->puts_then) * to_rate;
    traffic->gets_a_second = (float)(traffic->gets - traffic->gets_then) * to_rate;
    traffic->looked_ms = now_ms;
    traffic->puts_then = traffic->puts;
    traffic->gets_then = traffic->gets;
}
