#include "qmgr/topic/managed.h"

#include "base/text.h"
#include "qmgr/queue/queue.h"
#include "qmgr/topic/topics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "SYSTEM.MANAGED."
enum { UNIQUE_DIGITS = 16, REVIEW_MS = 1000 };

struct managed_queues {
    struct qmgr *qmgr;
    struct map holders; /* Both by the queue's name. */
    struct map orphans;
    struct timer review;
};

struct managed_queues *managed_queues_new(struct qmgr *qmgr)
{
    struct managed_queues *managed = NEW(struct managed_queues);
    managed->qmgr = qmgr;
    return managed;
}

void managed_queues_free(struct managed_queues *managed)
{
    timer_cancel(&managed->review);
    map_free(&managed->holders);
    map_free(&managed->orphans);
    free(managed);
}

bool managed_queue_is(const struct object *object)
{
    return object->kind == KIND_QLOCAL && text_starts_with(object->name, PREFIX) &&
           object_number(object, ATTR_DEFTYPE) == MQQDT_PERMANENT_DYNAMIC;
}

const struct object *managed_queue_holder(const struct qmgr *qmgr, const struct object *object)
{
    return object->kind == KIND_QLOCAL
               ? map_get(&qmgr->topics->managed->holders, span_of_text(object->name))
               : NULL;
}

static bool delete_if_idle(struct qmgr *qmgr, struct object *queue)
{
    bool is_idle = queue->open_handles == 0 && queue->queue->uncommitted == 0;
    if (is_idle)
        catalog_delete(qmgr, queue);
    return is_idle;
}

/* Nothing tells of the end of a unit of work, so those that are busy are looked at again. */
static void on_review(struct timer *timer)
{
    struct managed_queues *managed = QM_OWNER(timer, struct managed_queues, review);
    struct qmgr *qmgr = managed->qmgr;
    if (!qmgr->is_active)
        return;
    for (struct map_cursor cursor = {0}; map_next(&managed->orphans, &cursor) != NULL;) {
        char name[NAME_BYTES];
        text_from_field(name, sizeof name, (const char *)cursor.key.bytes, cursor.key.length);
        struct object *queue = catalog_find(qmgr, FAMILY_QUEUE, name);
        if (queue == NULL || !managed_queue_is(queue) || delete_if_idle(qmgr, queue))
            map_remove(&managed->orphans, span_of_text(name));
    }
    if (managed->orphans.count > 0)
        timer_set(timer, qmgr->loop, REVIEW_MS, on_review);
}

void managed_queue_review(struct qmgr *qmgr)
{
    struct managed_queues *managed = qmgr->topics->managed;
    if (managed->orphans.count > 0)
        timer_set(&managed->review, qmgr->loop, 0, on_review);
}

static void note_orphan(struct qmgr *qmgr, const char *name)
{
    struct managed_queues *managed = qmgr->topics->managed;
    if (map_get(&managed->orphans, span_of_text(name)) == NULL)
        map_add(&managed->orphans, span_of_text(name), managed);
    managed_queue_review(qmgr);
}

void managed_queues_activate(struct qmgr *qmgr)
{
    struct map_cursor cursor = {0};
    for (struct object *queue; (queue = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;)
        if (managed_queue_is(queue) && managed_queue_holder(qmgr, queue) == NULL &&
            !delete_if_idle(qmgr, queue))
            note_orphan(qmgr, queue->name);
}

/* Never a temporary queue, which would take no persistent publication. */
const struct object *managed_queue_make(struct qmgr *qmgr, const struct object *model,
                                        bool is_durable, const char *id)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, PREFIX "%s.%s", is_durable ? "DURABLE" : "NDURABLE",
             id + strlen(id) - UNIQUE_DIGITS);
    struct object *draft = object_like(KIND_QLOCAL, name, model);
    object_set_number(draft, ATTR_DEFTYPE, MQQDT_PERMANENT_DYNAMIC);
    return catalog_save(qmgr, draft);
}

void managed_queue_hold(struct qmgr *qmgr, const char *name, struct object *subscription)
{
    map_add(&qmgr->topics->managed->holders, span_of_text(name), subscription);
}

void managed_queue_release(struct qmgr *qmgr, const char *name, bool is_for_good)
{
    map_remove(&qmgr->topics->managed->holders, span_of_text(name));
    if (is_for_good && qmgr->is_active)
        note_orphan(qmgr, name);
}
