#include "qmgr/client/turn.h"

#include "base/clock.h"
#include "qmgr/object/catalog.h"

enum { POLL_INTERVAL_MS = 5, POLL_PATIENCE_MS = 10000 };

struct object *turn_limiting_channel(const struct client *client)
{
    struct object *channel = client->channel[0] == '\0'
                                 ? NULL
                                 : catalog_find(client->qmgr, FAMILY_CHANNEL, client->channel);
    return channel != NULL && object_number(channel, ATTR_MAXRATE) > 0 ? channel : NULL;
}

static void call(struct turn *turn)
{
    timer_cancel(&turn->timer);
    room_wait_cancel(&turn->room);
    turn->called(turn);
}

static void on_timer(struct timer *timer)
{
    call(QM_OWNER(timer, struct turn, timer));
}

static void on_room(struct task *task)
{
    call(QM_OWNER(task, struct turn, room.task));
}

static int64_t pay(struct client *client, struct queue *queue)
{
    struct object *channel = turn_limiting_channel(client);
    int64_t channel_wait_ms = channel == NULL ? 0 : object_take_token(channel);
    int64_t queue_wait_ms = queue == NULL ? 0 : object_take_token(queue->object);
    return QM_MAX(channel_wait_ms, queue_wait_ms);
}

/* A newcomer goes behind those who wait already, or a fast producer would take all the room. */
static int64_t time_left_for_room(struct turn *turn, const struct queue *queue)
{
    MQLONG patience_ms = queue == NULL ? 0 : object_number(queue->object, ATTR_PUTWAIT);
    bool is_new = turn->deadline_ms == 0;
    if (patience_ms == 0 || queue->qmgr->is_quiescing ||
        object_number(queue->object, ATTR_PUT) == MQQA_PUT_INHIBITED ||
        (room_left(queue) > 0 && !(is_new && queue->room_waits.count > 0)))
        return 0;
    int64_t now_ms = clock_steady_ms();
    if (is_new)
        turn->deadline_ms = now_ms + patience_ms + 1; /* The clock rounds down. */
    return turn->deadline_ms - now_ms;
}

bool turn_has_come(struct turn *turn, struct client *client, struct queue *queue,
                   void (*called)(struct turn *))
{
    int64_t wait_ms = turn->has_paid ? 0 : pay(client, queue);
    if (wait_ms == 0 && (wait_ms = time_left_for_room(turn, queue)) > 0)
        room_await(&turn->room, queue, 1, on_room);
    if (wait_ms <= 0) {
        *turn = (struct turn){0};
        return true;
    }
    turn->has_paid = true;
    turn->called = called;
    timer_set(&turn->timer, client->qmgr->loop, wait_ms, on_timer);
    return false;
}

bool turn_keeps_pace(struct turn *turn, struct queue *queue, size_t message_bytes,
                     void (*called)(struct turn *))
{
    if (queue == NULL || (queue->input_handles == 0 && queue->pace.paused_at_ms == 0) ||
        pace_is_kept(&queue->pace, queue->available, message_bytes))
        return true;
    struct pace_facts facts = {queue->available, message_bytes,
                               clock_wall_ms() - queue->last_get_ms, clock_steady_ms()};
    size_t excess = pace_judge(&queue->pace, &facts);
    if (excess == 0)
        return true;
    room_await(&turn->room, queue, room_left(queue) + excess, on_room);
    turn->called = called;
    timer_set(&turn->timer, queue->qmgr->loop, PACE_SLICE_MS, on_timer);
    return false;
}

bool turn_can_poll(const struct turn *turn)
{
    return turn->deadline_ms == 0 || clock_steady_ms() < turn->deadline_ms;
}

void turn_poll(struct turn *turn, struct loop *loop, void (*called)(struct turn *))
{
    if (turn->deadline_ms == 0)
        turn->deadline_ms = clock_steady_ms() + POLL_PATIENCE_MS;
    turn->called = called;
    timer_set(&turn->timer, loop, POLL_INTERVAL_MS, on_timer);
}

bool turn_is_awaited(const struct turn *turn)
{
    return turn->timer.event != NULL;
}

void turn_cancel(struct turn *turn)
{
    timer_cancel(&turn->timer);
    room_wait_cancel(&turn->room);
    *turn = (struct turn){0};
}
