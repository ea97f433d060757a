/* Takes a connection's frames apart, and gives each to whoever serves it. */
#include "amqp/channel.h"
#include "base/log.h"

#include <string.h>

/* A client that reads no answers is served no further. */
#define MAX_ANSWERED_BYTES (8 * MIB)

static void serve_protocol_header(struct amqp_connection *connection)
{
    struct span input = duct_input(&connection->duct);
    if (input.length < AMQP_PROTOCOL_HEADER_BYTES)
        return;
    duct_consume(&connection->duct, AMQP_PROTOCOL_HEADER_BYTES);
    if (memcmp(input.bytes, AMQP_PROTOCOL_HEADER, AMQP_PROTOCOL_HEADER_BYTES) == 0) {
        amqp_greet(connection);
        return;
    }
    log_warning(AMQP_LOG_SUBJECT, "closed the connection of %s: it does not speak AMQP 0-9-1%s",
                connection->address, input.bytes[0] == 0x16 ? "; TLS is served at tls_listen" : "");
    write_bytes(&duct_output(&connection->duct)->own, AMQP_PROTOCOL_HEADER,
                AMQP_PROTOCOL_HEADER_BYTES);
    amqp_hang_up(connection);
}

/* The client ends the socket, and may first say close again from each of its threads. */
static void serve_close(struct amqp_connection *connection)
{
    amqp_end_batch(connection);
    framing_write_method(duct_output(&connection->duct), 0,
                         &(struct method){.id = METHOD_CONNECTION_CLOSE_OK});
    amqp_retire(connection);
}

/* The login stays what it was, as RabbitMQ's does for a user with a password. */
static void serve_connection_method(struct amqp_connection *connection, const struct method *method)
{
    if (method->id == METHOD_CONNECTION_CLOSE)
        serve_close(connection);
    else if (connection->stage == STAGE_CLOSING && method->id == METHOD_CONNECTION_CLOSE_OK)
        amqp_hang_up(connection);
    else if (connection->stage < STAGE_OPEN)
        amqp_serve_handshake(connection, method);
    else if (method->id == METHOD_CONNECTION_UPDATE_SECRET)
        amqp_send(connection, 0, &(struct method){.id = METHOD_CONNECTION_UPDATE_SECRET_OK});
    else
        amqp_fail_connection(connection, REPLY_COMMAND_INVALID, "%s is not expected on channel 0",
                             method_name(method->id));
}

static void serve_method(struct amqp_connection *connection, const struct framing *frame)
{
    struct method method;
    qm_status status = method_decode(frame->payload, &method);
    connection->serving = status == QM_OK ? method_number(method.id) : 0;
    if (status == QM_NOT_FOUND)
        amqp_fail_connection(connection, REPLY_COMMAND_INVALID, "there is no method %u.%u",
                             (unsigned)big_endian_value(span_of(frame->payload.bytes, 2)),
                             (unsigned)big_endian_value(span_of(frame->payload.bytes + 2, 2)));
    else if (status != QM_OK)
        amqp_fail_connection(connection, REPLY_FRAME_ERROR, "cannot decode %s",
                             method.id == METHOD_COUNT ? "a method" : method_name(method.id));
    else if (frame->channel == 0)
        serve_connection_method(connection, &method);
    else if (connection->stage == STAGE_OPEN)
        amqp_channel_serve_method(connection, frame->channel, &method);
    else
        amqp_fail_connection(connection, REPLY_CHANNEL_ERROR, "the connection is not open yet");
}

static void serve_frame(struct amqp_connection *connection, const struct framing *frame)
{
    bool is_content = frame->type == FRAMING_HEADER || frame->type == FRAMING_BODY;
    connection->serving = is_content ? method_number(METHOD_BASIC_PUBLISH) : 0;
    if (frame->type == FRAMING_METHOD)
        serve_method(connection, frame);
    else if (is_content && connection->stage == STAGE_OPEN && frame->channel != 0)
        amqp_channel_serve_content(connection, frame);
    else if (frame->type != FRAMING_HEARTBEAT || frame->channel != 0)
        amqp_fail_connection(connection, is_content ? REPLY_UNEXPECTED_FRAME : REPLY_FRAME_ERROR,
                             "a frame of type %u is not expected on channel %u", frame->type,
                             frame->channel);
    connection->serving = 0;
}

/* Like RabbitMQ, it forgives a client that leaves the framing out of frame_max. */
static bool next_frame(struct amqp_connection *connection, struct framing *frame)
{
    qm_status status = framing_read(duct_input(&connection->duct), connection->frame_max, frame);
    if (status == QM_OK || status == QM_NOT_FOUND)
        return status == QM_OK;
    if (status == QM_TOO_BIG)
        amqp_fail_connection(connection, REPLY_FRAME_ERROR, "a frame is longer than %zu bytes",
                             connection->frame_max);
    else
        amqp_fail_connection(connection, REPLY_FRAME_ERROR, "a frame lacks its end mark");
    amqp_hang_up(connection);
    return false;
}

static bool may_serve(struct amqp_connection *connection, size_t answered_bytes)
{
    if (connection->stage == STAGE_AWAITS_HEADER || connection->stage == STAGE_CLOSED ||
        connection->hold != HOLD_NONE)
        return false;
    if (answered_bytes < MAX_ANSWERED_BYTES || !duct_is_full(&connection->duct))
        return true;
    connection->hold = HOLD_AFTER_FRAME;
    connection->awaits_room = true;
    return false;
}

void amqp_serve_input(struct amqp_connection *connection)
{
    struct duct *duct = &connection->duct;
    if (connection->stage == STAGE_AWAITS_HEADER)
        serve_protocol_header(connection);
    size_t before = duct_unsent_bytes(duct);
    size_t answered_bytes = QM_MIN(connection->answered_bytes, before);
    for (struct framing frame;
         may_serve(connection, answered_bytes + duct_unsent_bytes(duct) - before) &&
         next_frame(connection, &frame);) {
        serve_frame(connection, &frame);
        if (connection->hold != HOLD_FRAME_AGAIN)
            duct_consume(duct, frame.payload.length + AMQP_FRAMING_BYTES);
    }
    amqp_end_batch(connection);
    connection->answered_bytes = answered_bytes + duct_unsent_bytes(duct) - before;
    duct_pause(duct, connection->hold != HOLD_NONE && connection->stage != STAGE_CLOSED);
}
