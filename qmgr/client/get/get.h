/* get - takes or browses one message. Any get may park: for a message to arrive, or to be paged in.
 * Ownership: a get lives inside its owner, which frees the delivery. */
#ifndef QMGR_CLIENT_GET_GET_H
#define QMGR_CLIENT_GET_GET_H

#include "qmgr/client/get/delivery.h"
#include "qmgr/client/get/holding.h"

struct get {
    /* The outcome. */
    MQLONG reason;
    struct delivery delivery;

    struct handle *handle;
    struct get_request request;
    struct search search;
    int64_t deadline_ms;
    struct list_node parked;
    struct timer timer;
    void (*finished)(struct get *get);
    struct loans unlocked; /* What the handle had locked when the get began. */

    /* For a get that wants only whole groups or messages. */
    struct census *census;
    bool assembles;
    struct assembly *assembly; /* Once the census has found all the segments. */
    struct cursor approved;
    struct map unfinished; /* The sets that this search has counted in vain, by name. */
    bool has_news; /* Something arrived during this search, and may complete what it has passed. */
};

/* Returns true if the outcome is known at once. Otherwise `finished` will be called with it. */
QM_MUST_USE bool get_start(struct get *get, struct handle *handle,
                           const struct get_request *request, void (*finished)(struct get *));

/* Withdraws a parked get; `finished` is not called. */
void get_cancel(struct get *get);

/* What may change while a get waits: the handle, GET(DISABLED), and quiescing. */
QM_MUST_USE MQLONG get_check_allowed(struct handle *handle, MQLONG options);
bool get_is_parked(const struct get *get);

/* Lets the queue's parked gets try again: all of them, or only while there are messages. */
void get_retry_parked(struct queue *queue, bool all);

#endif
