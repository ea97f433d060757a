/* trial - measures the path of a sending channel with one choice of settings, for `ferry tune`.
 * It calls the partner as the channel would, on sockets and in an epoch of its own.
 * Promise: it touches no queue, no record and nothing of the running channel, and ends by itself.
 */
#ifndef MTA_TRIAL_TRIAL_H
#define MTA_TRIAL_TRIAL_H

#include "mta/mta.h"
#include "mta/trial/plan.h"

/* There is a result, or else a cause. Called once, even if the daemon stops first. */
typedef void trial_callback(void *context, const struct trial_result *result, const char *cause);

/* One at a time, as two would measure each other. */
QM_MUST_USE qm_status trial_start(struct mta *mta, const struct trial_plan *plan,
                                  trial_callback *finished, void *context, struct fault *fault);
void trial_end(struct mta *mta, const char *cause);

#endif
