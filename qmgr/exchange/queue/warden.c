#include "qmgr/exchange/queue/warden.h"

#include "base/clock.h"
#include "base/log.h"
#include "message/amqp/heading.h"
#include "qmgr/client/get/search.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/exchange/queue/consumer.h"
#include "qmgr/exchange/queue/death.h"
#include "qmgr/exchange/queue/scale.h"

#include <stdlib.h>

enum { LOOK_AGAIN_MS = 100, GRACE_MS = 100, SLICE_DROPS = 4096, EXACT_PRIORITIES = 10 };

const char *queue_long_name(const struct object *queue)
{
    const char *name = object_text(queue, ATTR_AMQPNAME);
    return name[0] == '\0' ? queue->name : name;
}

/* The arguments were checked when they were set. */
static void read_terms(struct warden *warden)
{
    struct fault fault;
    queue_terms_free(&warden->terms);
    if (queue_terms_parse(object_text(warden->queue->object, ATTR_AMQPARGS), &warden->terms,
                          &fault) != QM_OK)
        log_error(warden->queue->object->name, "AMQPARGS: %s", fault.text);
    scale_free(warden->scale);
    warden->scale = warden->terms.max_bytes < 0 ? NULL : scale_new();
    warden->may_expire |=
        warden->terms.message_life_ms >= 0 || warden->terms.dead_letter_exchange != NULL;
}

struct warden *warden_of(struct queue *queue)
{
    if (queue->warden == NULL) {
        queue->warden = NEW(struct warden);
        queue->warden->queue = queue;
        read_terms(queue->warden);
    }
    return queue->warden;
}

void warden_give(struct queue *queue, struct session *owner)
{
    if (owner == NULL)
        return;
    warden_of(queue)->owner = owner;
    list_append(&owner->exclusive_queues, &queue->warden->of_owner);
}

void warden_review(const struct object *object)
{
    struct queue *queue = object->queue;
    if (queue == NULL || queue->qmgr->broker == NULL ||
        (queue->warden == NULL && object_text(object, ATTR_AMQPARGS)[0] == '\0'))
        return;
    if (queue->warden != NULL)
        read_terms(queue->warden);
    warden_touch(warden_of(queue));
    warden_attend(queue);
    consumers_wake(queue->warden, NULL);
}

void warden_dismiss(struct queue *queue)
{
    struct warden *warden = queue == NULL ? NULL : queue->warden;
    if (warden == NULL)
        return;
    consumers_cancel(warden);
    deaths_forget(warden);
    list_remove(&warden->of_owner);
    timer_cancel(&warden->tending);
    timer_cancel(&warden->idleness);
    queue_terms_free(&warden->terms);
    scale_free(warden->scale);
    free(warden);
    queue->warden = NULL;
}

static bool would_exceed(const struct warden *warden, size_t messages, size_t more_bytes)
{
    const struct queue_terms *terms = &warden->terms;
    return (terms->max_length >= 0 && messages > (size_t)terms->max_length) ||
           (warden->scale != NULL &&
            scale_bytes(warden->scale) + more_bytes > (uint64_t)terms->max_bytes);
}

bool warden_rejects(const struct warden *warden, const struct message *message)
{
    return warden->terms.overflow != OVERFLOW_DROP_HEAD &&
           would_exceed(warden, warden->queue->depth - warden->held + 1, message->body.span.length);
}

static void shorten_life(struct message *message, int64_t at_ms)
{
    if (message->expires_at_ms == 0 || at_ms < message->expires_at_ms)
        message->expires_at_ms = at_ms;
}

MQLONG warden_admit(struct handle *handle, struct message *message, int64_t deadline_ms)
{
    struct queue *queue = handle->queue;
    if (queue->warden == NULL && deadline_ms == 0)
        return MQRC_NONE;
    struct warden *warden = warden_of(queue);
    if (warden_rejects(warden, message))
        return client_refuse(handle->client, MQRC_Q_FULL,
                             "%s has reached the length that its AMQPARGS allow",
                             queue->object->name);
    if (deadline_ms != 0)
        shorten_life(message, deadline_ms);
    if (warden->terms.message_life_ms >= 0)
        shorten_life(message, clock_wall_ms() + warden->terms.message_life_ms);
    if (message->expires_at_ms == 0)
        return MQRC_NONE;
    warden->may_expire = true;
    /* A life of 0 means now or never, and a waiting get has its turn a moment after the put. */
    if (queue->general_gets.count > 0 && message_has_expired(message, clock_wall_ms()))
        message->expires_at_ms = clock_wall_ms() + GRACE_MS;
    return MQRC_NONE;
}

