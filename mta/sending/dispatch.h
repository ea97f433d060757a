/* dispatch - one epoch at the sending end: greets, settles what was in doubt, feeds, and finishes.
 */
#ifndef MTA_SENDING_DISPATCH_H
#define MTA_SENDING_DISPATCH_H

#include "mta/channel.h"
#include "mta/sending/ledger.h"
#include "mta/transport/bundle.h"

struct dispatch;

struct dispatch_handler {
    void (*healthy)(void *owner); /* The link has shown that it works. */
    void (*idle)(void *owner);    /* Nothing has been sent for DISCINT. */
    /* The owner must then free the dispatch. */
    void (*ended)(void *owner, const struct farewell *farewell);
};

/* Whether the channel's XMITQ is one. */
QM_MUST_USE qm_status dispatch_check_queue(const struct mta *mta, const struct object *channel,
                                           struct fault *fault);

/* Takes over the bundle. If it cannot begin, it tells the partner the cause and returns NULL. */
struct dispatch *dispatch_begin(struct mta *mta, struct bundle *bundle, struct ledger *ledger,
                                const struct dispatch_handler *handler, void *owner,
                                struct fault *fault);

/* Sends no more, and asks the receiver what it has stored, so that nothing stays in doubt. `ended`
 * follows within two seconds, answer or none. Returns false, and does nothing, if there is nothing
 * to ask. */
bool dispatch_finish(struct dispatch *dispatch, const char *cause);

void dispatch_free(struct dispatch *dispatch, const char *cause_for_partner);

/* Overwrites what it knows better. Before the partner has accepted, that is nothing. */
void dispatch_describe(const struct dispatch *dispatch, struct channel_status *status);

#endif
