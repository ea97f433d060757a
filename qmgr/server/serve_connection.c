/* The requests that concern a connection as a whole. */
#include "base/text.h"
#include "message/reason.h"
#include "qmgr/client/authority.h"
#include "qmgr/server/session.h"

static MQLONG commit_unless_doomed(struct connection *connection)
{
    const char *doom = connection->doom;
    if (doom == NULL) {
        session_note_commit(connection);
        client_commit(connection->client);
        return MQRC_NONE;
    }
    connection->doom = NULL;
    client_back_out(connection->client);
    return client_refuse(connection->client, MQRC_BACKED_OUT, "%s", doom);
}

bool serve_commit(struct connection *connection, struct request *request)
{
    struct mqi_get asked;
    bool wants_more = request->in.left > 0;
    if (wants_more)
        layout_decode(&mqi_get_layout, &request->in, &asked);
    if (!read_finished(&request->in) || (wants_more && asked.buffer_bytes < 0))
        return false;
    MQLONG reason = commit_unless_doomed(connection);
    connection_begin_reply(connection, reason);
    if (wants_more && reason == MQRC_NONE)
        connection_top_up(connection, &asked);
    connection_end_reply(connection);
    return true;
}

bool serve_back_out(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    connection->doom = NULL;
    client_back_out(connection->client);
    connection_reply(connection, MQRC_NONE);
    return true;
}

/* The handles close before the reply, so that the program may count on it afterwards. */
bool serve_disconnect(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    MQLONG reason = commit_unless_doomed(connection);
    session_forget(connection);
    client_close_handles(connection->client);
    connection_reply(connection, reason == MQRC_NONE ? reason : AS_WARNING(reason));
    return true;
}

bool serve_probe(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    struct writer *out = &connection_begin_reply(connection, MQRC_NONE)->own;
    write_u8(out, connection->server->qmgr->is_quiescing);
    write_u8(out, unit_message_count(connection->client->syncpoint) > 0 ||
                      unit_is_journalled(connection->client->syncpoint) ||
                      connection->doom != NULL);
    connection_end_reply(connection);
    return true;
}

static const struct service *find_service(const struct server *server, const char *name)
{
    for (size_t i = 0; i < server->services.count; i++)
        if (text_equal(server->services.items[i].name, name))
            return &server->services.items[i];
    return NULL;
}

static void answer_service(struct connection *connection, int32_t outcome,
                           const struct writer *answer)
{
    connection->awaits_service = false;
    client_reveal_after_all(connection->client);
    struct rope *out = connection_begin_reply(connection, MQRC_NONE);
    write_signed(&out->own, outcome);
    write_bytes(&out->own, answer->bytes, answer->length);
    out->own.failed |= answer->failed;
    connection_end_reply(connection);
}

void server_answer(struct server *server, uint64_t connection_id, int32_t outcome,
                   const struct writer *answer)
{
    LIST_EACH (connection, &server->connections, struct connection, node)
        if (connection->awaits_service && connection->client->origin.connection_id == connection_id)
            answer_service(connection, outcome, answer);
}

bool serve_service(struct connection *connection, struct request *request)
{
    struct client *client = connection->client;
    char name[32];
    READ_TEXT(&request->in, name);
    if (request->in.failed)
        return false;
    const struct service *service = find_service(connection->server, name);
    if (service == NULL) {
        connection_reply(connection, client_refuse(client, MQRC_FUNCTION_NOT_SUPPORTED,
                                                   "the queue manager has no service '%s'", name));
        return true;
    }
    if (!service->is_open && authority_check_full(client, service->name) != MQRC_NONE) {
        connection_reply(connection, MQRC_NOT_AUTHORIZED);
        return true;
    }
    struct writer answer = {0};
    int32_t outcome = service->serve(service->context, client, read_rest(&request->in), &answer);
    connection->awaits_service = outcome == SERVICE_LATER;
    if (outcome != SERVICE_LATER)
        answer_service(connection, outcome, &answer);
    writer_free(&answer);
    return true;
}
