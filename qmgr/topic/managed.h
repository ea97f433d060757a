/* managed - the queues that the queue manager makes for subscriptions, and deletes after them.
 * A queue is made before its subscription and deleted after it, so a crash leaves at worst an
 * orphan. An orphan goes, with its messages, once no handle or unit of work has it. */
#ifndef QMGR_TOPIC_MANAGED_H
#define QMGR_TOPIC_MANAGED_H

#include "qmgr/object/catalog.h"

struct managed_queues *managed_queues_new(struct qmgr *qmgr);
void managed_queues_free(struct managed_queues *managed);
void managed_queues_activate(struct qmgr *qmgr);

/* `id` is the subscription's SUBID. */
const struct object *managed_queue_make(struct qmgr *qmgr, const struct object *model,
                                        bool is_durable, const char *id);

/* As a subscription comes and goes. */
void managed_queue_hold(struct qmgr *qmgr, const char *name, struct object *subscription);
void managed_queue_release(struct qmgr *qmgr, const char *name, bool is_for_good);

/* A handle on it has closed. */
void managed_queue_review(struct qmgr *qmgr);

bool managed_queue_is(const struct object *object);
const struct object *managed_queue_holder(const struct qmgr *qmgr, const struct object *object);

#endif
