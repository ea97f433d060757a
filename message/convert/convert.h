/* convert - MQGMO_CONVERT: a message's character set and byte order, header by header. */
#ifndef MESSAGE_CONVERT_CONVERT_H
#define MESSAGE_CONVERT_CONVERT_H

#include "base/bytes.h"

#include <cmqc.h>

struct representation {
    MQLONG encoding;
    MQLONG ccsid;
};

/* Whether convert_message() would have anything to do. Headers that already suit the target may
 * stand in front of data that does not. */
bool convert_is_needed(const MQMD *descriptor, struct representation target, struct span data);

/* Appends the converted data to `out`, and updates the descriptor's Encoding and CodedCharSetId.
 * Otherwise it changes neither, and gives the reason and the cause. Data that `is_truncated` may
 * end in the middle of a character or a header. */
QM_MUST_USE MQLONG convert_message(MQMD *descriptor, struct representation target, struct span data,
                                   bool is_truncated, struct writer *out, struct fault *fault);

/* Appends the header that the data starts with, in UTF-8 and this machine's encoding, and makes
 * descriptor and data stand for what follows it. False if there is no sound, built-in header. */
QM_MUST_USE bool convert_header(MQMD *descriptor, struct span *data, struct writer *out);

/* Appends text in another character set. A CCSID of MQCCSI_APPL or MQCCSI_Q_MGR means UTF-8. */
QM_MUST_USE MQLONG convert_text(struct span text, struct representation from,
                                struct representation to, struct writer *out);

#endif
