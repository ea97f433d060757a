/* server - serves programs' connections on the core: the local socket, and what it accepts. */
#ifndef QMGR_SERVER_SERVER_H
#define QMGR_SERVER_SERVER_H

#include "qmgr/client/client.h"

struct server;

/* Answers an administrator's request. The outcome's meaning is between it and its caller. */
typedef int32_t service_function(void *context, struct client *client, struct span request,
                                 struct writer *answer);

struct server *server_new(struct qmgr *qmgr);

/* How the layers above offer MQSC, status and the like. The name must outlive the server. */
void server_add_service(struct server *server, const char *name, service_function *serve,
                        void *context);

QM_MUST_USE qm_status server_listen(struct server *server, struct fault *fault);
size_t server_connection_count(const struct server *server);

/* Ends every connection, backing out its work. */
void server_free(struct server *server);

#endif
