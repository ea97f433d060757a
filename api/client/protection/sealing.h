/* sealing - turns a program's message into a protected one, and back.
 * Format: the MQMD's Format is FORMAT_PROTECTED, and the data is an envelope. Its content is
 * "FRY1", the real Format (8), Encoding (4) and CodedCharSetId (4), the length of the properties
 *         (4), the properties, and the data. */
#ifndef API_CLIENT_PROTECTION_SEALING_H
#define API_CLIENT_PROTECTION_SEALING_H

#include "api/client/protection/guard.h"
#include "api/client/transfer/fetch.h"
#include "api/client/transfer/outgoing.h"

/* Changes a copy of the put, whose body is then in `space` and which must not be freed. */
QM_MUST_USE MQLONG sealing_seal(const struct conversation *conversation, const struct guard *guard,
                                struct outgoing *copy, struct writer *space);

/* Opens the message that a reply offers, and has the queue manager take, leave or reject it.
 * Unless that fails, `reply` then reads as an ordinary one would. */
QM_MUST_USE MQLONG sealing_settle(struct conversation *conversation, const struct guard *guard,
                                  const struct fetch *fetch, struct reader *reply, MQLONG reason,
                                  bool *is_passed_over);

#endif
