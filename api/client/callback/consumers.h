/* consumers - the callbacks registered on a connection, and the state of their delivery.
 * One thread delivers them all, holding the connection, which it gives up only when it is asked to:
 * a caller counts itself in `callers` and rings the bell. All else needs the connection held. */
#ifndef API_CLIENT_CALLBACK_CONSUMERS_H
#define API_CLIENT_CALLBACK_CONSUMERS_H

#include "api/client/transfer/fetch.h"
#include "base/list.h"

#include <pthread.h>
#include <stdatomic.h>

enum consumption { CONSUMPTION_STOPPED, CONSUMING, CONSUMPTION_SUSPENDED };

struct consumer {
    struct list_node node;
    MQCBD callback;
    struct fetch fetch;
    bool is_suspended;
    bool is_started;     /* It has been told so, if it asked. */
    int64_t idle_at_ms;  /* When to tell it that there is no message; 0 for never. */
    int64_t retry_at_ms; /* While gets are inhibited; else 0. */
};

struct consumers {
    struct list all;     /* The next to be served comes first. */
    MQCBD event_handler; /* Its function is NULL if there is none. */
    void *connection_area;
    bool has_dispatcher;
    _Atomic enum consumption state;
    atomic_int bell; /* An eventfd, once consumption has first started; else -1. */
    atomic_bool was_rung;
    atomic_uint callers;
    pthread_cond_t changed;
};

void consumers_free(struct consumers *consumers);
struct consumer *consumers_find(struct consumers *consumers, MQHOBJ handle);

/* Calls back without a message. The callback may change anything about the consumers. */
void consumers_notify(struct conversation *conversation, const MQCBD *callback, MQCBC context);

/* Gives the context as the callback left it. */
MQCBC consumers_call(struct conversation *conversation, const MQCBD *callback, MQCBC context,
                     struct fetch *fetch, void *buffer);
MQCBC consumers_context(MQLONG call_type, MQHOBJ handle, MQLONG reason, MQLONG state);

/* Tells it that consumption has started or stopped, if that is news and it asked. */
void consumer_mark_started(struct conversation *conversation, struct consumer *consumer,
                           bool is_started);
void consumer_restart_wait(struct consumer *consumer);

/* Does nothing for a handle that has no consumer. */
void consumers_deregister(struct conversation *conversation, MQHOBJ handle);

/* Before a connection ends: stops delivery, and deregisters all. */
void consumers_dismiss(struct conversation *conversation);

#endif
