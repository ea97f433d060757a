/* The requests that concern a connection as a whole. */
#include "base/text.h"
#include "qmgr/server/connection.h"

#include <string.h>

static void admit(struct connection *connection, const char *application)
{
    struct qmgr *qmgr = connection->server->qmgr;
    struct principal principal = {.standing = STANDING_ADMINISTRATOR};
    TEXT_COPY(principal.name, connection->user.name);
    connection->client = client_open(qmgr, &principal, application);
    timer_cancel(&connection->login_timer);
    link_set_limit(connection->link, FRAME_MAX_BYTES);

    struct mqi_connected connected;
    TEXT_TO_FIELD(connected.qmgr, qmgr->name);
    text_to_field((char *)connected.connection_id, 4, "AMQC");
    text_to_field((char *)connected.connection_id + 4, 12, qmgr->name);
    store_u64(connected.connection_id + 16, connection->client->origin.connection_id);
    layout_encode(&mqi_connected_layout, &connected,
                  &connection_begin_reply(connection, MQRC_NONE)->own);
    connection_end_reply(connection);
}

bool serve_connect(struct connection *connection, struct request *request)
{
    struct qmgr *qmgr = connection->server->qmgr;
    const uint8_t *magic = read_take(&request->in, MQI_MAGIC_BYTES);
    uint16_t version = read_u16(&request->in);
    if (request->in.failed || memcmp(magic, MQI_MAGIC, MQI_MAGIC_BYTES) != 0)
        return false;
    if (version > MQI_VERSION) {
        connection_turn_away(connection, MQRC_ENVIRONMENT_ERROR,
                             "the library speaks version %u, and this queue manager only up to %d",
                             version, MQI_VERSION);
        return true;
    }
    struct mqi_connect hello;
    layout_decode(&mqi_connect_layout, &request->in, &hello);
    if (!read_finished(&request->in))
        return false;
    char name[NAME_BYTES], application[sizeof hello.application + 1];
    TEXT_FROM_FIELD(name, hello.qmgr);
    TEXT_FROM_FIELD(application, hello.application);
    text_make_printable(application);
    if (name[0] != '\0' && !text_equal(name, qmgr->name))
        connection_turn_away(connection, MQRC_Q_MGR_NAME_ERROR, "this is %s, not %s", qmgr->name,
                             name);
    else if (!connection->user.is_administrator)
        connection_turn_away(connection, MQRC_NOT_AUTHORIZED,
                             "user %s neither owns %s nor is in the group " ADMINISTRATORS_GROUP,
                             connection->user.name, qmgr->name);
    else if (connection->server->connections.count > qmgr->settings.max_connections)
        connection_turn_away(connection, MQRC_MAX_CONNS_LIMIT_REACHED,
                             "%s has reached max_connections, which is %zu", qmgr->name,
                             qmgr->settings.max_connections);
    else
        admit(connection, application);
    return true;
}

/* The handles close before the reply, so that the program may count on it afterwards. */
bool serve_disconnect(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    client_commit(connection->client);
    client_close_handles(connection->client);
    connection_reply(connection, MQRC_NONE);
    return true;
}

static const struct service *find_service(const struct server *server, const char *name)
{
    for (size_t i = 0; i < server->services.count; i++)
        if (text_equal(server->services.items[i].name, name))
            return &server->services.items[i];
    return NULL;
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
    if (client->principal.standing != STANDING_ADMINISTRATOR) {
        connection_reply(connection,
                         client_refuse(client, MQRC_NOT_AUTHORIZED, "%s is no administrator",
                                       client->principal.name));
        return true;
    }
    struct writer answer = {0};
    int32_t outcome = service->serve(service->context, client, read_rest(&request->in), &answer);
    client_reveal_after_all(client);
    struct rope *out = connection_begin_reply(connection, MQRC_NONE);
    write_signed(&out->own, outcome);
    write_bytes(&out->own, answer.bytes, answer.length);
    out->own.failed |= answer.failed;
    connection_end_reply(connection);
    writer_free(&answer);
    return true;
}
