#include "api/client/property/charv.h"

#include "api/client/cause.h"

/* The pointer wins: the npm package ibmmq leaves VSOffset uninitialised beside it. */
void *charv_address(const MQCHARV *text, const void *base)
{
    if (text->VSPtr != NULL || text->VSOffset == 0)
        return text->VSPtr;
    return (char *)base + text->VSOffset;
}

MQLONG charv_read(const MQCHARV *text, const void *base, MQLONG reason_if_bad, struct span *out)
{
    *out = span_of_text("");
    if (text == NULL)
        return refuse(reason_if_bad, "the pointer to the MQCHARV is NULL");
    if (text->VSLength < 0 && text->VSLength != MQVS_NULL_TERMINATED)
        return refuse(reason_if_bad, "the MQCHARV's VSLength is %d", text->VSLength);
    const char *start = charv_address(text, base);
    if (start == NULL && text->VSLength > 0)
        return refuse(reason_if_bad, "the MQCHARV has a VSLength, but neither VSPtr nor VSOffset");
    if (start != NULL)
        *out = text->VSLength < 0 ? span_of_text(start) : span_of(start, (size_t)text->VSLength);
    return MQRC_NONE;
}
