/* sender - the sending end of a channel, from one epoch to the next: it calls or is called,
 * retries, dozes while it has nothing to send, and stops. */
#ifndef MTA_SENDING_SENDER_H
#define MTA_SENDING_SENDER_H

#include "mta/channel.h"
#include "mta/transport/bundle.h"

void senders_recover(struct mta *mta);
void senders_free(struct mta *mta);

/* For a channel that was started before the daemon last ended. */
void sender_resume(struct mta *mta, const char *name);

/* A sender that is waiting to retry does so at once. */
QM_MUST_USE qm_status sender_start(struct mta *mta, const struct object *channel,
                                   struct fault *fault);

/* Takes over the bundle of a requester that may have the server channel's messages. */
void sender_serve(struct mta *mta, const struct object *channel, struct bundle *bundle);

/* Each does nothing for a name that has no sender. Unless it is forced, a stop first settles the
 * batches in flight. So does a renewal, which then connects again if the channel is started. */
void sender_stop(struct mta *mta, const char *name, bool is_forced);
void sender_renew(struct mta *mta, const char *name, const char *cause);
void sender_forget(struct mta *mta, const char *name);
size_t sender_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                     void *context);

/* Decides the batches in doubt on the administrator's word, for a partner that will never give its
 * own. */
QM_MUST_USE qm_status sender_resolve(struct mta *mta, const char *name, bool have_arrived,
                                     struct fault *fault);

#endif
