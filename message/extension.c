#include "message/extension.h"

#include <string.h>

static const MQMD usual = {MQMD_DEFAULT};

bool extension_is_needed(const MQMD *descriptor)
{
    return memcmp((const char *)descriptor + MQMD_LENGTH_1, (const char *)&usual + MQMD_LENGTH_1,
                  MQMD_LENGTH_2 - MQMD_LENGTH_1) != 0;
}

bool extension_extract(MQMD *descriptor, MQMDE *extension)
{
    char *later_fields = (char *)descriptor + MQMD_LENGTH_1;
    const char *usual_fields = (const char *)&usual + MQMD_LENGTH_1;
    if (!extension_is_needed(descriptor))
        return false;
    *extension = (MQMDE){MQMDE_DEFAULT};
    extension->Encoding = descriptor->Encoding;
    extension->CodedCharSetId = descriptor->CodedCharSetId;
    memcpy(extension->Format, descriptor->Format, sizeof extension->Format);
    memcpy((char *)extension + offsetof(MQMDE, GroupId), later_fields,
           MQMD_LENGTH_2 - MQMD_LENGTH_1);
    memcpy(later_fields, usual_fields, MQMD_LENGTH_2 - MQMD_LENGTH_1);
    descriptor_announce(descriptor, MQFMT_MD_EXTENSION);
    return true;
}

static void swap_numbers(MQMDE *extension)
{
    MQLONG *numbers[] = {&extension->Version,      &extension->StrucLength,
                         &extension->Encoding,     &extension->CodedCharSetId,
                         &extension->MsgSeqNumber, &extension->Offset,
                         &extension->MsgFlags,     &extension->OriginalLength};
    for (size_t i = 0; i < QM_COUNT(numbers); i++)
        *numbers[i] = (MQLONG)__builtin_bswap32((uint32_t)*numbers[i]);
}

bool extension_absorb(MQMD *descriptor, struct span *body)
{
    if (!descriptor_has_format(descriptor, MQFMT_MD_EXTENSION))
        return true;
    MQMDE extension;
    struct reader in = reader_of(*body);
    read_bytes(&in, &extension, sizeof extension);
    if ((descriptor->Encoding & MQENC_INTEGER_MASK) != (MQENC_NATIVE & MQENC_INTEGER_MASK))
        swap_numbers(&extension);
    if (memcmp(extension.StrucId, MQMDE_STRUC_ID, sizeof extension.StrucId) != 0 ||
        extension.Version != MQMDE_VERSION_2 || extension.StrucLength != MQMDE_LENGTH_2)
        return false;
    descriptor->Encoding = extension.Encoding;
    if (extension.CodedCharSetId != MQCCSI_INHERIT)
        descriptor->CodedCharSetId = extension.CodedCharSetId;
    memcpy(descriptor->Format, extension.Format, sizeof descriptor->Format);
    memcpy((char *)descriptor + MQMD_LENGTH_1, (char *)&extension + offsetof(MQMDE, GroupId),
           MQMD_LENGTH_2 - MQMD_LENGTH_1);
    *body = read_rest(&in);
    return true;
}
