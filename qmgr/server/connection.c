#include "qmgr/server/connection.h"

#include "base/log.h"
#include "qmgr/state/checkpoint.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A program that reads no replies is sent no more than this. */
#define MAX_UNSENT_BYTES (256 * KIB)

struct user_look_up {
    struct job job;
    struct connection *connection; /* NULL if it has gone. */
    struct local_user user;
};

static const struct verb {
    request_handler *serve;
    bool adds_messages;
} verbs[MQI_FRAME_LIMIT] = {
    [MQI_CONNECT] = {serve_connect, false},
    [MQI_DISCONNECT] = {serve_disconnect, false},
    [MQI_OPEN] = {serve_open, false},
    [MQI_CLOSE] = {serve_close, false},
    [MQI_PUT] = {serve_put, true},
    [MQI_PUT1] = {serve_put1, true},
    [MQI_GET] = {serve_get, false},
    [MQI_COMMIT] = {serve_commit, false},
    [MQI_BACK_OUT] = {serve_back_out, false},
    [MQI_INQUIRE] = {serve_inquire, false},
    [MQI_SERVICE] = {serve_service, false},
};

static void drop(struct connection *connection, const char *cause)
{
    log_warning(connection->server->qmgr->name, "closed the connection of process %d: %s",
                (int)connection->user.process, cause);
    connection_free(connection);
}

static bool is_busy(const struct connection *connection)
{
    return connection->look_up != NULL || connection->reveal.node.list != NULL ||
           get_is_parked(&connection->get) ||
           link_unsent_bytes(connection->link) > MAX_UNSENT_BYTES;
}

static void on_resume(struct task *task);

static void serve_requests(void *owner)
{
    struct connection *connection = owner;
    struct qmgr *qmgr = connection->server->qmgr;
    for (struct frame frame; !is_busy(connection) && link_peek(connection->link, &frame);) {
        const struct verb *verb = frame.type < MQI_FRAME_LIMIT ? &verbs[frame.type] : NULL;
        if (verb == NULL || verb->serve == NULL ||
            (frame.type == MQI_CONNECT) != (connection->client == NULL)) {
            drop(connection, "it sent a frame of an unexpected type");
            return;
        }
        if (verb->adds_messages && !checkpoint_has_room(qmgr)) {
            checkpoint_await_room(qmgr, &connection->resume, on_resume);
            return;
        }
        if (connection->client != NULL)
            connection->client->origin.operation_number++;
        if (!verb->serve(connection, &(struct request){reader_of(frame.body), frame.home})) {
            drop(connection, "it sent a malformed request");
            return;
        }
        link_consume(connection->link);
    }
}

static void on_resume(struct task *task)
{
    serve_requests(QM_OWNER(task, struct connection, resume));
}

static void on_ended(void *owner, const struct link_end *end)
{
    struct connection *connection = owner;
    const struct client *client = connection->client;
    if (client != NULL && unit_message_count(client->syncpoint) > 0)
        log_info(client->application, "process %d ended without MQDISC, so its work is backed out",
                 (int)connection->user.process);
    if (end->is_violation)
        drop(connection, end->cause);
    else
        connection_free(connection);
}

/* The requests that waited behind a reply go on once it has been sent. */
static const struct link_handler link_handler = {serve_requests, on_ended, serve_requests};

static void on_login_timeout(struct timer *timer)
{
    drop(QM_OWNER(timer, struct connection, login_timer), "it did not log in within 10 seconds");
}

static void look_up_user(struct job *job)
{
    local_user_look_up(&QM_OWNER(job, struct user_look_up, job)->user);
}

static void on_user_known(struct job *job)
{
    struct user_look_up *look_up = QM_OWNER(job, struct user_look_up, job);
    struct connection *connection = look_up->connection;
    if (connection != NULL) {
        connection->user = look_up->user;
        connection->look_up = NULL;
        serve_requests(connection);
    }
    free(look_up);
}

static void identify(struct connection *connection)
{
    const struct server *server = connection->server;
    if (connection->user.user == server->owner.user) {
        pid_t process = connection->user.process;
        connection->user = server->owner;
        connection->user.process = process;
        return;
    }
    connection->look_up = NEW(struct user_look_up);
    *connection->look_up =
        (struct user_look_up){.connection = connection, .user = connection->user};
    pool_submit(server->qmgr->pool, &connection->look_up->job, look_up_user, server->qmgr->loop,
                on_user_known);
}

void connection_accept(struct server *server, int socket)
{
    struct local_user user;
    if (!local_user_of_socket(socket, &user)) {
        close(socket);
        return;
    }
    struct connection *connection = NEW(struct connection);
    connection->server = server;
    connection->user = user;
    connection->link = link_new((struct stream){.socket = socket});
    list_append(&server->connections, &connection->node);
    link_attach(connection->link, server->qmgr->loop, &link_handler, connection);
    timer_set(&connection->login_timer, server->qmgr->loop, LOGIN_TIME_MS, on_login_timeout);
    identify(connection);
}

void connection_free(struct connection *connection)
{
    if (connection->look_up != NULL)
        connection->look_up->connection = NULL;
    timer_cancel(&connection->login_timer);
    commit_wait_cancel(&connection->reveal);
    loop_cancel_deferred(&connection->resume);
    get_cancel(&connection->get);
    client_close(connection->client);
    link_free(connection->link);
    list_remove(&connection->node);
    free(connection);
}

static struct rope *begin_reply(struct connection *connection, MQLONG reason, const char *cause)
{
    struct rope *out = link_output(connection->link);
    connection->reply = frame_begin(out, MQI_REPLY);
    write_signed(&out->own, reason);
    write_text(&out->own, cause);
    return out;
}

struct rope *connection_begin_reply(struct connection *connection, MQLONG reason)
{
    return begin_reply(connection, reason,
                       reason == MQRC_NONE ? "" : client_cause(connection->client));
}

static void on_revealable(struct commit_wait *wait)
{
    link_hold(QM_OWNER(wait, struct connection, reveal)->link, false);
}

void connection_end_reply(struct connection *connection)
{
    frame_end(link_output(connection->link), connection->reply);
    if (appender_await(connection->server->qmgr->appender, &connection->reveal,
                       connection->client->reveal_index, on_revealable))
        link_hold(connection->link, true);
}

void connection_reply(struct connection *connection, MQLONG reason)
{
    connection_begin_reply(connection, reason);
    connection_end_reply(connection);
}

void connection_turn_away(struct connection *connection, MQLONG reason, const char *format, ...)
{
    struct fault cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    log_warning(connection->server->qmgr->name, "refused process %d: %s",
                (int)connection->user.process, cause.text);
    struct rope *out = begin_reply(connection, reason, cause.text);
    frame_end(out, connection->reply);
    link_finish(connection->link);
}
