/* put - puts for a request, under the rules that bind a program. */
#ifndef ADMIN_CONSOLE_API_PUT_H
#define ADMIN_CONSOLE_API_PUT_H

#include "admin/console/request.h"
#include "qmgr/client/handle.h"

/* For puts with those options. */
QM_MUST_USE MQLONG web_open_to_put(struct client *client, const struct route *name, MQLONG options,
                                   struct handle **out);

/* Releases the message, which may be NULL for want of memory. A warning counts as success,
 * but for the one that nobody has heard a publication. */
QM_MUST_USE MQLONG web_put(struct handle *handle, MQLONG options, struct message *message);

#endif
