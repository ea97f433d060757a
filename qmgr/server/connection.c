#include "qmgr/server/connection.h"

#include "base/clock.h"
#include "base/log.h"
#include "qmgr/server/session.h"
#include "qmgr/state/checkpoint.h"
#include "wire/acceptor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A program that reads no replies is sent no more than this. */
#define MAX_UNSENT_BYTES (256 * KIB)

static bool ignore(struct connection *connection, struct request *request)
{
    (void)connection;
    return read_finished(&request->in);
}

static const struct verb {
    request_handler *serve;
    bool adds_messages;
    bool is_urgent; /* Served even while another request is outstanding. */
} verbs[MQI_FRAME_LIMIT] = {
    [MQI_CONNECT] = {.serve = serve_connect},
    [MQI_DISCONNECT] = {.serve = serve_disconnect},
    [MQI_OPEN] = {.serve = serve_open},
    [MQI_CLOSE] = {.serve = serve_close},
    [MQI_PUT] = {.serve = serve_put, .adds_messages = true},
    [MQI_PUT1] = {.serve = serve_put1, .adds_messages = true},
    [MQI_GET] = {.serve = serve_get},
    [MQI_COMMIT] = {.serve = serve_commit},
    [MQI_BACK_OUT] = {.serve = serve_back_out},
    [MQI_INQUIRE] = {.serve = serve_inquire},
    [MQI_SERVICE] = {.serve = serve_service},
    [MQI_SET] = {.serve = serve_set},
    [MQI_STATUS] = {.serve = serve_status},
    [MQI_PROBE] = {.serve = serve_probe},
    [MQI_TAKE] = {.serve = serve_take},
    [MQI_SLATE] = {.serve = serve_slate},
    [MQI_RELEASE] = {.serve = serve_release},
    [MQI_POLICY] = {.serve = serve_policy},
    [MQI_SUBSCRIBE] = {.serve = serve_subscribe},
    [MQI_RETAINED] = {.serve = serve_retained, .adds_messages = true},
    [MQI_SETTLE] = {.serve = serve_settle},
    [MQI_CONFIRM] = {.serve = serve_confirm},
    [MQI_RENUMBER] = {.serve = serve_renumber},
    [MQI_DOOM] = {.serve = serve_doom},
    [MQI_CANCEL] = {.serve = serve_cancel, .is_urgent = true},
    [MQI_HEARTBEAT] = {.serve = ignore, .is_urgent = true},
};

/* Who it is, for the log. */
static struct fault describe(const struct connection *connection)
{
    struct fault who;
    if (connection->admission == NULL)
        fault_set(&who, QM_OK, "process %d", (int)connection->user.process);
    else
        fault_set(&who, QM_OK, "a client at %s", connection->admission->address);
    return who;
}

static void cut_off(struct connection *connection, const char *cause)
{
    struct fault who = describe(connection);
    log_warning(connection->server->qmgr->name, "closed the connection of %s: %s", who.text, cause);
    connection_free(connection);
}

/* For good: the program is not to reconnect. */
static void drop(struct connection *connection, const char *cause)
{
    if (connection->client != NULL)
        session_dismiss(connection);
    cut_off(connection, cause);
}

static bool is_busy(const struct connection *connection)
{
    return connection->awaits_service || connection->reveal.node.list != NULL ||
           connection->gets.count > 0 || turn_is_awaited(&connection->turn) ||
           link_unsent_bytes(connection->link) > MAX_UNSENT_BYTES;
}

bool connection_keeps_waiting(const struct connection *connection)
{
    return is_busy(connection) || connection->resume.node.list != NULL;
}

static void on_resume(struct task *task);

/* One frame may always be read, however long, so that the budget cannot stop it for ever. */
static bool reserve(void *owner, size_t bytes)
{
    struct connection *connection = owner;
    struct server *server = connection->server;
    if (connection->reserved_bytes == 0 &&
        (server->reserved_bytes == 0 ||
         server->reserved_bytes + bytes <= server->qmgr->settings.memory_bytes)) {
        connection->reserved_bytes = bytes;
        server->reserved_bytes += bytes;
    }
    if (connection->reserved_bytes == 0 && connection->resume.node.list == NULL)
        list_append(&server->awaiting_memory, &connection->resume.node);
    return connection->reserved_bytes > 0;
}

