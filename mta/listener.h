/* listener - a TCP port on which partners may call. */
#ifndef MTA_LISTENER_H
#define MTA_LISTENER_H

#include "mta/mta.h"
#include "qmgr/object/object.h"

QM_MUST_USE qm_status listener_start(struct mta *mta, const struct object *definition,
                                     struct fault *fault);

/* For start-up. A replica waits for a port that is taken, as the last active one may still have it.
 */
QM_MUST_USE qm_status listener_resume(struct mta *mta, const struct object *definition,
                                      struct fault *fault);

/* Connections that it has accepted go on. */
void listener_stop(struct mta *mta, const char *name);

/* "host(port)" while it runs, and otherwise NULL. */
const char *listener_address(const struct mta *mta, const char *name);
bool listener_is_started(const struct mta *mta, const char *name); /* Or waiting for its port. */

void listeners_resume(struct mta *mta);
void listeners_free(struct mta *mta);

#endif
