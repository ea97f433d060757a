/* ping - tries a sender channel as far as its partner's acceptance, and moves no message. */
#ifndef MTA_PING_H
#define MTA_PING_H

#include "mta/channel.h"

/* `cause` is NULL if the partner accepted. Called once, even if the daemon stops first. */
typedef void ping_callback(void *context, const char *cause);

QM_MUST_USE qm_status ping_start(struct mta *mta, const struct object *channel,
                                 ping_callback *finished, void *context, struct fault *fault);
void pings_end(struct mta *mta, const char *channel_pattern, const char *cause);

#endif
