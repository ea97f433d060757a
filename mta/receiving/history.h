/* history - what a receiving channel knows of one sender, from one epoch to the next. */
#ifndef MTA_RECEIVING_HISTORY_H
#define MTA_RECEIVING_HISTORY_H

#include "mta/mta.h"
#include "qmgr/state/unit.h"

struct history {
    struct writer key;         /* The sender's UUID and name, and the channel. */
    struct receiver *receiver; /* Of the present epoch, if there is one. */
    struct batch_id seen;      /* The last batch that this run of the daemon stored, fast or not. */
    uint32_t batch_limit;      /* For the next epoch; 0 for none. */
};

/* Makes one if need be. Logs a sender that comes with a new UUID. */
struct history *history_of(struct mta *mta, const struct packet *hello);
void histories_free(struct mta *mta);

/* The durable record: the last batch that was stored and not fast; zeros for none. */
struct batch_id history_last(const struct history *history, const struct qmgr *qmgr);
void history_record(const struct history *history, struct unit *unit, const struct batch_id *id);

#endif
