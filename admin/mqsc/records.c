#include "admin/mqsc/records.h"

#include "admin/mqsc/execute.h"
#include "admin/mqsc/rehearsal.h"
#include "base/file/saved_text.h"
#include "base/log.h"

#include <stdlib.h>

struct rehearsed_record {
    const struct record_kind *kind;
    struct writer key, value;
    bool exists;
};

static struct rehearsed_record *rehearsed(const struct execution *execution,
                                          const struct record_kind *kind, const struct writer *key,
                                          bool adds)
{
    struct rehearsed_records *records = &execution->rehearsal->records;
    struct writer full_key = {0};
    write_text(&full_key, kind->table);
    write_bytes(&full_key, key->bytes, key->length);
    struct rehearsed_record *record = map_get(&records->by_key, writer_span(&full_key));
    if (record == NULL && adds) {
        record = *ARRAY_ADD(&records->in_order) = NEW(struct rehearsed_record);
        record->kind = kind;
        write_bytes(&record->key, key->bytes, key->length);
        map_add(&records->by_key, writer_span(&full_key), record);
    }
    writer_free(&full_key);
    return record;
}

bool execution_get_record(const struct execution *execution, const struct record_kind *kind,
                          const struct writer *key, struct span *value)
{
    const struct rehearsed_record *record =
        execution->rehearsal == NULL ? NULL : rehearsed(execution, kind, key, false);
    if (record == NULL)
        return table_get(execution->admin->qmgr, kind->table, writer_span(key), value);
    *value = writer_span(&record->value);
    return record->exists;
}

void execution_change_record(struct execution *execution, const struct record_kind *kind,
                             const struct writer *key, const struct writer *value)
{
    struct span bytes = value == NULL ? span_of(NULL, 0) : writer_span(value);
    if (key->failed || (value != NULL && value->failed))
        qm_fatal("out of memory for a record of %s", kind->table);
    if (execution->rehearsal == NULL) {
        unit_change_record(execution->admin->qmgr, kind->table, writer_span(key),
                           value == NULL ? NULL : &bytes);
        return;
    }
    struct rehearsed_record *record = rehearsed(execution, kind, key, true);
    record->exists = value != NULL;
    record->value.length = 0;
    write_bytes(&record->value, bytes.bytes, bytes.length);
}

static bool has_line(const struct writer *text, struct span wanted)
{
    struct span line;
    for (struct reader in = reader_of(writer_span(text)); saved_text_next_line(&in, &line);)
        if (span_equal(line, wanted))
            return true;
    return false;
}

static void describe_lines(char sign, const struct writer *text, const struct writer *other,
                           struct writer *out)
{
    struct span line;
    for (struct reader in = reader_of(writer_span(text)); saved_text_next_line(&in, &line);)
        if (!has_line(other, line))
            write_format(out, "%c %.*s\n", sign, (int)line.length, (const char *)line.bytes);
}

void rehearsed_records_describe(const struct rehearsed_records *records, const struct qmgr *qmgr,
                                struct writer *out)
{
    for (size_t i = 0; i < records->in_order.count; i++) {
        const struct rehearsed_record *record = records->in_order.items[i];
        struct span key = writer_span(&record->key), stored;
        struct writer before = {0}, after = {0};
        if (table_get(qmgr, record->kind->table, key, &stored))
            record->kind->format(key, stored, &before);
        if (record->exists)
            record->kind->format(key, writer_span(&record->value), &after);
        describe_lines('-', &before, &after, out);
        describe_lines('+', &after, &before, out);
        writer_free(&before);
        writer_free(&after);
    }
}

void rehearsed_records_free(struct rehearsed_records *records)
{
    for (size_t i = 0; i < records->in_order.count; i++) {
        writer_free(&records->in_order.items[i]->key);
        writer_free(&records->in_order.items[i]->value);
        free(records->in_order.items[i]);
    }
    free(records->in_order.items);
    map_free(&records->by_key);
}
