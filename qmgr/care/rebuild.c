#include "qmgr/care/rebuild.h"

#include "journal/scribe.h"
#include "journal/survey.h"
#include "qmgr/care/inspection.h"
#include "qmgr/state/replay/image.h"

#include <inttypes.h>
#include <stdlib.h>

#define BATCH_BYTES (2 * MIB)

struct index_copy {
    struct writer changes;
    ARRAY(uint64_t) content_ids;
    uint64_t journal_index;
};

struct journal_copy {
    struct care *care;
    struct journal *journal;
    struct batch batch;
    size_t batch_bytes;
    uint64_t next_index;
    bool is_in_record; /* The last entry kept was an early part of a long record. */
};

static qm_status replace(const char *path, const char *replacement, struct fault *fault)
{
    qm_status status = disk_remove(path, fault);
    return status == QM_OK ? disk_rename(replacement, path, fault) : status;
}

static qm_status keep_item(void *context, struct span key, struct span value, struct fault *fault)
{
    struct index_copy *index = context;
    struct image_glimpse glimpse = image_glimpse(key, value);
    index->journal_index = QM_MAX(index->journal_index, glimpse.journal_index);
    if (glimpse.content_id != 0)
        *ARRAY_ADD(&index->content_ids) = glimpse.content_id;
    store_change_set(&index->changes, key, value);
    return index->changes.failed ? fault_set(fault, QM_NO_MEMORY, "out of memory") : QM_OK;
}

static void keep_label(void *labels, uint64_t id, struct span label)
{
    struct writer *copy = NEW(struct writer);
    write_bytes(copy, label.bytes, label.length);
    map_add(labels, MAP_KEY(id), copy);
}

static qm_status keep_content(struct store *from, struct store *to, uint64_t id,
                              const struct writer *label, struct map *lost, struct fault *fault)
{
    struct blob *bytes = NULL;
    qm_status status = store_read_content(from, STORE_DURABLE, id, &bytes, fault);
    if (status == QM_NO_MEMORY)
        return status;
    if (status != QM_OK) {
        map_add(lost, MAP_KEY(id), memory_text(fault->text));
        return QM_OK;
    }
    struct rope content = {0};
    rope_add(&content, (struct slice){bytes, span_of(bytes->bytes, bytes->length)});
    status = store_write_content(to, STORE_DURABLE, id, &content,
                                 label == NULL ? (struct span){0} : writer_span(label), fault);
    rope_free(&content);
    blob_release(bytes);
    return status;
}

static int compare_ids(const void *first, const void *second)
{
    uint64_t one = *(const uint64_t *)first, other = *(const uint64_t *)second;
    return (one > other) - (one < other);
}

static qm_status keep_contents(struct care *care, struct store *from, struct store *to,
                               struct index_copy *index, struct map *lost, struct fault *fault)
{
    uint64_t *ids = index->content_ids.items;
    size_t count = index->content_ids.count;
    if (count > 1)
        qsort(ids, count, sizeof *ids, compare_ids);
    struct map labels = {0};
    store_each_label(from, keep_label, &labels);
    qm_status status = QM_OK;
    for (size_t i = 0; status == QM_OK && i < count; i++) {
        status = keep_content(from, to, ids[i], map_get(&labels, MAP_KEY(ids[i])), lost, fault);
        if (status == QM_OK)
            status = care->progress("percent of the store", 100 * i / count, fault);
    }
    struct map_cursor cursor = {0};
    for (struct writer *label; (label = map_next(&labels, &cursor)) != NULL; free(label))
        writer_free(label);
    map_free(&labels);
    return status;
}

