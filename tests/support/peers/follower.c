#include "tests/support/peers/follower.h"

#include <stdlib.h>

MQHCONN follower_connect(const char *addresses, MQLONG options)
{
    setenv("FERRY_RECONNECT_SILENCE", "60000", false);
    MQCD channel = channel_to("APP", addresses == NULL ? "" : addresses);
    MQCNO terms = {MQCNO_DEFAULT};
    terms.Version = MQCNO_VERSION_4;
    terms.Options = options | MQCNO_HANDLE_SHARE_BLOCK;
    if (addresses != NULL) {
        terms.Options |= MQCNO_CLIENT_BINDING;
        terms.ClientConnPtr = &channel;
    }
    MQHCONN connection;
    ASSERT_REASON(REASON_OF(MQCONNX, "HUB", &terms, &connection), MQRC_NONE);
    return connection;
}

MQLONG follower_status(MQHCONN connection, MQLONG type)
{
    MQSTS status = {MQSTS_DEFAULT};
    MQLONG reason = REASON_OF(MQSTAT, connection, type, &status);
    return reason == MQRC_NONE ? status.Reason : -reason;
}
