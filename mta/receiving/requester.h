/* requester - a receiving channel that makes the call. A server channel sends on that connection;
 * a sender channel hangs up, and calls back. */
#ifndef MTA_RECEIVING_REQUESTER_H
#define MTA_RECEIVING_REQUESTER_H

#include "mta/channel.h"

/* One that is waiting to retry does so at once. */
QM_MUST_USE qm_status requester_start(struct mta *mta, const struct object *channel,
                                      struct fault *fault);

/* Each does nothing for a name that has no requester. Neither ends an epoch that has begun. */
void requester_stop(struct mta *mta, const char *name);
void requester_renew(struct mta *mta, const char *name);
void requesters_free(struct mta *mta);

/* An epoch that it called for is over. */
void requester_note_end(struct mta *mta, const char *name, const struct farewell *farewell);

/* Its receiver while it has one, and any sender that has called it. */
size_t requester_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                        void *context);

#endif