/* Past the priorities that are in common use, each lane takes twice as many as the one below. */
unsigned warden_lane(const struct queue *queue, const struct message *message, unsigned lane)
{
    if (queue->warden == NULL || queue->warden->terms.max_priority < 0)
        return lane;
    struct heading heading;
    heading_decode(message->heading.span, &heading);
    unsigned priority = heading.is_whole ? heading_number(&heading, BASIC_PRIORITY)
                                         : (unsigned)message->descriptor.Priority;
    priority = QM_MIN(priority, queue->warden->terms.max_priority);
    lane = QM_MIN(priority, EXACT_PRIORITIES + 1);
    for (; priority >= 16; priority /= 2)
        lane++;
    return QM_MIN(lane, LANE_COUNT - 1);
}

static bool is_too_long(const struct warden *warden)
{
    return warden->terms.overflow == OVERFLOW_DROP_HEAD &&
           would_exceed(warden, warden->queue->available, 0);
}

static void on_tending(struct timer *timer)
{
    struct warden *warden = QM_OWNER(timer, struct warden, tending);
    if (warden->is_doomed)
        warden_doom(warden);
    else
        warden_tend(warden);
}

static void tend_later(struct warden *warden, int64_t delay_ms)
{
    timer_set(&warden->tending, warden->queue->qmgr->loop, QM_MAX(delay_ms, 0), on_tending);
}

/* In the next turn, so that consumers who are ready come first. */
void warden_attend(struct queue *queue)
{
    struct warden *warden = queue->warden;
    if (warden != NULL && (warden->may_expire || warden->dying.count > 0 || is_too_long(warden) ||
                           scale_is_behind(warden->scale)))
        tend_later(warden, 0);
}

/* The search expires what it passes. Returns how soon to look again, or -1. */
static int64_t trim(struct warden *warden)
{
    struct search search = {0};
    struct holding head;
    for (size_t drops = 0; drops < SLICE_DROPS; drops++) {
        if (!warden->may_expire && !is_too_long(warden))
            return -1;
        enum search_result result = search_advance(&search, warden->queue, &head);
        if (result != SEARCH_FOUND)
            return result == SEARCH_PAUSED ? 0 : -1;
        if (is_too_long(warden))
            death_sentence(head.place, DEATH_MAXLEN);
        else if (head.message->expires_at_ms == 0)
            return -1;
        else
            return QM_MAX(head.message->expires_at_ms - clock_wall_ms(), 0);
    }
    return 0;
}

/* The pager stirs the queue when a run that is awaited has come. */
void warden_tend(struct warden *warden)
{
    bool has_more = scale_catch_up(warden->scale, warden->queue);
    int64_t delay_ms = trim(warden);
    if (deaths_carry_out(warden) || has_more)
        delay_ms = 0;
    if (delay_ms >= 0)
        tend_later(warden, delay_ms);
}

static void on_idle(struct timer *timer)
{
    struct warden *warden = QM_OWNER(timer, struct warden, idleness);
    if (warden->queue->input_handles > 0)
        warden_touch(warden);
    else
        warden_doom(warden);
}

void warden_touch(struct warden *warden)
{
    if (warden->terms.idle_life_ms < 0 || warden->consumers.count > 0)
        timer_cancel(&warden->idleness);
    else
        timer_set(&warden->idleness, warden->queue->qmgr->loop, warden->terms.idle_life_ms,
                  on_idle);
}

bool warden_claims(struct place place, enum death_reason reason)
{
    struct warden *warden = place.run->queue->warden;
    if (warden == NULL || warden->terms.dead_letter_exchange == NULL)
        return false;
    death_sentence(place, reason);
    tend_later(warden, 0);
    return true;
}

void warden_doom(struct warden *warden)
{
    warden->owner = NULL;
    warden->is_doomed = true;
    list_remove(&warden->of_owner);
    if (warden->queue->uncommitted > 0) {
        tend_later(warden, LOOK_AGAIN_MS);
        return;
    }
    deaths_carry_out(warden);
    consumers_cancel(warden);
    dynamic_delete(warden->queue->qmgr, warden->queue->object);
}
