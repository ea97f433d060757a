/* authority - the one place that decides what a client may open. */
#ifndef QMGR_CLIENT_AUTHORITY_H
#define QMGR_CLIENT_AUTHORITY_H

#include "qmgr/client/resolve.h"

QM_MUST_USE MQLONG authority_check_open(struct client *client, const struct path *path,
                                        MQLONG options);

#endif
