#include "amqp/channel.h"

#include "base/log.h"
#include "base/text.h"
#include "message/amqp/alias.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool amqp_channel_is_open(const struct amqp_channel *channel)
{
    return !channel->is_closing && channel->connection->stage == STAGE_OPEN;
}

void amqp_channel_send(struct amqp_channel *channel, const struct method *method)
{
    if (!channel->is_closing)
        amqp_send(channel->connection, channel->number, method);
}

void amqp_answer(struct amqp_channel *channel, const struct method *request,
                 const struct method *answer)
{
    if (!request->no_wait)
        amqp_channel_send(channel, answer);
}

static void stop(struct amqp_channel *channel)
{
    amqp_end_batch(channel->connection);
    channel->is_closing = true;
    delivering_stop(channel);
    transaction_discard(channel);
    settling_requeue_all(channel);
    consuming_stop(channel);
    arrival_free(channel->connection, &channel->arrival);
}

static void on_stop(struct task *task)
{
    stop(QM_OWNER(task, struct amqp_channel, stop));
}

void amqp_channel_free(struct amqp_channel *channel)
{
    stop(channel);
    loop_cancel_deferred(&channel->stop);
    map_remove(&channel->connection->channels, MAP_KEY(channel->number));
    free(channel->unacked.items);
    free(channel);
}

void amqp_fail_channel(struct amqp_channel *channel, enum reply_code code, const char *format, ...)
{
    struct amqp_connection *connection = channel->connection;
    if (!amqp_channel_is_open(channel))
        return;
    struct fault detail;
    char text[SHORT_STRING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail.text, sizeof detail.text, format, arguments);
    va_end(arguments);
    reply_word(code, detail.text, text);
    log_info(AMQP_LOG_SUBJECT, "closed channel %u of user %s at %s: %s", channel->number,
             connection->session->client->principal.name, connection->address, text);
    publishing_confirm(connection);
    amqp_channel_send(channel,
                      &(struct method){METHOD_CHANNEL_CLOSE, .reply_code = code,
                                       .text = span_of_text(text), .culprit = connection->serving});
    channel->is_closing = true;
    loop_defer(connection->amqp->qmgr->loop, &channel->stop, on_stop);
}

bool amqp_succeeds(struct amqp_channel *channel, MQLONG reason)
{
    if (reason != MQRC_NONE)
        amqp_fail_channel(channel, reply_for_reason(reason), "%s",
                          client_cause(channel->connection->session->client));
    return reason == MQRC_NONE;
}

/* RabbitMQ drops line breaks from names. */
bool amqp_read_name(struct amqp_channel *channel, struct span name, char out[SHORT_STRING_BYTES])
{
    size_t length = 0;
    for (size_t i = 0; i < name.length; i++)
        if (name.bytes[i] != '\r' && name.bytes[i] != '\n')
            out[length++] = (char)name.bytes[i];
    out[length] = '\0';
    if (long_name_is_valid(span_of(out, length)))
        return true;
    amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                      "'%s' is no name: it must be UTF-8, with no control character", out);
    return false;
}

bool amqp_read_queue(struct amqp_channel *channel, struct span name, char out[SHORT_STRING_BYTES])
{
    if (name.length > 0)
        return amqp_read_name(channel, name, out);
    text_copy(out, SHORT_STRING_BYTES, channel->last_queue);
    if (out[0] == '\0')
        amqp_fail_channel(channel, REPLY_NOT_FOUND, "no previously declared queue");
    return out[0] != '\0';
}

static void serve_flow(struct amqp_channel *channel, const struct method *method)
{
    if (method->active)
        amqp_channel_send(channel, &(struct method){METHOD_CHANNEL_FLOW_OK, .active = true});
    else
        amqp_fail_connection(channel->connection, REPLY_NOT_IMPLEMENTED, "active=false");
}

static void ignore(struct amqp_channel *channel, const struct method *method)
{
    (void)channel, (void)method;
}

static void serve_second_open(struct amqp_channel *channel, const struct method *method)
{
    (void)method;
    amqp_fail_connection(channel->connection, REPLY_CHANNEL_ERROR, "second 'channel.open' seen");
}

static void serve_close(struct amqp_channel *channel, const struct method *method)
{
    (void)method;
    amqp_channel_send(channel, &(struct method){.id = METHOD_CHANNEL_CLOSE_OK});
    amqp_channel_free(channel);
}

/* How a method stands to the batch of publishes and acknowledgements before it. */
enum pace {
    PACE_ALONE,  /* It ends the batch, and its answer waits for every commit so far. */
    PACE_PROMPT, /* It ends the batch, and sees for itself to what it reveals. */
    PACE_IN_BATCH,
};

