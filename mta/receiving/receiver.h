/* receiver - the receiving end of a channel, for one sender and one epoch.
 * Promise: it stores only the next batch, together with that batch's id, in one unit of work, and
 *          confirms only what has committed. */
#ifndef MTA_RECEIVING_RECEIVER_H
#define MTA_RECEIVING_RECEIVER_H

#include "mta/channel.h"
#include "mta/transport/bundle.h"

/* Takes over the bundle. The channel is defined, and the sender has been admitted. */
void receiver_begin(struct mta *mta, struct bundle *bundle, const struct packet *hello);

/* Each ends the epochs of the channels that match. Abruptly, it is done on return. Otherwise the
 * sender is first told what has been stored, so that nothing stays in doubt. */
void receivers_end(struct mta *mta, const char *channel_pattern, enum manner manner,
                   const char *cause);

/* Settles and ends just that sender's epochs of the channel. */
void receivers_expel(struct mta *mta, const char *channel, const char *partner, const char *cause);

size_t receivers_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                        void *context);

#endif
