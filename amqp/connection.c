#include "amqp/connection.h"

#include "amqp/channel.h"
#include "base/clock.h"
#include "base/log.h"
#include "qmgr/access/login.h"
#include "wire/acceptor.h"
#include "wire/frame.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLOSING_TIME_MS = 10000 };

static struct amqp_connection *owner_of(struct duct *duct)
{
    return QM_OWNER(duct, struct amqp_connection, duct);
}

static uint64_t reveal_index(struct duct *duct)
{
    const struct amqp_connection *connection = owner_of(duct);
    return connection->session == NULL
               ? connection->reveal_index
               : QM_MAX(connection->reveal_index, connection->session->client->reveal_index);
}

/* All channels stop first, so that what one gives back is not sent to another. */
static void release(struct amqp_connection *connection)
{
    login_cancel(connection->login);
    connection->login = NULL;
    if (connection->session == NULL)
        return;
    amqp_end_batch(connection);
    struct map_cursor cursor = {0};
    for (struct amqp_channel *channel;
         (channel = map_next(&connection->channels, &cursor)) != NULL;)
        amqp_channel_free(channel);
    map_free(&connection->channels);
    session_free(connection->session);
    connection->session = NULL;
    connection->reveal_index = units_last_commit_index(connection->amqp->qmgr);
}

void amqp_connection_free(struct amqp_connection *connection)
{
    connection->stage = STAGE_CLOSED;
    release(connection);
    list_remove(&connection->node);
    list_remove(&connection->stranger);
    timer_cancel(&connection->timer);
    timer_cancel(&connection->pause);
    loop_cancel_deferred(&connection->resume);
    loop_cancel_deferred(&connection->release);
    duct_close(&connection->duct);
    free(connection);
}

static void drop(struct amqp_connection *connection, const char *cause)
{
    if (connection->stage < STAGE_CLOSING)
        log_warning(AMQP_LOG_SUBJECT, "closed the connection of %s: %s", connection->address,
                    cause);
    amqp_connection_free(connection);
}

/* A probe of the port is not worth a line. */
static void on_ended(struct duct *duct, const char *cause)
{
    struct amqp_connection *connection = owner_of(duct);
    if (connection->stage < STAGE_CLOSING &&
        (connection->stage > STAGE_AWAITS_HEADER || duct->stream.tls != NULL))
        log_info(AMQP_LOG_SUBJECT, "%s went without connection.close: %s", connection->address,
                 cause);
    amqp_connection_free(connection);
}

static void on_readable(struct duct *duct)
{
    owner_of(duct)->last_heard_ms = clock_steady_ms();
    amqp_serve_input(owner_of(duct));
}

static void on_room(struct duct *duct)
{
    struct amqp_connection *connection = owner_of(duct);
    for (struct task *task; (task = LIST_POP(&connection->stalled, struct task, node)) != NULL;)
        loop_defer(duct->qmgr->loop, task, task->run);
    if (connection->awaits_room)
        amqp_resume(connection);
    connection->awaits_room = false;
}

static const struct duct_handler duct_handler = {on_readable, on_room, on_ended, reveal_index};

static void on_timeout(struct timer *timer)
{
    drop(QM_OWNER(timer, struct amqp_connection, timer), "it did not log in within 10 seconds");
}

void amqp_connection_accept(struct amqp *amqp, struct stream stream)
{
    if (amqp->strangers.count >= acceptor_max_strangers())
        drop(LIST_HEAD_OF(&amqp->strangers, struct amqp_connection, stranger),
             "too many have yet to log in, and it was the oldest");
    struct amqp_connection *connection = NEW(struct amqp_connection);
    connection->amqp = amqp;
    connection->frame_max = FRAME_MAX_BEFORE_LOGIN_BYTES;
    list_append(&amqp->connections, &connection->node);
    list_append(&amqp->strangers, &connection->stranger);
    tcp_tune(stream.socket);
    tcp_peer_text(stream.socket, connection->address);
    duct_open(&connection->duct, amqp->qmgr, stream, &duct_handler);
    timer_set(&connection->timer, amqp->qmgr->loop, LOGIN_TIME_MS, on_timeout);
}

static void evict(void *owner, const char *cause)
{
    amqp_fail_connection(owner, REPLY_CONNECTION_FORCED, "%s", cause);
}

void amqp_connection_adopt(struct amqp_connection *connection, struct client *client)
{
    list_remove(&connection->stranger);
    client->evict = evict;
    client->owner = connection;
    connection->session = session_new(client);
}

