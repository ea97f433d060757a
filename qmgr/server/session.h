/* session - what ties a reconnectable program's connections together. Private to this folder.
 * Promise: a session has one connection at a time, and a new one is told the last outcome only once
 *          the old one can change nothing more. */
#ifndef QMGR_SERVER_SESSION_H
#define QMGR_SERVER_SESSION_H

#include "qmgr/server/connection.h"

/* These two are for the server as a whole. */
void sessions_start(struct server *server);
void sessions_stop(struct server *server);

/* The rest do nothing for a connection that has no session. */
void session_adopt(struct connection *connection, const struct mqi_connect *hello);

/* Ends the session's earlier connection. Returns false if it has a later one. */
QM_MUST_USE bool session_take_over(struct connection *connection);

/* Once the connection has its client: adds the last outcome to the welcome. */
void session_resume(struct connection *connection, struct writer *welcome);
void session_leave(struct connection *connection);

/* Each comes before its commit. The first is for a call outside syncpoint, which it commits. */
void session_conclude_call(struct connection *connection, const struct rope *output);
void session_note_commit(struct connection *connection);
void session_forget(struct connection *connection);

/* Bytes have arrived, so the program is owed heartbeats for as long as it is kept waiting. */
void session_reassure(struct connection *connection);

/* Tells the program not to come back. The caller frees the connection next. */
void session_dismiss(struct connection *connection);

#endif
