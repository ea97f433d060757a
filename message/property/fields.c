#include "message/property/fields.h"

#include "base/text.h"
#include "message/property/spans.h"
#include "message/property/value.h"

#include <time.h>

#define ROW(name, type)                                                                     \
    {                                                                                       \
        FIELDS_PREFIX #name, MQTYPE_##type, offsetof(MQMD, name), sizeof(((MQMD *)0)->name) \
    }

static const struct named_field {
    const char *name;
    MQLONG type;
    size_t offset, bytes;
} fields[] = {
    ROW(Report, INT32),
    ROW(MsgType, INT32),
    ROW(Expiry, INT32),
    ROW(Feedback, INT32),
    ROW(Encoding, INT32),
    ROW(CodedCharSetId, INT32),
    ROW(Format, STRING),
    ROW(Priority, INT32),
    ROW(Persistence, INT32),
    ROW(MsgId, BYTE_STRING),
    ROW(CorrelId, BYTE_STRING),
    ROW(BackoutCount, INT32),
    ROW(ReplyToQ, STRING),
    ROW(ReplyToQMgr, STRING),
    ROW(UserIdentifier, STRING),
    ROW(AccountingToken, BYTE_STRING),
    ROW(ApplIdentityData, STRING),
    ROW(PutApplType, INT32),
    ROW(PutApplName, STRING),
    ROW(PutDate, STRING),
    ROW(PutTime, STRING),
    ROW(ApplOriginData, STRING),
    ROW(GroupId, BYTE_STRING),
    ROW(MsgSeqNumber, INT32),
    ROW(Offset, INT32),
    ROW(MsgFlags, INT32),
    ROW(OriginalLength, INT32),
};
_Static_assert(QM_COUNT(fields) == FIELD_COUNT, "FIELD_COUNT counts the table");

size_t fields_find(struct span name)
{
    size_t index = 0;
    while (index < FIELD_COUNT && !span_is(name, fields[index].name))
        index++;
    return index;
}

static struct property plain_property(struct span name, MQLONG type, struct span value)
{
    return (struct property){name,           type, MQPD_SUPPORT_OPTIONAL, MQPD_NO_CONTEXT,
                             MQCOPY_DEFAULT, value};
}

struct property fields_get(const MQMD *descriptor, size_t index, struct field_space *space)
{
    const struct named_field *field = &fields[index];
    const char *source = (const char *)descriptor + field->offset;
    memcpy(space->bytes, source, field->bytes);
    if (field->type == MQTYPE_INT32) {
        uint32_t number;
        memcpy(&number, source, sizeof number);
        store_u32(space->bytes, number);
    } else if (field->type == MQTYPE_STRING) {
        size_t length = text_field_length(source, field->bytes);
        memset(space->bytes + length, ' ', field->bytes - length);
    }
    return plain_property(span_of_text(field->name), field->type,
                          span_of(space->bytes, field->bytes));
}

MQLONG fields_set(MQMD *descriptor, size_t index, MQLONG type, struct span value)
{
    const struct named_field *field = &fields[index];
    char *target = (char *)descriptor + field->offset;
    if (field->type == MQTYPE_INT32 && value_type_of(type)->family == FAMILY_INTEGER) {
        MQLONG number = (MQLONG)value_integer(value);
        if (number != value_integer(value))
            return MQRC_PROPERTY_VALUE_TOO_BIG;
        memcpy(target, &number, sizeof number);
        return MQRC_NONE;
    }
    if (type != field->type)
        return MQRC_PROPERTY_TYPE_ERROR;
    if (value.length > field->bytes)
        return MQRC_PROPERTY_VALUE_TOO_BIG;
    memset(target, type == MQTYPE_STRING ? ' ' : 0, field->bytes);
    if (value.length > 0)
        memcpy(target, value.bytes, value.length);
    return MQRC_NONE;
}

void fields_copy(MQMD *target, const MQMD *source, size_t index)
{
    size_t offset = fields[index].offset;
    memcpy((char *)target + offset, (const char *)source + offset, fields[index].bytes);
}

static int64_t delivery_mode(const MQMD *descriptor)
{
    return descriptor->Persistence == MQPER_PERSISTENT ? 2 : 1;
}

