/* The class tx. Publishes and acknowledgements wait in the channel, and a commit makes them all in
 * one unit of work. */
#include "amqp/channel.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

void serve_tx_select(struct amqp_channel *channel, const struct method *method)
{
    (void)method;
    if (channel->confirms)
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                          "cannot switch from confirm to tx mode");
    channel->is_transactional = true;
    amqp_channel_send(channel, &(struct method){.id = METHOD_TX_SELECT_OK});
}

void transaction_keep(struct amqp_channel *channel)
{
    MQLONG limit = object_number(catalog_qmgr(channel->connection->amqp->qmgr), ATTR_MAXUMSGS);
    if (channel->uncommitted_arrivals.count >= (size_t)limit) {
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                          "the transaction has reached MAXUMSGS(%d)", limit);
        return;
    }
    *ARRAY_ADD(&channel->uncommitted_arrivals) = channel->arrival;
    channel->arrival = (struct arrival){0};
}

void transaction_discard(struct amqp_channel *channel)
{
    for (size_t i = 0; i < channel->uncommitted_arrivals.count; i++)
        arrival_free(channel->connection, &channel->uncommitted_arrivals.items[i]);
    for (size_t i = 0; i < channel->uncommitted_tags.count; i++)
        unacked_find(&channel->unacked, channel->uncommitted_tags.items[i])->state = PENDING_OPEN;
    free(channel->uncommitted_arrivals.items);
    free(channel->uncommitted_tags.items);
    channel->uncommitted_arrivals = (__typeof__(channel->uncommitted_arrivals)){0};
    channel->uncommitted_tags = (__typeof__(channel->uncommitted_tags)){0};
}

static bool check_selected(struct amqp_channel *channel)
{
    if (!channel->is_transactional)
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED, "channel is not transactional");
    return channel->is_transactional;
}

static MQLONG publish_all(struct amqp_channel *channel)
{
    MQLONG reason = MQRC_NONE;
    for (size_t i = 0; reason == MQRC_NONE && i < channel->uncommitted_arrivals.count; i++) {
        const struct arrival *arrival = &channel->uncommitted_arrivals.items[i];
        reason =
            arrival_publish(channel, arrival, span_of(arrival->body->bytes, arrival->body_bytes));
    }
    return reason;
}

void serve_tx_commit(struct amqp_channel *channel, const struct method *method)
{
    (void)method;
    if (!check_selected(channel))
        return;
    if (!amqp_succeeds(channel, publish_all(channel))) {
        session_undo_batch(channel->connection->session);
        return;
    }
    for (size_t i = 0; i < channel->uncommitted_tags.count; i++) {
        struct pending *pending =
            unacked_find(&channel->unacked, channel->uncommitted_tags.items[i]);
        settling_apply(channel, pending, pending->end);
    }
    channel->uncommitted_tags.count = 0;
    transaction_discard(channel);
    amqp_channel_send(channel, &(struct method){.id = METHOD_TX_COMMIT_OK});
}

void serve_tx_rollback(struct amqp_channel *channel, const struct method *method)
{
    (void)method;
    if (!check_selected(channel))
        return;
    transaction_discard(channel);
    amqp_channel_send(channel, &(struct method){.id = METHOD_TX_ROLLBACK_OK});
}
