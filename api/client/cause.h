/* cause - why this thread's latest MQI call did not simply succeed, in words. */
#ifndef API_CLIENT_CAUSE_H
#define API_CLIENT_CAUSE_H

#include "base/status.h"

#include <cmqc.h>

/* Keeps the cause, and returns the reason. */
MQLONG refuse(MQLONG reason, const char *format, ...) QM_PRINTF(2);
const char *last_cause(void);

#endif
