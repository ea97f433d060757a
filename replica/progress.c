#include "replica/progress.h"

#include "base/clock.h"
#include "base/log.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/replay/following.h"

#define SLICE_BYTES (2 * MIB) /* Applied in one turn, so that heartbeats are not kept waiting. */
#define EXTRA_HISTORY_BYTES (2048 * MIB) /* For a member that is catching up. */
enum { REOPENING_MS = 30000 };

static void on_appended(struct keeper *keeper, struct batch *batch)
{
    struct replica *replica = QM_OWNER(keeper, struct replica, keeper);
    QM_ASSERT(replica->is_serving);
    consensus_submit(replica->consensus, batch->entries.items, batch->entries.count);
    batch_clear(batch);
}

static void on_written(struct keeper *keeper, const struct scribe_report *report)
{
    struct replica *replica = QM_OWNER(keeper, struct replica, keeper);
    if (!replica->is_over && logbook_note_written(&replica->logbook, report))
        consensus_note_synced(replica->consensus);
}

/* Entries of earlier terms count as committed only once one of this term is. */
static void submit_barrier(struct replica *replica)
{
    if (!replica_leads(replica) || replica->barrier_term == replica->ballot.term)
        return;
    replica->barrier_term = replica->ballot.term;
    struct entry barrier = {.index = replica->logbook.last_index + 1, .type = ENTRY_BARRIER};
    consensus_submit(replica->consensus, &barrier, 1);
}

static void on_next_slice(struct timer *timer)
{
    progress_review(QM_OWNER(timer, struct replica, next_slice));
}

static void apply(struct task *task);

static void follow(struct replica *replica, uint64_t last_index)
{
    struct qmgr *qmgr = replica->qmgr;
    struct page page;
    for (size_t bytes = 0; replica_applied_index(replica) < last_index;) {
        if (!following_has_room(qmgr)) {
            checkpoint_await_room(qmgr, &replica->applying, apply);
            return;
        }
        if (bytes >= SLICE_BYTES) {
            timer_set(&replica->next_slice, qmgr->loop, 0, on_next_slice);
            return;
        }
        if (!logbook_read(&replica->bookmark, replica_applied_index(replica) + 1, &page))
            return;
        following_apply(qmgr, &page.entry);
        bytes += ENTRY_HEADER_BYTES + page.entry.records.length;
    }
}

/* What has not been announced is never shed, so it needs no reading. */
static void announce(struct replica *replica, uint64_t last_index)
{
    struct appender *appender = replica->qmgr->appender;
    struct page page;
    while (!appender_is_renounced(appender) && replica_applied_index(replica) < last_index &&
           logbook_read(&replica->bookmark, replica_applied_index(replica) + 1, &page))
        appender_commit(appender, &page.entry);
}

/* The store must never get ahead of this member's own journal. */
static void apply(struct task *task)
{
    struct replica *replica = QM_OWNER(task, struct replica, applying);
    struct logbook *logbook = &replica->logbook;
    if (replica->is_over)
        return;
    submit_barrier(replica);
    uint64_t last_index = QM_MIN(consensus_commit_index(replica->consensus), logbook->synced_index);
    (replica->is_serving ? announce : follow)(replica, last_index);
}

void progress_review(struct replica *replica)
{
    struct logbook *logbook = &replica->logbook;
    if (replica->is_over)
        return;
    logbook_shed(logbook,
                 replica->is_serving ? replica_applied_index(replica) : logbook->synced_index);
    loop_defer(replica->qmgr->loop, &replica->applying, apply);
}

static void on_read(struct bookmark *bookmark)
{
    progress_review(QM_OWNER(bookmark, struct replica, bookmark));
}

void progress_prepare(struct replica *replica)
{
    replica->keeper = (struct keeper){on_appended, on_written};
    replica->bookmark.logbook = &replica->logbook;
    replica->bookmark.ready = on_read;
}

/* The last index before the segments that hold about that much. */
static uint64_t index_before(const struct replica *replica, size_t kept_bytes)
{
    struct shelf *shelf = appender_shelf(replica->qmgr->appender);
    return shelf_start_of_last(shelf, kept_bytes / JOURNAL_SEGMENT_BYTES + 1) - 1;
}

static bool is_opening_its_copy(const struct fellow *fellow)
{
    return fellow->lent_ms != 0 && clock_steady_ms() - fellow->lent_ms < REOPENING_MS &&
           fellow->report.applied_index <= fellow->lent_index;
}

static bool is_needed_by_another(struct replica *replica, uint64_t index)
{
    for (size_t i = 0; i < replica->mesh.peer_count; i++) {
        const struct fellow *fellow = &replica->fellows[i];
        uint64_t match_index = fellow_is_of_group(fellow)
                                   ? consensus_match_index(replica->consensus, fellow->report.id)
                                   : 0;
        if (fellow->loan != NULL || is_opening_its_copy(fellow) ||
            (match_index >= replica->logbook.base.index && match_index < index))
            return true;
    }
    return false;
}

/* In the pool. */
static void save_base(struct job *job)
{
    struct replica *replica = QM_OWNER(job, struct replica, rebasing);
    struct fault fault;
    if (base_save(replica->qmgr->data, 0, &replica->next_base, &fault) != QM_OK)
        qm_fatal("%s; check the disk, then restart to recover", fault.text);
}

static void on_base_saved(struct job *job)
{
    struct replica *replica = QM_OWNER(job, struct replica, rebasing);
    replica->is_rebasing = false;
    if (replica->is_over)
        return;
    logbook_rebase(&replica->logbook, &replica->next_base);
    consensus_note_base(replica->consensus);
}

void progress_review_base(struct replica *replica)
{
    struct qmgr *qmgr = replica->qmgr;
    size_t history_bytes = replica->settings.history_bytes;
    uint64_t index = QM_MIN(index_before(replica, history_bytes), checkpoint_index(qmgr));
    if (is_needed_by_another(replica, index))
        index = QM_MIN(index, index_before(replica, history_bytes + EXTRA_HISTORY_BYTES));
    if (replica->is_rebasing || index <= replica->logbook.base.index)
        return;
    replica->is_rebasing = true;
    replica->next_base = logbook_base_at(&replica->logbook, index);
    pool_submit(qmgr->pool, &replica->rebasing, save_base, qmgr->loop, on_base_saved);
}
