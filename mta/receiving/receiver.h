/* receiver - the receiving end of a channel, for one sender and one epoch.
 * Promise: it stores only the next batch, together with that batch's id, in one unit of work, and
 *          confirms only what has committed. A batch that cannot be stored ends the epoch. */
#ifndef MTA_RECEIVING_RECEIVER_H
#define MTA_RECEIVING_RECEIVER_H

#include "mta/channel.h"
#include "wire/link.h"

/* Takes over a detached link whose first frame has arrived. */
void receiver_admit(struct mta *mta, struct link *link);

void receivers_end(struct mta *mta, const char *channel_pattern, const char *cause);
size_t receivers_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                        void *context);

#endif
