/* What becomes of a delivery: ack, nack, reject and recover. */
#include "amqp/channel.h"

#include <inttypes.h>

void settling_apply(struct amqp_channel *channel, struct pending *pending, enum lease_end end)
{
    lease_end(channel->connection->session, &pending->lease, end);
    if (pending->consumer != NULL)
        consuming_note_settled(channel, pending->consumer);
    unacked_remove(&channel->unacked, pending);
}

static void settle(struct amqp_channel *channel, struct pending *pending, enum lease_end end)
{
    if (pending->state != PENDING_OPEN)
        return;
    if (!channel->is_transactional) {
        settling_apply(channel, pending, end);
        return;
    }
    pending->state = PENDING_UNCOMMITTED;
    pending->end = end;
    *ARRAY_ADD(&channel->uncommitted_tags) = pending->tag;
}

void serve_settlement(struct amqp_channel *channel, const struct method *method)
{
    struct unacked *unacked = &channel->unacked;
    enum lease_end end = method->requeue ? LEASE_REQUEUED : LEASE_REJECTED;
    end = method->id == METHOD_BASIC_ACK ? LEASE_ACKNOWLEDGED : end;
    bool is_for_all = method->multiple && method->delivery_tag == 0;
    struct pending *last = unacked_find(unacked, method->delivery_tag);
    if (!is_for_all && (last == NULL || last->state != PENDING_OPEN)) {
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED, "unknown delivery tag %" PRIu64,
                          method->delivery_tag);
        return;
    }
    size_t stop = is_for_all ? unacked->count : (size_t)(last - unacked->items) + 1;
    for (size_t i = method->multiple ? unacked->first : stop - 1; i < stop; i++)
        settle(channel, &unacked->items[i], end);
}

void settling_requeue_all(struct amqp_channel *channel)
{
    struct unacked *unacked = &channel->unacked;
    for (size_t i = unacked->first; i < unacked->count; i++)
        if (unacked->items[i].state == PENDING_OPEN)
            settling_apply(channel, &unacked->items[i], LEASE_REQUEUED);
}

void serve_recover(struct amqp_channel *channel, const struct method *method)
{
    if (!method->requeue) {
        amqp_fail_connection(channel->connection, REPLY_NOT_IMPLEMENTED, "requeue=false");
        return;
    }
    settling_requeue_all(channel);
    if (method->id == METHOD_BASIC_RECOVER)
        amqp_channel_send(channel, &(struct method){.id = METHOD_BASIC_RECOVER_OK});
}
