/* ledger - a sender's prepared batches: taken from the transmission queue, and not yet known to
 * have arrived. Each is a prepared unit of work, tagged with its channel, partner, epoch and
 * number, so it outlives a lost link or a crash. Only that partner's word decides it.
 * A fast batch is an ordinary unit of work, which the journal never hears of. */
#ifndef MTA_SENDING_LEDGER_H
#define MTA_SENDING_LEDGER_H

#include "mta/transport/packet.h"
#include "qmgr/client/client.h"

struct prepared_batch {
    struct list_node node;
    struct batch_id id;
    struct unit *unit;
    bool is_fast;
};

struct ledger {
    struct qmgr *qmgr;
    char channel[CHANNEL_NAME_BYTES];
    char partner[NAME_BYTES]; /* Whom the batches are for. */
    struct list batches;      /* Oldest first. */
    uint64_t partner_run;     /* The run of the receiver that they were sent to. */
    bool has_returned;        /* Batches have gone back to the queue. The sender clears this. */

    uint64_t confirmed_messages, confirmed_batches;
    int64_t last_confirm_ms;
};

struct batch_tag {
    char channel[CHANNEL_NAME_BYTES];
    char partner[NAME_BYTES];
    struct batch_id id;
};

/* Whether a prepared unit is a batch; if so, whose. */
bool ledger_read_tag(const struct unit *unit, struct batch_tag *tag);
void ledger_adopt(struct ledger *ledger, struct unit *unit, const struct batch_tag *tag);

/* Before an epoch. Refuses while batches are in doubt with a queue manager of another name. */
QM_MUST_USE qm_status ledger_address(struct ledger *ledger, const char *partner,
                                     struct fault *fault);

/* Makes the client's unit of work a batch. It may be sent once the client's index has committed. */
void ledger_prepare(struct ledger *ledger, struct client *client, const struct batch_id *id,
                    bool is_fast);

/* Commits the batches of that epoch up to that number. */
void ledger_confirm(struct ledger *ledger, const struct batch_id *last);
void ledger_confirm_all(struct ledger *ledger);

/* Once the receiver's last batch is known and confirmed: the rest go back to the queue. */
void ledger_return_all(struct ledger *ledger);

/* At a new epoch: decides every batch. */
void ledger_resynchronise(struct ledger *ledger, const struct packet *accept);

/* Leaves the prepared units of work prepared. */
void ledger_free(struct ledger *ledger);
void ledger_erase(struct qmgr *qmgr, const char *channel);

#endif
