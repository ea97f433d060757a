#include "qmgr/state/unit.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/client/upkeep/poison.h"

#include <stdlib.h>
#include <string.h>

enum operation_type { OPERATION_PUT, OPERATION_PUT_REGARDLESS, OPERATION_GET };

struct operation {
    struct place place;
    enum operation_type type;
};

struct unit {
    struct qmgr *qmgr;
    uint64_t id; /* 0 until the journal has heard of it. */
    ARRAY(struct operation) operations;
    struct writer changes;    /* RECORD_SET and RECORD_ERASE, as encoded. */
    struct original last_put; /* The last whose body was journalled, since the last checkpoint. */
    struct slice last_body;
    bool is_prepared;
    struct writer tag;
    struct list_node journalled;
};

struct units {
    struct list journalled; /* Open units that have an id. */
    uint64_t last_id;
    uint64_t last_commit_index;
    struct numbering numbering;
    struct writer head;
};

struct units *units_new(void)
{
    return NEW(struct units);
}

static void forget_body(struct unit *unit)
{
    blob_release(unit->last_body.blob);
    unit->last_body = (struct slice){0};
}

static void discard(struct unit *unit)
{
    forget_body(unit);
    free(unit->operations.items);
    writer_free(&unit->changes);
    writer_free(&unit->tag);
    free(unit);
}

void units_free(struct units *units)
{
    for (struct unit *unit; (unit = LIST_POP(&units->journalled, struct unit, journalled)) != NULL;)
        discard(unit);
    writer_free(&units->head);
    free(units);
}

struct unit *unit_new(struct qmgr *qmgr)
{
    struct unit *unit = NEW(struct unit);
    unit->qmgr = qmgr;
    return unit;
}

void unit_free(struct unit *unit)
{
    if (unit == NULL)
        return;
    QM_ASSERT(unit->id == 0 && unit->operations.count == 0);
    discard(unit);
}

static void enrol(struct unit *unit, uint64_t id)
{
    struct units *units = unit->qmgr->units;
    unit->id = id;
    units->last_id = QM_MAX(units->last_id, id);
    list_append(&units->journalled, &unit->journalled);
}

struct unit *unit_resume(struct qmgr *qmgr, uint64_t id)
{
    struct unit *unit = unit_new(qmgr);
    enrol(unit, id);
    return unit;
}

static void encode(const struct record *record, struct writer *out)
{
    record_encode_head(record, out);
    if (out->failed)
        qm_fatal("out of memory for a unit of work");
}

/* Nothing is appended while the journal is being replayed or followed. */
static uint64_t journal(struct unit *unit, struct record *record)
{
    struct units *units = unit->qmgr->units;
    if (unit->id == 0)
        enrol(unit, units->last_id + 1);
    record->unit_id = unit->id;
    if (unit->qmgr->appender == NULL || unit->qmgr->applier != NULL)
        return 0;
    units->head.length = 0;
    encode(record, &units->head);
    return appender_add(unit->qmgr->appender, writer_span(&units->head),
                        record->message == NULL ? (struct slice){0} : record->message->body);
}

static struct record record_of_place(enum record_type type, struct place place)
{
    return (struct record){.type = type,
                           .queue_id = place.run->queue->id,
                           .priority = place.run->priority,
                           .number = place_number(place)};
}

static void add_operation(struct unit *unit, enum operation_type type, struct place place)
{
    *ARRAY_ADD(&unit->operations) = (struct operation){.place = place, .type = type};
    place.run->queue->uncommitted++;
}

void unit_resume_put(struct unit *unit, struct place hidden)
{
    add_operation(unit, OPERATION_PUT, hidden);
    numbering_note(&unit->qmgr->units->numbering, place_number(hidden));
}

void unit_remember_body(struct unit *unit, const struct record *put)
{
    struct slice body = put->message->body;
    forget_body(unit);
    unit->last_put = (struct original){put->queue_id, put->priority, put->number};
    unit->last_body = slice_part(body, 0, body.span.length);
}

/* After a salvage the unit's last put may be another than the one that was copied. */
bool unit_restore_body(const struct unit *unit, const struct record *copy)
{
    if (unit->last_body.span.length == 0 || copy->message->body.blob != NULL ||
        memcmp(&unit->last_put, &copy->original, sizeof copy->original) != 0)
        return false;
    copy->message->body = slice_part(unit->last_body, 0, unit->last_body.span.length);
    return true;
}

