#include "qmgr/server/session.h"

#include "base/clock.h"
#include "base/log.h"
#include "qmgr/state/outcome.h"

#include <stdlib.h>
#include <string.h>

enum { SWEEP_MS = 10 * 60 * 1000 };

static void on_sweep(struct timer *timer)
{
    struct qmgr *qmgr = QM_OWNER(timer, struct server, outcome_sweep)->qmgr;
    outcomes_expire(qmgr, clock_wall_ms() - MQI_OUTCOME_LIFE_MS);
    timer_set(timer, qmgr->loop, SWEEP_MS, on_sweep);
}

void sessions_start(struct server *server)
{
    on_sweep(&server->outcome_sweep);
}

void sessions_stop(struct server *server)
{
    timer_cancel(&server->outcome_sweep);
    map_free(&server->sessions);
}

void session_adopt(struct connection *connection, const struct mqi_connect *hello)
{
    if (hello->session.generation == 0)
        return;
    connection->session = NEW(struct session);
    connection->session->terms = hello->session;
    connection->session->connection = connection;
}

static struct span key_of(const struct session *session)
{
    return MAP_KEY(session->terms.key);
}

/* A queue manager that was paused may read a greeting that the program has long given up on. */
bool session_take_over(struct connection *connection)
{
    struct session *session = connection->session;
    struct map *sessions = &connection->server->sessions;
    if (session == NULL)
        return true;
    const struct session *other = map_get(sessions, key_of(session));
    if (other != NULL && other->terms.generation >= session->terms.generation)
        return false;
    if (other != NULL)
        connection_free(other->connection);
    map_add(sessions, key_of(session), session);
    return true;
}

void session_resume(struct connection *connection, struct writer *welcome)
{
    const struct session *session = connection->session;
    struct client *client = connection->client;
    if (session == NULL)
        return;
    client->defers_commit = true;
    client->last_handle = QM_MAX(session->terms.last_handle, 0);
    client_reveal_if_current(client);
    write_span(welcome, outcome_find(client->qmgr, key_of(session)));
}

void session_leave(struct connection *connection)
{
    struct session *session = connection->session;
    struct map *sessions = &connection->server->sessions;
    if (session == NULL)
        return;
    if (map_get(sessions, key_of(session)) == session)
        map_remove(sessions, key_of(session));
    timer_cancel(&session->reassurance);
    free(session);
}

static void keep(struct connection *connection, struct unit *unit, struct span reply)
{
    if (unit_message_count(unit) == 0 && !unit_is_journalled(unit))
        return;
    struct writer outcome = {0};
    write_signed(&outcome, connection->session->terms.generation);
    write_number(&outcome, connection->client->origin.operation_number);
    write_bytes(&outcome, reply.bytes, reply.length);
    if (outcome.failed)
        qm_fatal("out of memory for a unit of work");
    outcome_keep(connection->server->qmgr, unit, key_of(connection->session),
                 writer_span(&outcome));
    writer_free(&outcome);
}

/* Only a get's reply shares bytes with a message, and that is never kept. */
void session_conclude_call(struct connection *connection, const struct rope *output)
{
    size_t start = connection->reply.own_offset + FRAME_HEADER_BYTES;
    if (connection->session == NULL || output->own.failed)
        return;
    keep(connection, connection->client->instant,
         span_of(output->own.bytes + start, output->own.length - start));
    client_commit_call(connection->client);
}

void session_note_commit(struct connection *connection)
{
    static const uint8_t success[2]; /* MQRC_NONE, and no cause. */
    if (connection->session != NULL)
        keep(connection, connection->client->syncpoint, MAP_KEY(success));
}

void session_forget(struct connection *connection)
{
    if (connection->session != NULL)
        outcome_forget(connection->server->qmgr, key_of(connection->session));
}

/* A reply that waits for the journal holds these back too, so a program leaves a queue manager that
 * can no longer commit. */
static void on_reassurance(struct timer *timer)
{
    struct session *session = QM_OWNER(timer, struct session, reassurance);
    struct connection *connection = session->connection;
    if (link_unsent_bytes(connection->link) == 0) {
        struct rope *out = link_output(connection->link);
        frame_end(out, frame_begin(out, MQI_HEARTBEAT));
    }
    session->is_reassuring = false;
    if (connection_keeps_waiting(connection))
        session_reassure(connection);
}

void session_reassure(struct connection *connection)
{
    struct session *session = connection->session;
    if (session == NULL || !session->terms.wants_reassurance || session->is_reassuring ||
        connection->client == NULL)
        return;
    session->is_reassuring = true;
    timer_set(&session->reassurance, connection->server->qmgr->loop, MQI_REASSURANCE_MS,
              on_reassurance);
}

void session_dismiss(struct connection *connection)
{
    if (connection->session != NULL)
        link_send_last(connection->link, MQI_FAREWELL);
}

bool serve_confirm(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in) || connection->session == NULL)
        return false;
    connection_reply(connection, MQRC_NONE);
    return true;
}

bool serve_renumber(struct connection *connection, struct request *request)
{
    MQHOBJ from = read_signed(&request->in), to = read_signed(&request->in);
    return read_finished(&request->in) && connection->session != NULL &&
           handle_renumber(connection->client, from, to);
}

bool serve_doom(struct connection *connection, struct request *request)
{
    connection->doom = "the connection was made again, so the unit of work was backed out";
    return read_finished(&request->in);
}
