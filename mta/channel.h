/* channel - what the two ends have in common: starting, stopping, terms and status.
 * An end that calls stays started across restarts; one that is called is open until it is stopped.
 */
#ifndef MTA_CHANNEL_H
#define MTA_CHANNEL_H

#include "mta/mta.h"
#include "qmgr/object/object.h"

enum channel_state {
    CHANNEL_INACTIVE,
    CHANNEL_BINDING,
    CHANNEL_RUNNING,
    CHANNEL_PAUSED,
    CHANNEL_RETRYING,
    CHANNEL_STOPPING,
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
    int64_t last_batch_ms; /* By the wall clock; 0 for none yet. */

    /* NULL outside an epoch. */
    const struct terms *terms;
    const struct bundle *bundle;
};

/* Logs a pause once it has lasted, as a busy channel may pause many times a second. */
struct pause_notice {
    struct timer timer;
    const char *channel, *cause;
    bool is_logged;
};

typedef void channel_visitor(void *context, const struct channel_status *status);

/* Both give QM_IN_USE if it is in that state already. */
QM_MUST_USE qm_status channel_start(struct mta *mta, const struct object *channel,
                                    struct fault *fault);
QM_MUST_USE qm_status channel_stop(struct mta *mta, const struct object *channel, bool is_forced,
                                   struct fault *fault);

/* Settles and ends its epochs, so that new ones begin on today's terms. */
void channel_renew(struct mta *mta, const struct object *channel, const char *cause);
void channels_resume(struct mta *mta);

/* Takes new defaults from qm.ini, and renews the channels that they change. */
void channels_tune(struct mta *mta, const struct tuning *defaults);

/* Refuses while the channel is active or in doubt; otherwise forgets it, ready for deletion. */
QM_MUST_USE qm_status channel_retire(struct mta *mta, const struct object *channel,
                                     struct fault *fault);

/* A receiver may have several instances, and an inactive channel has none. Returns how many. */
size_t channel_each_status(struct mta *mta, const struct object *channel, channel_visitor *visit,
                           void *context);
bool channel_sends(const struct object *channel);
bool channel_receives(const struct object *channel);
bool channel_is_of_cluster(const struct object *channel); /* Which may be NULL. */

/* The name of its transmission queue; blank if it has none. */
struct queue_name {
    char text[NAME_BYTES];
};
struct queue_name channel_queue_name(const struct object *channel);

/* The object of that name, or NULL. A cluster sender's is made if it is missing. */
struct object *channel_supply_queue(struct qmgr *qmgr, const struct object *channel);

/* Whether it holds messages, even uncommitted ones, or is open for more. */
bool channel_queue_is_used(const struct qmgr *qmgr, const struct object *channel);

/* Borrows the texts until it is next called. A blank cause ends the pause. */
void pause_notice_set(struct pause_notice *notice, struct mta *mta, const char *channel,
                      const char *cause);
void pause_notice_cancel(struct pause_notice *notice); /* Logs nothing. */

const char *channel_state_name(enum channel_state state);

enum channel_wish channel_wish(const struct mta *mta, const char *name);
void channel_set_wish(struct mta *mta, const char *name, enum channel_wish wish);
uint32_t channel_most_storable(const struct mta *mta); /* Messages in a batch. */
struct terms channel_terms(const struct mta *mta, const struct object *channel);
struct terms channel_agree(struct terms ours, struct terms theirs);

#endif