static void end_reservation(struct connection *connection)
{
    struct server *server = connection->server;
    if (connection->reserved_bytes == 0)
        return;
    server->reserved_bytes -= connection->reserved_bytes;
    connection->reserved_bytes = 0;
    for (struct task *task; (task = LIST_POP(&server->awaiting_memory, struct task, node)) != NULL;)
        loop_defer(server->qmgr->loop, task, on_resume);
}

static bool must_wait(struct connection *connection, const struct verb *verb, size_t frame_bytes)
{
    struct qmgr *qmgr = connection->server->qmgr;
    if (connection->has_greeted && connection->client == NULL)
        return true;
    if (!verb->is_urgent && is_busy(connection))
        return true;
    if (!verb->adds_messages || checkpoint_admit(qmgr, frame_bytes))
        return false;
    checkpoint_await_room(qmgr, &connection->resume, on_resume);
    return true;
}

static void serve_requests(void *owner)
{
    struct connection *connection = owner;
    for (struct frame frame; link_peek(connection->link, &frame); link_consume(connection->link)) {
        const struct verb *verb = frame.type < MQI_FRAME_LIMIT ? &verbs[frame.type] : NULL;
        if (verb == NULL || verb->serve == NULL ||
            (frame.type == MQI_CONNECT) == connection->has_greeted) {
            drop(connection, "it sent a frame of an unexpected type");
            return;
        }
        if (must_wait(connection, verb, frame.body.length))
            return;
        if (connection->client != NULL && !verb->is_urgent)
            connection->client->origin.operation_number++;
        connection_read_slate(connection);
        connection->is_serving = true;
        bool is_sound =
            verb->serve(connection, &(struct request){reader_of(frame.body), frame.home});
        connection->is_serving = false;
        if (!is_sound || connection->is_evicted) {
            struct fault why;
            fault_set(&why, QM_MALFORMED, "it sent a malformed request of type %u", frame.type);
            drop(connection, is_sound ? "its own request ended it" : why.text);
            return;
        }
        if (turn_is_awaited(&connection->turn)) {
            connection->client->origin.operation_number--;
            return;
        }
        turn_cancel(&connection->turn); /* A request that waited may fail before it asks again. */
        if (frame.home != NULL)
            end_reservation(connection);
    }
}

/* Only what arrives is a sign of life: our own heartbeats drain into a dead connection too. */
static void on_readable(void *owner)
{
    struct connection *connection = owner;
    if (connection->admission != NULL)
        connection->last_heard_ms = clock_steady_ms();
    session_reassure(connection);
    serve_requests(connection);
}

static void on_resume(struct task *task)
{
    struct connection *connection = QM_OWNER(task, struct connection, resume);
    link_read_again(connection->link);
    on_readable(connection);
}

static void on_turn(struct turn *turn)
{
    on_readable(QM_OWNER(turn, struct connection, turn));
}

bool connection_has_turn(struct connection *connection, struct queue *queue)
{
    return turn_has_come(&connection->turn, connection->client, queue, on_turn);
}

bool connection_keeps_pace(struct connection *connection, struct queue *queue, size_t message_bytes)
{
    return turn_keeps_pace(&connection->turn, queue, message_bytes, on_turn);
}

void connection_poll(struct connection *connection)
{
    turn_poll(&connection->turn, connection->server->qmgr->loop, on_turn);
}

static void on_ended(void *owner, const struct link_end *end)
{
    struct connection *connection = owner;
    const struct client *client = connection->client;
    connection_read_slate(connection);
    if (client != NULL && unit_message_count(client->syncpoint) > 0) {
        struct fault who = describe(connection);
        log_info(client->application, "%s ended without MQDISC, so its work is backed out",
                 who.text);
    }
    if (end->is_violation)
        drop(connection, end->cause);
    else
        connection_free(connection);
}

/* The requests that waited behind a reply go on once it has been sent. */
static const struct link_handler link_handler = {on_readable, on_ended, serve_requests, reserve};

static void on_login_timeout(struct timer *timer)
{
    drop(QM_OWNER(timer, struct connection, timer), "it did not log in within 10 seconds");
}

/* A client that is waiting for us needs our heartbeat; one whose frames we are not reading is
 * excused its own. */
