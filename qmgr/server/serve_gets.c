/* The requests that get, and those about what was read ahead. */
#include "base/clock.h"
#include "qmgr/client/get/holding.h"
#include "qmgr/client/get/inspection.h"
#include "qmgr/server/connection.h"

#include <stdlib.h>
#include <string.h>

enum { QUICK_TURN_US = 100 };

static void encode_delivery(const struct delivery *delivery, size_t buffer_bytes, struct rope *out)
{
    const struct presentation *presented = &delivery->presented;
    struct mqi_got got = {.data_length =
                              (MQLONG)QM_MIN(delivery_length(delivery), (size_t)INT32_MAX)};
    got.property_form = (MQLONG)delivery->form;
    memcpy(got.token, delivery->token, sizeof got.token);
    layout_encode(&mqi_got_layout, &got, &out->own);
    descriptor_encode(&presented->descriptor, &out->own);
    write_span(&out->own, presented->properties);

    size_t length = QM_MIN(presented->front.length + presented->body.length, buffer_bytes);
    size_t front_bytes = QM_MIN(presented->front.length, length);
    write_number(&out->own, length);
    write_bytes(&out->own, presented->front.bytes, front_bytes);
    rope_add(out, (struct slice){delivery->message->body.blob,
                                 span_of(presented->body.bytes, length - front_bytes)});
}

static size_t window_of(const struct handle *handle, size_t asked_count)
{
    return QM_MIN(asked_count, (size_t)object_number(handle->queue->object, ATTR_PREFETCH));
}

/* Adds messages to the reply that has been begun, until the handle holds `window` of them. */
static void read_ahead(struct connection *connection, struct handle *handle,
                       struct get_request request, size_t window)
{
    struct rope *out = link_output(connection->link);
    size_t buffer_bytes = request.buffer_bytes;
    size_t end = connection->reply.rope_offset + MQI_READ_AHEAD_BYTES;
    if (window > 0 && turn_limiting_channel(handle->client) != NULL)
        return; /* Each message must wait for its turn. */
    while (holdings_count(&handle->reserved) < window && rope_length(out) < end) {
        struct delivery delivery = {0};
        request.buffer_bytes = QM_MIN(buffer_bytes, end - rope_length(out));
        if (!delivery_reserve(handle, &request, &delivery))
            return;
        encode_delivery(&delivery, request.buffer_bytes, out);
        delivery_free(&delivery);
    }
}

/* A durable message stays on its queue until the reply is known to have arrived. */
static bool hold_for_confirmation(struct client *client, struct writer *reply)
{
    bool is_held = unit_is_journalled(client->instant);
    if (!is_held)
        client_commit_call(client);
    write_u8(reply, is_held);
    return is_held;
}

static void reply_to_get(struct get *get)
{
    struct pending_get *pending = QM_OWNER(get, struct pending_get, get);
    struct connection *connection = pending->connection;
    connection_cancel_gets(connection);
    struct rope *out = connection_begin_reply(connection, get->reason);
    write_number(&out->own, (uint64_t)(pending - connection->gets.items));
    bool awaits_confirmation =
        connection->session != NULL && hold_for_confirmation(connection->client, &out->own);
    if (get->delivery.message != NULL)
        encode_delivery(&get->delivery, get->request.buffer_bytes, out);
    if (get->delivery.message != NULL && get->reason == MQRC_NONE && !awaits_confirmation)
        read_ahead(connection, get->handle, get->request,
                   window_of(get->handle, pending->read_ahead));
    connection_send_reply(connection);
    delivery_free(&get->delivery);
}

/* When waiting gets are answered in quick succession, programs are in conversation. Polling for the
 * next turn saves waking the core, which is a quarter of a round trip. */
static void on_wait_over(struct get *get)
{
    struct server *server = QM_OWNER(get, struct pending_get, get)->connection->server;
    int64_t now_us = clock_steady_us();
    if (now_us - server->wait_ended_us < QUICK_TURN_US)
        loop_expect(server->qmgr->loop, QUICK_TURN_US);
    server->wait_ended_us = now_us;
    reply_to_get(get);
}

static struct get_request request_of(const struct connection *connection,
                                     const struct mqi_get *asked)
{
    size_t limit = connection->admission == NULL ? MESSAGE_MAX_BYTES + MIB
                                                 : (size_t)connection->admission->max_message_bytes;
    struct get_request request = {
        .options = asked->options,
        .wait_ms = asked->wait_ms,
        .buffer_bytes = QM_MIN((size_t)asked->buffer_bytes, limit),
        .match = {.options = asked->match_options,
                  .sequence = asked->sequence,
                  .offset = asked->offset},
        .descriptor_version = asked->descriptor_version,
        .has_message_handle = asked->has_message_handle,
    };
    /* The program agreed to lose what its buffer cannot hold, not what the channel cannot carry. */
    if (request.buffer_bytes < (size_t)asked->buffer_bytes)
        request.options &= ~MQGMO_ACCEPT_TRUNCATED_MSG;
    memcpy(request.match.message_id, asked->message_id, sizeof asked->message_id);
    memcpy(request.match.correlation_id, asked->correlation_id, sizeof asked->correlation_id);
    memcpy(request.match.group_id, asked->group_id, sizeof asked->group_id);
    memcpy(request.match.token, asked->token, sizeof asked->token);
    return request;
}

