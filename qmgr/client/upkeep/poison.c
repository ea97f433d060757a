#include "qmgr/client/upkeep/poison.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/report.h"
#include "qmgr/object/catalog.h"
#include "qmgr/queue/pager.h"

#include <stdlib.h>

/* The pager stirs the queue when a run arrives, unless that queue has been deleted meanwhile. */
enum { LOOK_AGAIN_MS = 100 };

/* By numbers, as a temporary queue may go at any time. */
struct suspect {
    struct list_node node;
    uint64_t queue_id;
    unsigned priority;
    uint64_t number;
    bool is_new; /* The log has not yet been told that it cannot be moved. */
};

struct poison {
    struct qmgr *qmgr;
    struct list suspects; /* Moved in turn: that keeps their order, and pages in a run at a time. */
    struct timer timer;
};

/* 0 if the queue moves nothing. A channel's back-outs say nothing about the messages. */
static uint32_t threshold_of(const struct queue *queue)
{
    const struct object *object = queue->object;
    bool moves = object_number(object, ATTR_BOMOVE) &&
                 object_text(object, ATTR_BOQNAME)[0] != '\0' &&
                 object_number(object, ATTR_USAGE) != MQUS_TRANSMISSION;
    return moves ? (uint32_t)object_number(object, ATTR_BOTHRESH) : 0;
}

static bool is_due(struct place place)
{
    uint32_t threshold = threshold_of(place.run->queue);
    return threshold > 0 && place_backout_count(place) >= threshold;
}

/* Counting as uncommitted keeps the queue from being cleared or deleted under the message. */
static void hide(struct place place, bool is_new)
{
    struct queue *queue = place.run->queue;
    struct suspect *suspect = NEW(struct suspect);
    *suspect = (struct suspect){.queue_id = queue->id,
                                .priority = place.run->priority,
                                .number = place_number(place),
                                .is_new = is_new};
    list_append(&queue->qmgr->poison->suspects, &suspect->node);
    queue_hide(place);
    queue->uncommitted += !dynamic_is_temporary(queue->object);
    queue_stir(queue, STIR_SHOWN);
}

static void show(struct place place)
{
    queue_show(place, 0);
    place.run->queue->uncommitted -= !dynamic_is_temporary(place.run->queue->object);
}

static bool locate(const struct qmgr *qmgr, const struct suspect *suspect, struct place *place)
{
    const struct queue *queue = catalog_queue_by_id(qmgr, suspect->queue_id);
    return queue != NULL && queue_find(queue, suspect->priority, suspect->number, place);
}

static void search_run(struct run *run)
{
    struct bitmap shown = bitmap_without(run->present, &run->hidden);
    BITMAP_EACH (slot, &shown)
        if (is_due((struct place){run, slot}))
            hide((struct place){run, slot}, true);
}

static void search_queue(struct queue *queue)
{
    if (threshold_of(queue) == 0)
        return;
    for (unsigned priority = 0; priority < LANE_COUNT; priority++) {
        const struct lane *lane = queue->lanes[priority];
        for (struct run *run = lane == NULL ? NULL : lane_run_from(lane, 0); run != NULL;
             run = lane_run_from(lane, run->first_number + run->used_slots))
            if (run->backout_counts != NULL)
                search_run(run);
    }
}

/* Each adds the put of the copy to the unit. */
typedef bool refuge(struct queue *queue, struct unit *unit, struct message *copy,
                    struct fault *fault);

static bool put_to_backout_queue(struct queue *queue, struct unit *unit, struct message *copy,
                                 struct fault *fault)
{
    struct route destination = {0};
    TEXT_COPY(destination.queue, object_text(queue->object, ATTR_BOQNAME));
    return put_as(queue->qmgr, &queue_manager_itself, unit, &destination, copy, fault) == MQRC_NONE;
}

static bool put_to_dead_letters(struct queue *queue, struct unit *unit, struct message *copy,
                                struct fault *fault)
{
    struct route origin;
    TEXT_COPY(origin.queue, queue->object->name);
    TEXT_COPY(origin.qmgr, queue->qmgr->name);
    return dead_letter(queue->qmgr, unit, copy, &origin, MQRC_BACKOUT_THRESHOLD_REACHED, fault) ==
           QM_OK;
}