static void on_heartbeat(struct timer *timer)
{
    struct connection *connection = QM_OWNER(timer, struct connection, timer);
    MQLONG seconds = connection->admission->heartbeat_seconds;
    bool is_held_up = connection->resume.node.list != NULL || turn_is_awaited(&connection->turn);
    if (!is_held_up && clock_steady_ms() - connection->last_heard_ms > mqi_patience_ms(seconds)) {
        cut_off(connection, "it has fallen silent, so its work is backed out");
        return;
    }
    if (is_held_up || connection->awaits_service || connection->gets.count > 0) {
        struct rope *out = link_output(connection->link);
        frame_end(out, frame_begin(out, MQI_HEARTBEAT));
    }
    timer_set(timer, connection->server->qmgr->loop, seconds * INT64_C(500), on_heartbeat);
}

/* An administrator may stop the very channel that carries the command. */
static void evict(void *owner, const char *cause)
{
    struct connection *connection = owner;
    if (connection->is_serving)
        connection->is_evicted = true;
    else
        drop(connection, cause);
}

void connection_begin_service(struct connection *connection)
{
    list_remove(&connection->stranger);
    loop_defer(connection->server->qmgr->loop, &connection->resume, on_resume);
    connection->client->evict = evict;
    connection->client->owner = connection;
    link_set_limit(connection->link, FRAME_MAX_BYTES);
    timer_cancel(&connection->timer);
    if (connection->admission != NULL && connection->admission->heartbeat_seconds > 0)
        timer_set(&connection->timer, connection->server->qmgr->loop, 0, on_heartbeat);
}

static struct connection *connection_new(struct server *server, struct link *link)
{
    if (server->strangers.count >= acceptor_max_strangers())
        drop(LIST_HEAD_OF(&server->strangers, struct connection, stranger),
             "too many have yet to log in, and it was the oldest");
    struct connection *connection = NEW(struct connection);
    list_append(&server->strangers, &connection->stranger);
    connection->server = server;
    connection->link = link;
    list_append(&server->connections, &connection->node);
    link_attach(link, server->qmgr->loop, &link_handler, connection);
    timer_set(&connection->timer, server->qmgr->loop, LOGIN_TIME_MS, on_login_timeout);
    return connection;
}

void connection_accept(struct server *server, int socket)
{
    struct local_user user;
    if (!local_user_of_socket(socket, &user)) {
        close(socket);
        return;
    }
    connection_new(server, link_new((struct stream){.socket = socket}))->user = user;
}

void server_adopt(struct server *server, struct link *link, const struct admission *admission,
                  const struct credentials *credentials)
{
    struct connection *connection = connection_new(server, link);
    connection->admission = memory_copy(admission, sizeof *admission);
    connection->credentials = memory_copy(credentials, sizeof *credentials);
}

void connection_cancel_gets(struct connection *connection)
{
    for (size_t i = 0; i < connection->gets.count; i++)
        get_cancel(&connection->gets.items[i].get);
    connection->gets.count = 0;
}

static void serve_if_take(void *connection, const struct frame *frame)
{
    if (frame->type == MQI_TAKE)
        serve_take(connection, &(struct request){reader_of(frame->body), NULL});
}

/* What a local program has seen must not go back on the queue, whichever end closed. */
static void learn_what_was_taken(struct connection *connection)
{
    slate_close(&connection->slate);
    connection_read_slate(connection);
    slate_free(&connection->slate);
    if (connection->client != NULL && connection->admission == NULL)
        link_read_last(connection->link, serve_if_take);
}

void connection_free(struct connection *connection)
{
    login_cancel(connection->login);
    session_leave(connection);
    list_remove(&connection->stranger);
    free(connection->credentials);
    timer_cancel(&connection->timer);
    commit_wait_cancel(&connection->reveal);
    turn_cancel(&connection->turn);
    loop_cancel_deferred(&connection->resume);
    end_reservation(connection);
    connection_cancel_gets(connection);
    learn_what_was_taken(connection);
    client_close(connection->client);
    link_free(connection->link);
    list_remove(&connection->node);
    free(connection->gets.items);
    free(connection->admission);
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
    if (connection->session != NULL)
        session_conclude_call(connection, link_output(connection->link));
    connection_send_reply(connection);
}

void connection_send_reply(struct connection *connection)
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
    struct fault who = describe(connection);
    log_warning(connection->server->qmgr->name, "refused %s: %s", who.text, cause.text);
    connection_dismiss(connection, reason, cause.text);
}

void connection_dismiss(struct connection *connection, MQLONG reason, const char *cause)
{
    struct rope *out = begin_reply(connection, reason, cause);
    frame_end(out, connection->reply);
    link_finish(connection->link);
}
