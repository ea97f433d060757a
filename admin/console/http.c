#include "admin/console/http.h"

#include "base/log.h"
#include "base/memory.h"
#include "wire/acceptor.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <string.h>

#define MAX_UNREAD_BYTES (HTTP_MAX_HEAD_BYTES + 2 * HTTP_MAX_BODY_BYTES)
enum { REST_MS = 500 };

struct http_server {
    struct loop *loop;
    struct http_handler handler;
    struct evhttp *http;
    struct evconnlistener *listener;
    struct list connections; /* Whoever was heard from longest ago is first. */
    struct timer rest;
};

struct http_connection {
    struct http_server *server;
    struct list_node node;
    struct bufferevent *stream;
    struct evhttp_connection *http; /* NULL until it is adopted. */
    struct task adoption;
    struct timer deadline;

    struct evhttp_request *request; /* NULL between calls. */
    struct http_call call;
    http_producer *produce;
    void *produce_context;
    struct timer next_part;
};

static struct http_connection *connection_of(const struct http_call *call)
{
    return QM_OWNER(call, struct http_connection, call);
}

static struct evhttp_request *end_call(struct http_connection *connection)
{
    struct evhttp_request *request = connection->request;
    connection->request = NULL;
    timer_cancel(&connection->next_part);
    if (request != NULL && connection->call.ended != NULL)
        connection->call.ended(connection->call.owner);
    return request;
}

static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context);

static void forget(struct http_connection *connection)
{
    struct http_server *server = connection->server;
    list_remove(&connection->node);
    loop_cancel_deferred(&connection->adoption);
    timer_cancel(&connection->deadline);
    evbuffer_remove_cb(bufferevent_get_input(connection->stream), on_input, connection);
    bufferevent_decref(connection->stream);
    free(connection);
    if (server->listener != NULL && server->rest.event == NULL)
        evconnlistener_enable(server->listener);
}

/* libevent leaves an unanswered request to us only if it has cut it loose. */
static void on_closed(struct evhttp_connection *http, void *context)
{
    (void)http;
    struct evhttp_request *request = end_call(context);
    if (request != NULL && evhttp_request_get_connection(request) == NULL)
        evhttp_request_free(request);
    forget(context);
}

/* libevent 2.1 tells of a new connection only by asking for its stream, whose callbacks it then
 * points at the connection. They are cleared if that has ended already. */
static bool adopt(struct http_connection *connection)
{
    void *http = NULL;
    if (connection->http != NULL)
        return true;
    bufferevent_getcb(connection->stream, NULL, NULL, NULL, &http);
    if (http == NULL) {
        forget(connection);
        return false;
    }
    connection->http = http;
    evhttp_connection_set_closecb(http, on_closed, connection);
    tcp_tune(bufferevent_getfd(connection->stream));
    tcp_peer_text(bufferevent_getfd(connection->stream), connection->call.address);
    return true;
}

static void hang_up(struct http_connection *connection)
{
    if (adopt(connection))
        evhttp_connection_free(connection->http);
}

static void on_deadline(struct timer *timer)
{
    hang_up(QM_OWNER(timer, struct http_connection, deadline));
}

static void await_caller(struct http_connection *connection)
{
    struct http_server *server = connection->server;
    list_remove(&connection->node);
    list_append(&server->connections, &connection->node);
    timer_set(&connection->deadline, server->loop, server->handler.patience_ms, on_deadline);
}

