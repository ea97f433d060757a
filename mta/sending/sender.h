/* sender - the sending end of a channel: connects, resynchronises, feeds, and retries. */
#ifndef MTA_SENDING_SENDER_H
#define MTA_SENDING_SENDER_H

#include "mta/channel.h"

void senders_recover(struct mta *mta);
void senders_resume(struct mta *mta);
void senders_free(struct mta *mta);

/* A sender that is waiting to retry does so at once. */
QM_MUST_USE qm_status sender_start(struct mta *mta, const struct object *channel,
                                   struct fault *fault);

/* Each does nothing for a name that has no sender. */
void sender_stop(struct mta *mta, const char *name);
void sender_reconnect(struct mta *mta, const char *name); /* Unless it is stopped. */
void sender_forget(struct mta *mta, const char *name);
size_t sender_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                     void *context);

/* Decides the batches in doubt on the administrator's word, for a partner that will never give its
 * own. */
QM_MUST_USE qm_status sender_resolve(struct mta *mta, const char *name, bool have_arrived,
                                     struct fault *fault);

#endif