static int64_t priority(const MQMD *descriptor)
{
    return descriptor->Priority;
}

static int64_t is_redelivered(const MQMD *descriptor)
{
    return descriptor->BackoutCount > 0;
}

static int64_t delivery_count(const MQMD *descriptor)
{
    return (int64_t)descriptor->BackoutCount + 1;
}

static int64_t group_sequence(const MQMD *descriptor)
{
    return descriptor->MsgSeqNumber;
}

static int pair_at(const char *digits, size_t index)
{
    return (digits[2 * index] & 15) * 10 + (digits[2 * index + 1] & 15);
}

/* 0 for a message without context. */
static int64_t put_time_ms(const MQMD *descriptor)
{
    const char *date = descriptor->PutDate, *time = descriptor->PutTime;
    if (!byte_is_digit((uint8_t)date[0]))
        return 0;
    struct tm parts = {.tm_year = pair_at(date, 0) * 100 + pair_at(date, 1) - 1900,
                       .tm_mon = pair_at(date, 2) - 1,
                       .tm_mday = pair_at(date, 3),
                       .tm_hour = pair_at(time, 0),
                       .tm_min = pair_at(time, 1),
                       .tm_sec = pair_at(time, 2)};
    return (int64_t)timegm(&parts) * 1000 + pair_at(time, 3) * 10;
}

/* Each is computed, or else is a field as text. */
static const struct derivation {
    const char *name;
    MQLONG type;
    int64_t (*compute)(const MQMD *descriptor);
    const char *field;
} derivations[] = {
    {"jms.Dlv", MQTYPE_INT32, delivery_mode, NULL},
    {"jms.Pri", MQTYPE_INT32, priority, NULL},
    {"jms.Seq", MQTYPE_INT32, group_sequence, NULL},
    {"jms.Tms", MQTYPE_INT64, put_time_ms, NULL},
    {"JMSRedelivered", MQTYPE_BOOLEAN, is_redelivered, NULL},
    {"JMSXDeliveryCount", MQTYPE_INT32, delivery_count, NULL},
    {"jms.Cid", MQTYPE_STRING, NULL, FIELDS_PREFIX "CorrelId"},
    {"jms.Gid", MQTYPE_STRING, NULL, FIELDS_PREFIX "GroupId"},
    {"JMSMessageID", MQTYPE_STRING, NULL, FIELDS_PREFIX "MsgId"},
    {"JMSXAppID", MQTYPE_STRING, NULL, FIELDS_PREFIX "PutApplName"},
    {"JMSXUserID", MQTYPE_STRING, NULL, FIELDS_PREFIX "UserIdentifier"},
};

/* Returns the length: 0 for a field that is blank or all zeros. */
static size_t field_as_text(const MQMD *descriptor, const char *name, struct field_space *space)
{
    static const char digits[] = "0123456789abcdef";
    const struct named_field *field = &fields[fields_find(span_of_text(name))];
    const uint8_t *source = (const uint8_t *)descriptor + field->offset;
    if (field->type == MQTYPE_STRING) {
        memcpy(space->bytes, source, field->bytes);
        return text_field_length((const char *)source, field->bytes);
    }
    if (span_is_zero(span_of(source, field->bytes)))
        return 0;
    size_t length = strlen("ID:");
    memcpy(space->bytes, "ID:", length);
    for (size_t i = 0; i < field->bytes; i++) {
        space->bytes[length++] = digits[source[i] >> 4];
        space->bytes[length++] = digits[source[i] & 15];
    }
    return length;
}

bool fields_derive(const MQMD *descriptor, struct span name, struct field_space *space,
                   struct property *out)
{
    if (byte_lower(span_at(name, 0)) != 'j')
        return false;
    for (const struct derivation *row = derivations; row < derivations + QM_COUNT(derivations);
         row++) {
        if (!span_is(name, row->name))
            continue;
        size_t length = value_type_of(row->type)->bytes;
        if (row->compute != NULL)
            store_u64(space->bytes, (uint64_t)row->compute(descriptor));
        else
            length = field_as_text(descriptor, row->field, space);
        *out = plain_property(span_of_text(row->name), row->type, span_of(space->bytes, length));
        return length > 0;
    }
    return false;
}