static void journal_put(struct unit *unit, struct place place, struct message *message)
{
    struct span body = message->body.span, last = unit->last_body.span;
    /* Replicas cut their checkpoints at different places, so one might lack the original. */
    bool is_copy = body.bytes == last.bytes && body.length == last.length && body.length > 0 &&
                   !unit->qmgr->is_replicated;
    numbering_note(&unit->qmgr->units->numbering, place_number(place));
    struct record record = record_of_place(is_copy ? RECORD_COPY : RECORD_PUT, place);
    if (is_copy) {
        struct message head = *message;
        head.body = (struct slice){0};
        record.message = &head;
        record.original = unit->last_put;
        journal(unit, &record);
    } else {
        record.message = message;
        unit_remember_body(unit, &record);
        journal(unit, &record);
    }
}

struct place unit_put(struct unit *unit, struct queue *queue, unsigned priority,
                      struct message *message)
{
    uint64_t number =
        QM_MAX(queue_lane(queue, priority)->next_number, unit->qmgr->units->numbering.floor);
    struct place place = queue_add(queue, priority, number, message);
    add_operation(unit, OPERATION_PUT, place);
    queue->last_put_ms = place.run->slots[place.slot].arrived_ms;
    if (place_is_persistent(place))
        journal_put(unit, place, message);
    return place;
}

void unit_put_regardless(struct unit *unit, struct queue *queue, unsigned priority,
                         struct message *message)
{
    QM_ASSERT(!message_is_durable(message));
    unit_put(unit, queue, priority, message);
    unit->operations.items[unit->operations.count - 1].type = OPERATION_PUT_REGARDLESS;
}

void unit_get(struct unit *unit, struct place place)
{
    queue_hide(place);
    queue_count_in_depth(place, false);
    add_operation(unit, OPERATION_GET, place);
    if (unit->qmgr->is_active)
        place.run->queue->last_get_ms = clock_wall_ms();
    if (place_is_persistent(place)) {
        struct record record = record_of_place(RECORD_GET, place);
        journal(unit, &record);
    }
}

static void add_change(struct unit *unit, const char *table, struct record record)
{
    TEXT_COPY(record.table, table);
    journal(unit, &record);
    encode(&record, &unit->changes);
}

void unit_set(struct unit *unit, const char *table, struct span key, struct span value)
{
    add_change(unit, table, (struct record){.type = RECORD_SET, .key = key, .bytes = value});
}

void unit_erase(struct unit *unit, const char *table, struct span key)
{
    add_change(unit, table, (struct record){.type = RECORD_ERASE, .key = key});
}

uint64_t unit_prepare(struct unit *unit, struct span tag)
{
    unit->is_prepared = true;
    write_bytes(&unit->tag, tag.bytes, tag.length);
    if (unit->tag.failed)
        qm_fatal("out of memory for a unit of work");
    return journal(unit, &(struct record){.type = RECORD_PREPARE, .bytes = tag});
}

/* Journals the end, if the journal knows of the unit at all. */
static uint64_t journal_end(struct unit *unit, struct record record)
{
    if (unit->id == 0)
        return 0;
    uint64_t index = journal(unit, &record);
    if (index != 0) {
        unit->qmgr->units->last_commit_index = index;
        appender_hurry(unit->qmgr->appender);
    }
    list_remove(&unit->journalled);
    forget_body(unit);
    unit->id = 0;
    unit->is_prepared = false;
    unit->tag.length = 0;
    return index;
}

/* A table's owner may start other work when told, so the unit is emptied first. */
static void apply_changes(struct unit *unit)
{
    struct writer changes = unit->changes;
    unit->changes = (struct writer){0};
    for (struct reader in = reader_of(writer_span(&changes)); in.left > 0;) {
        struct record change;
        qm_status status = record_decode(&in, &change);
        QM_ASSERT(status == QM_OK);
        table_apply(unit->qmgr, change.table, change.key,
                    change.type == RECORD_SET ? &change.bytes : NULL);
    }
    writer_free(&changes);
}

uint64_t unit_commit(struct unit *unit, struct origin origin)
{
    uint64_t index = journal_end(unit, (struct record){.type = RECORD_COMMIT, .origin = origin});
    for (size_t i = 0; i < unit->operations.count; i++) {
        struct operation operation = unit->operations.items[i];
        struct queue *queue = operation.place.run->queue;
        queue->uncommitted--;
        if (operation.type == OPERATION_GET) {
            queue->traffic.gets += unit->qmgr->is_active;
            queue_remove(operation.place);
        } else {
            queue->traffic.puts += unit->qmgr->is_active;
            queue_show(operation.place, index);
        }
    }
    unit->operations.count = 0;
    if (unit->changes.length > 0)
        apply_changes(unit);
    return index;
}

