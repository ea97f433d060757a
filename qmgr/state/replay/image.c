#include "qmgr/state/replay/image.h"

#include "base/version.h"
#include "qmgr/object/catalog.h"
#include "qmgr/queue/pager.h"
#include "qmgr/state/unit.h"

#include <string.h>

enum key_type { KEY_SUMMARY = 1, KEY_RECORD, KEY_RUN, KEY_UNITS, KEY_TYPE_LIMIT };

struct loader {
    struct applier *applier;
    struct summary *summary;
    bool has_summary;
    struct map runs; /* By content id. */
};

/* Frees the key and the value. A NULL value erases. */
static void add_change(struct writer *changes, struct writer *key, struct writer *value)
{
    if (value == NULL)
        store_change_erase(changes, writer_span(key));
    else
        store_change_set(changes, writer_span(key), writer_span(value));
    changes->failed |= key->failed || (value != NULL && value->failed);
    writer_free(key);
    if (value != NULL)
        writer_free(value);
}

static struct writer start_key(enum key_type type)
{
    struct writer key = {0};
    write_u8(&key, (uint8_t)type);
    return key;
}

void image_set_summary(struct writer *changes, const struct summary *summary)
{
    struct writer key = start_key(KEY_SUMMARY);
    struct writer value = {0};
    write_u32(&value, IMAGE_VERSION);
    write_bytes(&value, summary->uuid, UUID_BYTES);
    write_number(&value, summary->index);
    write_number(&value, summary->last_content_id);
    write_number(&value, summary->highest_number);
    add_change(changes, &key, &value);
}

static qm_status load_summary(struct loader *loader, struct reader *key, struct reader *value,
                              struct fault *fault)
{
    (void)key;
    uint32_t version = read_u32(value);
    if (version > IMAGE_VERSION)
        return fault_set(fault, QM_TOO_NEW,
                         "the store has format %u, and this ferry reads up to %d", version,
                         IMAGE_VERSION);
    struct summary *summary = loader->summary;
    read_bytes(value, summary->uuid, UUID_BYTES);
    summary->index = read_number(value);
    summary->last_content_id = read_number(value);
    summary->highest_number = read_number(value);
    numbering_note(units_numbering(loader->applier->qmgr), summary->highest_number);
    loader->has_summary = true;
    if (memcmp(summary->uuid, loader->applier->qmgr->uuid, UUID_BYTES) != 0)
        return fault_set(fault, QM_DAMAGED, "the store belongs to another queue manager");
    return QM_OK;
}

void image_set_record(void *changes, const char *table, struct span key, const struct span *value)
{
    struct writer full_key = start_key(KEY_RECORD);
    struct writer bytes = {0};
    write_text(&full_key, table);
    write_bytes(&full_key, key.bytes, key.length);
    if (value != NULL)
        write_bytes(&bytes, value->bytes, value->length);
    add_change(changes, &full_key, value == NULL ? NULL : &bytes);
}

static qm_status load_record(struct loader *loader, struct reader *key, struct reader *value,
                             struct fault *fault)
{
    (void)fault;
    char table[TABLE_NAME_BYTES];
    READ_TEXT(key, table);
    struct span record_key = read_rest(key);
    struct span bytes = read_rest(value);
    if (!key->failed)
        table_apply(loader->applier->qmgr, table, record_key, &bytes);
    return QM_OK;
}

/* Swapped, because keys must sort by number and write_u64() is little-endian. */
static struct writer run_key(const struct run *run)
{
    struct writer key = start_key(KEY_RUN);
    write_u64(&key, __builtin_bswap64(run->queue->id));
    write_u8(&key, run->priority);
    write_u64(&key, __builtin_bswap64(run->first_number));
    return key;
}

void image_set_run(struct writer *changes, const struct run *run)
{
    struct writer key = run_key(run);
    struct writer value = {0};
    struct bitmap members = run_members(run, STORE_DURABLE);
    write_number(&value, run->content_ids[STORE_DURABLE]);
    write_number(&value, run->used_slots);
    write_number(&value, (uint64_t)run->opened_ms);
    write_number(&value, (uint64_t)run->earliest_expiry_ms);
    for (size_t i = 0; i < BITMAP_WORDS; i++)
        write_u64(&value, members.words[i]);
    BITMAP_EACH (slot, &members) {
        if (run->backout_counts == NULL || run->backout_counts[slot] == 0)
            continue;
        write_u8(&value, (uint8_t)slot);
        write_number(&value, run->backout_counts[slot]);
    }
    add_change(changes, &key, &value);
}

void image_erase_run(struct writer *changes, const struct run *run)
{
    struct writer key = run_key(run);
    add_change(changes, &key, NULL);
}

