/* feed - one epoch of a sender: gathers batches from the transmission queue for as long as there is
 * credit, prepares each, and hands it to the carrier once the journal has it. */
#ifndef MTA_SENDING_FEED_H
#define MTA_SENDING_FEED_H

#include "mta/sending/ledger.h"
#include "mta/transport/carrier.h"
#include "qmgr/client/handle.h"

struct feed;

struct feed_plan {
    struct handle *queue;
    struct ledger *ledger;
    struct carrier *carrier;
    struct terms terms;
    struct batch_id last; /* This epoch, and the receiver's last number. */
    uint64_t credit;

    /* Starts with a batch of one message, and doubles from there. The receiver refuses a batch
     * whole, so one that it has refused might never fit, though its first messages would. */
    bool starts_small;

    /* The queue holds something that cannot be sent. The owner must then free the feed. */
    void (*stuck)(void *owner, const char *cause);
    void *owner;
};

struct feed *feed_start(const struct feed_plan *plan);
void feed_confirm(struct feed *feed, uint64_t number, uint64_t credit);

/* The highest number that the carrier has been given. */
uint64_t feed_last_sent(const struct feed *feed);

/* Returns an unfinished batch to the queue. Prepared ones stay in the ledger. */
void feed_free(struct feed *feed);

#endif
