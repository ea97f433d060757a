#include "amqp/reply.h"

#include "base/text.h"
#include "qmgr/exchange/session.h"

#include <stdio.h>

const char *reply_name(enum reply_code code)
{
#define AS_NAME(name, number) [number] = #name,
    static const char *const names[] = {REPLY_CODES(AS_NAME)};
    return names[code];
}

void reply_word(enum reply_code code, const char *detail, char text[SHORT_STRING_BYTES])
{
    snprintf(text, SHORT_STRING_BYTES, "%s - %.*s", reply_name(code), SHORT_STRING_LENGTH - 24,
             detail);
    text_make_printable(text);
}

enum reply_code reply_for_reason(int32_t reason)
{
    if (reason == REFUSED_ACCESS)
        return REPLY_ACCESS_REFUSED;
    if (reason == REFUSED_NOT_FOUND)
        return REPLY_NOT_FOUND;
    return reason == REFUSED_LOCKED ? REPLY_RESOURCE_LOCKED : REPLY_PRECONDITION_FAILED;
}
