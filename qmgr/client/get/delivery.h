/* delivery - what happens to a message that a get has found, and what the getter is given. */
#ifndef QMGR_CLIENT_GET_DELIVERY_H
#define QMGR_CLIENT_GET_DELIVERY_H

#include "qmgr/client/get/request.h"

/* Zeroed means none. */
struct delivery {
    struct message *message;
    struct presentation presented; /* Not for a channel. */
    size_t omitted_bytes; /* The end of a joined message, which the buffer has no room for. */
    MQBYTE16 token;
    struct place place;      /* Only for a lease. */
    enum property_form form; /* As asked for; an inspection leaves that to the library. */
};

size_t delivery_length(const struct delivery *delivery);
void delivery_free(struct delivery *delivery);

/* One message, or the segments of one. Of a segment that is not needed, the message is NULL. */
struct offer {
    const struct holding *parts;
    size_t count;
    struct message *whole; /* Its body may stop short, though not within the getter's buffer. */
    size_t body_bytes;
};

/* These take or browse it. There is a delivery unless they fail. */
QM_MUST_USE MQLONG deliver(struct handle *handle, const struct get_request *request,
                           const struct offer *offer, struct delivery *out);
QM_MUST_USE MQLONG deliver_one(struct handle *handle, const struct get_request *request,
                               struct holding found, struct delivery *out);

/* The second half of deliver(), which an inspection puts off. A plain browse need give no parts. */
QM_MUST_USE MQLONG delivery_conclude(struct handle *handle, const struct get_request *request,
                                     struct cursor at, const struct offer *offer);

/* Read-ahead. Reserves the next message, if the same request is sure to be able to take it later.
 */
bool delivery_reserve(struct handle *handle, const struct get_request *request,
                      struct delivery *out);

/* The program has now been given the oldest reserved message. */
void delivery_take_reserved(struct handle *handle);

/* The program may or may not have been given the reserved messages. Those that it would have taken
 * outside syncpoint are not persistent, and are dropped rather than risk a second delivery. */
void delivery_forfeit_reserved(struct handle *handle);

#endif
