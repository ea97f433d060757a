#include "cli/dead_letters/symbols.h"

#include "base/status.h"
#include "message/reason.h"

#include <cmqstrc.h>

enum { LOWEST_NAMED = -1, HIGHEST_NAMED = 9999 };

#define SECOND_NAME(family, name) \
    {                             \
        family, name, #name       \
    }

/* Values with several names, of which cmqstrc.h gives only one. */
static const struct {
    enum symbol_family family;
    MQLONG value;
    const char *name;
} second_names[] = {
    SECOND_NAME(SYMBOLS_APPLICATION_TYPE, MQAT_AIX),
    SECOND_NAME(SYMBOLS_APPLICATION_TYPE, MQAT_DEFAULT),
    SECOND_NAME(SYMBOLS_APPLICATION_TYPE, MQAT_MVS),
    SECOND_NAME(SYMBOLS_APPLICATION_TYPE, MQAT_OS390),
    SECOND_NAME(SYMBOLS_APPLICATION_TYPE, MQAT_UNIX),
    SECOND_NAME(SYMBOLS_APPLICATION_TYPE, MQAT_ZOS),
    SECOND_NAME(SYMBOLS_REASON, MQFB_NONE),
    SECOND_NAME(SYMBOLS_REASON, MQRC_PAGESET_FULL),
    SECOND_NAME(SYMBOLS_REASON, MQRC_STORAGE_MEDIUM_FULL),
};

const char *symbol_name(enum symbol_family family, MQLONG value)
{
    static char *(*const namers[])(MQLONG) = {
        [SYMBOLS_APPLICATION_TYPE] = MQAT_STR,
        [SYMBOLS_MESSAGE_TYPE] = MQMT_STR,
        [SYMBOLS_PERSISTENCE] = MQPER_STR,
        [SYMBOLS_REASON] = MQFB_STR,
    };
    const char *name = family == SYMBOLS_NONE ? "" : namers[family](value);
    if (family == SYMBOLS_REASON && (name[0] == '\0' || value == MQRC_NONE))
        return reason_lookup(value);
    return name[0] == '\0' ? NULL : name;
}

bool symbol_value(enum symbol_family family, const char *name, MQLONG *value,
                  struct suggestion *suggestion)
{
    for (size_t i = 0; i < QM_COUNT(second_names); i++) {
        *value = second_names[i].value;
        if (second_names[i].family == family && text_equal(second_names[i].name, name))
            return true;
    }
    for (*value = LOWEST_NAMED; *value <= HIGHEST_NAMED; ++*value) {
        const char *candidate = symbol_name(family, *value);
        if (candidate == NULL)
            continue;
        if (text_equal(candidate, name))
            return true;
        text_suggest(suggestion, name, candidate);
    }
    return false;
}
