#include "qmgr/client/trigger/triggering.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/report.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/table.h"

/* From a queue's name to when it was created, which tells it from an earlier one of that name. */
#define UNANSWERED_TABLE "trigger.unanswered"

static struct object *find_named(const struct queue *queue, enum family family,
                                 enum attribute_id id)
{
    return catalog_find(queue->qmgr, family, object_text(queue->object, id));
}

static bool has_type(const struct queue *queue, MQLONG type)
{
    return object_number(queue->object, ATTR_TRIGTYPE) == type;
}

static bool is_unanswered(const struct queue *queue)
{
    struct span value;
    if (!table_get(queue->qmgr, UNANSWERED_TABLE, span_of_text(queue->object->name), &value))
        return false;
    struct reader in = reader_of(value);
    return (int64_t)read_u64(&in) == queue->object->created_ms;
}

static void note_answered(struct queue *queue)
{
    if (is_unanswered(queue))
        unit_change_record(queue->qmgr, UNANSWERED_TABLE, span_of_text(queue->object->name), NULL);
}

/* The note comes first, so that no crash can leave NOTRIGGER without it. */
static void disarm(struct queue *queue)
{
    if (!object_number(queue->object, ATTR_TRIGGER))
        return;
    uint8_t created[sizeof(uint64_t)];
    store_u64(created, (uint64_t)queue->object->created_ms);
    if (!dynamic_is_temporary(queue->object))
        unit_change_record(queue->qmgr, UNANSWERED_TABLE, span_of_text(queue->object->name),
                           &(struct span){created, sizeof created});
    struct object *draft = object_copy(queue->object);
    object_set_number(draft, ATTR_TRIGGER, MQTC_OFF);
    catalog_save(queue->qmgr, draft);
}

static struct initiation_facts initiation_facts(const struct qmgr *qmgr, const char *name)
{
    const struct object *initq = catalog_find(qmgr, FAMILY_QUEUE, name);
    if (initq == NULL || initq->queue == NULL)
        return (struct initiation_facts){0};
    return (struct initiation_facts){
        .exists = true,
        .is_usable = !object_number(initq, ATTR_PUT) && !object_number(initq, ATTR_GET) &&
                     object_number(initq, ATTR_USAGE) == MQUS_NORMAL,
        .is_monitored = initq->queue->input_handles > 0,
    };
}

static bool has_process(const struct queue *queue)
{
    if (object_text(queue->object, ATTR_PROCESS)[0] == '\0')
        return object_number(queue->object, ATTR_USAGE) == MQUS_TRANSMISSION;
    return find_named(queue, FAMILY_PROCESS, ATTR_PROCESS) != NULL;
}

struct trigger_facts triggering_facts(const struct queue *queue, enum trigger_event event)
{
    const struct object *object = queue->object;
    struct trigger_facts facts = {
        .event = event,
        .is_on = object_number(object, ATTR_TRIGGER),
        .type = object_number(object, ATTR_TRIGTYPE),
        .min_priority = (unsigned)object_number(object, ATTR_TRIGMPRI),
        .depth = (size_t)object_number(object, ATTR_TRIGDPTH),
        .input_handles = queue->input_handles,
        .gets_allowed = !object_number(object, ATTR_GET),
        .has_process = has_process(queue),
        .interval_has_passed = clock_steady_ms() - queue->last_trigger_ms >=
                               object_number(catalog_qmgr(queue->qmgr), ATTR_TRIGINT),
        .none_was_made = queue->last_trigger_ms == 0,
        .is_unanswered = event != TRIGGER_ON_PUT && is_unanswered(queue),
        .is_owed = queue->triggers_owed > 0,
        .initiation = initiation_facts(queue->qmgr, object_text(object, ATTR_INITQ)),
    };
    facts.interval_has_passed |= facts.none_was_made;
    for (unsigned lane = facts.min_priority; lane < LANE_COUNT; lane++)
        facts.qualifying += queue->lanes[lane] == NULL ? 0 : queue->lanes[lane]->depth;
    return facts;
}

