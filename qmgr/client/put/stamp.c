#include "qmgr/client/put/stamp.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>

void stamp_new_id(struct qmgr *qmgr, MQBYTE24 id)
{
    text_to_field((char *)id, 4, "AMQ");
    text_to_field((char *)id + 4, 12, qmgr->name);
    store_u64(id + 16, qmgr->next_unique++);
}

void stamp_identity(MQMD *descriptor, const struct principal *principal)
{
    MQBYTE *token = descriptor->AccountingToken;
    TEXT_TO_FIELD(descriptor->UserIdentifier, principal->name);
    TEXT_TO_FIELD(descriptor->ApplIdentityData, "");
    memset(token, 0, MQ_ACCOUNTING_TOKEN_LENGTH);
    token[0] = (MQBYTE)strlen(principal->account);
    memcpy(token + 1, principal->account, token[0]);
    if (token[0] > 0)
        token[MQ_ACCOUNTING_TOKEN_LENGTH - 1] = MQACTT_UNIX_NUMERIC_ID;
}

static void copy_fields(MQMD *descriptor, const MQMD *original, size_t start, size_t end)
{
    memcpy((char *)descriptor + start, (const char *)original + start, end - start);
}

void stamp_identity_from(MQMD *descriptor, const MQMD *original)
{
    copy_fields(descriptor, original, offsetof(MQMD, UserIdentifier), offsetof(MQMD, PutApplType));
}

void stamp_origin_from(MQMD *descriptor, const MQMD *original)
{
    copy_fields(descriptor, original, offsetof(MQMD, PutApplType), offsetof(MQMD, GroupId));
}

/* Formatting a date costs as much as the rest of a put, so it is done once a second. */
static void stamp_time(MQMD *descriptor)
{
    static _Thread_local int64_t formatted_second = -1;
    static _Thread_local char formatted[16];
    int64_t now_ms = clock_wall_ms();
    if (now_ms / 1000 != formatted_second) {
        formatted_second = now_ms / 1000;
        struct tm parts = clock_utc(now_ms);
        strftime(formatted, sizeof formatted, "%Y%m%d%H%M%S", &parts);
    }
    memcpy(descriptor->PutDate, formatted, 8);
    memcpy(descriptor->PutTime, formatted + 8, 6);
    descriptor->PutTime[6] = (char)('0' + now_ms / 100 % 10);
    descriptor->PutTime[7] = (char)('0' + now_ms / 10 % 10);
}

void stamp_origin(MQMD *descriptor, MQLONG application_type, const char *application)
{
    descriptor->PutApplType = application_type;
    TEXT_TO_FIELD(descriptor->PutApplName, application);
    TEXT_TO_FIELD(descriptor->ApplOriginData, "");
    stamp_time(descriptor);
}

void stamp_no_context(MQMD *descriptor)
{
    stamp_identity(descriptor, &(struct principal){0});
    stamp_origin(descriptor, MQAT_NO_CONTEXT, "");
    TEXT_TO_FIELD(descriptor->PutDate, "");
    TEXT_TO_FIELD(descriptor->PutTime, "");
}
