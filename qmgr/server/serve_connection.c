/* The requests that concern a connection as a whole. */
#include "base/text.h"
#include "message/reason.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/object/catalog.h"
#include "qmgr/server/connection.h"

#include <stdio.h>
#include <string.h>

static struct principal principal_of(const struct connection *connection)
{
    if (connection->admission != NULL)
        return connection->admission->principal;
    struct principal principal = {.standing = STANDING_ADMINISTRATOR};
    TEXT_COPY(principal.name, connection->user.name);
    snprintf(principal.account, sizeof principal.account, "%u", (unsigned)connection->user.user);
    return principal;
}

static void admit(struct connection *connection, const struct mqi_connect *hello)
{
    struct qmgr *qmgr = connection->server->qmgr;
    struct principal principal = principal_of(connection);
    char application[sizeof hello->application + 1];
    TEXT_FROM_FIELD(application, hello->application);
    text_make_printable(application);
    struct client *client = connection->client = client_open(qmgr, &principal, application);
    client->process = connection->user.process;
    connection_begin_service(connection);

    struct mqi_connected connected = {.ccsid = object_number(catalog_qmgr(qmgr), ATTR_CCSID)};
    if (connection->admission != NULL) {
        TEXT_FROM_FIELD(client->channel, hello->channel);
        client->address = connection->admission->address;
        connected.heartbeat_seconds = connection->admission->heartbeat_seconds;
        connected.max_message_bytes = connection->admission->max_message_bytes;
    }
    TEXT_TO_FIELD(connected.qmgr, qmgr->name);
    stamp_new_id(qmgr, connected.connection_id);
    stamp_new_id(qmgr, connected.first_message_id);
    connected.connection_id[3] = 'C';
    store_u64(connected.connection_id + 16, client->origin.connection_id);
    random_fill(connected.first_message_id + 16, 8);
    layout_encode(&mqi_connected_layout, &connected,
                  &connection_begin_reply(connection, MQRC_NONE)->own);
    connection_end_reply(connection);
}

static MQLONG judge(const struct connection *connection, const struct mqi_connect *hello,
                    struct fault *why)
{
    const struct qmgr *qmgr = connection->server->qmgr;
    const struct admission *admission = connection->admission;
    char name[NAME_BYTES];
    TEXT_FROM_FIELD(name, hello->qmgr);
    if (name[0] != '\0' && !text_equal(name, qmgr->name)) {
        fault_set(why, QM_INVALID, "this is %s, not %s", qmgr->name, name);
        return MQRC_Q_MGR_NAME_ERROR;
    }
    if (admission != NULL && admission->reason != MQRC_NONE) {
        *why = admission->cause;
        return admission->reason;
    }
    if (admission == NULL && !connection->user.is_administrator) {
        fault_set(why, QM_INVALID,
                  "user %s neither owns %s nor is in the group " ADMINISTRATORS_GROUP,
                  connection->user.name, qmgr->name);
        return MQRC_NOT_AUTHORIZED;
    }
    if (hello->has_password && object_text(catalog_qmgr(qmgr), ATTR_CONNAUTH)[0] != '\0') {
        fault_set(why, QM_INVALID,
                  "ferry cannot check passwords yet; ALTER QMGR CONNAUTH(' ') ignores them");
        return MQRC_NOT_AUTHORIZED;
    }
    if (qmgr->is_quiescing) {
        fault_set(why, QM_INVALID, "%s is stopping", qmgr->name);
        return MQRC_Q_MGR_QUIESCING;
    }
    fault_set(why, QM_INVALID, "%s has reached max_connections, which is %zu", qmgr->name,
              qmgr->settings.max_connections);
    return connection->server->connections.count > qmgr->settings.max_connections
               ? MQRC_MAX_CONNS_LIMIT_REACHED
               : MQRC_NONE;
}

bool serve_connect(struct connection *connection, struct request *request)
{
    struct mqi_connect hello;
    struct fault why;
    qm_status status = mqi_decode_connect(read_rest(&request->in), &hello);
    if (status == QM_TOO_NEW) {
        connection_turn_away(
            connection, MQRC_ENVIRONMENT_ERROR,
            "the library speaks a newer version of the protocol than this queue manager's %d",
            MQI_VERSION);
        return true;
    }
    if (status != QM_OK)
        return false;
    MQLONG reason = judge(connection, &hello, &why);
    if (reason == MQRC_NONE)
        admit(connection, &hello);
    else
        connection_turn_away(connection, reason, "%s", why.text);
    return true;
}

MQLONG connection_commit(struct connection *connection)
{
    if (!connection->unit_is_doomed) {
        client_commit(connection->client);
        return MQRC_NONE;
    }
    connection->unit_is_doomed = false;
    client_back_out(connection->client);
    return client_refuse(
        connection->client, MQRC_BACKED_OUT,
        "an asynchronous put failed, so the unit of work was backed out; MQSTAT says why");
}

bool serve_commit(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    connection_reply(connection, connection_commit(connection));
    return true;
}

bool serve_back_out(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    connection->unit_is_doomed = false;
    client_back_out(connection->client);
    connection_reply(connection, MQRC_NONE);
    return true;
}

/* The handles close before the reply, so that the program may count on it afterwards. */
bool serve_disconnect(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    MQLONG reason = connection_commit(connection);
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
    write_u8(out, unit_message_count(connection->client->syncpoint) > 0);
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
    if (client->principal.standing != STANDING_ADMINISTRATOR) {
        connection_reply(connection,
                         client_refuse(client, MQRC_NOT_AUTHORIZED, "%s is no administrator",
                                       client->principal.name));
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
