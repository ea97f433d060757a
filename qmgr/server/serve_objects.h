/* What MQPUT1 and MQSUB share with MQOPEN. */
#ifndef QMGR_SERVER_SERVE_OBJECTS_H
#define QMGR_SERVER_SERVE_OBJECTS_H

#include "qmgr/server/connection.h"

QM_MUST_USE MQLONG open_as_asked(struct client *client, const struct mqi_open *asked,
                                 struct span selection, bool can_wait, struct handle **out);
struct mqi_names resolved_names(const struct handle *handle, bool local_queue);
struct mqi_opened describe_opened(const struct handle *handle);

#endif
