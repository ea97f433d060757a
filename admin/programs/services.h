/* services - runs SERVICE objects. A SERVER has one process at most, and a status; a COMMAND runs
 * each time that it is started, and has none.
 * Promise: a start that is asked for before services_begin() waits for it, so that a program finds
 *          the daemon accepting connections, and a start-up script that fails has run nothing. */
#ifndef ADMIN_PROGRAMS_SERVICES_H
#define ADMIN_PROGRAMS_SERVICES_H

#include "qmgr/object/object.h"
#include "qmgr/qmgr.h"

#include <sys/types.h>

struct service_status {
    pid_t process;
    int64_t started_ms; /* By the wall clock. */
    bool is_stopping;
};

struct services *services_new(struct qmgr *qmgr);
void services_free(struct services *services);

/* Starts those that wait, and those with CONTROL(QMGR) or CONTROL(STARTONLY). */
void services_begin(struct services *services);

/* Asks those with CONTROL(QMGR) to stop. */
void services_end(struct services *services);

/* Each gives QM_IN_USE if the service is a server and in that state already. One that is started
 * while it is stopping starts again when it has ended. */
QM_MUST_USE qm_status service_start(struct services *services, const struct object *service,
                                    struct fault *fault);
QM_MUST_USE qm_status service_stop(struct services *services, const struct object *service,
                                   struct fault *fault);

/* NULL unless it is a running server. */
const struct service_status *service_status(const struct services *services, const char *name);

#endif
