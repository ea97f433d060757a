#include "replica/log/logbook.h"

#include "base/log.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/gate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define RECENT_BYTES (8 * MIB)

#define DROP_FIRST(array, dropped)                      \
    memmove((array)->items, (array)->items + (dropped), \
            ((array)->count -= (dropped)) * sizeof *(array)->items)

static qm_status note_entry(void *context, const struct entry *entry, struct fault *fault)
{
    struct logbook *logbook = context;
    if (entry->term != logbook_term(logbook, logbook->last_index))
        *ARRAY_ADD(&logbook->terms) = (struct term_start){entry->index, entry->term};
    logbook->last_index = entry->index;
    if (entry->type != ENTRY_ROSTER)
        return QM_OK;
    struct dated_roster *dated = ARRAY_ADD(&logbook->rosters);
    struct reader in = reader_of(entry->records);
    dated->index = entry->index;
    roster_decode(&in, &dated->roster);
    return read_finished(&in)
               ? QM_OK
               : fault_set(fault, QM_DAMAGED, "journal entry %" PRIu64 " is not a list of members",
                           entry->index);
}

qm_status logbook_open(struct logbook *logbook, struct qmgr *qmgr, struct journal **journal,
                       struct fault *fault)
{
    logbook->qmgr = qmgr;
    qm_status status = base_load(qmgr->data, &logbook->base, fault);
    if (status != QM_OK)
        return status;
    struct journal_options options = data_folder_journal(qmgr->data);
    logbook->last_index = logbook->base.index;
    int gate = gate_enter(qmgr->folder);
    status = journal_open(&options, logbook->base.index + 1, note_entry, logbook, journal, fault);
    gate_leave(gate);
    if (status != QM_OK)
        return status;
    if (logbook_term(logbook, checkpoint_index(qmgr)) == 0) {
        journal_close(*journal);
        return fault_set(fault, QM_DAMAGED, "%s lacks entry %" PRIu64 ", which the store has seen",
                         options.folder, checkpoint_index(qmgr));
    }
    logbook->synced_index = logbook->last_index;
    shelf_pin(journal_shelf(*journal), logbook->base.index);
    return QM_OK;
}

static size_t page_bytes(const struct page *page)
{
    return sizeof *page + page->entry.records.length;
}

static void release_page(struct logbook *logbook, struct page *page)
{
    logbook->recent_bytes -= page_bytes(page);
    blob_release(page->home);
}

void logbook_free(struct logbook *logbook)
{
    for (size_t i = logbook->recent_start; i < logbook->recent.count; i++)
        release_page(logbook, &logbook->recent.items[i]);
    free(logbook->recent.items);
    free(logbook->terms.items);
    free(logbook->rosters.items);
}

uint64_t logbook_term(const struct logbook *logbook, uint64_t index)
{
    if (index < logbook->base.index || index > logbook->last_index)
        return 0;
    for (size_t i = logbook->terms.count; i-- > 0;)
        if (logbook->terms.items[i].index <= index)
            return logbook->terms.items[i].term;
    return logbook->base.term;
}

const struct roster *logbook_roster(const struct logbook *logbook, uint64_t index,
                                    uint64_t *roster_index)
{
    for (size_t i = logbook->rosters.count; i-- > 0;) {
        *roster_index = logbook->rosters.items[i].index;
        if (*roster_index <= index)
            return &logbook->rosters.items[i].roster;
    }
    *roster_index = logbook->base.roster_index;
    return &logbook->base.roster;
}

struct base logbook_base_at(const struct logbook *logbook, uint64_t index)
{
    struct base base = {.index = index, .term = logbook_term(logbook, index)};
    memcpy(base.group, logbook->base.group, UUID_BYTES);
    base.roster = *logbook_roster(logbook, index, &base.roster_index);
    return base;
}

static void cut(struct logbook *logbook, uint64_t index)
{
    QM_ASSERT(index > appender_progress(logbook->qmgr->appender)->committed_index);
    while (logbook->terms.count > 0 &&
           logbook->terms.items[logbook->terms.count - 1].index >= index)
        logbook->terms.count--;
    while (logbook->rosters.count > 0 &&
           logbook->rosters.items[logbook->rosters.count - 1].index >= index)
        logbook->rosters.count--;
    for (; logbook->last_index >= index; logbook->last_index--)
        if (logbook->recent.count > logbook->recent_start)
            release_page(logbook, &logbook->recent.items[--logbook->recent.count]);
    logbook->synced_index = QM_MIN(logbook->synced_index, logbook->last_index);
    logbook->stale_count = logbook->stored_count;
    logbook->cut_count++;
}

