#include "qmgr/queue/room.h"

#include "qmgr/object/object.h"

size_t room_left(const struct queue *queue)
{
    size_t limit = (size_t)object_number(queue->object, ATTR_MAXDEPTH);
    return limit - QM_MIN(queue->depth, limit);
}

void room_await(struct room_wait *wait, struct queue *queue, size_t messages,
                void (*called)(struct task *))
{
    room_wait_cancel(wait);
    *wait = (struct room_wait){.task.run = called, .queue = queue, .messages = messages};
    list_append(&queue->room_waits, &wait->task.node);
}

/* Those behind it may need less. */
void room_wait_cancel(struct room_wait *wait)
{
    if (wait->queue != NULL)
        queue_stir(wait->queue, STIR_ROOM);
    wait->queue = NULL;
    loop_cancel_deferred(&wait->task);
}

/* Those who are called may not use the room, so the rest get another look after them. */
void room_call(struct queue *queue, bool all)
{
    size_t waiting = queue->room_waits.count;
    size_t left = all ? SIZE_MAX : room_left(queue);
    LIST_EACH (wait, &queue->room_waits, struct room_wait, task.node) {
        if (wait->messages > left)
            break;
        left -= wait->messages;
        list_remove(&wait->task.node);
        wait->queue = NULL;
        loop_defer(queue->qmgr->loop, &wait->task, wait->task.run);
    }
    if (queue->room_waits.count > 0 && queue->room_waits.count < waiting)
        queue_stir(queue, STIR_ROOM);
}
