/* gauge - what the kernel knows of a trial's socket. Each gives 0 if it will not say.
 * Threads: any. */
#ifndef MTA_TRIAL_GAUGE_H
#define MTA_TRIAL_GAUGE_H

#include <stdbool.h>
#include <stddef.h>

size_t gauge_retransmissions(int socket);
size_t gauge_unacknowledged_bytes(int socket);

/* How much of the buffer that was asked for it has. */
size_t gauge_granted_bytes(int socket, bool for_sending, size_t asked_bytes);

/* So that what is left of one trial does not slow the next. */
void gauge_discard_at_close(int socket);

#endif