static qm_status load_run(struct loader *loader, struct reader *key, struct reader *value,
                          struct fault *fault)
{
    struct queue *queue =
        catalog_queue_by_id(loader->applier->qmgr, __builtin_bswap64(read_u64(key)));
    unsigned priority = read_u8(key);
    if (queue == NULL || priority >= LANE_COUNT)
        return fault_set(fault, QM_DAMAGED, "the store has messages for a queue that it lacks");
    struct run *run = run_new(queue, priority, __builtin_bswap64(read_u64(key)));
    run->sealed = true;
    run->content_ids[STORE_DURABLE] = read_number(value);
    run->used_slots = (uint16_t)read_number_up_to(value, RUN_SLOTS);
    run->opened_ms = (int64_t)read_number_up_to(value, INT64_MAX);
    run->earliest_expiry_ms = (int64_t)read_number_up_to(value, INT64_MAX);
    for (size_t i = 0; i < BITMAP_WORDS; i++)
        run->present.words[i] = read_u64(value);
    while (!value->failed && value->left > 0) {
        unsigned slot = read_u8(value);
        run_set_backout_count(run, slot, (uint32_t)read_number_up_to(value, INT32_MAX));
    }
    value->failed |= bitmap_is_empty(run->present) ||
                     bitmap_next(&run->present, run->used_slots) != RUN_SLOTS ||
                     run->first_number < queue_lane(queue, priority)->next_number ||
                     map_get(&loader->runs, MAP_KEY(run->content_ids[STORE_DURABLE])) != NULL;
    if (value->failed) {
        run_free(run);
        return QM_OK;
    }
    queue_adopt(queue, run);
    numbering_note(units_numbering(loader->applier->qmgr), run->first_number);
    map_add(&loader->runs, MAP_KEY(run->content_ids[STORE_DURABLE]), run);
    return QM_OK;
}

void image_set_units(struct writer *changes, const struct qmgr *qmgr)
{
    struct writer key = start_key(KEY_UNITS);
    struct writer value = {0};
    units_encode_open(qmgr, &value);
    add_change(changes, &key, &value);
}

static qm_status load_units(struct loader *loader, struct reader *key, struct reader *value,
                            struct fault *fault)
{
    (void)key;
    return apply_records(loader->applier, read_rest(value), fault);
}

static qm_status load_item(void *context, struct span key_bytes, struct span value_bytes,
                           struct fault *fault)
{
    static qm_status (*const loaders[KEY_TYPE_LIMIT])(struct loader *, struct reader *,
                                                      struct reader *, struct fault *) = {
        [KEY_SUMMARY] = load_summary,
        [KEY_RECORD] = load_record,
        [KEY_RUN] = load_run,
        [KEY_UNITS] = load_units,
    };
    struct reader key = reader_of(key_bytes);
    struct reader value = reader_of(value_bytes);
    uint8_t type = read_u8(&key);
    bool is_known = type < KEY_TYPE_LIMIT && loaders[type] != NULL;
    qm_status status = is_known ? loaders[type](context, &key, &value, fault) : QM_OK;
    if (status == QM_OK && !(is_known && read_finished(&key) && read_finished(&value)))
        status =
            fault_set(fault, QM_DAMAGED, "the store's index has a malformed item of type %u", type);
    return status;
}

static void load_filter(void *context, uint64_t content_id, struct span label)
{
    struct loader *loader = context;
    struct run *run = map_get(&loader->runs, MAP_KEY(content_id));
    if (run != NULL)
        pager_adopt_filter(loader->applier->qmgr->pager, run, label);
}

qm_status image_load(struct applier *applier, struct summary *summary, struct fault *fault)
{
    struct loader loader = {.applier = applier, .summary = summary};
    qm_status status = store_each(applier->qmgr->store, load_item, &loader, fault);
    if (status == QM_OK && !loader.has_summary)
        status = fault_set(fault, QM_DAMAGED, "the store's index is empty");
    if (status == QM_OK)
        store_each_label(applier->qmgr->store, load_filter, &loader);
    map_free(&loader.runs);
    tables_take_changes(applier->qmgr, NULL, NULL); /* The store has these already. */
    return status;
}

struct image_glimpse image_glimpse(struct span key_bytes, struct span value_bytes)
{
    struct image_glimpse glimpse = {0};
    struct reader key = reader_of(key_bytes);
    struct reader value = reader_of(value_bytes);
    uint8_t type = read_u8(&key);
    if (type == KEY_SUMMARY && read_take(&value, sizeof(uint32_t) + UUID_BYTES) != NULL)
        glimpse.journal_index = read_number(&value);
    else if (type == KEY_RUN)
        glimpse.content_id = read_number(&value);
    else if (type == KEY_RECORD)
        READ_TEXT(&key, glimpse.table);
    return glimpse;
}
