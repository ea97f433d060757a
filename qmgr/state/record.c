#include "qmgr/state/record.h"

#include "qmgr/queue/queue.h"

enum {
    HAS_PLACE = 1,
    HAS_KEY = 2,
    HAS_BYTES = 4,
    HAS_ORIGIN = 8,
    HAS_MESSAGE = 16,
    HAS_ORIGINAL = 32
};

static const unsigned fields_of[RECORD_TYPE_LIMIT] = {
    [RECORD_PUT] = HAS_PLACE | HAS_MESSAGE, [RECORD_GET] = HAS_PLACE,
    [RECORD_SET] = HAS_KEY | HAS_BYTES,     [RECORD_ERASE] = HAS_KEY,
    [RECORD_PREPARE] = HAS_BYTES,           [RECORD_COMMIT] = HAS_ORIGIN,
    [RECORD_STORED_PUT] = HAS_PLACE,        [RECORD_COPY] = HAS_PLACE | HAS_ORIGINAL | HAS_MESSAGE,
};

void record_encode_head(const struct record *record, struct writer *out)
{
    unsigned fields = fields_of[record->type];
    write_u8(out, (uint8_t)record->type);
    write_number(out, record->unit_id);
    if (fields & HAS_PLACE) {
        write_number(out, record->queue_id);
        write_number(out, record->priority);
        write_number(out, record->number);
    }
    if (fields & HAS_ORIGINAL) {
        write_number(out, record->original.queue_id);
        write_number(out, record->original.priority);
        write_number(out, record->original.number);
    }
    if (fields & HAS_KEY) {
        write_text(out, record->table);
        write_span(out, record->key);
    }
    if (fields & HAS_BYTES)
        write_span(out, record->bytes);
    if (fields & HAS_ORIGIN) {
        write_u64(out, record->origin.connection_id);
        write_number(out, record->origin.operation_number);
    }
    if (fields & HAS_MESSAGE)
        message_encode_head(record->message, out);
}

qm_status record_decode(struct reader *in, struct record *record)
{
    uint8_t type = read_u8(in);
    *record = (struct record){.type = type, .unit_id = read_number(in)};
    if (type == 0 || type >= RECORD_TYPE_LIMIT)
        return QM_MALFORMED;
    unsigned fields = fields_of[type];
    if (fields & HAS_PLACE) {
        record->queue_id = read_number(in);
        record->priority = (unsigned)read_number_up_to(in, LANE_COUNT - 1);
        record->number = read_number_up_to(in, INT64_MAX);
    }
    if (fields & HAS_ORIGINAL) {
        record->original.queue_id = read_number(in);
        record->original.priority = read_number_up_to(in, LANE_COUNT - 1);
        record->original.number = read_number(in);
    }
    if (fields & HAS_KEY) {
        READ_TEXT(in, record->table);
        record->key = read_span(in);
    }
    if (fields & HAS_BYTES)
        record->bytes = read_span(in);
    if (fields & HAS_ORIGIN) {
        record->origin.connection_id = read_u64(in);
        record->origin.operation_number = read_number(in);
    }
    if (fields & HAS_MESSAGE)
        record->message = message_decode(in, NULL);
    if (in->failed)
        return QM_MALFORMED;
    return (fields & HAS_MESSAGE) && record->message == NULL ? QM_NO_MEMORY : QM_OK;
}