/* libevent's own limits do not cover the line that opens a chunk. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context)
{
    (void)change;
    struct http_connection *connection = context;
    if (evbuffer_get_length(input) > MAX_UNREAD_BYTES)
        timer_set(&connection->deadline, connection->server->loop, 0, on_deadline);
}

static void on_adoption(struct task *task)
{
    struct http_connection *newest = QM_OWNER(task, struct http_connection, adoption);
    if (!adopt(newest))
        return;
    if (acceptor_is_short_of_files(bufferevent_getfd(newest->stream))) {
        log_warning(HTTP_LOG_SUBJECT, "dropped a connection: the limit of open files is near");
        hang_up(newest);
        return;
    }
    if (newest->server->connections.count <= HTTP_MAX_CONNECTIONS)
        return;
    LIST_EACH (connection, &newest->server->connections, struct http_connection, node) {
        if (connection->request == NULL) {
            hang_up(connection);
            return;
        }
    }
}

static struct bufferevent *new_stream(struct event_base *events, const struct http_handler *handler)
{
    if (handler->secure == NULL)
        return bufferevent_socket_new(events, -1, BEV_OPT_CLOSE_ON_FREE);
    SSL *tls = handler->secure(handler->context);
    return tls == NULL ? NULL
                       : bufferevent_openssl_socket_new(events, -1, tls, BUFFEREVENT_SSL_ACCEPTING,
                                                        BEV_OPT_CLOSE_ON_FREE);
}

/* Given no stream, libevent would make one without TLS. */
static struct bufferevent *on_accepted(struct event_base *events, void *context)
{
    struct http_server *server = context;
    struct http_connection *connection = NEW(struct http_connection);
    connection->server = server;
    connection->stream = new_stream(events, &server->handler);
    if (connection->stream == NULL ||
        evbuffer_add_cb(bufferevent_get_input(connection->stream), on_input, connection) == NULL)
        qm_fatal("out of memory for a connection to the console");
    bufferevent_incref(connection->stream);
    await_caller(connection);
    loop_defer(server->loop, &connection->adoption, on_adoption);
    if (server->connections.count > HTTP_MAX_CONNECTIONS)
        evconnlistener_disable(server->listener);
    return connection->stream;
}

static void on_rested(struct timer *timer)
{
    evconnlistener_enable(QM_OWNER(timer, struct http_server, rest)->listener);
}

/* The listener's own context is libevent's, and a process has one console. */
static struct http_server *listening_server;

/* The connection stays pending, so trying again at once would spin. */
static void on_accept_failed(struct evconnlistener *listener, void *context)
{
    (void)context;
    log_warning(HTTP_LOG_SUBJECT, "cannot accept a connection: %s", strerror(errno));
    evconnlistener_disable(listener);
    timer_set(&listening_server->rest, listening_server->loop, REST_MS, on_rested);
}

static struct http_connection *find(const struct http_server *server,
                                    struct evhttp_request *request)
{
    const struct bufferevent *stream =
        evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
    LIST_EACH (connection, &server->connections, struct http_connection, node)
        if (connection->stream == stream && adopt(connection))
            return connection;
    qm_fatal("the console has lost track of a connection");
}

static const char *or_blank(const char *text)
{
    return text == NULL ? "" : text;
}

static void on_request(struct evhttp_request *request, void *context)
{
    struct http_server *server = context;
    struct http_connection *connection = find(server, request);
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
    bufferevent_disable(connection->stream, EV_READ); /* The next request must wait its turn. */
    timer_cancel(&connection->deadline);
    connection->request = request;
    connection->call.is_post = evhttp_request_get_command(request) == EVHTTP_REQ_POST;
    connection->call.path = or_blank(evhttp_uri_get_path(uri));
    connection->call.query = or_blank(evhttp_uri_get_query(uri));
    connection->call.ended = NULL;
    server->handler.called(server->handler.context, &connection->call);
}

