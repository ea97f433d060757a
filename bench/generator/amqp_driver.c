/* AMQP 0-9-1 through librabbitmq: publisher confirms in a sliding window, and one basic.ack for a
 * batch. Durable workloads use quorum queues, and the others classic ones. */
#include "bench/generator/peers.h"

#include <amqp.h>
#include <amqp_tcp_socket.h>
#include <sys/time.h>

enum { CHANNEL = 1 };

struct amqp_endpoint {
    struct endpoint base;
    amqp_connection_state_t connection;
    bool is_logged_in;
    uint64_t published, confirmed;  /* The latest tag, and the latest with no gap before it. */
    bool is_confirmed[LOAD_WINDOW]; /* For the tags between them. */
    amqp_envelope_t envelope;
    bool has_envelope;
    uint64_t delivered;
};

static struct amqp_endpoint *own(struct endpoint *endpoint)
{
    return QM_OWNER(endpoint, struct amqp_endpoint, base);
}

static bool check(struct endpoint *endpoint, const char *action, int status)
{
    return status == AMQP_STATUS_OK ||
           endpoint_fail(endpoint, "cannot %s: %s", action, amqp_error_string2(status));
}

static bool refuse_method(struct endpoint *endpoint, const char *action, amqp_method_t method)
{
    amqp_bytes_t cause = amqp_cstring_bytes("it was not expected");
    if (method.id == AMQP_CHANNEL_CLOSE_METHOD)
        cause = ((amqp_channel_close_t *)method.decoded)->reply_text;
    if (method.id == AMQP_CONNECTION_CLOSE_METHOD)
        cause = ((amqp_connection_close_t *)method.decoded)->reply_text;
    return endpoint_fail(endpoint, "cannot %s: %s came: %.*s", action, amqp_method_name(method.id),
                         (int)cause.len, (const char *)cause.bytes);
}

static bool check_reply(struct endpoint *endpoint, const char *action, amqp_rpc_reply_t reply)
{
    if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION)
        return refuse_method(endpoint, action, reply.reply);
    return reply.reply_type == AMQP_RESPONSE_NORMAL || check(endpoint, action, reply.library_error);
}

static bool check_call(struct endpoint *endpoint, const char *action)
{
    return check_reply(endpoint, action, amqp_get_rpc_reply(own(endpoint)->connection));
}

static bool log_in(struct endpoint *endpoint)
{
    struct amqp_endpoint *amqp = own(endpoint);
    amqp->connection = amqp_new_connection();
    amqp_socket_t *socket = amqp->connection == NULL ? NULL : amqp_tcp_socket_new(amqp->connection);
    if (socket == NULL)
        return check(endpoint, "connect", AMQP_STATUS_NO_MEMORY);
    amqp_set_rpc_timeout(amqp->connection, &(struct timeval){.tv_sec = LOAD_STALL_SECONDS});
    amqp->is_logged_in =
        check(endpoint, "connect", amqp_socket_open(socket, PEER_HOST, peer_port(endpoint))) &&
        check_reply(endpoint, "log in",
                    amqp_login(amqp->connection, "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0,
                               AMQP_SASL_METHOD_PLAIN, "guest", "guest"));
    if (!amqp->is_logged_in)
        return false;
    amqp_channel_open(amqp->connection, CHANNEL);
    return check_call(endpoint, "open a channel");
}

static bool declare(struct endpoint *endpoint, const char *queue)
{
    bool is_durable = endpoint->terms.is_durable;
    amqp_table_entry_t type = {
        amqp_cstring_bytes("x-queue-type"),
        {.kind = AMQP_FIELD_KIND_UTF8, .value.bytes = amqp_cstring_bytes("quorum")}};
    amqp_queue_declare(own(endpoint)->connection, CHANNEL, amqp_cstring_bytes(queue), false,
                       is_durable, false, false, (amqp_table_t){is_durable ? 1 : 0, &type});
    return check_call(endpoint, "declare the queue");
}

static bool ask_for_confirms(struct endpoint *endpoint)
{
    amqp_confirm_select(own(endpoint)->connection, CHANNEL);
    return check_call(endpoint, "ask for confirms");
}

static bool subscribe(struct endpoint *endpoint)
{
    amqp_connection_state_t connection = own(endpoint)->connection;
    unsigned batch = endpoint->terms.batch;
    amqp_basic_qos(connection, CHANNEL, 0, batch > 1 ? LOAD_WINDOW : batch, false);
    if (!check_call(endpoint, "set the prefetch"))
        return false;
    amqp_basic_consume(connection, CHANNEL, amqp_cstring_bytes(endpoint->terms.get_queue),
                       amqp_empty_bytes, false, batch == 0, false, amqp_empty_table);
    return check_call(endpoint, "consume");
}

