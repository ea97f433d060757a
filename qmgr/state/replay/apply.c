#include "qmgr/state/replay/apply.h"

#include "qmgr/object/catalog.h"
#include "qmgr/state/unit.h"

#include <inttypes.h>

/* Each returns false if the record does not fit what memory holds. */
typedef bool record_action(struct qmgr *qmgr, struct unit *unit, const struct record *record);

static bool find_shown(struct qmgr *qmgr, const struct record *record, struct place *place)
{
    struct queue *queue = catalog_queue_by_id(qmgr, record->queue_id);
    return queue != NULL && queue_find(queue, record->priority, record->number, place) &&
           !bitmap_has(&place->run->hidden, place->slot);
}

static bool add_message(struct qmgr *qmgr, struct unit *unit, const struct record *record)
{
    struct queue *queue = catalog_queue_by_id(qmgr, record->queue_id);
    if (queue == NULL || record->number < queue_lane(queue, record->priority)->next_number)
        return false;
    unit_resume_put(unit, queue_add(queue, record->priority, record->number, record->message));
    return true;
}

static bool apply_put(struct qmgr *qmgr, struct unit *unit, const struct record *record)
{
    unit_remember_body(unit, record);
    return add_message(qmgr, unit, record);
}

static bool apply_copy(struct qmgr *qmgr, struct unit *unit, const struct record *record)
{
    return unit_restore_body(unit, record) && add_message(qmgr, unit, record);
}

static bool apply_stored_put(struct qmgr *qmgr, struct unit *unit, const struct record *record)
{
    struct place place;
    if (!find_shown(qmgr, record, &place))
        return false;
    queue_hide(place);
    unit_resume_put(unit, place);
    return true;
}

static bool apply_get(struct qmgr *qmgr, struct unit *unit, const struct record *record)
{
    struct place place;
    if (!find_shown(qmgr, record, &place))
        return false;
    unit_get(unit, place);
    return true;
}

static bool apply_change(struct qmgr *qmgr, struct unit *unit, const struct record *record)
{
    (void)qmgr;
    if (record->type == RECORD_SET)
        unit_set(unit, record->table, record->key, record->bytes);
    else
        unit_erase(unit, record->table, record->key);
    return true;
}

static bool apply_prepare(struct qmgr *qmgr, struct unit *unit, const struct record *record)
{
    (void)qmgr;
    unit_prepare(unit, record->bytes);
    return true;
}

static bool apply_end(struct qmgr *qmgr, struct unit *unit, const struct record *record)
{
    (void)qmgr;
    if (record->type == RECORD_COMMIT)
        unit_commit(unit, record->origin);
    else if (record->type == RECORD_BACK_OUT)
        unit_back_out(unit);
    else
        unit_return(unit);
    unit_free(unit);
    return true;
}

static record_action *const actions[RECORD_TYPE_LIMIT] = {
    [RECORD_PUT] = apply_put,
    [RECORD_GET] = apply_get,
    [RECORD_SET] = apply_change,
    [RECORD_ERASE] = apply_change,
    [RECORD_PREPARE] = apply_prepare,
    [RECORD_COMMIT] = apply_end,
    [RECORD_BACK_OUT] = apply_end,
    [RECORD_RETURN] = apply_end,
    [RECORD_STORED_PUT] = apply_stored_put,
    [RECORD_COPY] = apply_copy,
};

bool apply_record(struct applier *applier, const struct record *record)
{
    if (record->unit_id == 0)
        return false;
    struct unit *unit = map_get(&applier->open_units, MAP_KEY(record->unit_id));
    if (unit == NULL) {
        unit = unit_resume(applier->qmgr, record->unit_id);
        map_add(&applier->open_units, MAP_KEY(record->unit_id), unit);
    }
    if (actions[record->type] == apply_end)
        map_remove(&applier->open_units, MAP_KEY(record->unit_id));
    return actions[record->type](applier->qmgr, unit, record);
}

qm_status apply_records(struct applier *applier, struct span records, struct fault *fault)
{
    for (struct reader in = reader_of(records); in.left > 0;) {
        struct record record;
        qm_status status = record_decode(&in, &record);
        if (status != QM_OK)
            return fault_set(fault, status, "cannot read a record: %s", qm_status_text(status));
        struct mender *mender = applier->qmgr->settings.mender;
        bool fits = mender == NULL ? apply_record(applier, &record)
                                   : mender->apply(mender, applier, &record);
        message_release(record.message);
        if (!fits)
            return fault_set(fault, QM_DAMAGED,
                             "the store disagrees about message %" PRIu64 " of queue %" PRIu64,
                             record.number, record.queue_id);
    }
    return QM_OK;
}

/* Parts that a crash cut short are followed by the start of something else, and are dropped. */
static qm_status apply_part(struct applier *applier, const struct entry *entry, struct fault *fault)
{
    write_bytes(&applier->parts, entry->records.bytes, entry->records.length);
    if (applier->parts.failed)
        return fault_set(fault, QM_NO_MEMORY, "out of memory for a long message");
    if (entry->type != ENTRY_LAST_PART)
        return QM_OK;
    qm_status status = apply_records(applier, writer_span(&applier->parts), fault);
    writer_free(&applier->parts);
    return status;
}

qm_status apply_entry(struct applier *applier, const struct entry *entry, struct fault *fault)
{
    if (entry->type != ENTRY_MIDDLE_PART && entry->type != ENTRY_LAST_PART)
        writer_free(&applier->parts);
    qm_status status = QM_OK;
    if (entry->type == ENTRY_RECORDS)
        status = apply_records(applier, entry->records, fault);
    else if (entry_has_records(entry))
        status = apply_part(applier, entry, fault);
    if (status == QM_OK)
        applier->applied_index = entry->index;
    else
        fault_prefix(fault, "journal entry %" PRIu64, entry->index);
    return status;
}

void applier_finish(struct applier *applier)
{
    map_free(&applier->open_units);
    writer_free(&applier->parts);
}
