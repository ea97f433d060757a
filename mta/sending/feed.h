/* feed - gathers an epoch's batches from the transmission queue for as long as there is credit,
 * prepares each, and sends it once the journal has it. */
#ifndef MTA_SENDING_FEED_H
#define MTA_SENDING_FEED_H

#include "mta/sending/ledger.h"
#include "mta/transport/bundle.h"
#include "qmgr/client/handle.h"

struct feed;

struct feed_plan {
    struct handle *queue;
    struct object *channel;
    struct ledger *ledger;
    struct bundle *bundle;
    struct terms terms;
    struct batch_id last; /* This epoch, and the receiver's last number. */
    uint64_t credit;
    /* Starts with a batch of one message, and doubles from there. The receiver refuses a batch
     * whole, so one that it has refused might never fit, though its first messages would. */
    bool starts_small;
    void (*sent)(void *owner);
    void (*obstructed)(void *owner); /* feed_obstacle() has changed. */
    void *owner;
};

struct feed *feed_start(const struct feed_plan *plan);

void feed_confirm(struct feed *feed, uint64_t number, uint64_t credit);

/* While it is blocked, it begins no batch. */
void feed_block(struct feed *feed, bool is_blocked);

/* The highest number that has been sent. */
uint64_t feed_last_sent(const struct feed *feed);

/* Why the queue's next message cannot be sent; blank if it can. The feed keeps trying. */
const char *feed_obstacle(const struct feed *feed);

/* Returns an unfinished batch to the queue. Prepared ones stay in the ledger. */
void feed_free(struct feed *feed);

#endif
