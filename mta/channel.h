/* channel - what the two ends have in common: starting, stopping, terms and status.
 * A sender that was started stays started across restarts; a receiver is open until it is stopped.
 */
#ifndef MTA_CHANNEL_H
#define MTA_CHANNEL_H

#include "mta/mta.h"
#include "qmgr/object/object.h"

enum channel_state {
    CHANNEL_INACTIVE,
    CHANNEL_BINDING,
    CHANNEL_RUNNING,
    CHANNEL_RETRYING,
    CHANNEL_STOPPED
};

/* What the administrator last asked for. */
enum channel_wish { WISH_NONE, WISH_STARTED, WISH_STOPPED };

struct channel_status {
    const struct object *definition;
    enum channel_state state;
    const char *partner; /* Blank until it is known. */
    const char *address;
    const char *last_error;
    uint64_t messages, batches;
    size_t batches_in_doubt;
};

typedef void channel_visitor(void *context, const struct channel_status *status);

/* Both give QM_IN_USE if it is in that state already. */
QM_MUST_USE qm_status channel_start(struct mta *mta, const struct object *channel,
                                    struct fault *fault);
QM_MUST_USE qm_status channel_stop(struct mta *mta, const struct object *channel,
                                   struct fault *fault);

/* Refuses while the channel is active or in doubt; otherwise forgets it, ready for deletion. */
QM_MUST_USE qm_status channel_retire(struct mta *mta, const struct object *channel,
                                     struct fault *fault);

/* A receiver may have several instances, and an inactive channel has none. Returns how many. */
size_t channel_each_status(struct mta *mta, const struct object *channel, channel_visitor *visit,
                           void *context);
const char *channel_state_name(enum channel_state state);

enum channel_wish channel_wish(const struct mta *mta, const char *name);
void channel_set_wish(struct mta *mta, const char *name, enum channel_wish wish);
struct terms channel_terms(const struct mta *mta, const struct object *channel);
struct terms channel_agree(struct terms ours, struct terms theirs);

#endif
