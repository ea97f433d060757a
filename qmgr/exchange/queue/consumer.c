#include "qmgr/exchange/queue/consumer.h"

#include "qmgr/exchange/queue/declaration.h"

static struct queue_consumer *consumer_at(const struct list_node *node)
{
    return LIST_OWNER(node, struct queue_consumer, node);
}

static bool have_ranks(const struct warden *warden)
{
    const struct list *all = &warden->consumers;
    return all->count > 1 && consumer_at(all->first)->priority != consumer_at(all->last)->priority;
}

MQLONG consumer_join(struct queue_consumer *consumer, struct session *session, const char *queue)
{
    MQLONG options = consumer->is_exclusive ? MQOO_INPUT_EXCLUSIVE : MQOO_INPUT_SHARED;
    MQLONG reason = declaration_open_input(session, queue, options, &consumer->handle);
    if (reason != MQRC_NONE)
        return reason;
    struct warden *warden = consumer->warden = warden_of(consumer->handle->queue);
    struct list_node *lower = NULL;
    for (struct list_node *node = warden->consumers.last;
         node != NULL && !warden->terms.has_single_consumer &&
         consumer_at(node)->priority < consumer->priority;
         node = node->previous)
        lower = node;
    list_insert_before(&warden->consumers, lower, &consumer->node);
    warden_touch(warden);
    return MQRC_NONE;
}

void consumer_leave(struct queue_consumer *consumer)
{
    struct warden *warden = consumer->warden;
    if (warden == NULL)
        return;
    if (warden->terms.has_single_consumer || have_ranks(warden))
        consumers_wake(warden, consumer);
    list_remove(&consumer->node);
    consumer->warden = NULL;
    warden_touch(warden);
    if (warden->consumers.count == 0 && object_number(warden->queue->object, ATTR_AUTODEL))
        warden_doom(warden);
}

bool consumer_has_turn(struct queue_consumer *consumer, bool is_ready)
{
    struct warden *warden = consumer->warden;
    bool was_ready = consumer->is_ready;
    consumer->is_ready = is_ready;
    if (warden->terms.has_single_consumer)
        return is_ready && warden->consumers.first == &consumer->node;
    if (!have_ranks(warden))
        return is_ready;
    if (is_ready != was_ready)
        consumers_wake(warden, consumer);
    LIST_EACH (other, &warden->consumers, struct queue_consumer, node)
        if (other->is_ready || other == consumer)
            return is_ready && other->priority == consumer->priority;
    return false;
}

void consumers_wake(struct warden *warden, const struct queue_consumer *except)
{
    LIST_EACH (consumer, &warden->consumers, struct queue_consumer, node)
        if (consumer != except)
            consumer->woken(consumer);
}

void consumers_cancel(struct warden *warden)
{
    while (warden->consumers.count > 0) {
        struct queue_consumer *consumer = LIST_POP(&warden->consumers, struct queue_consumer, node);
        consumer->warden = NULL;
        consumer->cancelled(consumer);
    }
}
