#include "base/text.h"
#include "qmgr/care/inspection.h"
#include "qmgr/care/rebuild.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/replay/apply.h"
#include "qmgr/state/unit.h"

#include <stdlib.h>

struct salvage {
    struct care *care;
    struct mender mender;
    struct map lost_contents;
    size_t homeless_puts;
};

static struct object *queue_changed_by(const struct qmgr *qmgr, const struct record *record)
{
    if ((record->type != RECORD_SET && record->type != RECORD_ERASE) ||
        !text_equal(record->table, family_defs[FAMILY_QUEUE].word))
        return NULL;
    char *name = memory_copy(record->key.bytes, record->key.length);
    struct object *object = catalog_find(qmgr, FAMILY_QUEUE, name);
    free(name);
    return object;
}

/* Makes up for lost records that an object's going depends on: its own deletion, where another has
 * taken its name, and the ends of the units that had messages on it. */
static void clear_the_way(struct applier *applier, const struct record *record)
{
    struct object *update = NULL;
    const struct object *queue = queue_changed_by(applier->qmgr, record);
    if (queue != NULL && record->type == RECORD_SET)
        update = object_decode(record->bytes);
    if (queue != NULL && (update == NULL || update->id != queue->id)) {
        struct map_cursor cursor = {0};
        for (struct unit *unit;
             queue->queue != NULL && (unit = map_next(&applier->open_units, &cursor)) != NULL;)
            unit_forsake(unit, queue->queue);
        struct record erasure = *record;
        erasure.type = RECORD_ERASE;
        apply_record(applier, &erasure);
    }
    object_free(update);
}

/* A get that does not fit is of a message that was lost anyway. */
static bool apply_what_fits(struct mender *mender, struct applier *applier,
                            const struct record *record)
{
    clear_the_way(applier, record);
    if (!apply_record(applier, record) && record->message != NULL)
        QM_OWNER(mender, struct salvage, mender)->homeless_puts++;
    return true;
}

static qm_status drop_if_lost(void *context, struct run *run, struct fault *fault)
{
    struct salvage *salvage = context;
    const char *cause = map_get(&salvage->lost_contents, MAP_KEY(run->content_ids[STORE_DURABLE]));
    if (cause == NULL) {
        salvage->care->message_count += bitmap_count(run->present);
        return QM_OK;
    }
    inspection_note_lost(salvage->care, run, cause);
    if (!bitmap_is_empty(run->hidden))
        return fault_set(fault, QM_DAMAGED,
                         "some of those are in a channel's batch in doubt, "
                         "which cannot be salvaged");
    struct unit *unit = unit_new(run->queue->qmgr);
    BITMAP_EACH (slot, &run->present)
        unit_get(unit, (struct place){run, slot});
    unit_commit(unit, (struct origin){0});
    unit_free(unit);
    return QM_OK;
}

static void tell_count(const struct care *care, const char *what, size_t count)
{
    char *text = memory_format("%s: %zu", what, count);
    if (count > 0)
        care->tell(text);
    free(text);
}

/* The closing checkpoint covers the whole journal, so no later start meets its gaps. */
static qm_status mend_state(struct salvage *salvage, struct fault *fault)
{
    struct care *care = salvage->care;
    struct qmgr *qmgr = NULL;
    struct qmgr_settings settings = qmgr_default_settings();
    settings.mender = &salvage->mender;
    qm_status status = qmgr_open(data_folder_name(care->data), care->copy, &settings, &qmgr, fault);
    if (status != QM_OK)
        return status;
    tell_count(care, "messages dropped because they depend on lost entries",
               salvage->homeless_puts);
    tell_count(care, "units of work with no commit, now backed out",
               units_back_out_unprepared(qmgr));
    status = inspection_each_run(qmgr, drop_if_lost, salvage, fault);
    qmgr_settle(qmgr);
    qmgr_free(qmgr);
    return status;
}

qm_status care_salvage(struct care *care, struct fault *fault)
{
    struct salvage salvage = {.care = care, .mender = {apply_what_fits}};
    uint64_t journal_index = 0;
    qm_status status = rebuild_store(care, &journal_index, &salvage.lost_contents, fault);
    if (status == QM_OK)
        status = rebuild_journal(care, journal_index, fault);
    if (status == QM_OK)
        status = mend_state(&salvage, fault);
    struct map_cursor cursor = {0};
    for (char *cause; (cause = map_next(&salvage.lost_contents, &cursor)) != NULL;)
        free(cause);
    map_free(&salvage.lost_contents);
    return status;
}
