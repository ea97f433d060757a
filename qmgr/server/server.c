#include "qmgr/server/session.h"
#include "wire/acceptor.h"
#include "wire/home.h"

#include <stdlib.h>

struct server *server_new(struct qmgr *qmgr)
{
    struct server *server = NEW(struct server);
    server->qmgr = qmgr;
    return server;
}

void server_add_service(struct server *server, const char *name, service_function *serve,
                        void *context)
{
    *ARRAY_ADD(&server->services) = (struct service){name, serve, context, false};
}

void server_add_open_service(struct server *server, const char *name, service_function *serve,
                             void *context)
{
    *ARRAY_ADD(&server->services) = (struct service){name, serve, context, true};
}

static void on_accepted(void *server, int socket)
{
    connection_accept(server, socket);
}

qm_status server_listen(struct server *server, struct fault *fault)
{
    struct qmgr *qmgr = server->qmgr;
    int socket = -1;
    sessions_start(server);
    qm_status status = home_listen(qmgr->folder, &socket, fault);
    if (status == QM_OK)
        server->acceptor = acceptor_new(qmgr->loop, socket, qmgr->name, on_accepted, server);
    return status;
}

void server_quiesce(struct server *server, bool lets_reconnect)
{
    server->dismisses_sessions = !lets_reconnect;
    LIST_EACH (connection, &server->connections, struct connection, node)
        if (lets_reconnect && connection->session != NULL)
            connection_free(connection);
    server->qmgr->is_quiescing = true;
    LIST_EACH (connection, &server->connections, struct connection, node) {
        for (size_t i = 0; i < connection->gets.count; i++)
            queue_stir(connection->gets.items[i].get.handle->queue, STIR_CHANGED);
        if (connection->turn.room.queue != NULL)
            queue_stir(connection->turn.room.queue, STIR_CHANGED);
    }
}

size_t server_connection_count(const struct server *server)
{
    return server->connections.count - server->strangers.count;
}

void server_free(struct server *server)
{
    if (server == NULL)
        return;
    if (server->acceptor != NULL)
        home_remove_socket(server->qmgr->folder);
    acceptor_free(server->acceptor);
    LIST_EACH (connection, &server->connections, struct connection, node) {
        if (server->dismisses_sessions)
            session_dismiss(connection);
        connection_free(connection);
    }
    sessions_stop(server);
    free(server->services.items);
    free(server);
}
