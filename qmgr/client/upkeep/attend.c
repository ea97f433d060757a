#include "qmgr/client/upkeep/attend.h"

#include "qmgr/client/get/get.h"
#include "qmgr/client/get/marks.h"
#include "qmgr/client/trigger/initiation.h"
#include "qmgr/client/trigger/triggering.h"
#include "qmgr/client/upkeep/expiry.h"
#include "qmgr/client/upkeep/poison.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/object/catalog.h"

void attend_queue(struct queue *queue, unsigned causes)
{
    poison_move_due(queue->qmgr);
    get_retry_parked(queue, causes & STIR_CHANGED);
    warden_attend(queue);
    if (causes & STIR_CHANGED)
        sweeper_resume(queue->qmgr->sweeper);
    if (causes & (STIR_UNSERVED | STIR_RETRIGGER))
        triggering_attend(queue, causes);
}

void attend_defined(struct qmgr *qmgr, const struct object *object)
{
    if (object->queue != NULL)
        initiations_notice(qmgr, object);
    if (object->kind == KIND_PROCESS)
        triggering_after_process(qmgr, object->name);
}

void attend_altered(struct qmgr *qmgr, const struct object *before, const struct object *after)
{
    const struct object *base = after;
    if (after->kind == KIND_QALIAS)
        base = catalog_find(qmgr, FAMILY_QUEUE, object_text(before, ATTR_TARGET));
    if (base != NULL && base->queue != NULL)
        queue_stir(base->queue, STIR_CHANGED);
    if (after->queue != NULL)
        poison_after_alter(after->queue, before);
    if (!object_agrees(before, after, ATTR_EXPRYINT))
        sweeper_reschedule(qmgr->sweeper);
    if (!object_agrees(before, after, ATTR_MARKINT))
        marks_reschedule(qmgr);
    if (after->queue == NULL)
        return;
    initiations_notice(qmgr, before);
    initiations_notice(qmgr, after);
    triggering_after_alter(after->queue, before);
}
