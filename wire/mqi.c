#include "wire/mqi.h"

#include <string.h>

enum { HEARTBEAT_GRACE_MS = 1000 };

#define DEFINE_LAYOUT(name, ...)                               \
    static const struct field name##_fields[] = {__VA_ARGS__}; \
    const struct layout name##_layout = LAYOUT(name##_fields)

DEFINE_LAYOUT(mqi_connect, FIELD(struct mqi_connect, qmgr, FIELD_TEXT),
              FIELD(struct mqi_connect, application, FIELD_TEXT),
              FIELD(struct mqi_connect, has_password, FIELD_LONG),
              FIELD(struct mqi_connect, password_user, FIELD_TEXT),
              FIELD(struct mqi_connect, password_bytes, FIELD_LONG),
              FIELD(struct mqi_connect, password, FIELD_BYTES),
              FIELD(struct mqi_connect, channel, FIELD_TEXT),
              FIELD(struct mqi_connect, user, FIELD_TEXT),
              FIELD(struct mqi_connect, heartbeat_seconds, FIELD_LONG),
              FIELD(struct mqi_connect, session.key, FIELD_BYTES),
              FIELD(struct mqi_connect, session.generation, FIELD_LONG),
              FIELD(struct mqi_connect, session.last_handle, FIELD_LONG),
              FIELD(struct mqi_connect, session.wants_reassurance, FIELD_LONG));

DEFINE_LAYOUT(mqi_connected, FIELD(struct mqi_connected, qmgr, FIELD_TEXT),
              FIELD(struct mqi_connected, connection_id, FIELD_BYTES),
              FIELD(struct mqi_connected, first_message_id, FIELD_BYTES),
              FIELD(struct mqi_connected, ccsid, FIELD_LONG),
              FIELD(struct mqi_connected, heartbeat_seconds, FIELD_LONG),
              FIELD(struct mqi_connected, max_message_bytes, FIELD_LONG),
              FIELD(struct mqi_connected, has_policies, FIELD_LONG),
              FIELD(struct mqi_connected, qmgr_id, FIELD_BYTES));

DEFINE_LAYOUT(mqi_names, FIELD(struct mqi_names, queue, FIELD_TEXT),
              FIELD(struct mqi_names, qmgr, FIELD_TEXT));

DEFINE_LAYOUT(mqi_open, FIELD(struct mqi_open, object_type, FIELD_LONG),
              FIELD(struct mqi_open, options, FIELD_LONG),
              FIELD(struct mqi_open, names.queue, FIELD_TEXT),
              FIELD(struct mqi_open, names.qmgr, FIELD_TEXT),
              FIELD(struct mqi_open, dynamic_name, FIELD_TEXT),
              FIELD(struct mqi_open, alternate_user, FIELD_TEXT));

DEFINE_LAYOUT(mqi_opened, FIELD(struct mqi_opened, handle, FIELD_LONG),
              FIELD(struct mqi_opened, resolved.queue, FIELD_TEXT),
              FIELD(struct mqi_opened, resolved.qmgr, FIELD_TEXT),
              FIELD(struct mqi_opened, dynamic_type, FIELD_LONG),
              FIELD(struct mqi_opened, puts_asynchronously, FIELD_LONG),
              FIELD(struct mqi_opened, reads_ahead, FIELD_LONG),
              FIELD(struct mqi_opened, is_topic, FIELD_LONG));

DEFINE_LAYOUT(mqi_close, FIELD(struct mqi_close, handle, FIELD_LONG),
              FIELD(struct mqi_close, options, FIELD_LONG));

DEFINE_LAYOUT(mqi_put, FIELD(struct mqi_put, handle, FIELD_LONG),
              FIELD(struct mqi_put, options, FIELD_LONG),
              FIELD(struct mqi_put, context, FIELD_LONG));

