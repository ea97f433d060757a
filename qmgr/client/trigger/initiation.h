/* initiation - serves initiation queues from inside the queue manager, as a client on the core.
 * It opens each local queue that its owner wants, and lets go of one that is wanted no more, as
 * definitions come and go. A queue that cannot be read is tried again until it can.
 * Of two that want the same queue, the one that started first has it.
 * Promise: a persistent message that can be neither answered nor dead-lettered stays on the queue,
 *          hidden for as long as the queue is served. */
#ifndef QMGR_CLIENT_TRIGGER_INITIATION_H
#define QMGR_CLIENT_TRIGGER_INITIATION_H

#include "qmgr/state/unit.h"

struct initiation_plan {
    const char *application;
    bool (*wants)(void *owner, const char *queue_name);

    /* Returns MQFB_NONE, or the feedback to dead-letter the message with. */
    MQLONG (*answer)(void *owner, struct message *message, struct fault *fault);
    void *owner;
};

struct initiation *initiation_start(struct qmgr *qmgr, const struct initiation_plan *plan);
void initiation_free(struct initiation *initiation);

/* This local queue, or the INITQ that it names, may be wanted now, or no longer. */
void initiations_notice(struct qmgr *qmgr, const struct object *object);

#endif
