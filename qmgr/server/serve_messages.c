/* The requests that move messages. */
#include "base/clock.h"
#include "base/text.h"
#include "message/reason.h"
#include "message/transmission.h"
#include "qmgr/client/put.h"
#include "qmgr/server/serve_objects.h"

struct put_request {
    struct mqi_put fixed;
    MQMD descriptor;
    struct span body;
    struct blob *home;
};

static bool decode_put(struct request *request, struct put_request *put)
{
    layout_decode(&mqi_put_layout, &request->in, &put->fixed);
    descriptor_decode(&request->in, &put->descriptor);
    put->body = read_rest(&request->in);
    put->home = request->home;
    return !request->in.failed;
}

static void put_and_reply(struct connection *connection, struct handle *handle,
                          const struct put_request *put)
{
    struct message *message = message_new(&put->descriptor, put->body, put->home);
    if (message == NULL) {
        connection_reply(connection, client_refuse(connection->client, MQRC_STORAGE_NOT_AVAILABLE,
                                                   "the queue manager is out of memory"));
        return;
    }
    MQLONG reason = put_message(handle, put->fixed.options, message);
    struct rope *out = connection_begin_reply(connection, reason);
    if (reason_completion(reason) != MQCC_FAILED) {
        struct mqi_names names = resolved_names(handle, put->fixed.options & MQPMO_RESOLVE_LOCAL_Q);
        layout_encode(&mqi_receipt_layout, &message->descriptor, &out->own);
        layout_encode(&mqi_names_layout, &names, &out->own);
    }
    connection_end_reply(connection);
    message_release(message);
}

bool serve_put(struct connection *connection, struct request *request)
{
    struct put_request put;
    if (!decode_put(request, &put))
        return false;
    struct handle *handle = NULL;
    MQLONG reason = handle_find(connection->client, put.fixed.handle, &handle);
    if (reason == MQRC_NONE)
        put_and_reply(connection, handle, &put);
    else
        connection_reply(connection, reason);
    return true;
}

bool serve_put1(struct connection *connection, struct request *request)
{
    struct mqi_open asked;
    struct put_request put;
    layout_decode(&mqi_open_layout, &request->in, &asked);
    if (!decode_put(request, &put))
        return false;
    asked.options = put_open_options(put.fixed.options);
    struct handle *handle = NULL;
    MQLONG reason = open_as_asked(connection->client, &asked, &handle);
    if (reason == MQRC_NONE)
        put_and_reply(connection, handle, &put);
    else
        connection_reply(connection, reason);
    handle_free(handle);
    return true;
}

static void encode_delivery(const struct get *get, struct rope *out)
{
    const struct message *message = get->message;
    MQMD descriptor = message->descriptor;
    descriptor.BackoutCount = (MQLONG)get->backout_count;
    if (message->expires_at_ms != 0)
        descriptor.Expiry = message_expiry_left(message, clock_wall_ms());
    MQXQH header;
    size_t header_bytes = 0;
    if (message->route != NULL) {
        transmission_wrap(message->route, &descriptor, &header);
        header_bytes = QM_MIN(sizeof header, get->request.buffer_bytes);
    }
    struct mqi_got got = {.data_length = (MQLONG)transmission_length(message)};
    TEXT_TO_FIELD(got.queue, get->handle->queue->object->name);
    layout_encode(&mqi_got_layout, &got, &out->own);
    descriptor_encode(&descriptor, &out->own);
    write_bytes(&out->own, &header, header_bytes);
    struct slice body = message->body;
    body.span.length = QM_MIN(body.span.length, get->request.buffer_bytes - header_bytes);
    rope_add(out, body);
}

static void reply_to_get(struct get *get)
{
    struct connection *connection = QM_OWNER(get, struct connection, get);
    struct rope *out = connection_begin_reply(connection, get->reason);
    if (get->message != NULL)
        encode_delivery(get, out);
    connection_end_reply(connection);
    message_release(get->message);
}

bool serve_get(struct connection *connection, struct request *request)
{
    struct mqi_get asked;
    MQMD descriptor;
    layout_decode(&mqi_get_layout, &request->in, &asked);
    descriptor_decode(&request->in, &descriptor);
    if (!read_finished(&request->in) || asked.buffer_bytes < 0)
        return false;
    struct get_request wanted = {.options = asked.options,
                                 .wait_ms = asked.wait_ms,
                                 .buffer_bytes = (size_t)asked.buffer_bytes,
                                 .match = match_from(&descriptor, asked.match_options)};
    struct handle *handle = NULL;
    MQLONG reason = handle_find(connection->client, asked.handle, &handle);
    if (reason != MQRC_NONE)
        connection_reply(connection, reason);
    else if (get_start(&connection->get, handle, &wanted, reply_to_get))
        reply_to_get(&connection->get);
    return true;
}

bool serve_commit(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    client_commit(connection->client);
    connection_reply(connection, MQRC_NONE);
    return true;
}

bool serve_back_out(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    client_back_out(connection->client);
    connection_reply(connection, MQRC_NONE);
    return true;
}
