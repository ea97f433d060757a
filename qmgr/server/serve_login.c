/* The first request: who the program is, and whether it is served. */
#include "base/text.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/object/catalog.h"
#include "qmgr/server/session.h"
#include "wire/acceptor.h"

#include <stdlib.h>
#include <string.h>

static void welcome(struct connection *connection, struct client *client)
{
    struct qmgr *qmgr = client->qmgr;
    connection->client = client;
    connection_begin_service(connection);
    struct mqi_connected connected = {.ccsid = object_number(catalog_qmgr(qmgr), ATTR_CCSID),
                                      .has_policies = catalog_count(qmgr, FAMILY_POLICY) > 0};
    if (connection->admission != NULL) {
        connected.heartbeat_seconds = connection->admission->heartbeat_seconds;
        connected.max_message_bytes = connection->admission->max_message_bytes;
    }
    TEXT_TO_FIELD(connected.qmgr, qmgr->name);
    stamp_new_id(qmgr, connected.connection_id);
    stamp_new_id(qmgr, connected.first_message_id);
    connected.connection_id[3] = 'C';
    store_u64(connected.connection_id + 16, client->origin.connection_id);
    random_fill(connected.first_message_id + 16, 8);
    memcpy(connected.qmgr_id, qmgr->uuid, sizeof connected.qmgr_id);
    struct writer *out = &connection_begin_reply(connection, MQRC_NONE)->own;
    layout_encode(&mqi_connected_layout, &connected, out);
    session_resume(connection, out);
    connection_end_reply(connection);
}

static MQLONG find_room(struct connection *connection, struct client *client)
{
    const struct qmgr *qmgr = client->qmgr;
    struct admission *admission = connection->admission;
    if (qmgr->is_quiescing)
        return client_refuse(client, MQRC_Q_MGR_QUIESCING, "%s is stopping", qmgr->name);
    if (!session_take_over(connection))
        return client_refuse(client, MQRC_CONNECTION_BROKEN,
                             "the program has connected again since");
    if (server_connection_count(connection->server) >= qmgr->settings.max_connections)
        return client_refuse(client, MQRC_MAX_CONNS_LIMIT_REACHED,
                             "%s has reached max_connections, which is %zu", qmgr->name,
                             qmgr->settings.max_connections);
    if (acceptor_is_short_of_files(link_stream(connection->link)->socket))
        return client_refuse(client, MQRC_MAX_CONNS_LIMIT_REACHED,
                             "%s is near its limit of open files; raise `ulimit -Hn`", qmgr->name);
    return admission == NULL ? MQRC_NONE : admission->agree(client, admission);
}

static void on_judged(void *owner, struct client *client, MQLONG reason)
{
    struct connection *connection = owner;
    connection->login = NULL;
    if (client == NULL) {
        connection_dismiss(connection, reason,
                           reason == MQRC_NOT_AUTHORIZED
                               ? NOT_AUTHORIZED_CAUSE
                               : "the queue manager has no such channel with CHLTYPE(SVRCONN)");
    } else if ((reason = find_room(connection, client)) == MQRC_NONE) {
        welcome(connection, client);
    } else {
        connection_turn_away(connection, reason, "%s", client_cause(client));
        client_close(client);
    }
}

static void log_in(struct connection *connection, const struct mqi_connect *hello)
{
    struct credentials credentials = {.is_local = true, .local = connection->user};
    if (connection->admission != NULL) {
        credentials = *connection->credentials;
        TEXT_FROM_FIELD(credentials.channel, hello->channel);
        TEXT_FROM_FIELD(credentials.asserted_user, hello->user);
        connection->admission->heartbeat_seconds = hello->heartbeat_seconds;
    }
    session_adopt(connection, hello);
    free(connection->credentials);
    connection->credentials = NULL;
    TEXT_FROM_FIELD(credentials.application, hello->application);
    text_make_printable(credentials.application);
    credentials.has_password = hello->has_password;
    TEXT_FROM_FIELD(credentials.user, hello->password_user);
    credentials.password_bytes = (size_t)hello->password_bytes;
    memcpy(credentials.password, hello->password, credentials.password_bytes);
    connection->login =
        login_start(connection->server->qmgr, &credentials, KIND_SVRCONN, on_judged, connection);
}

bool serve_connect(struct connection *connection, struct request *request)
{
    const char *own_name = connection->server->qmgr->name;
    struct mqi_connect hello;
    char name[NAME_BYTES];
    qm_status status = mqi_decode_connect(read_rest(&request->in), &hello);
    TEXT_FROM_FIELD(name, hello.qmgr);
    connection->has_greeted = true;
    if (status == QM_TOO_NEW)
        connection_turn_away(
            connection, MQRC_ENVIRONMENT_ERROR,
            "the library speaks a newer version of the protocol than this queue manager's %d",
            MQI_VERSION);
    else if (status == QM_OK && name[0] != '\0' && !text_equal(name, own_name))
        connection_turn_away(connection, MQRC_Q_MGR_NAME_ERROR, "this is %s, not %s", own_name,
                             name);
    else if (status == QM_OK)
        log_in(connection, &hello);
    explicit_bzero(&hello, sizeof hello);
    return status == QM_OK || status == QM_TOO_NEW;
}
