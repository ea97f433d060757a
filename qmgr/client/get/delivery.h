/* delivery - what happens to a message that a get has found, and what the getter is given. */
#ifndef QMGR_CLIENT_GET_DELIVERY_H
#define QMGR_CLIENT_GET_DELIVERY_H

#include "qmgr/client/get/request.h"

/* Zeroed means none. */
struct delivery {
    struct message *message;
    struct presentation presented; /* Not for a channel. */
    MQBYTE16 token;
};

size_t delivery_length(const struct delivery *delivery);
void delivery_free(struct delivery *delivery);

/* Takes or browses one message, or the segments of one. There is a delivery unless it fails. */
QM_MUST_USE MQLONG deliver(struct handle *handle, const struct get_request *request,
                           const struct holding *parts, size_t count, struct delivery *out);

/* Read-ahead. Reserves the next message, if the same request is sure to be able to take it later.
 */
bool delivery_reserve(struct handle *handle, const struct get_request *request,
                      struct delivery *out);

/* The program has now been given the oldest reserved message. */
void delivery_take_reserved(struct handle *handle);

#endif
