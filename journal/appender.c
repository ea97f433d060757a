#include "journal/appender.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

#include <stdlib.h>

/* With more programs waiting than this, the processors have better things to do. */
enum { MOST_WAITS_WHILE_SPINNING = 3 };

struct appender {
    struct loop *core;
    struct pool *pool;
    struct scribe *scribe;
    struct shelf *shelf;
    struct keeper *keeper; /* NULL on one node. */
    void (*progressed)(void *context);
    void *context;

    struct journal_progress progress;
    uint64_t term;
    struct writer open;  /* The records of entry `appended_index`, unless empty. */
    struct batch sealed; /* Not yet handed to the scribe. */
    uint64_t wanted_index;
    struct list waits; /* By index. */
    struct task hand_over;
    bool is_renounced;

    int64_t written_at_us, write_us; /* The last write's end and length. */
    bool is_spinning;

    struct job stocking;
    bool is_stocking;
};

static void hand_over(struct task *task)
{
    struct appender *appender = QM_OWNER(task, struct appender, hand_over);
    if (appender->wanted_index == appender->progress.appended_index)
        appender_seal(appender);
    loop_cancel_deferred(&appender->hand_over);
    if (appender->sealed.entries.count == 0 || appender->is_renounced)
        return;
    if (appender->keeper != NULL) {
        appender->keeper->take(appender->keeper, &appender->sealed);
        return;
    }
    appender->is_spinning = appender->waits.count <= MOST_WAITS_WHILE_SPINNING &&
                            clock_steady_us() - appender->written_at_us < BACK_TO_BACK_US;
    scribe_submit(appender->scribe, &appender->sealed, appender->is_spinning);
    loop_expect(appender->core, appender->is_spinning ? appender->write_us + BACK_TO_BACK_US : 0);
}

static void add_sealed(struct appender *appender, enum entry_type type, struct slice records)
{
    struct entry entry = {.index = appender->progress.appended_index,
                          .term = appender->term,
                          .type = type,
                          .records = records.span};
    batch_add(&appender->sealed, &entry, records.blob);
    loop_defer(appender->core, &appender->hand_over, hand_over);
}

uint64_t appender_seal(struct appender *appender)
{
    if (appender->open.length > 0) {
        add_sealed(appender, ENTRY_RECORDS, (struct slice){.span = writer_span(&appender->open)});
        appender->open = (struct writer){0};
    }
    return appender->progress.appended_index;
}

static void add_parts(struct appender *appender, struct slice whole, bool starts, bool ends)
{
    for (size_t offset = 0; offset < whole.span.length; offset += ENTRY_MAX_BYTES) {
        size_t length = QM_MIN(ENTRY_MAX_BYTES, whole.span.length - offset);
        enum entry_type type = ENTRY_MIDDLE_PART;
        if (starts && offset == 0)
            type = ENTRY_FIRST_PART;
        else if (ends && offset + length == whole.span.length)
            type = ENTRY_LAST_PART;
        appender->progress.appended_index++;
        add_sealed(appender, type, slice_part(whole, offset, length));
    }
}

static void add_long_record(struct appender *appender, struct span head, struct slice tail)
{
    struct slice kept_head;
    if (!slice_keep(&kept_head, head, NULL))
        qm_fatal("out of memory for the journal");
    add_parts(appender, kept_head, true, tail.span.length == 0);
    add_parts(appender, tail, false, true);
    blob_release(kept_head.blob);
}

uint64_t appender_add(struct appender *appender, struct span head, struct slice tail)
{
    size_t length = head.length + tail.span.length;
    appender->progress.unwritten_bytes += length;
    if (appender->open.length + length > ENTRY_MAX_BYTES)
        appender_seal(appender);
    if (length > ENTRY_MAX_BYTES) {
        add_long_record(appender, head, tail);
        return appender->progress.appended_index;
    }
    if (appender->open.length == 0)
        appender->progress.appended_index++;
    write_room(&appender->open, length);
    write_bytes(&appender->open, head.bytes, head.length);
    write_bytes(&appender->open, tail.span.bytes, tail.span.length);
    if (appender->open.failed)
        qm_fatal("out of memory for the journal");
    return appender->progress.appended_index;
}

static void want(struct appender *appender, uint64_t index)
{
    if (index <= appender->wanted_index)
        return;
    appender->wanted_index = index;
    loop_defer(appender->core, &appender->hand_over, hand_over);
}

void appender_hurry(struct appender *appender)
{
    want(appender, appender->progress.appended_index);
}

void appender_flush(struct appender *appender)
{
    hand_over(&appender->hand_over);
}

void appender_renounce(struct appender *appender)
{
    appender->is_renounced = true;
}

