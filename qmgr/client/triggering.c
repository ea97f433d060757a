#include "qmgr/client/triggering.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/object/catalog.h"
#include "trigger/rules.h"

static struct object *find_named(const struct queue *queue, enum family family,
                                 enum attribute_id id)
{
    return catalog_find(queue->qmgr, family, object_text(queue->object, id));
}

static struct initiation_facts gather_initiation(const struct object *initq)
{
    if (initq == NULL || initq->queue == NULL)
        return (struct initiation_facts){0};
    return (struct initiation_facts){
        .exists = true,
        .is_usable = !object_number(initq, ATTR_PUT) && !object_number(initq, ATTR_GET) &&
                     object_number(initq, ATTR_USAGE) == MQUS_NORMAL,
        .is_monitored = initq->queue->input_handles > 0,
    };
}

static struct trigger_facts gather(const struct queue *queue, enum trigger_event event,
                                   unsigned priority)
{
    const struct object *object = queue->object;
    struct trigger_facts facts = {
        .event = event,
        .priority = priority,
        .is_on = object_number(object, ATTR_TRIGGER),
        .type = object_number(object, ATTR_TRIGTYPE),
        .min_priority = (unsigned)object_number(object, ATTR_TRIGMPRI),
        .input_handles = queue->input_handles,
        .gets_allowed = !object_number(object, ATTR_GET),
        .has_process = find_named(queue, FAMILY_PROCESS, ATTR_PROCESS) != NULL,
        .interval_has_passed = clock_steady_ms() - queue->last_trigger_ms >=
                               object_number(catalog_qmgr(queue->qmgr), ATTR_TRIGINT),
        .initiation = gather_initiation(find_named(queue, FAMILY_QUEUE, ATTR_INITQ)),
    };
    if (queue->last_trigger_ms == 0)
        facts.interval_has_passed = true;
    for (unsigned lane = facts.min_priority; lane < LANE_COUNT; lane++)
        facts.qualifying += queue->lanes[lane] == NULL ? 0 : queue->lanes[lane]->depth;
    return facts;
}

static struct message *compose(const struct queue *queue, const struct object *initq)
{
    const struct object *process = find_named(queue, FAMILY_PROCESS, ATTR_PROCESS);
    MQTM body = {MQTM_DEFAULT};
    TEXT_TO_FIELD(body.QName, queue->object->name);
    TEXT_TO_FIELD(body.ProcessName, process->name);
    TEXT_TO_FIELD(body.TriggerData, object_text(queue->object, ATTR_TRIGDATA));
    body.ApplType = object_number(process, ATTR_APPLTYPE);
    TEXT_TO_FIELD(body.ApplId, object_text(process, ATTR_APPLICID));
    TEXT_TO_FIELD(body.EnvData, object_text(process, ATTR_ENVRDATA));
    TEXT_TO_FIELD(body.UserData, object_text(process, ATTR_USERDATA));

    MQMD descriptor = descriptor_initial();
    TEXT_TO_FIELD(descriptor.Format, MQFMT_TRIGGER);
    TEXT_TO_FIELD(descriptor.ReplyToQMgr, queue->qmgr->name);
    descriptor.CodedCharSetId = object_number(catalog_qmgr(queue->qmgr), ATTR_CCSID);
    descriptor.Priority = object_number(initq, ATTR_DEFPRTY);
    descriptor.Persistence = MQPER_NOT_PERSISTENT;
    stamp_new_id(queue->qmgr, descriptor.MsgId);
    stamp_origin(&descriptor, MQAT_QMGR, queue->qmgr->name);
    return message_new(&descriptor, span_of(&body, sizeof body), NULL);
}

static void fire(struct queue *queue, struct unit *unit)
{
    const struct object *initq = find_named(queue, FAMILY_QUEUE, ATTR_INITQ);
    bool has_room = initq->queue->depth < (size_t)object_number(initq, ATTR_MAXDEPTH) &&
                    object_number(initq, ATTR_MAXMSGL) >= MQTM_CURRENT_LENGTH;
    struct message *message = has_room ? compose(queue, initq) : NULL;
    if (message == NULL) {
        log_warning(queue->object->name, "dropped a trigger: %s has no room for it", initq->name);
        queue->last_trigger_ms = 0; /* So that the next put tries again. */
        return;
    }
    queue->last_trigger_ms = clock_steady_ms();
    unit_put_regardless(unit, initq->queue, put_lane(initq->queue, message->descriptor.Priority),
                        message);
    message_release(message);
}

static bool should_fire(const struct queue *queue, enum trigger_event event, unsigned priority)
{
    if (!object_number(queue->object, ATTR_TRIGGER))
        return false; /* Spares the usual put the gathering. */
    struct trigger_facts facts = gather(queue, event, priority);
    return trigger_judge(&facts) == TRIGGER_FIRE;
}

void triggering_after_put(struct queue *queue, unsigned priority, struct unit *unit)
{
    if (should_fire(queue, TRIGGER_ON_PUT, priority))
        fire(queue, unit);
}

void triggering_recheck(struct queue *queue)
{
    if (!should_fire(queue, TRIGGER_ON_RECHECK, 0))
        return;
    struct unit *unit = unit_new(queue->qmgr);
    fire(queue, unit);
    unit_commit(unit, (struct origin){0});
    unit_free(unit);
}

static void recheck_soon(struct queue *queue)
{
    queue_stir(queue, STIR_UNSERVED);
}

void triggering_after_first_open(struct queue *queue)
{
    catalog_each_initiated(queue->qmgr, queue->object->name, recheck_soon);
}

void triggering_after_alter(struct queue *queue, const struct object *before)
{
    static const enum attribute_id relevant[] = {ATTR_TRIGGER,  ATTR_TRIGTYPE, ATTR_TRIGMPRI,
                                                 ATTR_TRIGDPTH, ATTR_INITQ,    ATTR_PROCESS,
                                                 ATTR_GET};
    bool has_changed = false;
    for (size_t i = 0; i < QM_COUNT(relevant); i++)
        has_changed |= !object_agrees(before, queue->object, relevant[i]);
    if (has_changed)
        recheck_soon(queue);
    if (!object_agrees(before, queue->object, ATTR_PUT) ||
        !object_agrees(before, queue->object, ATTR_GET))
        triggering_after_first_open(queue);
}