static bool try_refuge(refuge *put, struct place place, uint64_t *index, struct fault *fault)
{
    struct queue *queue = place.run->queue;
    struct message *copy = message_copy(place.run->slots[place.slot].message);
    if (copy == NULL) {
        fault_set(fault, QM_NO_MEMORY, "there is no memory for a copy");
        return false;
    }
    copy->descriptor.Expiry = message_expiry_left(copy, clock_wall_ms());
    struct unit *unit = unit_new(queue->qmgr);
    bool is_put = put(queue, unit, copy, fault);
    if (is_put && unit_count_on(unit, queue, false) > 0) {
        fault_set(fault, QM_INVALID, "it would come back to %s", queue->object->name);
        is_put = false;
    }
    if (is_put)
        unit_get(unit, place);
    uint64_t end_index = is_put ? unit_commit(unit, (struct origin){0}) : unit_return(unit);
    *index = QM_MAX(*index, end_index);
    unit_free(unit);
    message_release(copy);
    return is_put;
}

static void move(struct place place, bool is_new, uint64_t *index)
{
    const struct object *queue = place.run->queue->object;
    const char *target = object_text(queue, ATTR_BOQNAME);
    uint32_t count = place_backout_count(place);
    char id[2 * MQ_MSG_ID_LENGTH + 1];
    text_from_bytes(id, place.run->slots[place.slot].message->descriptor.MsgId, MQ_MSG_ID_LENGTH);
    struct fault why, why_not_dead;
    if (try_refuge(put_to_backout_queue, place, index, &why))
        log_warning(queue->name, "moved message %s to %s at backout count %u", id, target, count);
    else if (try_refuge(put_to_dead_letters, place, index, &why_not_dead))
        log_warning(queue->name,
                    "moved message %s to the dead-letter queue at backout count %u, as %s cannot "
                    "take it: %s",
                    id, count, target, why.text);
    else if (is_new)
        log_error(queue->name,
                  "message %s stays at backout count %u, as %s cannot take it: %s; and %s", id,
                  count, target, why.text, why_not_dead.text);
}

/* Returns false if it must wait for the pool. The queue may have been altered meanwhile. */
static bool settle(struct qmgr *qmgr, const struct suspect *suspect, uint64_t *index)
{
    struct place place;
    if (!locate(qmgr, suspect, &place))
        return true;
    bool must_move = is_due(place);
    enum residence residence = must_move ? pager_request(qmgr->pager, place.run) : RUN_IN_MEMORY;
    if (residence == RUN_ON_ITS_WAY)
        return false;
    show(place);
    if (residence == RUN_UNREADABLE)
        log_error(place.run->queue->object->name,
                  "a message past BOTHRESH stays: it is unreadable");
    else if (must_move)
        move(place, suspect->is_new, index);
    return true;
}

static void look_again(struct timer *timer)
{
    poison_move_due(QM_OWNER(timer, struct poison, timer)->qmgr);
}

uint64_t poison_move_due(struct qmgr *qmgr)
{
    struct poison *poison = qmgr->poison;
    uint64_t index = 0;
    if (poison == NULL)
        return 0;
    LIST_EACH (suspect, &poison->suspects, struct suspect, node) {
        if (!settle(qmgr, suspect, &index)) {
            timer_set(&poison->timer, qmgr->loop, LOOK_AGAIN_MS, look_again);
            break;
        }
        list_remove(&suspect->node);
        free(suspect);
    }
    return index;
}

void poison_after_back_out(struct place shown)
{
    if (shown.run->queue->qmgr->poison != NULL && is_due(shown))
        hide(shown, place_backout_count(shown) == threshold_of(shown.run->queue));
}

void poison_after_alter(struct queue *queue, const struct object *before)
{
    static const enum attribute_id relevant[] = {ATTR_BOMOVE, ATTR_BOTHRESH, ATTR_BOQNAME};
    bool has_changed = false;
    for (size_t i = 0; i < QM_COUNT(relevant); i++)
        has_changed |= !object_agrees(before, queue->object, relevant[i]);
    if (has_changed && queue->qmgr->poison != NULL)
        search_queue(queue);
}

void poison_start(struct qmgr *qmgr)
{
    qmgr->poison = NEW(struct poison);
    qmgr->poison->qmgr = qmgr;
    struct map_cursor cursor = {0};
    for (const struct object *object; (object = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;)
        if (object->queue != NULL)
            search_queue(object->queue);
}

void poison_stop(struct qmgr *qmgr)
{
    struct poison *poison = qmgr->poison;
    if (poison == NULL)
        return;
    for (struct suspect *suspect;
         (suspect = LIST_POP(&poison->suspects, struct suspect, node)) != NULL;) {
        struct place place;
        if (locate(qmgr, suspect, &place))
            show(place);
        free(suspect);
    }
    timer_cancel(&poison->timer);
    free(poison);
    qmgr->poison = NULL;
}
