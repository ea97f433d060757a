/* warden - holds a local queue to its terms, whoever puts to it: expires and drops messages on
 * time, and deletes the queue when its life is over. A queue has one if it has terms, or once an
 * AMQP client has used it in a way that needs one.
 * Promise: a message that is to die is hidden at once, and is then removed and dead-lettered in one
 *          unit of work. */
#ifndef QMGR_EXCHANGE_QUEUE_WARDEN_H
#define QMGR_EXCHANGE_QUEUE_WARDEN_H

#include "qmgr/client/handle.h"
#include "qmgr/exchange/queue/terms.h"

enum death_reason { DEATH_REJECTED, DEATH_EXPIRED, DEATH_MAXLEN };

struct warden {
    struct queue *queue;
    struct queue_terms terms;
    struct session *owner; /* Of an exclusive queue. */
    struct list_node of_owner;
    struct list consumers; /* By priority, and then by age. */
    size_t held;           /* Messages that are leased or dying. */

    struct scale *scale; /* While it has x-max-length-bytes. */
    struct list dying;
    bool may_expire, is_doomed;
    struct timer tending, idleness;
};

struct warden *warden_of(struct queue *queue);

/* Makes it that session's exclusive queue, unless that is NULL. */
void warden_give(struct queue *queue, struct session *owner);

/* For the catalog: any object has been saved; a queue, or NULL, is about to be freed. */
void warden_review(const struct object *object);
void warden_dismiss(struct queue *queue);

/* Its part in a put, as broker_complete_put() describes. */
QM_MUST_USE MQLONG warden_admit(struct handle *handle, struct message *message,
                                int64_t deadline_ms);
bool warden_rejects(const struct warden *warden, const struct message *message);

/* `lane` is the one that it would join if the queue had no terms. */
unsigned warden_lane(const struct queue *queue, const struct message *message, unsigned lane);

/* The queue has been stirred. */
void warden_attend(struct queue *queue);

/* Does now what is due, as far as it is in memory. */
void warden_tend(struct warden *warden);

/* The queue is in use, so the time for x-expires starts again. */
void warden_touch(struct warden *warden);

/* Takes a shown message to be dead-lettered, unless its queue has no exchange for that. */
bool warden_claims(struct place place, enum death_reason reason);

/* Deletes the queue: now, or as soon as no unit of work involves it. */
void warden_doom(struct warden *warden);

/* What AMQP clients call it. */
const char *queue_long_name(const struct object *queue);

#endif
