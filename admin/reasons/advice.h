/* advice - what the common reason codes mean, and what to do about each. */
#ifndef ADMIN_REASONS_ADVICE_H
#define ADMIN_REASONS_ADVICE_H

#include <cmqc.h>

struct advice {
    MQLONG reason;
    const char *meaning;
    const char *remedy;
};

/* NULL for a code that has only its name. */
const struct advice *advice_find(MQLONG reason);

#endif
