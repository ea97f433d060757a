/* A message on its way to the client, and basic.get. */
#include "amqp/channel.h"

#include <stdlib.h>

struct fetch {
    struct get get;
    struct amqp_channel *channel;
    struct handle *handle;
    bool needs_ack;
};

/* A content header cannot be split, so one that was published in a larger frame may not fit. */
static bool fits_frame(struct amqp_channel *channel, const struct heading *heading)
{
    enum { HEADER_FIELD_BYTES = 12 };
    size_t limit = channel->connection->frame_max;
    size_t bytes = heading_property_bytes(heading) + HEADER_FIELD_BYTES;
    if (bytes > limit)
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                          "the next message has %zu bytes of properties, and frame_max is %zu",
                          bytes, limit);
    return bytes <= limit;
}

void delivering_send(struct amqp_channel *channel, const struct get *get, struct method *method,
                     bool needs_ack, struct amqp_consumer *consumer)
{
    struct amqp_connection *connection = channel->connection;
    struct rendition rendition;
    if (!lease_render(get->handle->queue, get->delivery.message, &rendition))
        amqp_fail_connection(connection, REPLY_INTERNAL_ERROR, "out of memory");
    bool is_sent = amqp_channel_is_open(channel) && fits_frame(channel, &rendition.heading);
    method->delivery_tag = ++channel->last_delivery_tag;
    method->redelivered = lease_is_repeat(get);
    method->exchange = rendition.heading.exchange;
    method->routing_key = rendition.heading.routing_key;
    if (is_sent) {
        amqp_channel_send(channel, method);
        framing_write_content(duct_output(&connection->duct), channel->number, &rendition.heading,
                              rendition.body, connection->frame_max);
    }
    rendition_free(&rendition);
    struct pending pending = {method->delivery_tag, lease_begin(get), .consumer = consumer};
    if (needs_ack)
        unacked_add(&channel->unacked, pending);
    else
        lease_end(connection->session, &pending.lease,
                  is_sent ? LEASE_ACKNOWLEDGED : LEASE_REQUEUED);
    connection->reveals_batch |= !needs_ack;
}

static void end_fetch(struct fetch *fetch)
{
    get_cancel(&fetch->get);
    delivery_free(&fetch->get.delivery);
    handle_free(fetch->handle);
    fetch->channel->fetch = NULL;
    free(fetch);
}

static void answer_fetch(struct fetch *fetch)
{
    struct amqp_channel *channel = fetch->channel;
    if (fetch->get.reason == MQRC_NO_MSG_AVAILABLE)
        amqp_channel_send(channel, &(struct method){.id = METHOD_BASIC_GET_EMPTY});
    else if (amqp_succeeds(channel, fetch->get.reason))
        delivering_send(channel, &fetch->get,
                        &(struct method){METHOD_BASIC_GET_OK,
                                         .message_count = fetch->handle->queue->available - 1},
                        fetch->needs_ack, NULL);
    end_fetch(fetch);
}

static void on_fetched(struct get *get)
{
    struct fetch *fetch = QM_OWNER(get, struct fetch, get);
    struct amqp_connection *connection = fetch->channel->connection;
    answer_fetch(fetch);
    amqp_end_batch(connection);
    amqp_resume(connection);
}

void serve_basic_get(struct amqp_channel *channel, const struct method *method)
{
    char queue[SHORT_STRING_BYTES];
    struct handle *handle = NULL;
    if (!amqp_read_queue(channel, method->queue, queue) ||
        !amqp_succeeds(channel, declaration_open_input(channel->connection->session, queue,
                                                       MQOO_INPUT_SHARED, &handle)))
        return;
    struct fetch *fetch = channel->fetch = NEW(struct fetch);
    fetch->channel = channel;
    fetch->handle = handle;
    fetch->needs_ack = !method->no_ack;
    if (lease_seek(&fetch->get, handle, false, on_fetched))
        answer_fetch(fetch);
    else
        channel->connection->hold = HOLD_AFTER_FRAME;
}

void delivering_stop(struct amqp_channel *channel)
{
    if (channel->fetch == NULL)
        return;
    end_fetch(channel->fetch);
    amqp_resume(channel->connection);
}