static void undo(struct operation operation, bool counted, uint64_t index)
{
    struct place place = operation.place;
    place.run->queue->uncommitted--;
    if (operation.type == OPERATION_PUT) {
        queue_count_in_depth(place, false);
        queue_remove(place);
        return;
    }
    if (operation.type == OPERATION_GET) {
        if (counted)
            queue_count_backout(place);
        queue_count_in_depth(place, true);
        queue_stir(place.run->queue, STIR_UNSERVED);
    }
    queue_show(place, index);
    if (operation.type == OPERATION_GET && counted)
        poison_after_back_out(place);
}

static uint64_t undo_all(struct unit *unit, enum record_type type)
{
    uint64_t index = journal_end(unit, (struct record){.type = type});
    for (size_t i = 0; i < unit->operations.count; i++)
        undo(unit->operations.items[i], type == RECORD_BACK_OUT, index);
    unit->operations.count = 0;
    writer_free(&unit->changes);
    return index;
}

uint64_t unit_back_out(struct unit *unit)
{
    return undo_all(unit, RECORD_BACK_OUT);
}

uint64_t unit_return(struct unit *unit)
{
    return undo_all(unit, RECORD_RETURN);
}

void unit_forsake(struct unit *unit, struct queue *queue)
{
    size_t kept = 0;
    for (size_t i = 0; i < unit->operations.count; i++) {
        if (unit->operations.items[i].place.run->queue == queue)
            queue->uncommitted--;
        else
            unit->operations.items[kept++] = unit->operations.items[i];
    }
    unit->operations.count = kept;
}

bool unit_is_journalled(const struct unit *unit)
{
    return unit->id != 0;
}

size_t unit_message_count(const struct unit *unit)
{
    return unit->operations.count;
}

size_t unit_count_on(const struct unit *unit, const struct queue *queue, bool gets)
{
    size_t count = 0;
    for (size_t i = 0; i < unit->operations.count; i++)
        count += unit->operations.items[i].place.run->queue == queue &&
                 (unit->operations.items[i].type == OPERATION_GET) == gets;
    return count;
}

size_t unit_change_bytes(const struct unit *unit)
{
    return unit->changes.length;
}

struct span unit_tag(const struct unit *unit)
{
    return writer_span(&unit->tag);
}

uint64_t unit_change_record(struct qmgr *qmgr, const char *table, struct span key,
                            const struct span *value)
{
    struct unit *unit = unit_new(qmgr);
    if (value == NULL)
        unit_erase(unit, table, key);
    else
        unit_set(unit, table, key, *value);
    uint64_t index = unit_commit(unit, (struct origin){0});
    unit_free(unit);
    return index;
}

void units_each_prepared(struct qmgr *qmgr, void (*visit)(void *context, struct unit *unit),
                         void *context)
{
    LIST_EACH (unit, &qmgr->units->journalled, struct unit, journalled)
        if (unit->is_prepared)
            visit(context, unit);
}

struct numbering *units_numbering(const struct qmgr *qmgr)
{
    return &qmgr->units->numbering;
}

uint64_t units_last_commit_index(const struct qmgr *qmgr)
{
    return qmgr->units->last_commit_index;
}

size_t units_back_out_unprepared(struct qmgr *qmgr)
{
    size_t count = 0;
    LIST_EACH (unit, &qmgr->units->journalled, struct unit, journalled) {
        if (unit->is_prepared)
            continue;
        unit_back_out(unit);
        unit_free(unit);
        count++;
    }
    return count;
}

void units_encode_open(const struct qmgr *qmgr, struct writer *out)
{
    LIST_EACH (unit, &qmgr->units->journalled, struct unit, journalled) {
        forget_body(unit); /* A replay from this checkpoint will not meet it. */
        for (size_t i = 0; i < unit->operations.count; i++) {
            struct operation operation = unit->operations.items[i];
            struct record record = record_of_place(
                operation.type == OPERATION_GET ? RECORD_GET : RECORD_STORED_PUT, operation.place);
            record.unit_id = unit->id;
            if (place_is_persistent(operation.place))
                encode(&record, out);
        }
        write_bytes(out, unit->changes.bytes, unit->changes.length);
        if (unit->is_prepared)
            encode(&(struct record){RECORD_PREPARE, unit->id, .bytes = unit_tag(unit)}, out);
    }
}
