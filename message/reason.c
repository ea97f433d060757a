#include "message/reason.h"

#include "base/status.h"

MQLONG reason_code(MQLONG reason)
{
    return reason & ~AS_WARNING(0);
}

const char *reason_lookup(MQLONG reason)
{
    static const struct {
        MQLONG reason;
        const char *name;
    } names[] = {
#include "reason_names.h"
    };
    for (size_t i = 0; i < QM_COUNT(names); i++)
        if (names[i].reason == reason)
            return names[i].name;
    return NULL;
}

const char *reason_name(MQLONG reason)
{
    const char *name = reason_lookup(reason_code(reason));
    return name == NULL ? "an unknown reason" : name;
}

MQLONG reason_completion(MQLONG reason)
{
    static const MQLONG warnings[] = {
        MQRC_ALREADY_CONNECTED,        MQRC_CHAR_ATTRS_TOO_SHORT,  MQRC_INT_ATTR_COUNT_TOO_SMALL,
        MQRC_PRIORITY_EXCEEDS_MAXIMUM, MQRC_SELECTOR_NOT_FOR_TYPE, MQRC_TRUNCATED_MSG_ACCEPTED,
        MQRC_TRUNCATED_MSG_FAILED,     MQRC_NO_MSG_LOCKED,         MQRC_NO_EXTERNAL_PARTICIPANTS,
        MQRC_UNKNOWN_REPORT_OPTION,    MQRC_NO_SUBS_MATCHED,
    };
    if (reason == MQRC_NONE)
        return MQCC_OK;
    if (reason != reason_code(reason))
        return MQCC_WARNING;
    for (size_t i = 0; i < QM_COUNT(warnings); i++)
        if (warnings[i] == reason)
            return MQCC_WARNING;
    return MQCC_FAILED;
}