/* One whose frames we are not reading is excused its own. */
static void on_heartbeat(struct timer *timer)
{
    struct amqp_connection *connection = QM_OWNER(timer, struct amqp_connection, timer);
    int64_t now_ms = clock_steady_ms();
    if (connection->hold != HOLD_NONE && !connection->awaits_room)
        connection->last_heard_ms = now_ms;
    if (now_ms - connection->last_heard_ms > (int64_t)connection->heartbeat_seconds * 2000) {
        drop(connection, "it has missed two heartbeats");
        return;
    }
    if (duct_unsent_bytes(&connection->duct) == 0)
        framing_write_heartbeat(duct_output(&connection->duct));
    amqp_connection_beat(connection);
}

void amqp_connection_beat(struct amqp_connection *connection)
{
    if (connection->heartbeat_seconds == 0)
        timer_cancel(&connection->timer);
    else
        timer_set(&connection->timer, connection->amqp->qmgr->loop,
                  (int64_t)connection->heartbeat_seconds * 500, on_heartbeat);
}

void amqp_send(struct amqp_connection *connection, uint16_t channel, const struct method *method)
{
    if (connection->stage < STAGE_CLOSING)
        framing_write_method(duct_output(&connection->duct), channel, method);
}

/* An acknowledgement alone reveals nothing, so the deliveries that follow it do not wait. */
void amqp_end_batch(struct amqp_connection *connection)
{
    if (connection->session == NULL)
        return;
    publishing_confirm(connection);
    uint64_t index = session_end_batch(connection->session);
    if (connection->reveals_batch)
        connection->reveal_index = QM_MAX(connection->reveal_index, index);
    connection->reveals_batch = false;
}

void amqp_on_resume(struct task *task)
{
    struct amqp_connection *connection = QM_OWNER(task, struct amqp_connection, resume);
    timer_cancel(&connection->pause);
    connection->hold = HOLD_NONE;
    amqp_serve_input(connection);
}

void amqp_resume(struct amqp_connection *connection)
{
    loop_cancel_deferred(&connection->resume);
    loop_defer(connection->amqp->qmgr->loop, &connection->resume, amqp_on_resume);
}

static void on_pause_over(struct timer *timer)
{
    amqp_resume(QM_OWNER(timer, struct amqp_connection, pause));
}

void amqp_hold_for(struct amqp_connection *connection, enum hold hold, int64_t delay_ms)
{
    connection->hold = hold;
    timer_set(&connection->pause, connection->amqp->qmgr->loop, delay_ms, on_pause_over);
}

static void on_release(struct task *task)
{
    struct amqp_connection *connection = QM_OWNER(task, struct amqp_connection, release);
    release(connection);
    amqp_resume(connection);
}

static void wind_up(struct amqp_connection *connection, enum stage stage)
{
    connection->stage = stage;
    loop_defer(connection->amqp->qmgr->loop, &connection->release, on_release);
    timer_set(&connection->timer, connection->amqp->qmgr->loop, CLOSING_TIME_MS, on_timeout);
}

void amqp_retire(struct amqp_connection *connection)
{
    if (connection->stage < STAGE_CLOSING)
        wind_up(connection, STAGE_CLOSING);
    release(connection);
}

void amqp_hang_up(struct amqp_connection *connection)
{
    wind_up(connection, STAGE_CLOSED);
    release(connection);
    duct_finish(&connection->duct);
}

void amqp_fail_connection(struct amqp_connection *connection, enum reply_code code,
                          const char *format, ...)
{
    if (connection->stage >= STAGE_CLOSING)
        return;
    struct fault detail;
    char text[SHORT_STRING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail.text, sizeof detail.text, format, arguments);
    va_end(arguments);
    reply_word(code, detail.text, text);
    log_event(code == REPLY_CONNECTION_FORCED ? LOG_LEVEL_INFO : LOG_LEVEL_WARNING,
              AMQP_LOG_SUBJECT, "closed the connection of %s: %s", connection->address, text);
    publishing_confirm(connection);
    if (connection->stage > STAGE_AWAITS_HEADER)
        amqp_send(connection, 0,
                  &(struct method){METHOD_CONNECTION_CLOSE, .reply_code = code,
                                   .text = span_of_text(text), .culprit = connection->serving});
    wind_up(connection, STAGE_CLOSING);
}
