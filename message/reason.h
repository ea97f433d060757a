/* reason - the names and completion codes of the MQI's reason codes. */
#ifndef MESSAGE_REASON_H
#define MESSAGE_REASON_H

#include <cmqc.h>

/* "MQRC_Q_FULL" for 2053; NULL for a number that is no reason code. */
const char *reason_lookup(MQLONG reason);
const char *reason_name(MQLONG reason); /* Never NULL. */

/* MQCC_OK, MQCC_WARNING or MQCC_FAILED. */
MQLONG reason_completion(MQLONG reason);

#endif
