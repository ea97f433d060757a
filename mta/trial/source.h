/* source - a trial's traffic. In place of a feed and its queue, it gathers copies of one message
 * into batches by the same rules, and times their confirms. */
#ifndef MTA_TRIAL_SOURCE_H
#define MTA_TRIAL_SOURCE_H

#include "mta/transport/bundle.h"
#include "mta/trial/plan.h"

struct source;

/* Borrows the bundle, the plan and the message until it is freed. */
struct source *source_start(struct loop *loop, struct bundle *bundle, const struct trial_plan *plan,
                            struct message *message, uint64_t credit);

/* Returns whether it has measured for long enough. */
bool source_confirm(struct source *source, uint64_t number, uint64_t credit);

/* If it has not measured for long enough, the warm-up counts too. */
void source_read(struct source *source, struct trial_figures *figures);
void source_free(struct source *source);

#endif
