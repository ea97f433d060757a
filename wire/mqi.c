#include "wire/mqi.h"

#define DEFINE_LAYOUT(name, ...)                               \
    static const struct field name##_fields[] = {__VA_ARGS__}; \
    const struct layout name##_layout = LAYOUT(name##_fields)

DEFINE_LAYOUT(mqi_connect, FIELD(struct mqi_connect, qmgr, FIELD_TEXT),
              FIELD(struct mqi_connect, application, FIELD_TEXT));

DEFINE_LAYOUT(mqi_connected, FIELD(struct mqi_connected, qmgr, FIELD_TEXT),
              FIELD(struct mqi_connected, connection_id, FIELD_BYTES));

DEFINE_LAYOUT(mqi_names, FIELD(struct mqi_names, queue, FIELD_TEXT),
              FIELD(struct mqi_names, qmgr, FIELD_TEXT));

DEFINE_LAYOUT(mqi_open, FIELD(struct mqi_open, object_type, FIELD_LONG),
              FIELD(struct mqi_open, options, FIELD_LONG),
              FIELD(struct mqi_open, names.queue, FIELD_TEXT),
              FIELD(struct mqi_open, names.qmgr, FIELD_TEXT));

DEFINE_LAYOUT(mqi_opened, FIELD(struct mqi_opened, handle, FIELD_LONG),
              FIELD(struct mqi_opened, resolved.queue, FIELD_TEXT),
              FIELD(struct mqi_opened, resolved.qmgr, FIELD_TEXT));

DEFINE_LAYOUT(mqi_close, FIELD(struct mqi_close, handle, FIELD_LONG),
              FIELD(struct mqi_close, options, FIELD_LONG));

DEFINE_LAYOUT(mqi_put, FIELD(struct mqi_put, handle, FIELD_LONG),
              FIELD(struct mqi_put, options, FIELD_LONG));

DEFINE_LAYOUT(mqi_get, FIELD(struct mqi_get, handle, FIELD_LONG),
              FIELD(struct mqi_get, options, FIELD_LONG),
              FIELD(struct mqi_get, wait_ms, FIELD_LONG),
              FIELD(struct mqi_get, match_options, FIELD_LONG),
              FIELD(struct mqi_get, buffer_bytes, FIELD_LONG));

DEFINE_LAYOUT(mqi_got, FIELD(struct mqi_got, data_length, FIELD_LONG),
              FIELD(struct mqi_got, queue, FIELD_TEXT));

DEFINE_LAYOUT(mqi_receipt, FIELD(MQMD, MsgId, FIELD_BYTES), FIELD(MQMD, CorrelId, FIELD_BYTES),
              FIELD(MQMD, UserIdentifier, FIELD_TEXT), FIELD(MQMD, AccountingToken, FIELD_BYTES),
              FIELD(MQMD, ApplIdentityData, FIELD_TEXT), FIELD(MQMD, PutApplType, FIELD_LONG),
              FIELD(MQMD, PutApplName, FIELD_TEXT), FIELD(MQMD, PutDate, FIELD_TEXT),
              FIELD(MQMD, PutTime, FIELD_TEXT), FIELD(MQMD, ApplOriginData, FIELD_TEXT));
