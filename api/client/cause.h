/* cause - why this thread's latest MQI call did not simply succeed, in words. */
#ifndef API_CLIENT_CAUSE_H
#define API_CLIENT_CAUSE_H

#include "base/status.h"
#include "message/reason.h"

/* Keeps the cause, and returns the reason. */
#define refuse(reason, ...) (keep_cause(__VA_ARGS__), reason_itself(reason))
void keep_cause(const char *format, ...) QM_PRINTF(1);
const char *last_cause(void);

#endif
