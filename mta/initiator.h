/* initiator - serves SYSTEM.CHANNEL.INITQ: starts the sender of a transmission queue that triggers.
 * Promise: it starts no channel that an administrator stopped, or that has used up its retries, and
 *          does not hurry one that is retrying. Definitions choose the channel, not the message. */
#ifndef MTA_INITIATOR_H
#define MTA_INITIATOR_H

#include "mta/channel.h"

struct initiator *initiator_new(struct mta *mta);
void initiator_free(struct initiator *initiator);

/* Serves that local queue too, until the daemon ends. */
void initiator_add(struct initiator *initiator, const struct object *queue);

/* The name in the queue's TRIGDATA, or else in its process's USERDATA; blank for neither. */
const char *initiator_named_channel(const struct qmgr *qmgr, const struct object *queue);

/* The sender whose XMITQ it is, or NULL; of several, an active one, or else one not stopped. */
const struct object *initiator_sender_of(struct mta *mta, const struct object *queue);

/* INACTIVE if it has none. Its texts last until the channel next changes. */
struct channel_status initiator_status(struct mta *mta, const struct object *sender);

#endif
