/* conversation - what an MQHCONN stands for, and who may use it when.
 * Threads: a call holds its connection from conversation_enter() to conversation_leave().
 * A thread that ends loses its unshared connections, and a forked child inherits none. */
#ifndef API_CLIENT_CONVERSATION_H
#define API_CLIENT_CONVERSATION_H

#include "api/client/callback/consumers.h"
#include "api/client/line.h"
#include "base/list.h"
#include "message/name.h"

#include <pthread.h>

struct conversation {
    struct line line;
    struct pulse *pulse; /* For a remote one. */
    char qmgr_name[NAME_BYTES];
    struct mqi_connected terms;
    MQLONG sharing; /* One of MQCNO_HANDLE_SHARE_*. */
    struct list opened;
    struct list guards; /* Of the handles whose queues are protected. */
    struct writer unsealed;
    MQHOBJ last_list;
    struct writer scratch; /* For a message that is being converted or composed. */
    struct consumers consumers;

    /* Only if it reconnects. */
    struct reconnection *reconnection;
    struct list keepsakes;
    MQHOBJ last_handle;
    bool has_work; /* A put or get under syncpoint, since the last commit or back-out. */

    MQHCONN handle;
    pthread_t creator;
    pthread_mutex_t in_call;
    _Atomic pthread_t holder; /* The thread that has `in_call`, or 0. */
    unsigned callbacks;       /* That the holder is inside; they may make calls of their own. */
    unsigned nested_calls;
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

/* For the calls that another thread may make while callbacks are being delivered. */
QM_MUST_USE MQLONG conversation_interrupt(MQHCONN handle, struct conversation **out);
void conversation_leave(struct conversation *conversation);

/* Whether this thread may use the handle. It takes no lock that a call holds. */
QM_MUST_USE MQLONG conversation_check(MQHCONN handle);

/* For the thread that delivers callbacks: a hold that its starter takes, and it then enters with.
 */
void conversation_retain(struct conversation *conversation);
void conversation_enter_retained(struct conversation *conversation);

/* Lets other calls in until one has left, or the time has passed; -1 for no limit. */
void conversation_wait(struct conversation *conversation, int64_t limit_ms);

/* Between enter and leave: makes the handle invalid. */
void conversation_retire(struct conversation *conversation);

#endif