qm_status http_listen(struct loop *loop, const struct endpoint *endpoint,
                      const struct http_handler *handler, struct http_server **out,
                      struct fault *fault)
{
    int socket = -1;
    qm_status status = tcp_listen(endpoint, 0, &socket, fault);
    if (status != QM_OK)
        return status;
    struct http_server *server = NEW(struct http_server);
    server->loop = loop;
    server->handler = *handler;
    server->http = evhttp_new(loop_events(loop));
    server->listener = evconnlistener_new(loop_events(loop), NULL, NULL,
                                          LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket);
    if (server->http == NULL || server->listener == NULL ||
        evhttp_bind_listener(server->http, server->listener) == NULL)
        qm_fatal("out of memory for the console");
    evconnlistener_set_error_cb(server->listener, on_accept_failed);
    evhttp_set_max_headers_size(server->http, HTTP_MAX_HEAD_BYTES);
    evhttp_set_max_body_size(server->http, HTTP_MAX_BODY_BYTES);
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST);
    evhttp_set_bevcb(server->http, on_accepted, server);
    evhttp_set_gencb(server->http, on_request, server);
    *out = listening_server = server;
    return QM_OK;
}

void http_close(struct http_server *server)
{
    if (server == NULL)
        return;
    server->listener = NULL;
    timer_cancel(&server->rest);
    LIST_EACH (connection, &server->connections, struct http_connection, node)
        hang_up(connection);
    evhttp_free(server->http);
    free(server);
}

const char *http_header(const struct http_call *call, const char *name)
{
    return or_blank(
        evhttp_find_header(evhttp_request_get_input_headers(connection_of(call)->request), name));
}

struct span http_body(const struct http_call *call)
{
    struct evbuffer *body = evhttp_request_get_input_buffer(connection_of(call)->request);
    const uint8_t *bytes = evbuffer_pullup(body, -1);
    return bytes == NULL ? span_of_text("") : span_of(bytes, evbuffer_get_length(body));
}

void http_add_header(struct http_call *call, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(connection_of(call)->request), name, value);
}

static bool wants_body(const struct http_connection *connection)
{
    return evhttp_request_get_command(connection->request) != EVHTTP_REQ_HEAD;
}

static bool add_output(struct http_connection *connection, struct span bytes)
{
    return bytes.length == 0 || evbuffer_add(evhttp_request_get_output_buffer(connection->request),
                                             bytes.bytes, bytes.length) == 0;
}

void http_reply(struct http_call *call, enum http_status status, struct span body)
{
    struct http_connection *connection = connection_of(call);
    if (wants_body(connection) && !add_output(connection, body)) {
        hang_up(connection);
        return;
    }
    await_caller(connection);
    evhttp_send_reply(end_call(connection), (int)status, NULL, NULL);
}

static void on_part_due(struct timer *timer);

static void on_part_taken(struct evhttp_connection *http, void *context)
{
    (void)http;
    struct http_connection *connection = context;
    timer_set(&connection->next_part, connection->server->loop, 0, on_part_due);
}

static void on_part_due(struct timer *timer)
{
    struct http_connection *connection = QM_OWNER(timer, struct http_connection, next_part);
    struct evhttp_request *request = connection->request;
    struct writer part = {0};
    bool has_more = connection->produce(connection->produce_context, &part);
    bool is_added = !part.failed && add_output(connection, writer_span(&part));
    writer_free(&part);
    if (!is_added) {
        hang_up(connection);
        return;
    }
    await_caller(connection);
    evhttp_send_reply_chunk_with_cb(request, evhttp_request_get_output_buffer(request),
                                    has_more ? on_part_taken : NULL, connection);
    if (!has_more)
        evhttp_send_reply_end(end_call(connection));
}

/* The first part leaves with the head. With TLS, word that the head alone had gone would come late,
 * and be taken for word of a part. */
void http_stream(struct http_call *call, http_producer *produce, void *context)
{
    struct http_connection *connection = connection_of(call);
    if (!wants_body(connection)) {
        http_reply(call, STATUS_OK, span_of(NULL, 0));
        return;
    }
    connection->produce = produce;
    connection->produce_context = context;
    evhttp_send_reply_start(connection->request, STATUS_OK, NULL);
    on_part_due(&connection->next_part);
}

void http_hang_up(struct http_call *call)
{
    hang_up(connection_of(call));
}
