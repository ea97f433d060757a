/* complete - checks a put's options and descriptor, and fills in what they leave to the queue
 * manager. */
#ifndef QMGR_CLIENT_PUT_COMPLETE_H
#define QMGR_CLIENT_PUT_COMPLETE_H

#include "qmgr/client/handle.h"

/* After a warning the descriptor is complete. */
QM_MUST_USE MQLONG complete_message(struct handle *handle, MQLONG options, MQHOBJ context,
                                    struct message *message);

/* Starts the time that the descriptor's Expiry gives, within each CAPEXPRY on the path. */
void complete_expiry(const struct path *path, struct message *message);

#endif
