/* liaison - how the cluster, a layer above, takes part in cluster channels.
 * Beside its batches, such a channel carries notes both ways. A note waits neither for credit nor
 * behind a blocked batch, and is never stored: it is lost with its epoch. */
#ifndef MTA_LIAISON_H
#define MTA_LIAISON_H

#include "qmgr/client/client.h"
#include "qmgr/object/object.h"

#define NOTE_MAX_BYTES (8 * MIB)

struct bundle;

struct liaison {
    /* Fails if that queue manager may not use the channel, however trusted. Otherwise says whether
     * a directory vouches for the certificate with that fingerprint. */
    qm_status (*vouch)(struct liaison *liaison, const struct object *channel, const char *partner,
                       const char *fingerprint, bool *is_vouched_for, struct fault *fault);

    /* An epoch has been accepted. The end that called must send the first note. None of these may
     * end an epoch. */
    struct talk *(*opened)(struct liaison *liaison, struct bundle *bundle,
                           const struct object *channel);
    void (*heard)(struct talk *talk, struct span note);
    void (*closed)(struct talk *talk);

    /* Takes a message for CLUSTER_PUBLICATIONS, in the client's unit of work. */
    MQLONG (*publish)(struct liaison *liaison, struct client *partner, struct message *message);

    void (*trust_changed)(struct liaison *liaison); /* Its own certificate, or whom it trusts. */
};

#endif
