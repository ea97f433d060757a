#include "message/descriptor.h"

#include "base/text.h"
#include "message/layout.h"

#include <string.h>

/* This order is part of the stored and transmitted formats. */
static const struct field descriptor_fields[] = {
    FIELD(MQMD, Report, FIELD_LONG),           FIELD(MQMD, MsgType, FIELD_LONG),
    FIELD(MQMD, Expiry, FIELD_LONG),           FIELD(MQMD, Feedback, FIELD_LONG),
    FIELD(MQMD, Encoding, FIELD_LONG),         FIELD(MQMD, CodedCharSetId, FIELD_LONG),
    FIELD(MQMD, Format, FIELD_TEXT),           FIELD(MQMD, Priority, FIELD_LONG),
    FIELD(MQMD, Persistence, FIELD_LONG),      FIELD(MQMD, MsgId, FIELD_BYTES),
    FIELD(MQMD, CorrelId, FIELD_BYTES),        FIELD(MQMD, BackoutCount, FIELD_LONG),
    FIELD(MQMD, ReplyToQ, FIELD_TEXT),         FIELD(MQMD, ReplyToQMgr, FIELD_TEXT),
    FIELD(MQMD, UserIdentifier, FIELD_TEXT),   FIELD(MQMD, AccountingToken, FIELD_BYTES),
    FIELD(MQMD, ApplIdentityData, FIELD_TEXT), FIELD(MQMD, PutApplType, FIELD_LONG),
    FIELD(MQMD, PutApplName, FIELD_TEXT),      FIELD(MQMD, PutDate, FIELD_TEXT),
    FIELD(MQMD, PutTime, FIELD_TEXT),          FIELD(MQMD, ApplOriginData, FIELD_TEXT),
    FIELD(MQMD, GroupId, FIELD_BYTES),         FIELD(MQMD, MsgSeqNumber, FIELD_LONG),
    FIELD(MQMD, Offset, FIELD_LONG),           FIELD(MQMD, MsgFlags, FIELD_LONG),
    FIELD(MQMD, OriginalLength, FIELD_LONG),
};

static const struct layout descriptor_layout = LAYOUT(descriptor_fields);

MQMD descriptor_initial(void)
{
    MQMD descriptor = {MQMD_DEFAULT};
    descriptor.Version = MQMD_VERSION_2;
    return descriptor;
}

bool descriptor_has_format(const MQMD *descriptor, const char *format)
{
    size_t length = text_field_length(descriptor->Format, MQ_FORMAT_LENGTH);
    return length == text_field_length(format, MQ_FORMAT_LENGTH) &&
           memcmp(descriptor->Format, format, length) == 0;
}

void descriptor_announce(MQMD *descriptor, const char *format)
{
    TEXT_TO_FIELD(descriptor->Format, format);
    descriptor->Encoding = MQENC_NATIVE;
    descriptor->CodedCharSetId = CCSID_UTF8;
}

void descriptor_encode(const MQMD *descriptor, struct writer *out)
{
    layout_encode(&descriptor_layout, descriptor, out);
}

void descriptor_decode(struct reader *in, MQMD *descriptor)
{
    memcpy(descriptor->StrucId, MQMD_STRUC_ID, sizeof descriptor->StrucId);
    descriptor->Version = MQMD_VERSION_2;
    layout_decode(&descriptor_layout, in, descriptor);
}
