/* distribution - a list of queues behind one handle. Each is opened, and put to, on its own.
 * If they do not all fare alike, the reason is MQRC_MULTIPLE_REASONS and the MQRRs say more. */
#ifndef API_CLIENT_TRANSFER_DISTRIBUTION_H
#define API_CLIENT_TRANSFER_DISTRIBUTION_H

#include "api/client/opened.h"
#include "api/client/transfer/outgoing.h"

QM_MUST_USE MQLONG distribution_open(struct conversation *conversation, MQOD *object, void *theirs,
                                     MQLONG options, MQHOBJ *handle);
QM_MUST_USE MQLONG distribution_put(struct conversation *conversation, const struct opened *list,
                                    struct outgoing *outgoing);
QM_MUST_USE MQLONG distribution_put1(struct conversation *conversation, MQOD *object, void *theirs,
                                     struct outgoing *outgoing);
QM_MUST_USE MQLONG distribution_close(struct conversation *conversation, struct opened *list,
                                      MQLONG options);

#endif