void logbook_store(struct logbook *logbook, const struct entry *entries, size_t count)
{
    if (entries[0].index <= logbook->last_index)
        cut(logbook, entries[0].index);
    struct batch batch = {0};
    for (size_t i = 0; i < count; i++) {
        struct fault fault;
        QM_ASSERT(entries[i].index == logbook->last_index + 1);
        if (note_entry(logbook, &entries[i], &fault) != QM_OK)
            qm_fatal("%s", fault.text);
        batch_add_copy(&batch, &entries[i]);
        struct page *page = ARRAY_ADD(&logbook->recent);
        *page = (struct page){batch.entries.items[i], blob_retain(batch.homes.items[i])};
        logbook->recent_bytes += page_bytes(page);
    }
    logbook->stored_count += count;
    appender_write(logbook->qmgr->appender, &batch);
    batch_free(&batch);
}

bool logbook_note_written(struct logbook *logbook, const struct scribe_report *report)
{
    if (report->entry_count <= logbook->stale_count ||
        report->synced_index <= logbook->synced_index)
        return false;
    logbook->synced_index = report->synced_index;
    return true;
}

void logbook_shed(struct logbook *logbook, uint64_t index)
{
    while (logbook->recent_bytes > RECENT_BYTES &&
           logbook->recent.items[logbook->recent_start].entry.index <= index)
        release_page(logbook, &logbook->recent.items[logbook->recent_start++]);
    if (logbook->recent_start > logbook->recent.count / 2) {
        DROP_FIRST(&logbook->recent, logbook->recent_start);
        logbook->recent_start = 0;
    }
}

void logbook_rebase(struct logbook *logbook, const struct base *base)
{
    logbook->base = *base;
    while (logbook->terms.count > 0 && logbook->terms.items[0].index <= base->index)
        DROP_FIRST(&logbook->terms, 1);
    while (logbook->rosters.count > 0 && logbook->rosters.items[0].index <= base->index)
        DROP_FIRST(&logbook->rosters, 1);
    shelf_pin(appender_shelf(logbook->qmgr->appender), base->index);
}

/* In the pool. */
static void read_excerpt(struct job *job)
{
    struct bookmark *bookmark = QM_OWNER(job, struct bookmark, job);
    struct qmgr *qmgr = bookmark->logbook->qmgr;
    struct journal_options options = data_folder_journal(qmgr->data);
    bookmark->status = excerpt_read(&bookmark->excerpt, &options, appender_shelf(qmgr->appender),
                                    bookmark->first_index, bookmark->last_index, &bookmark->fault);
}

/* Reading may fail for what has been trimmed or cut meanwhile. */
static void on_excerpt_read(struct job *job)
{
    struct bookmark *bookmark = QM_OWNER(job, struct bookmark, job);
    const struct logbook *logbook = bookmark->logbook;
    bookmark->is_reading = false;
    if (bookmark->status != QM_OK && bookmark->first_index > logbook->base.index &&
        bookmark->cut_count == logbook->cut_count)
        qm_fatal("%s; remove this member's data, and it will copy another's", bookmark->fault.text);
    bookmark->ready(bookmark);
}

static bool find_in_excerpt(struct bookmark *bookmark, uint64_t index, struct page *page)
{
    struct batch *batch = &bookmark->excerpt.batch;
    if (bookmark->cut_count != bookmark->logbook->cut_count) {
        bookmark->cut_count = bookmark->logbook->cut_count;
        bookmark->excerpt.segment_index = 0;
        batch_clear(batch);
    }
    if (index < bookmark->first_index || index - bookmark->first_index >= batch->entries.count)
        return false;
    size_t position = index - bookmark->first_index;
    *page = (struct page){batch->entries.items[position], batch->homes.items[position]};
    return true;
}

bool logbook_read(struct bookmark *bookmark, uint64_t index, struct page *page)
{
    const struct logbook *logbook = bookmark->logbook;
    QM_ASSERT(index > logbook->base.index && index <= logbook->last_index);
    uint64_t later_count = logbook->last_index - index;
    if (later_count < logbook->recent.count - logbook->recent_start) {
        *page = logbook->recent.items[logbook->recent.count - 1 - later_count];
        return true;
    }
    if (bookmark->is_reading)
        return false;
    if (find_in_excerpt(bookmark, index, page))
        return true;
    bookmark->is_reading = true;
    bookmark->first_index = index;
    bookmark->last_index = logbook->synced_index;
    pool_submit(logbook->qmgr->pool, &bookmark->job, read_excerpt, logbook->qmgr->loop,
                on_excerpt_read);
    return false;
}

void bookmark_free(struct bookmark *bookmark)
{
    batch_free(&bookmark->excerpt.batch);
}