DEFINE_LAYOUT(
    mqi_get, FIELD(struct mqi_get, handle, FIELD_LONG), FIELD(struct mqi_get, options, FIELD_LONG),
    FIELD(struct mqi_get, wait_ms, FIELD_LONG), FIELD(struct mqi_get, buffer_bytes, FIELD_LONG),
    FIELD(struct mqi_get, descriptor_version, FIELD_LONG),
    FIELD(struct mqi_get, has_message_handle, FIELD_LONG),
    FIELD(struct mqi_get, read_ahead, FIELD_LONG), FIELD(struct mqi_get, match_options, FIELD_LONG),
    FIELD(struct mqi_get, sequence, FIELD_LONG), FIELD(struct mqi_get, offset, FIELD_LONG),
    FIELD(struct mqi_get, message_id, FIELD_BYTES),
    FIELD(struct mqi_get, correlation_id, FIELD_BYTES),
    FIELD(struct mqi_get, group_id, FIELD_BYTES), FIELD(struct mqi_get, token, FIELD_BYTES));

DEFINE_LAYOUT(mqi_got, FIELD(struct mqi_got, data_length, FIELD_LONG),
              FIELD(struct mqi_got, token, FIELD_BYTES),
              FIELD(struct mqi_got, property_form, FIELD_LONG));

DEFINE_LAYOUT(mqi_status, FIELD(struct mqi_status, reason, FIELD_LONG),
              FIELD(struct mqi_status, successes, FIELD_LONG),
              FIELD(struct mqi_status, warnings, FIELD_LONG),
              FIELD(struct mqi_status, failures, FIELD_LONG),
              FIELD(struct mqi_status, open_options, FIELD_LONG),
              FIELD(struct mqi_status, names.queue, FIELD_TEXT),
              FIELD(struct mqi_status, names.qmgr, FIELD_TEXT),
              FIELD(struct mqi_status, resolved.queue, FIELD_TEXT),
              FIELD(struct mqi_status, resolved.qmgr, FIELD_TEXT));

DEFINE_LAYOUT(mqi_receipt, FIELD(MQMD, MsgId, FIELD_BYTES), FIELD(MQMD, CorrelId, FIELD_BYTES),
              FIELD(MQMD, UserIdentifier, FIELD_TEXT), FIELD(MQMD, AccountingToken, FIELD_BYTES),
              FIELD(MQMD, ApplIdentityData, FIELD_TEXT), FIELD(MQMD, PutApplType, FIELD_LONG),
              FIELD(MQMD, PutApplName, FIELD_TEXT), FIELD(MQMD, PutDate, FIELD_TEXT),
              FIELD(MQMD, PutTime, FIELD_TEXT), FIELD(MQMD, ApplOriginData, FIELD_TEXT),
              FIELD(MQMD, GroupId, FIELD_BYTES), FIELD(MQMD, MsgSeqNumber, FIELD_LONG),
              FIELD(MQMD, Offset, FIELD_LONG));

void mqi_encode_open(const struct mqi_open *open, struct writer *out)
{
    layout_encode(&mqi_open_layout, open, out);
    if (open->object_type == MQOT_TOPIC)
        write_span(out, open->topic);
}

void mqi_decode_open(struct reader *in, struct mqi_open *out)
{
    layout_decode(&mqi_open_layout, in, out);
    out->topic = out->object_type == MQOT_TOPIC ? read_span(in) : span_of(NULL, 0);
}

void mqi_decode_opened(struct reader *in, struct mqi_opened *out)
{
    layout_decode(&mqi_opened_layout, in, out);
    out->topic = out->is_topic ? read_span(in) : span_of(NULL, 0);
}

qm_status mqi_decode_connect(struct span body, struct mqi_connect *out)
{
    struct reader in = reader_of(body);
    const uint8_t *magic = read_take(&in, MQI_MAGIC_BYTES);
    uint16_t version = read_u16(&in);
    layout_decode(&mqi_connect_layout, &in, out);
    if (magic == NULL || memcmp(magic, MQI_MAGIC, MQI_MAGIC_BYTES) != 0)
        return QM_MALFORMED;
    if (version > MQI_VERSION)
        return QM_TOO_NEW;
    return read_finished(&in) && (size_t)out->password_bytes <= sizeof out->password ? QM_OK
                                                                                     : QM_MALFORMED;
}

int64_t mqi_patience_ms(MQLONG heartbeat_seconds)
{
    return heartbeat_seconds * INT64_C(2000) + HEARTBEAT_GRACE_MS;
}