qm_status rebuild_store(struct care *care, uint64_t *journal_index, struct map *lost,
                        struct fault *fault)
{
    const char *path = data_folder_store(care->data);
    char *new_path = memory_format("%s.new", path);
    struct store *from = NULL, *to = NULL;
    struct index_copy index = {0};
    qm_status status = store_open(path, false, &from, fault);
    if (status == QM_OK)
        status = store_each(from, keep_item, &index, fault);
    if (status == QM_OK)
        status = store_open(new_path, true, &to, fault);
    if (status == QM_OK)
        status = keep_contents(care, from, to, &index, lost, fault);
    if (status == QM_OK)
        status = store_commit(to, writer_span(&index.changes), fault);
    store_close(from);
    store_close(to);
    if (status == QM_OK)
        status = replace(path, new_path, fault);
    *journal_index = index.journal_index;
    writer_free(&index.changes);
    free(index.content_ids.items);
    free(new_path);
    return status;
}

static qm_status flush(struct journal_copy *copy, struct fault *fault)
{
    qm_status status =
        journal_write(copy->journal, copy->batch.entries.items, copy->batch.entries.count, fault);
    batch_free(&copy->batch);
    copy->batch = (struct batch){0};
    copy->batch_bytes = 0;
    return status;
}

static qm_status add(struct journal_copy *copy, struct entry entry, struct fault *fault)
{
    entry.index = copy->next_index++;
    entry.records.bytes =
        entry.records.length == 0 ? NULL : memory_copy(entry.records.bytes, entry.records.length);
    batch_add(&copy->batch, &entry, NULL);
    copy->is_in_record = entry.type == ENTRY_FIRST_PART || entry.type == ENTRY_MIDDLE_PART;
    copy->batch_bytes += ENTRY_HEADER_BYTES + entry.records.length;
    return copy->batch_bytes < BATCH_BYTES ? QM_OK : flush(copy, fault);
}

static qm_status keep_entry(void *context, const struct entry *entry, struct fault *fault)
{
    struct journal_copy *copy = context;
    struct entry empty = {.term = entry->term, .type = ENTRY_RECORDS};
    qm_status status = copy->care->progress("journal entries", ++copy->care->entry_count, fault);
    if (entry->index < copy->next_index)
        return status;
    if (entry->index > copy->next_index) {
        char *text = memory_format("journal entries %" PRIu64 " to %" PRIu64 " are lost: what they "
                                   "put is missing, and what they took has come back",
                                   copy->next_index, entry->index - 1);
        care_note_damage(copy->care, text);
        free(text);
    }
    while (status == QM_OK && copy->next_index < entry->index)
        status = add(copy, empty, fault);
    bool is_stray =
        !copy->is_in_record && (entry->type == ENTRY_MIDDLE_PART || entry->type == ENTRY_LAST_PART);
    return status == QM_OK ? add(copy, is_stray ? empty : *entry, fault) : status;
}

static void note_damage(void *context, const char *text)
{
    care_note_damage(((struct journal_copy *)context)->care, text);
}

static qm_status begin_journal(const struct journal_options *options, struct journal_copy *copy,
                               struct fault *fault)
{
    qm_status status = journal_create_at(options, copy->next_index, fault);
    if (status != QM_OK)
        return status;
    return journal_open(options, copy->next_index, NULL, NULL, &copy->journal, fault);
}

qm_status rebuild_journal(struct care *care, uint64_t journal_index, struct fault *fault)
{
    struct journal_options from = data_folder_journal(care->data), to = from;
    char *new_path = memory_format("%s.new", from.folder);
    to.folder = new_path;
    struct journal_copy copy = {.care = care, .next_index = journal_index + 1};
    struct surveyor surveyor = {keep_entry, note_damage, &copy, false};
    qm_status status = begin_journal(&to, &copy, fault);
    if (status == QM_OK)
        status = survey_journal(&from, &surveyor, fault);
    if (status == QM_OK)
        status = flush(&copy, fault);
    if (surveyor.has_torn_tail)
        care->tell(TORN_TAIL_FINDING);
    batch_free(&copy.batch);
    journal_close(copy.journal);
    if (status == QM_OK)
        status = replace(from.folder, new_path, fault);
    free(new_path);
    return status;
}
