/* server - serves programs' connections on the core: the local socket, and what it accepts. */
#ifndef QMGR_SERVER_SERVER_H
#define QMGR_SERVER_SERVER_H

#include "qmgr/access/login.h"

struct link;
struct server;

/* How the owner of a listener takes in a remote client. Once the client has logged in, `agree` may
 * still refuse it, or else sets the terms, starting from the client's own heartbeat. */
struct admission {
    MQLONG (*agree)(struct client *client, struct admission *admission);
    void *context;
    char address[64];
    MQLONG heartbeat_seconds;
    MQLONG max_message_bytes;
};

/* Answers an administrator's request. The outcome's meaning is between it and its caller. */
typedef int32_t service_function(void *context, struct client *client, struct span request,
                                 struct writer *answer);

/* A service returns this to answer later, with server_answer(). That does nothing if the client has
 * gone. */
enum { SERVICE_LATER = -1 };
void server_answer(struct server *server, uint64_t connection_id, int32_t outcome,
                   const struct writer *answer);

struct server *server_new(struct qmgr *qmgr);

/* How the layers above offer status and the like to administrators. The name must outlive the
 * server. An open service is for every client, and checks their authority itself. */
void server_add_service(struct server *server, const char *name, service_function *serve,
                        void *context);
void server_add_open_service(struct server *server, const char *name, service_function *serve,
                             void *context);

QM_MUST_USE qm_status server_listen(struct server *server, struct fault *fault);

/* Takes over a detached link whose first frame is an MQI_CONNECT. The credentials are those
 * that the link itself gave. */
void server_adopt(struct server *server, struct link *link, const struct admission *admission,
                  const struct credentials *credentials);

/* Admits nobody new, and ends the waiting gets that ask to be told. Reconnectable programs are
 * either sent at once to look for the queue manager again, or else told at the end not to. */
void server_quiesce(struct server *server, bool lets_reconnect);
size_t server_connection_count(const struct server *server);

/* Ends every connection, backing out its work. */
void server_free(struct server *server);

#endif
