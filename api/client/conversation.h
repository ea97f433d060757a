/* conversation - what an MQHCONN stands for, and who may use it when.
 * Threads: a call holds its connection from conversation_enter() to conversation_leave().
 * A thread that ends loses its unshared connections, and a forked child inherits none. */
#ifndef API_CLIENT_CONVERSATION_H
#define API_CLIENT_CONVERSATION_H

#include "api/client/line.h"
#include "message/name.h"

#include <pthread.h>

struct conversation {
    struct line line;
    char qmgr_name[NAME_BYTES];
    MQBYTE24 id;
    MQLONG sharing; /* One of MQCNO_HANDLE_SHARE_*. */

    MQHCONN handle;
    pthread_t creator;
    pthread_mutex_t in_call;
    unsigned users; /* The table, and each call that is in it or waiting for it. */
    bool is_retired;
};

/* NULL for want of memory. */
struct conversation *conversation_new(MQLONG sharing);
void conversation_free(struct conversation *conversation);

/* Gives it a handle; the table then owns it. */
QM_MUST_USE MQLONG conversation_register(struct conversation *conversation, MQHCONN *handle);

/* This thread's unshared connection to that queue manager, or to any if the name is blank. */
bool conversation_of_thread(const char *qmgr_name, MQHCONN *handle);

QM_MUST_USE MQLONG conversation_enter(MQHCONN handle, struct conversation **out);
void conversation_leave(struct conversation *conversation);

/* Whether this thread may use the handle. It takes no lock that a call holds. */
QM_MUST_USE MQLONG conversation_check(MQHCONN handle);

/* Between enter and leave: makes the handle invalid. */
void conversation_retire(struct conversation *conversation);

#endif
