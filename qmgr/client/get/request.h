/* request - what a get asks for: its checks, and the search that it calls for. */
#ifndef QMGR_CLIENT_GET_REQUEST_H
#define QMGR_CLIENT_GET_REQUEST_H

#include "message/presentation.h"
#include "qmgr/client/get/search.h"

#define BROWSE_OPTIONS (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR)
#define CURSOR_OPTIONS (MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR)

struct get_request {
    MQLONG options;
    MQLONG wait_ms; /* With MQGMO_WAIT. */
    size_t buffer_bytes;
    struct match match;
    MQLONG descriptor_version;
    bool has_message_handle;
    bool is_for_locked; /* It is for the message that the handle had locked. */

    /* A channel takes messages as they are; one without a route is left, with MQRC_XQH_ERROR. */
    bool is_for_channel;

    /* The message is only found, and is given as it is; exchange/queue/lease.h does the rest. */
    bool is_for_lease;
};

QM_MUST_USE MQLONG request_check(struct handle *handle, const struct get_request *request);
QM_MUST_USE MQLONG request_begin_search(struct handle *handle, const struct get_request *request,
                                        struct search *search);

/* Where the handle stands for this kind of get, if it is to go on in logical order; else NULL. */
const struct grouping *request_open_group(const struct handle *handle,
                                          const struct get_request *request);

bool request_is_under_syncpoint(MQLONG options, const struct message *message);
enum property_form request_property_form(const struct handle *handle,
                                         const struct get_request *request);

#endif
