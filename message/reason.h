/* reason - the names and completion codes of the MQI's reason codes. */
#ifndef MESSAGE_REASON_H
#define MESSAGE_REASON_H

#include <cmqc.h>

/* Some codes are a failure in one call and a warning in another. Inside ferry such a warning
 * carries a mark, which reason_code() takes off for the program. */
#define AS_WARNING(reason) ((reason) | 1 << 24)
MQLONG reason_code(MQLONG reason);

/* Lets a macro end in a reason that its caller may ignore, and that a static analyser can follow.
 */
static inline MQLONG reason_itself(MQLONG reason)
{
    return reason;
}

/* "MQRC_Q_FULL" for 2053; NULL for a number that is no reason code. */
const char *reason_lookup(MQLONG reason);
const char *reason_name(MQLONG reason); /* Never NULL. */

/* MQCC_OK, MQCC_WARNING or MQCC_FAILED. */
MQLONG reason_completion(MQLONG reason);

#endif
