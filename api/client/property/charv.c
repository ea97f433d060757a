#include "api/client/property/charv.h"

#include "api/client/cause.h"
#include "message/convert/convert.h"
#include "message/descriptor.h"

#include <string.h>

enum { TEXT_MAX_BYTES = 10240, AS_LONG_AS_VSLENGTH = -1 };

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

MQLONG charv_read_text(const MQCHARV *text, const void *base, const char *name,
                       MQLONG reason_if_bad, struct writer *out)
{
    struct span given = {0};
    MQLONG reason = charv_read(text, base, reason_if_bad, &given);
    writer_free(out);
    if (reason != MQRC_NONE || given.length == 0)
        return reason;
    if (given.length > TEXT_MAX_BYTES)
        return refuse(reason_if_bad, "the %s may be %d bytes long", name, TEXT_MAX_BYTES);
    if (convert_text(given, (struct representation){MQENC_NATIVE, text->VSCCSID},
                     (struct representation){MQENC_NATIVE, CCSID_UTF8}, out) != MQRC_NONE)
        return refuse(reason_if_bad, "the %s is not text in its VSCCSID", name);
    return MQRC_NONE;
}

void charv_write_text(MQCHARV *text, void *base, struct span utf8)
{
    struct writer converted = {0};
    struct span whole = utf8;
    if (utf8.length > 0 &&
        convert_text(utf8, (struct representation){MQENC_NATIVE, CCSID_UTF8},
                     (struct representation){MQENC_NATIVE, text->VSCCSID}, &converted) == MQRC_NONE)
        whole = writer_span(&converted);
    MQLONG capacity = text->VSBufSize == AS_LONG_AS_VSLENGTH ? text->VSLength : text->VSBufSize;
    size_t length = QM_MIN(whole.length, (size_t)QM_MAX(capacity, 0));
    char *buffer = charv_address(text, base);
    if (buffer != NULL && length > 0)
        memcpy(buffer, whole.bytes + whole.length - length, length);
    text->VSLength = (MQLONG)whole.length;
    writer_free(&converted);
}
