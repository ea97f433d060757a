/* consumer - one who has asked to be sent a queue's messages, and whose turn it is among several.
 * Ownership: a consumer lives inside its owner. */
#ifndef QMGR_EXCHANGE_QUEUE_CONSUMER_H
#define QMGR_EXCHANGE_QUEUE_CONSUMER_H

#include "qmgr/exchange/queue/warden.h"
#include "qmgr/exchange/session.h"

struct queue_consumer {
    /* The owner's to set. */
    bool is_exclusive;
    int64_t priority;
    void (*woken)(struct queue_consumer *consumer);     /* Its turn may have come, or gone. */
    void (*cancelled)(struct queue_consumer *consumer); /* It has left, as the queue is going. */

    struct handle *handle; /* For input. The owner frees it once the consumer has left. */
    struct warden *warden;
    struct list_node node;
    bool is_ready;
};

QM_MUST_USE MQLONG consumer_join(struct queue_consumer *consumer, struct session *session,
                                 const char *queue);

/* An auto-delete queue goes with its last consumer. */
void consumer_leave(struct queue_consumer *consumer);

/* Says whether it has room for a message, and asks whether it may take one. */
bool consumer_has_turn(struct queue_consumer *consumer, bool is_ready);

void consumers_wake(struct warden *warden, const struct queue_consumer *except);
void consumers_cancel(struct warden *warden);

#endif
