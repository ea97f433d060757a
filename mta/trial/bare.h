/* bare - what TCP alone does on a channel's path. Once the two ends have greeted each other, they
 * drop TLS: the partner echoes a few bytes, for the round trip, and discards the zeros that follow.
 * Threads: called, and calls back, on the core. A worker does the waiting. */
#ifndef MTA_TRIAL_BARE_H
#define MTA_TRIAL_BARE_H

#include "mta/mta.h"
#include "mta/trial/plan.h"
#include "wire/link.h"

struct bare;

struct bare_outcome {
    qm_status status;
    struct fault fault;
    struct packet answer; /* To the end that called, as are the figures. */
    struct trial_figures figures;
};

typedef void bare_callback(void *owner, const struct bare_outcome *outcome);

/* Takes over the detached link, sends the greeting, and ends within the life that it names. The
 * end that answers has no plan. */
struct bare *bare_start(struct mta *mta, struct link *link, const struct packet *greeting,
                        const struct trial_plan *plan, bare_callback *finished, void *owner);

/* There is then no callback. */
void bare_cancel(struct bare *bare);

#endif
