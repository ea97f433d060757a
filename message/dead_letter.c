#include "message/dead_letter.h"

#include "base/text.h"
#include "message/convert/convert.h"

#include <string.h>

static void localise_text(char *field, size_t field_bytes, const MQMD *descriptor)
{
    struct writer text = {0};
    struct representation theirs = {descriptor->Encoding, descriptor->CodedCharSetId};
    if (convert_text(span_of(field, field_bytes), theirs,
                     (struct representation){MQENC_NATIVE, MQCCSI_APPL}, &text) == MQRC_NONE)
        text_to_field(field, field_bytes, writer_text(&text));
    writer_free(&text);
}

/* MQGMO_CONVERT would not do: it also changes what the header says of the data behind it. */
static void localise(MQDLH *header, const MQMD *descriptor)
{
    MQLONG *numbers[] = {&header->Version, &header->Reason, &header->Encoding,
                         &header->CodedCharSetId, &header->PutApplType};
    if (header->Version != MQDLH_VERSION_1)
        for (size_t i = 0; i < QM_COUNT(numbers); i++)
            *numbers[i] = (MQLONG)__builtin_bswap32((uint32_t)*numbers[i]);
    if (memcmp(header->StrucId, MQDLH_STRUC_ID, sizeof header->StrucId) == 0)
        return;
#define LOCALISE(field) localise_text(header->field, sizeof header->field, descriptor)
    LOCALISE(StrucId);
    LOCALISE(DestQName);
    LOCALISE(DestQMgrName);
    LOCALISE(Format);
    LOCALISE(PutDate);
    LOCALISE(PutTime);
#undef LOCALISE
}

bool dead_letter_read_header(const MQMD *descriptor, struct span data, MQDLH *out)
{
    if (data.length < sizeof *out || !descriptor_has_format(descriptor, MQFMT_DEAD_LETTER_HEADER))
        return false;
    memcpy(out, data.bytes, sizeof *out);
    localise(out, descriptor);
    return out->Version == MQDLH_VERSION_1 &&
           memcmp(out->StrucId, MQDLH_STRUC_ID, sizeof out->StrucId) == 0;
}

void dead_letter_remove_header(const MQDLH *header, MQMD *descriptor, struct span *data)
{
    descriptor->Encoding = header->Encoding;
    if (header->CodedCharSetId != MQCCSI_INHERIT)
        descriptor->CodedCharSetId = header->CodedCharSetId;
    memcpy(descriptor->Format, header->Format, sizeof descriptor->Format);
    *data = span_of(data->bytes + sizeof *header, data->length - sizeof *header);
}

struct route dead_letter_destination(const MQDLH *header)
{
    struct route route;
    TEXT_FROM_FIELD(route.queue, header->DestQName);
    TEXT_FROM_FIELD(route.qmgr, header->DestQMgrName);
    return route;
}

bool dead_letter_is_barred_in_bulk(const MQDLH *header)
{
    return header->Reason == MQRC_NOT_AUTHORIZED;
}