static struct message *compose(const struct queue *queue, const struct object *initq)
{
    const struct object *process = find_named(queue, FAMILY_PROCESS, ATTR_PROCESS);
    MQTM body = {MQTM_DEFAULT};
    TEXT_TO_FIELD(body.QName, queue->object->name);
    TEXT_TO_FIELD(body.TriggerData, object_text(queue->object, ATTR_TRIGDATA));
    if (process != NULL) {
        TEXT_TO_FIELD(body.ProcessName, process->name);
        body.ApplType = object_number(process, ATTR_APPLTYPE);
        TEXT_TO_FIELD(body.ApplId, object_text(process, ATTR_APPLICID));
        TEXT_TO_FIELD(body.EnvData, object_text(process, ATTR_ENVRDATA));
        TEXT_TO_FIELD(body.UserData, object_text(process, ATTR_USERDATA));
    }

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

MQLONG triggering_check_room(const struct object *initq)
{
    if (object_number(initq, ATTR_MAXMSGL) < MQTM_CURRENT_LENGTH)
        return MQRC_MSG_TOO_BIG_FOR_Q;
    return initq->queue->depth < (size_t)object_number(initq, ATTR_MAXDEPTH) ? MQRC_NONE
                                                                             : MQRC_Q_FULL;
}

/* Returns whether the trigger message is now on the dead-letter queue. */
static bool divert(struct queue *queue, const struct object *initq, const struct message *message,
                   MQLONG reason)
{
    /* The dead-letter queue may trigger too, through the same full initiation queue. */
    static _Thread_local bool is_diverting;
    struct route destination;
    TEXT_COPY(destination.queue, initq->name);
    TEXT_COPY(destination.qmgr, queue->qmgr->name);
    struct fault fault = {"it is for the dead-letter queue itself"};
    bool is_kept = false;
    if (!is_diverting) {
        is_diverting = true;
        struct unit *unit = unit_new(queue->qmgr);
        is_kept = dead_letter(queue->qmgr, unit, message, &destination, reason, &fault) == QM_OK;
        unit_commit(unit, (struct origin){0});
        unit_free(unit);
        is_diverting = false;
    }
    if (is_kept)
        log_warning(queue->object->name, "dead-lettered a trigger: %s has no room for it",
                    initq->name);
    else
        log_warning(queue->object->name, "dropped a trigger: %s has no room for it, and %s",
                    initq->name, fault.text);
    return is_kept;
}

static bool post(struct queue *queue, struct unit *unit, const struct object *initq,
                 struct message *message)
{
    MQLONG reason = triggering_check_room(initq);
    if (reason != MQRC_NONE)
        return divert(queue, initq, message, reason);
    unsigned lane = put_lane(initq->queue, message->descriptor.Priority);
    if (has_type(queue, MQTT_EVERY))
        unit_put(unit, initq->queue, lane, message);
    else /* Other puts may have been counted behind this one, and made no trigger of their own. */
        unit_put_regardless(unit, initq->queue, lane, message);
    return true;
}

static void fire(struct queue *queue, struct unit *unit)
{
    const struct object *initq = find_named(queue, FAMILY_QUEUE, ATTR_INITQ);
    struct message *message = compose(queue, initq);
    if (message == NULL)
        log_error(queue->object->name, "dropped a trigger: out of memory");
    bool is_made = message != NULL && post(queue, unit, initq, message);
    message_release(message);
    queue->last_trigger_ms = is_made ? clock_steady_ms() : 0; /* Else the next put tries again. */
    if (is_made && has_type(queue, MQTT_DEPTH))
        disarm(queue);
}

static bool should_fire(struct queue *queue, const struct trigger_facts *facts)
{
    enum trigger_verdict verdict = trigger_judge(facts);
    if (verdict == TRIGGER_NO_PROCESS && queue->lacks_process.list == NULL)
        list_append(&queue->qmgr->lacking_process, &queue->lacks_process);
    return verdict == TRIGGER_FIRE;
}

void triggering_after_put(struct queue *queue, unsigned priority, struct unit *unit)
{
    if (!object_number(queue->object, ATTR_TRIGGER))
        return; /* Spares the usual put the gathering. */
    struct trigger_facts facts = triggering_facts(queue, TRIGGER_ON_PUT);
    facts.priority = priority;
    if (should_fire(queue, &facts))
        fire(queue, unit);
}

void triggering_attend(struct queue *queue, unsigned causes)
{
    if (!object_number(queue->object, ATTR_TRIGGER) && !has_type(queue, MQTT_DEPTH))
        return;
    struct trigger_facts facts =
        triggering_facts(queue, causes & STIR_RETRIGGER ? TRIGGER_ON_RECHECK : TRIGGER_ON_CLOSE);
    /* A program that is cut off because the queue manager stops has not finished. */
    if ((causes & STIR_UNSERVED) && facts.input_handles == 0 && facts.qualifying < facts.depth &&
        !queue->qmgr->is_quiescing)
        note_answered(queue);
    if (facts.qualifying == 0)
        queue->triggers_owed = 0;
    if (!should_fire(queue, &facts))
        return;
    /* One at a time, so that a backlog cannot start a program for each message at once. */
    if (facts.type == MQTT_EVERY)
        queue->triggers_owed =
            (facts.event == TRIGGER_ON_RECHECK ? facts.qualifying : queue->triggers_owed) - 1;
    struct unit *unit = unit_new(queue->qmgr);
    fire(queue, unit);
    unit_commit(unit, (struct origin){0});
    unit_free(unit);
}

static void recheck_soon(struct queue *queue)
{
    queue_stir(queue, STIR_RETRIGGER);
}

static void recheck_afresh(struct queue *queue)
{
    queue->last_trigger_ms = 0;
    recheck_soon(queue);
}

/* If no trigger message is left, the monitor before this one may have died with it. */
void triggering_after_first_open(struct queue *queue)
{
    catalog_each_initiated(queue->qmgr, queue->object->name,
                           queue->depth == 0 ? recheck_afresh : recheck_soon);
}

void triggering_after_process(struct qmgr *qmgr, const char *name)
{
    LIST_EACH (queue, &qmgr->lacking_process, struct queue, lacks_process) {
        if (!text_equal(object_text(queue->object, ATTR_PROCESS), name))
            continue;
        list_remove(&queue->lacks_process);
        recheck_soon(queue);
    }
}

void triggering_after_alter(struct queue *queue, const struct object *before)
{
    static const enum attribute_id relevant[] = {ATTR_TRIGGER,  ATTR_TRIGTYPE, ATTR_TRIGMPRI,
                                                 ATTR_TRIGDPTH, ATTR_INITQ,    ATTR_PROCESS,
                                                 ATTR_GET,      ATTR_USAGE};
    bool has_changed = false;
    for (size_t i = 0; i < QM_COUNT(relevant); i++)
        has_changed |= !object_agrees(before, queue->object, relevant[i]);
    if (has_changed && object_number(queue->object, ATTR_TRIGGER))
        note_answered(queue);
    if (has_changed)
        recheck_soon(queue);
    if (!object_agrees(before, queue->object, ATTR_PUT) ||
        !object_agrees(before, queue->object, ATTR_GET) ||
        !object_agrees(before, queue->object, ATTR_USAGE))
        catalog_each_initiated(queue->qmgr, queue->object->name, recheck_soon);
}
