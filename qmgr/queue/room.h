/* room - those who wait for a full queue to drain. They are called in the order of their coming.
 * A call promises nothing: the queue may be full again, or have been altered or deleted. */
#ifndef QMGR_QUEUE_ROOM_H
#define QMGR_QUEUE_ROOM_H

#include "qmgr/queue/queue.h"

struct room_wait {
    struct task task;
    struct queue *queue;
    size_t messages; /* That there must be room for. */
};

/* How many more messages MAXDEPTH allows. */
size_t room_left(const struct queue *queue);

void room_await(struct room_wait *wait, struct queue *queue, size_t messages,
                void (*called)(struct task *));
void room_wait_cancel(struct room_wait *wait);

/* Calls those for whom there is room now; or all, when the queue has changed or is going. */
void room_call(struct queue *queue, bool all);

#endif
