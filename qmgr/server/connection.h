/* connection - one program's link to the queue manager. Private to this folder.
 * Requests are served one at a time, in order. A reply is held until what it reveals has committed,
 * and the next request waits behind it. Whatever breaks the protocol ends that connection alone. */
#ifndef QMGR_SERVER_CONNECTION_H
#define QMGR_SERVER_CONNECTION_H

#include "qmgr/client/get/get.h"
#include "qmgr/client/turn.h"
#include "qmgr/server/server.h"
#include "wire/link.h"
#include "wire/mqi.h"
#include "wire/slate.h"

struct service {
    const char *name;
    service_function *serve;
    void *context;
    bool is_open;
};

struct server {
    struct qmgr *qmgr;
    struct acceptor *acceptor;
    struct list connections;
    struct list strangers; /* Those of them that have not logged in, oldest first. */
    ARRAY(struct service) services;
    size_t reserved_bytes;       /* For long frames that are being read. */
    struct list awaiting_memory; /* The connections' `resume` tasks. */
    struct map sessions;         /* By key. */
    int64_t wait_ended_us;       /* When a waiting get was last answered. */
    struct timer outcome_sweep;
    bool dismisses_sessions; /* As it ends, it tells programs not to reconnect. */
};

struct session {
    struct mqi_session terms;
    struct connection *connection;
    struct timer reassurance;
    bool is_reassuring;
};

/* One of the gets of a request; the first to finish ends the others. */
struct pending_get {
    struct get get;
    struct connection *connection;
    size_t read_ahead;
};

struct connection {
    struct server *server;
    struct list_node node, stranger;
    struct link *link;
    struct local_user user;          /* Its numbers, for a local program. */
    struct credentials *credentials; /* For a remote one, until it has greeted. */
    struct login *login;             /* While it is being judged. */
    bool has_greeted;
    struct admission *admission; /* NULL for a local program. */
    struct timer timer;          /* For the login, and then for heartbeats. */
    int64_t last_heard_ms;
    struct client *client; /* NULL before login. */
    bool is_serving;       /* A request's handler is running, so it must not be freed. */
    bool is_evicted;
    struct session *session; /* NULL unless the program reconnects. */

    struct frame_mark reply;
    struct commit_wait reveal;
    struct task resume;
    struct turn turn;
    size_t reserved_bytes;
    ARRAY(struct pending_get) gets;
    struct slate slate;

    struct mqi_status unanswered_puts;
    bool awaits_service;
    const char *doom; /* Why the unit of work cannot commit; NULL if it can. */
};

/* A request's body, and the blob that holds it if it is long. */
struct request {
    struct reader in;
    struct blob *home;
};

/* Returns false if the request is malformed. It replies at once, or parks a get that will. */
typedef bool request_handler(struct connection *connection, struct request *request);

void connection_accept(struct server *server, int socket);
void connection_free(struct connection *connection);

/* Once it is admitted. Requests that were sent ahead are then served. */
void connection_begin_service(struct connection *connection);
void connection_cancel_gets(struct connection *connection);

/* Acts on the notes of what the program has taken. It must come before its next request. */
void connection_read_slate(struct connection *connection);

/* For a handler that has changed nothing yet. After false it returns, and is given the same request
 * again later. */
bool connection_has_turn(struct connection *connection, struct queue *queue);
bool connection_keeps_pace(struct connection *connection, struct queue *queue,
                           size_t message_bytes);
void connection_poll(struct connection *connection); /* As after false. */

/* Whether the program is waiting for an answer, or for its request to be read. */
bool connection_keeps_waiting(const struct connection *connection);

/* Starts a reply; unless the reason is a failure, its fields follow. */
struct rope *connection_begin_reply(struct connection *connection, MQLONG reason);
void connection_end_reply(struct connection *connection);

/* Leaves a session's call uncommitted, and keeps no outcome. */
void connection_send_reply(struct connection *connection);
void connection_reply(struct connection *connection, MQLONG reason);

/* Adds to the reply more messages for a handle that is reading ahead, if it is running low. */
void connection_top_up(struct connection *connection, const struct mqi_get *asked);

/* Tells the program why it is not served, and lets it go. The first also logs that. */
void connection_turn_away(struct connection *connection, MQLONG reason, const char *format, ...)
    QM_PRINTF(3);
void connection_dismiss(struct connection *connection, MQLONG reason, const char *cause);

request_handler serve_connect, serve_disconnect, serve_commit, serve_back_out, serve_probe,
    serve_service;
request_handler serve_open, serve_close, serve_inquire, serve_set;
request_handler serve_confirm, serve_renumber, serve_doom;
request_handler serve_subscribe, serve_retained;
request_handler serve_put, serve_put1, serve_policy, serve_status;
request_handler serve_get, serve_settle, serve_take, serve_slate, serve_release, serve_cancel;

#endif
