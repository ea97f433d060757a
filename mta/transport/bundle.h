/* bundle - the sockets of one epoch, each with its carrier, seen as one connection.
 * Batches take the sockets in turn, and so may arrive out of order. Every other packet takes the
 * first. Whoever dialled the first socket dials the rest; once one has joined, its end is the end
 * of all. */
#ifndef MTA_TRANSPORT_BUNDLE_H
#define MTA_TRANSPORT_BUNDLE_H

#include "mta/transport/carrier.h"
#include "mta/transport/far_end.h"

struct bundle;

struct bundle_report {
    size_t sockets;
    struct carrier_report first;
};

/* Takes over a detached link. Until it is assigned, a bundle may only be closed. */
struct bundle *bundle_new(struct mta *mta, struct link *link, const uint8_t epoch[EPOCH_BYTES],
                          const struct far_end *far_end, const struct object *channel);

/* The same for a trial, which has settings of its own, and sees each socket once they are set. */
struct bundle_trial {
    struct tuning tuning;
    void (*watch)(void *watcher, int socket);
    void *watcher;
};
struct bundle *bundle_new_for_trial(struct mta *mta, struct link *link,
                                    const uint8_t epoch[EPOCH_BYTES], const struct far_end *far_end,
                                    const struct object *channel, const struct bundle_trial *trial);
void bundle_assign(struct bundle *bundle, const struct carrier_handler *handler, void *owner);

/* Once both ends are known: lifts the limits for strangers, and dials the other sockets. */
void bundle_establish(struct bundle *bundle, const struct seal *seal, const struct terms *terms,
                      bool receives);

/* Once the epoch is accepted: if it is a cluster channel's, gives its notes to the liaison. */
void bundle_open_talk(struct bundle *bundle);

/* Takes over the link only if it succeeds. The caller's name has been checked. */
QM_MUST_USE qm_status bundle_admit(struct mta *mta, struct link *link, const struct packet *join,
                                   struct fault *fault);

/* As carrier_send(), carrier_probe() and carrier_close(). Closing frees it. */
void bundle_send(struct bundle *bundle, struct packet *packet);
void bundle_probe(struct bundle *bundle);
void bundle_close(struct bundle *bundle, struct farewell farewell);

const uint8_t *bundle_epoch(const struct bundle *bundle);
const struct far_end *bundle_far_end(const struct bundle *bundle);
const struct tuning *bundle_tuning(const struct bundle *bundle);
struct bundle_report bundle_report(const struct bundle *bundle);

#endif
