#include "base/map.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/output/table.h"
#include "cli/storage/job.h"
#include "cli/storage/progress.h"
#include "journal/survey.h"
#include "message/json/form.h"
#include "message/json/values.h"
#include "qmgr/object/object.h"
#include "qmgr/state/replay/image.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

struct listing {
    struct care *care;
    int64_t from_index;
    bool is_json;
    struct map queue_names; /* By id. */
    struct writer parts;    /* Of a long record. */
    uint64_t last_index;
};

static const char *const verbs[RECORD_TYPE_LIMIT] = {
    [RECORD_PUT] = "put",
    [RECORD_GET] = "get",
    [RECORD_SET] = "set",
    [RECORD_ERASE] = "erase",
    [RECORD_PREPARE] = "prepare",
    [RECORD_COMMIT] = "commit",
    [RECORD_BACK_OUT] = "back out",
    [RECORD_RETURN] = "return",
    [RECORD_STORED_PUT] = "stored put",
    [RECORD_COPY] = "copy",
};

static void learn_name(struct listing *listing, const char *table, struct span value)
{
    struct object *queue =
        text_equal(table, family_defs[FAMILY_QUEUE].word) ? object_decode(value) : NULL;
    if (queue != NULL && map_get(&listing->queue_names, MAP_KEY(queue->id)) == NULL)
        map_add(&listing->queue_names, MAP_KEY(queue->id), memory_text(queue->name));
    object_free(queue);
}

static qm_status learn_item(void *listing, struct span key, struct span value, struct fault *fault)
{
    (void)fault;
    struct image_glimpse glimpse = image_glimpse(key, value);
    learn_name(listing, glimpse.table, value);
    return QM_OK;
}

static void print_place(const struct listing *listing, struct original place)
{
    const char *name = map_get(&listing->queue_names, MAP_KEY(place.queue_id));
    if (name == NULL)
        printf(" (queue %" PRIu64 ")", place.queue_id);
    else
        printf(" %s", name);
    printf(", priority %" PRIu64 ", number %" PRIu64, place.priority, place.number);
}

static void print_message(const struct listing *listing, const struct record *record)
{
    const struct message *message = record->message;
    char id[2 * MQ_MSG_ID_LENGTH + 1];
    text_from_bytes(id, message->descriptor.MsgId, MQ_MSG_ID_LENGTH);
    if (record->type == RECORD_COPY) {
        printf(", MsgId %s, with the body of", id);
        print_place(listing, record->original);
    } else {
        printf(", %zu bytes, MsgId %s", message->body.span.length, id);
    }
}

/* Never the value, which may be a private key. */
static void print_key(const struct record *record)
{
    struct writer key = {0};
    utf8_write_printable(&key, record->key);
    text_make_printable((char *)writer_text(&key));
    printf(" %s %s", record->table, writer_text(&key));
    writer_free(&key);
}

static void print_record(const struct listing *listing, const struct record *record)
{
    printf("%" PRIu64 " unit %" PRIu64 ": %s", listing->last_index, record->unit_id,
           verbs[record->type]);
    if (record->queue_id != 0)
        print_place(listing, (struct original){record->queue_id, record->priority, record->number});
    if (record->message != NULL)
        print_message(listing, record);
    if (record->table[0] != '\0')
        print_key(record);
    putchar('\n');
}

static json_t *describe_record(const struct listing *listing, const struct record *record)
{
    json_t *json = json_pack("{so so ss}", "entry", json_count(listing->last_index), "unit",
                             json_count(record->unit_id), "type", verbs[record->type]);
    if (record->queue_id != 0)
        json_object_update_new(
            json, json_pack("{ss? so so so}", "queue",
                            map_get(&listing->queue_names, MAP_KEY(record->queue_id)), "queue_id",
                            json_count(record->queue_id), "priority", json_count(record->priority),
                            "number", json_count(record->number)));
    if (record->message != NULL)
        json_object_set_new(json, "descriptor", form_of_descriptor(&record->message->descriptor));
    if (record->message != NULL && record->type != RECORD_COPY)
        json_object_set_new(json, "length", json_count(record->message->body.span.length));
    if (record->table[0] != '\0')
        json_object_update_new(json, json_pack("{so so}", "table", json_text(record->table), "key",
                                               bytes_to_json(record->key)));
    return json;
}

