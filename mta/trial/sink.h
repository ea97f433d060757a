/* sink - the partner's end of a trial. It verifies, decodes and confirms batches as a receiver
 * does, with the credit of one whose queues have room, and drops them.
 * Promise: it has no client, so it can reach no queue and no record. A partner has one at a time,
 *          there are few in all, and each ends within TRIAL_MAX_LIFE_MS. */
#ifndef MTA_TRIAL_SINK_H
#define MTA_TRIAL_SINK_H

#include "mta/transport/bundle.h"

enum { MAX_SINKS = 4 };

/* Takes over the link only if it succeeds. The caller has been admitted to the channel. */
QM_MUST_USE qm_status sink_begin(struct mta *mta, struct link *link, const struct far_end *far_end,
                                 const struct object *channel, const struct packet *greeting,
                                 struct fault *fault);
void sinks_end(struct mta *mta, const char *cause);

#endif