/* Returns whether it has finished, and so answered the request. */
static bool start_get(struct connection *connection, const struct mqi_get *asked)
{
    struct pending_get *pending = &connection->gets.items[connection->gets.count++];
    *pending =
        (struct pending_get){.connection = connection, .read_ahead = (size_t)asked->read_ahead};
    struct get_request request = request_of(connection, asked);
    struct handle *handle = NULL;
    pending->get.reason = handle_find(connection->client, asked->handle, &handle);
    if (pending->get.reason == MQRC_NONE &&
        !get_start(&pending->get, handle, &request, on_wait_over))
        return false;
    reply_to_get(&pending->get);
    return true;
}

bool serve_get(struct connection *connection, struct request *request)
{
    struct mqi_get asked;
    size_t count = read_number_up_to(&request->in, MQI_MAX_GETS);
    if (count == 0)
        return false;
    if (!connection_has_turn(connection, NULL))
        return true;
    if (count >
        connection->gets.capacity) { /* Parked gets must not move, so the room is made first. */
        free(connection->gets.items);
        connection->gets.items = memory_zeroed(count * sizeof(struct pending_get));
        connection->gets.capacity = count;
    }
    for (size_t i = 0; i < count; i++) {
        layout_decode(&mqi_get_layout, &request->in, &asked);
        if (request->in.failed || asked.buffer_bytes < 0 ||
            (i + 1 == count && request->in.left > 0))
            return false;
        if (start_get(connection, &asked))
            break;
    }
    return true;
}

/* Whatever a get would be refused for, the program is left to find out by asking. */
void connection_top_up(struct connection *connection, const struct mqi_get *asked)
{
    struct handle *handle = NULL;
    struct get_request request = request_of(connection, asked);
    if (handle_find(connection->client, asked->handle, &handle) != MQRC_NONE ||
        holdings_count(&handle->reserved) == 0 || request.options != handle->reserved_options ||
        get_check_allowed(handle, request.options) != MQRC_NONE)
        return;
    size_t window = window_of(handle, (size_t)asked->read_ahead);
    if (holdings_count(&handle->reserved) > window - window / 2)
        return;
    appender_flush(connection->server->qmgr->appender); /* The disk works meanwhile. */
    read_ahead(connection, handle, request, window);
}

bool serve_cancel(struct connection *connection, struct request *request)
{
    if (connection->gets.count > 0) {
        connection->gets.items[0].get.reason = MQI_CANCELLED;
        reply_to_get(&connection->gets.items[0].get);
    }
    return read_finished(&request->in);
}

static struct handle *read_handle(struct connection *connection, struct request *request)
{
    struct handle *handle = NULL;
    MQHOBJ number = read_signed(&request->in);
    return read_finished(&request->in) &&
                   handle_find(connection->client, number, &handle) == MQRC_NONE
               ? handle
               : NULL;
}

bool serve_settle(struct connection *connection, struct request *request)
{
    struct fault cause;
    MQHOBJ number = read_signed(&request->in);
    enum mqi_verdict verdict = read_u8(&request->in);
    READ_TEXT(&request->in, cause.text);
    struct handle *handle = NULL;
    if (!read_finished(&request->in) || verdict > MQI_REJECT ||
        handle_find(connection->client, number, &handle) != MQRC_NONE)
        return false;
    if (handle->inspection == NULL) {
        connection_reply(connection, client_refuse(connection->client, MQRC_Q_DELETED,
                                                   "the queue has been deleted"));
        return true;
    }
    bool is_passed_over = false;
    MQLONG reason = verdict == MQI_REJECT  ? inspection_reject(handle, cause.text, &is_passed_over)
                    : verdict == MQI_LEAVE ? inspection_leave(handle)
                                           : inspection_accept(handle);
    write_u8(&connection_begin_reply(connection, reason)->own, is_passed_over);
    connection_end_reply(connection);
    return true;
}

bool serve_take(struct connection *connection, struct request *request)
{
    struct handle *handle = read_handle(connection, request);
    if (handle != NULL)
        delivery_take_reserved(handle);
    return handle != NULL;
}

bool serve_slate(struct connection *connection, struct request *request)
{
    return read_finished(&request->in) && connection->admission == NULL &&
           connection->slate.page == NULL && link_unsent_bytes(connection->link) == 0 &&
           slate_give(&connection->slate, link_stream(connection->link)->socket);
}

/* Counted, so that a program which goes on writing cannot keep the core here. */
void connection_read_slate(struct connection *connection)
{
    struct handle *handle = NULL;
    MQHOBJ number;
    for (int count = 0; count < SLATE_NOTES && slate_read(&connection->slate, &number); count++)
        if (handle_find(connection->client, number, &handle) == MQRC_NONE)
            delivery_take_reserved(handle);
}

bool serve_release(struct connection *connection, struct request *request)
{
    struct handle *handle = read_handle(connection, request);
    if (handle != NULL)
        holdings_release(&handle->reserved);
    return handle != NULL;
}