static qm_status list_records(struct listing *listing, struct span records, struct fault *fault)
{
    for (struct reader in = reader_of(records); in.left > 0;) {
        struct record record;
        qm_status status = record_decode(&in, &record);
        if (status != QM_OK)
            return fault_set(fault, status, "entry %" PRIu64 ": %s", listing->last_index,
                             qm_status_text(status));
        if (record.type == RECORD_SET)
            learn_name(listing, record.table, record.bytes);
        bool is_wanted = listing->last_index >= (uint64_t)listing->from_index;
        if (is_wanted && listing->is_json)
            print_json(describe_record(listing, &record), JSON_COMPACT | JSON_ENSURE_ASCII);
        else if (is_wanted)
            print_record(listing, &record);
        message_release(record.message);
    }
    return QM_OK;
}

/* A long record is listed at its last part, unless an earlier one has been trimmed or lost. */
static qm_status list_entry(void *context, const struct entry *entry, struct fault *fault)
{
    struct listing *listing = context;
    bool is_first = entry->type == ENTRY_RECORDS || entry->type == ENTRY_FIRST_PART;
    if (is_first || !entry_has_records(entry) || entry->index != listing->last_index + 1)
        listing->parts.length = 0;
    listing->last_index = entry->index;
    if (is_first || listing->parts.length > 0)
        write_bytes(&listing->parts, entry->records.bytes, entry->records.length);
    qm_status status = listing->care->progress("journal entry", entry->index, fault);
    if (isatty(STDOUT_FILENO))
        progress_clear();
    if (listing->parts.failed || ferror(stdout))
        return fault_from_errno(fault, "stopped at entry %" PRIu64, entry->index);
    if (status == QM_OK && (entry->type == ENTRY_RECORDS || entry->type == ENTRY_LAST_PART))
        status = list_records(listing, writer_span(&listing->parts), fault);
    return status;
}

static void note_damage(void *listing, const char *text)
{
    care_note_damage(((struct listing *)listing)->care, text);
}

static qm_status list(struct listing *listing, struct fault *fault)
{
    struct care *care = listing->care;
    if (store_peek(data_folder_store(care->data), learn_item, listing, fault) != QM_OK)
        care->tell("the store's index cannot be read, so some queues go by their ids");
    struct journal_options journal = data_folder_journal(care->data);
    struct surveyor surveyor = {list_entry, note_damage, listing, false};
    qm_status status = survey_journal(&journal, &surveyor, fault);
    if (surveyor.has_torn_tail)
        care->tell("an unfinished write follows");
    if (status == QM_OK && care->damage_count > 0)
        return fault_set(fault, QM_DAMAGED, "it is damaged");
    return status;
}

static int run(const struct arguments *arguments)
{
    struct storage_job job = {0};
    struct listing listing = {.care = &job.care, .is_json = option_given(arguments, "json")};
    if (!option_number(arguments, "from", 0, INT64_MAX, &listing.from_index))
        return EXIT_USAGE;
    qm_status status =
        job_choose(&job, arguments, arguments->operand_count > 0 ? arguments->operands[0] : NULL);
    if (status == QM_OK)
        status = job_copy(&job, NULL, COPY_JOURNAL_AND_INDEX);
    if (status == QM_OK)
        status = list(&listing, &job.fault);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno == EPIPE) { /* As after `| head`. */
        __fpurge(stdout);
        clearerr(stdout);
        status = QM_OK;
    }
    struct map_cursor cursor = {0};
    for (char *name; (name = map_next(&listing.queue_names, &cursor)) != NULL;)
        free(name);
    map_free(&listing.queue_names);
    writer_free(&listing.parts);
    return job_finish(&job, "cannot list the whole journal", status);
}

const struct subcommand journal_command = {
    .name = "journal",
    .summary = "print the journal's records",
    .operands = "[FOLDER]",
    .max_operands = 1,
    .options = {QMGR_OPTION, {"from", 0, "N", "start at entry N"}, JSON_OPTION},
    .details =
        "Prints a line for each record that the journal of a queue manager or a backup still\n"
        "holds: its entry, its unit of work, and what it did. Nothing is changed.",
    .example = "ferry journal | tail",
    .run = run,
};
