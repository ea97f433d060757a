#include "api/client/reconnect/setting.h"

#include "api/client/cause.h"
#include "base/text.h"

#include <cmqxc.h>
#include <stdlib.h>
#include <strings.h>

bool setting_parse_mode(const char *word, MQLONG *out)
{
    static const char *const words[] = {[MQRCN_NO] = "NO",
                                        [MQRCN_YES] = "YES",
                                        [MQRCN_Q_MGR] = "QMGR",
                                        [MQRCN_DISABLED] = "DISABLED"};
    for (size_t mode = 0; mode < QM_COUNT(words); mode++) {
        if (strcasecmp(word, words[mode]) == 0) {
            *out = (MQLONG)mode;
            return true;
        }
    }
    return false;
}

MQLONG setting_mode(MQLONG options, MQLONG channel_default, MQLONG *out)
{
    const char *word = secure_getenv("FERRY_RECONNECT");
    *out = channel_default;
    if (word != NULL && word[0] != '\0' && !setting_parse_mode(word, out))
        return refuse(MQRC_ENVIRONMENT_ERROR,
                      "FERRY_RECONNECT is '%.40s'; write YES, NO, QMGR or DISABLED", word);
    if (*out == MQRCN_DISABLED || (options & MQCNO_RECONNECT_DISABLED))
        *out = MQRCN_NO;
    else if (options & (MQCNO_RECONNECT | MQCNO_RECONNECT_Q_MGR))
        *out = options & MQCNO_RECONNECT ? MQRCN_YES : MQRCN_Q_MGR;
    return MQRC_NONE;
}

struct duration {
    const char *variable, *unit;
    int64_t unit_ms, usual, least, most;
};

static MQLONG read_duration(struct duration duration, int64_t *out_ms)
{
    const char *text = secure_getenv(duration.variable);
    int64_t number = duration.usual;
    if (text != NULL && text[0] != '\0' &&
        !text_to_number(text, duration.least, duration.most, &number))
        return refuse(MQRC_ENVIRONMENT_ERROR, "%s is '%.40s'; give %s, from %lld to %lld",
                      duration.variable, text, duration.unit, (long long)duration.least,
                      (long long)duration.most);
    *out_ms = number * duration.unit_ms;
    return MQRC_NONE;
}

MQLONG setting_timeout(int64_t *out_ms)
{
    return read_duration(
        (struct duration){"FERRY_RECONNECT_TIMEOUT", "seconds", 1000, 1800, 0, 999999}, out_ms);
}

MQLONG setting_silence(int64_t *out_ms)
{
    return read_duration(
        (struct duration){"FERRY_RECONNECT_SILENCE", "milliseconds", 1, 1500, 500, 3600000},
        out_ms);
}
