/* get - takes or browses one message. Any get may park: for a message to arrive, or to be paged in.
 * Ownership: a get lives inside its owner, which releases the message that it is given. */
#ifndef QMGR_CLIENT_GET_H
#define QMGR_CLIENT_GET_H

#include "qmgr/client/search.h"

struct get_request {
    MQLONG options;
    MQLONG wait_ms; /* With MQGMO_WAIT. */
    size_t buffer_bytes;
    struct match match;
    bool needs_route; /* A message without one is left, with MQRC_XQH_ERROR. */
};

struct get {
    /* The outcome. There is a message whenever the reason is MQRC_NONE or a warning. */
    MQLONG reason;
    struct message *message;
    uint32_t backout_count;

    struct handle *handle;
    struct get_request request;
    struct search search;
    int64_t deadline_ms;
    struct list_node parked;
    struct timer timer;
    void (*finished)(struct get *get);
};

/* Returns true if the outcome is known at once. Otherwise `finished` will be called with it. */
QM_MUST_USE bool get_start(struct get *get, struct handle *handle,
                           const struct get_request *request, void (*finished)(struct get *));

/* Withdraws a parked get; `finished` is not called. */
void get_cancel(struct get *get);
bool get_is_parked(const struct get *get);

/* Lets the queue's parked gets try again: all of them, or only while there are messages. */
void get_retry_parked(struct queue *queue, bool all);

#endif