static const struct {
    method_handler *serve;
    enum pace pace;
} handlers[METHOD_COUNT] = {
    [METHOD_CHANNEL_OPEN] = {.serve = serve_second_open},
    [METHOD_CHANNEL_FLOW] = {.serve = serve_flow},
    [METHOD_CHANNEL_FLOW_OK] = {.serve = ignore},
    [METHOD_CHANNEL_CLOSE] = {.serve = serve_close},
    [METHOD_CHANNEL_CLOSE_OK] = {.serve = ignore},
    [METHOD_EXCHANGE_DECLARE] = {.serve = serve_exchange_declare},
    [METHOD_EXCHANGE_DELETE] = {.serve = serve_exchange_delete},
    [METHOD_EXCHANGE_BIND] = {.serve = serve_binding},
    [METHOD_EXCHANGE_UNBIND] = {.serve = serve_binding},
    [METHOD_QUEUE_DECLARE] = {.serve = serve_queue_declare},
    [METHOD_QUEUE_BIND] = {.serve = serve_binding},
    [METHOD_QUEUE_UNBIND] = {.serve = serve_binding},
    [METHOD_QUEUE_PURGE] = {.serve = serve_queue_purge},
    [METHOD_QUEUE_DELETE] = {.serve = serve_queue_delete},
    [METHOD_BASIC_QOS] = {serve_qos, PACE_PROMPT},
    [METHOD_BASIC_CONSUME] = {.serve = serve_consume},
    [METHOD_BASIC_CANCEL] = {.serve = serve_cancel_consumer},
    [METHOD_BASIC_CANCEL_OK] = {.serve = ignore},
    [METHOD_BASIC_PUBLISH] = {serve_publish, PACE_IN_BATCH},
    [METHOD_BASIC_GET] = {serve_basic_get, PACE_PROMPT},
    [METHOD_BASIC_ACK] = {serve_settlement, PACE_IN_BATCH},
    [METHOD_BASIC_NACK] = {serve_settlement, PACE_IN_BATCH},
    [METHOD_BASIC_REJECT] = {serve_settlement, PACE_IN_BATCH},
    [METHOD_BASIC_RECOVER] = {.serve = serve_recover},
    [METHOD_BASIC_RECOVER_ASYNC] = {.serve = serve_recover},
    [METHOD_CONFIRM_SELECT] = {serve_confirm_select, PACE_PROMPT},
    [METHOD_TX_SELECT] = {serve_tx_select, PACE_PROMPT},
    [METHOD_TX_COMMIT] = {.serve = serve_tx_commit},
    [METHOD_TX_ROLLBACK] = {serve_tx_rollback, PACE_PROMPT},
};

/* A close-ok may come after closes have crossed. */
static void serve_unopened(struct amqp_connection *connection, uint16_t number,
                           const struct method *method)
{
    if (method->id == METHOD_CHANNEL_CLOSE_OK)
        return;
    if (method->id != METHOD_CHANNEL_OPEN) {
        amqp_fail_connection(connection, REPLY_CHANNEL_ERROR, "expected 'channel.open'");
    } else if (number > connection->channel_max) {
        amqp_fail_connection(connection, REPLY_NOT_ALLOWED, "channel %u is past channel_max, %zu",
                             number, connection->channel_max);
    } else {
        struct amqp_channel *channel = NEW(struct amqp_channel);
        channel->connection = connection;
        channel->number = number;
        map_add(&connection->channels, MAP_KEY(number), channel);
        amqp_channel_send(channel, &(struct method){.id = METHOD_CHANNEL_OPEN_OK});
    }
}

static void serve_closing(struct amqp_channel *channel, const struct method *method)
{
    if (method->id == METHOD_CHANNEL_CLOSE)
        amqp_send(channel->connection, channel->number,
                  &(struct method){.id = METHOD_CHANNEL_CLOSE_OK});
    if (method->id == METHOD_CHANNEL_CLOSE || method->id == METHOD_CHANNEL_CLOSE_OK)
        amqp_channel_free(channel);
}

static void dispatch(struct amqp_channel *channel, const struct method *method)
{
    struct amqp_connection *connection = channel->connection;
    enum pace pace = handlers[method->id].pace;
    if (pace != PACE_IN_BATCH)
        amqp_end_batch(connection);
    handlers[method->id].serve(channel, method);
    if (pace != PACE_IN_BATCH)
        amqp_end_batch(connection);
    if (pace == PACE_ALONE)
        client_reveal_after_all(connection->session->client);
}

void amqp_channel_serve_method(struct amqp_connection *connection, uint16_t number,
                               const struct method *method)
{
    struct amqp_channel *channel = map_get(&connection->channels, MAP_KEY(number));
    if (channel == NULL)
        serve_unopened(connection, number, method);
    else if (channel->is_closing)
        serve_closing(channel, method);
    else if (channel->content_stage != CONTENT_NONE)
        amqp_fail_connection(connection, REPLY_UNEXPECTED_FRAME, "expected content, but got %s",
                             method_name(method->id));
    else if (handlers[method->id].serve == NULL)
        amqp_fail_connection(connection, REPLY_COMMAND_INVALID, "a client may not send %s here",
                             method_name(method->id));
    else
        dispatch(channel, method);
}

void amqp_channel_serve_content(struct amqp_connection *connection, const struct framing *frame)
{
    struct amqp_channel *channel = map_get(&connection->channels, MAP_KEY(frame->channel));
    bool is_header = frame->type == FRAMING_HEADER;
    if (channel == NULL)
        amqp_fail_connection(connection, REPLY_CHANNEL_ERROR, "expected 'channel.open'");
    else if (channel->is_closing)
        return;
    else if (channel->content_stage != (is_header ? CONTENT_AWAITS_HEADER : CONTENT_AWAITS_BODY))
        amqp_fail_connection(connection, REPLY_UNEXPECTED_FRAME, "a content %s came out of turn",
                             is_header ? "header" : "body");
    else if (is_header)
        publishing_take_header(channel, frame->payload);
    else
        publishing_take_body(channel, frame->payload);
}
