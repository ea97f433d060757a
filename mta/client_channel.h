/* client_channel - SVRCONN channels: the terms that remote programs connect on. */
#ifndef MTA_CLIENT_CHANNEL_H
#define MTA_CLIENT_CHANNEL_H

#include "mta/channel.h"
#include "wire/link.h"

/* Takes over a detached link whose first frame is an MQI_CONNECT, and gives it to the server. */
void client_channel_admit(struct mta *mta, struct link *link);

void client_channel_end(struct mta *mta, const char *name, const char *cause);
size_t client_channel_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                             void *context);

#endif