static bool open_endpoint(struct endpoint *endpoint)
{
    const struct endpoint_terms *terms = &endpoint->terms;
    return log_in(endpoint) && (terms->put_queue == NULL || declare(endpoint, terms->put_queue)) &&
           (terms->window == 0 || ask_for_confirms(endpoint)) &&
           (terms->get_queue == NULL ||
            (declare(endpoint, terms->get_queue) && subscribe(endpoint)));
}

static void note_confirm(struct amqp_endpoint *amqp, const amqp_basic_ack_t *ack)
{
    for (uint64_t tag = ack->multiple ? amqp->confirmed + 1 : ack->delivery_tag;
         tag <= ack->delivery_tag; tag++)
        amqp->is_confirmed[tag % LOAD_WINDOW] = true;
    while (amqp->is_confirmed[(amqp->confirmed + 1) % LOAD_WINDOW])
        amqp->is_confirmed[++amqp->confirmed % LOAD_WINDOW] = false;
}

static bool await_confirms(struct endpoint *endpoint, unsigned may_remain)
{
    struct amqp_endpoint *amqp = own(endpoint);
    while (amqp->published - amqp->confirmed > may_remain) {
        amqp_frame_t frame;
        amqp_maybe_release_buffers(amqp->connection);
        if (!check(endpoint, "put",
                   amqp_simple_wait_frame_noblock(amqp->connection, &frame,
                                                  &(struct timeval){.tv_sec = LOAD_STALL_SECONDS})))
            return false;
        if (frame.frame_type != AMQP_FRAME_METHOD)
            return check(endpoint, "put", AMQP_STATUS_UNEXPECTED_STATE);
        if (frame.payload.method.id != AMQP_BASIC_ACK_METHOD)
            return refuse_method(endpoint, "put", frame.payload.method);
        note_confirm(amqp, frame.payload.method.decoded);
    }
    return true;
}

static bool put(struct endpoint *endpoint, struct span body)
{
    const struct endpoint_terms *terms = &endpoint->terms;
    amqp_basic_properties_t properties = {._flags = AMQP_BASIC_DELIVERY_MODE_FLAG,
                                          .delivery_mode = terms->is_durable
                                                               ? AMQP_DELIVERY_PERSISTENT
                                                               : AMQP_DELIVERY_NONPERSISTENT};
    if (!check(endpoint, "put",
               amqp_basic_publish(own(endpoint)->connection, CHANNEL, amqp_empty_bytes,
                                  amqp_cstring_bytes(terms->put_queue), false, false, &properties,
                                  (amqp_bytes_t){body.length, (void *)body.bytes})))
        return false;
    if (terms->window == 0)
        return true;
    own(endpoint)->published++;
    return await_confirms(endpoint, terms->window - 1);
}

static bool flush(struct endpoint *endpoint)
{
    return await_confirms(endpoint, 0);
}

static void drop_envelope(struct amqp_endpoint *amqp)
{
    if (amqp->has_envelope)
        amqp_destroy_envelope(&amqp->envelope);
    amqp->has_envelope = false;
}

static bool get(struct endpoint *endpoint, struct span *body)
{
    struct amqp_endpoint *amqp = own(endpoint);
    drop_envelope(amqp);
    amqp_maybe_release_buffers(amqp->connection);
    amqp_rpc_reply_t reply = amqp_consume_message(
        amqp->connection, &amqp->envelope, &(struct timeval){.tv_usec = LOAD_WAIT_MS * 1000}, 0);
    if (reply.reply_type != AMQP_RESPONSE_NORMAL)
        return reply.library_error == AMQP_STATUS_TIMEOUT || check_reply(endpoint, "get", reply);
    amqp->has_envelope = true;
    amqp->delivered = amqp->envelope.delivery_tag;
    *body = span_of(amqp->envelope.message.body.bytes, amqp->envelope.message.body.len);
    return true;
}

/* The protocol has no answer to it, so this is the one commit that does not wait for the disk. */
static bool commit(struct endpoint *endpoint)
{
    struct amqp_endpoint *amqp = own(endpoint);
    return check(
        endpoint, "acknowledge",
        amqp_basic_ack(amqp->connection, CHANNEL, amqp->delivered, endpoint->terms.batch > 1));
}

static void close_endpoint(struct endpoint *endpoint)
{
    struct amqp_endpoint *amqp = own(endpoint);
    drop_envelope(amqp);
    if (amqp->is_logged_in) {
        amqp_channel_close(amqp->connection, CHANNEL, AMQP_REPLY_SUCCESS);
        amqp_connection_close(amqp->connection, AMQP_REPLY_SUCCESS);
    }
    amqp_destroy_connection(amqp->connection);
}

const struct driver amqp_driver = {
    .name = "amqp",
    .endpoint_bytes = sizeof(struct amqp_endpoint),
    .open = open_endpoint,
    .put = put,
    .flush = flush,
    .get = get,
    .commit = commit,
    .close = close_endpoint,
};