bool appender_await(struct appender *appender, struct commit_wait *wait, uint64_t index,
                    void (*committed)(struct commit_wait *))
{
    QM_ASSERT(wait->node.list == NULL && index <= appender->progress.appended_index);
    if (index <= appender->progress.committed_index)
        return false;
    wait->index = index;
    wait->committed = committed;
    struct list_node *later = NULL;
    for (struct list_node *node = appender->waits.last;
         node != NULL && QM_OWNER(node, struct commit_wait, node)->index > index;
         node = node->previous)
        later = node;
    list_insert_before(&appender->waits, later, &wait->node);
    want(appender, index);
    return true;
}

void commit_wait_cancel(struct commit_wait *wait)
{
    list_remove(&wait->node);
}

/* A failure here is not final: the scribe tries for itself when it needs the segment. */
static void stock(struct job *job)
{
    struct fault fault;
    if (shelf_stock(QM_OWNER(job, struct appender, stocking)->shelf, &fault) != QM_OK)
        log_warning("journal", "cannot prepare the next segment: %s", fault.text);
}

static void stocked(struct job *job)
{
    QM_OWNER(job, struct appender, stocking)->is_stocking = false;
}

static void release_waits(struct appender *appender)
{
    for (struct commit_wait *wait;
         (wait = LIST_HEAD_OF(&appender->waits, struct commit_wait, node)) != NULL &&
         wait->index <= appender->progress.committed_index;) {
        list_remove(&wait->node);
        wait->committed(wait);
    }
    appender->progressed(appender->context);
}

static void on_written(void *context, const struct scribe_report *report)
{
    struct appender *appender = context;
    if (report->wants_spare && !appender->is_stocking && !appender->is_renounced) {
        appender->is_stocking = true;
        pool_submit(appender->pool, &appender->stocking, stock, appender->core, stocked);
    }
    if (appender->keeper != NULL) {
        appender->keeper->written(appender->keeper, report);
        return;
    }
    appender->progress.synced_index = report->synced_index;
    appender->progress.committed_index = report->synced_index;
    appender->progress.used_bytes = report->used_bytes;
    appender->progress.unwritten_bytes -= report->record_bytes;
    appender->written_at_us = clock_steady_us();
    appender->write_us = report->write_us;
    loop_expect(appender->core, appender->is_spinning ? BACK_TO_BACK_US : 0);
    release_waits(appender);
}

struct appender *appender_start(struct journal *journal, struct loop *core, struct pool *pool,
                                void (*progressed)(void *context), void *context)
{
    uint64_t index = journal_last_index(journal);
    struct appender *appender = NEW(struct appender);
    *appender = (struct appender){
        .core = core,
        .pool = pool,
        .shelf = journal_shelf(journal),
        .progressed = progressed,
        .context = context,
        .progress = {index, index, index, .used_bytes = journal_used_bytes(journal)},
        .term = 1,
        .wanted_index = index,
    };
    appender->scribe = scribe_start(journal, core, on_written, appender);
    return appender;
}

void appender_free(struct appender *appender)
{
    if (appender == NULL)
        return;
    loop_cancel_deferred(&appender->hand_over);
    scribe_free(appender->scribe);
    batch_free(&appender->sealed);
    writer_free(&appender->open);
    free(appender);
}

const struct journal_progress *appender_progress(const struct appender *appender)
{
    return &appender->progress;
}

struct shelf *appender_shelf(struct appender *appender)
{
    return appender->shelf;
}

void appender_entrust(struct appender *appender, struct keeper *keeper, uint64_t index)
{
    appender->keeper = keeper;
    appender->progress = (struct journal_progress){index, index, index, .used_bytes = 0};
    appender->wanted_index = index;
}

void appender_write(struct appender *appender, struct batch *batch)
{
    scribe_submit(appender->scribe, batch, true);
}

/* Space is reckoned as if each entry were written alone, so that every member reckons alike. */
void appender_commit(struct appender *appender, const struct entry *entry)
{
    struct journal_progress *progress = &appender->progress;
    QM_ASSERT(entry->index == progress->committed_index + 1 && !appender->is_renounced);
    if (entry->index <= progress->appended_index)
        progress->unwritten_bytes -= entry->records.length;
    else
        appender->wanted_index = progress->appended_index = entry->index;
    progress->synced_index = progress->committed_index = entry->index;
    progress->used_bytes += block_ceiling(ENTRY_HEADER_BYTES + entry->records.length);
    release_waits(appender);
}

void appender_add_marker(struct appender *appender, enum entry_type type, struct span content)
{
    appender_seal(appender);
    appender->progress.appended_index++;
    appender->progress.unwritten_bytes += content.length;
    struct span copy = span_of(memory_copy(content.bytes, content.length), content.length);
    add_sealed(appender, type, (struct slice){.span = copy});
    appender_flush(appender);
}

bool appender_is_renounced(const struct appender *appender)
{
    return appender->is_renounced;
}
