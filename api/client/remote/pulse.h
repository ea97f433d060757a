/* pulse - a thread that tells the queue manager that a remote program is alive, whatever it is
 * doing. */
#ifndef API_CLIENT_REMOTE_PULSE_H
#define API_CLIENT_REMOTE_PULSE_H

#include "api/client/line.h"

struct pulse;

QM_MUST_USE MQLONG pulse_start(struct line *line, MQLONG heartbeat_seconds, struct pulse **out);
void pulse_stop(struct pulse *pulse);

#endif
