#include "qmgr/state/checkpoint.h"

#include "base/log.h"
#include "qmgr/queue/content.h"
#include "qmgr/queue/pager.h"
#include "qmgr/state/gate.h"
#include "qmgr/state/replay/following.h"
#include "qmgr/state/replay/image.h"
#include "qmgr/state/space.h"
#include "qmgr/state/table.h"
#include "qmgr/state/unit.h"

#include <stdlib.h>
#include <string.h>

#define MAX_UNWRITTEN_BYTES (16 * MIB)
#define THRIFTY_INTERVAL_BYTES (4 * MIB)
enum { MAX_JOURNAL_IN_CHECKPOINTS = 3, THREAD_IDLE_MS = 10000, QUIET_MS = 1000 };
enum { INTERVALS_IN_FREE_SPACE = 8 };

struct garbage {
    enum store_area area;
    uint64_t content_id;
};

/* What one checkpoint writes. It gathers on the core, and then belongs to the thread. */
struct cut {
    uint64_t index;
    uint64_t journal_bytes;
    bool tidies;
    bool leaves_untidy; /* The thread's answer. */
    ARRAY(struct content) contents;
    struct writer changes;
    ARRAY(struct garbage) garbage;
};

struct checkpointer {
    struct qmgr *qmgr;
    struct pool *thread;
    struct list changed_runs;
    uint64_t last_content_id;
    struct cut next;

    bool is_running;
    struct cut running;
    struct commit_wait wait;
    struct job job;

    uint64_t index;                /* Of the last one that finished. */
    _Atomic uint64_t stored_index; /* The same, but it changes inside the gate. */
    uint64_t journal_bytes;
    size_t overshoot_bytes; /* The last long message, until there is room again. */
    struct task review;
    struct list awaiting_room;

    bool is_tidy; /* The last one left no space to give back. */
    struct timer quiet;
    uint64_t activity; /* When the timer was set. */
};

struct checkpointer *checkpointer_new(struct qmgr *qmgr)
{
    struct checkpointer *checkpointer = NEW(struct checkpointer);
    checkpointer->qmgr = qmgr;
    checkpointer->thread = pool_new("checkpoint", 1, THREAD_IDLE_MS);
    return checkpointer;
}

static void cut_free(struct cut *cut)
{
    for (size_t i = 0; i < cut->contents.count; i++)
        content_free(&cut->contents.items[i]);
    free(cut->contents.items);
    free(cut->garbage.items);
    writer_free(&cut->changes);
    *cut = (struct cut){0};
}

void checkpointer_free(struct checkpointer *checkpointer)
{
    pool_free(checkpointer->thread);
    commit_wait_cancel(&checkpointer->wait);
    loop_cancel_deferred(&checkpointer->review);
    timer_cancel(&checkpointer->quiet);
    cut_free(&checkpointer->next);
    cut_free(&checkpointer->running);
    free(checkpointer);
}

void checkpoint_resume(struct checkpointer *checkpointer, const struct summary *summary)
{
    checkpointer->stored_index = checkpointer->index = summary->index;
    checkpointer->last_content_id = summary->last_content_id;
}

void checkpoint_note_change(struct checkpointer *checkpointer, struct run *run)
{
    if (run->change.list == NULL)
        list_append(&checkpointer->changed_runs, &run->change);
}

static void discard_content(struct cut *cut, struct run *run, enum store_area area)
{
    if (run->content_ids[area] == 0)
        return;
    if (area == STORE_DURABLE)
        image_erase_run(&cut->changes, run);
    *ARRAY_ADD(&cut->garbage) = (struct garbage){area, run->content_ids[area]};
    run->content_ids[area] = 0;
}

/* Differs whenever something has been journalled or discarded. */
static uint64_t activity(const struct checkpointer *checkpointer)
{
    const struct appender *appender = checkpointer->qmgr->appender;
    return checkpointer->next.garbage.count +
           (appender == NULL ? 0 : appender_progress(appender)->appended_index);
}

static void on_quiet(struct timer *timer);

static void await_quiet(struct checkpointer *checkpointer)
{
    if (checkpointer->quiet.event != NULL)
        return;
    checkpointer->activity = activity(checkpointer);
    timer_set(&checkpointer->quiet, checkpointer->qmgr->loop, QUIET_MS, on_quiet);
}

static void on_quiet(struct timer *timer)
{
    struct checkpointer *checkpointer = QM_OWNER(timer, struct checkpointer, quiet);
    if (checkpointer->activity == activity(checkpointer))
        checkpoint_tidy(checkpointer);
    else
        await_quiet(checkpointer);
}

void checkpoint_forget(struct checkpointer *checkpointer, struct run *run)
{
    list_remove(&run->change);
    for (enum store_area area = 0; area < STORE_AREA_COUNT; area++)
        discard_content(&checkpointer->next, run, area);
    if (checkpointer->next.garbage.count > 0)
        await_quiet(checkpointer);
}

static bool is_unsaved(const struct run *run, enum store_area area)
{
    return run->content_ids[area] == 0 && !bitmap_is_empty(run_members(run, area));
}

static void save_content(struct checkpointer *checkpointer, struct run *run, enum store_area area)
{
    if (!is_unsaved(run, area))
        return;
    pager_seal(checkpointer->qmgr->pager, run);
    run->content_ids[area] = ++checkpointer->last_content_id;
    *ARRAY_ADD(&checkpointer->next.contents) = content_gather(run, area);
}

static void cut_runs(struct checkpointer *checkpointer, bool short_of_memory)
{
    struct pager *pager = checkpointer->qmgr->pager;
    LIST_EACH (run, pager_unsaved(pager), struct run, residence) {
        save_content(checkpointer, run, STORE_DURABLE);
        if (short_of_memory)
            save_content(checkpointer, run, STORE_SCRATCH);
        if (!is_unsaved(run, STORE_SCRATCH))
            pager_begin_saving(pager, run);
    }
    for (struct run *run;
         (run = LIST_POP(&checkpointer->changed_runs, struct run, change)) != NULL;) {
        if (bitmap_is_empty(run_members(run, STORE_DURABLE)))
            discard_content(&checkpointer->next, run, STORE_DURABLE);
        else
            image_set_run(&checkpointer->next.changes, run);
    }
}

static void cut_summary(struct checkpointer *checkpointer)
{
    struct cut *cut = &checkpointer->next;
    struct summary summary = {.index = cut->index,
                              .last_content_id = checkpointer->last_content_id,
                              .highest_number = units_numbering(checkpointer->qmgr)->highest};
    memcpy(summary.uuid, checkpointer->qmgr->uuid, UUID_BYTES);
    image_set_summary(&cut->changes, &summary);
}

/* On the checkpoint thread. */
static void write_cut(struct job *job)
{
    struct checkpointer *checkpointer = QM_OWNER(job, struct checkpointer, job);
    struct store *store = checkpointer->qmgr->store;
    struct cut *cut = &checkpointer->running;
    int gate = gate_enter(checkpointer->qmgr->folder);
    struct fault fault;
    qm_status status = QM_OK;
    for (size_t i = 0; status == QM_OK && i < cut->contents.count; i++) {
        status = content_write(store, &cut->contents.items[i], &fault);
        content_free(&cut->contents.items[i]);
    }
    for (size_t i = 0; i < cut->garbage.count; i++)
        store_remove_content(store, cut->garbage.items[i].area, cut->garbage.items[i].content_id);
    if (status == QM_OK)
        status = store_commit(store, writer_span(&cut->changes), &fault);
    if (status == QM_OK)
        status = shelf_trim(appender_shelf(checkpointer->qmgr->appender), cut->index, &fault);
    if (status == QM_OK)
        status = store_tidy(store, cut->tidies, &cut->leaves_untidy, &fault);
    if (status != QM_OK)
        qm_fatal("%s; check the disk, then restart to recover", fault.text);
    checkpointer->stored_index = cut->index;
    gate_leave(gate);
    if (cut->tidies && cut->garbage.count > 0)
        memory_give_back();
}

static void on_cut_written(struct job *job)
{
    struct checkpointer *checkpointer = QM_OWNER(job, struct checkpointer, job);
    struct cut *cut = &checkpointer->running;
    checkpointer->index = cut->index;
    checkpointer->journal_bytes = cut->journal_bytes;
    checkpointer->is_running = false;
    checkpointer->is_tidy = cut->tidies && !cut->leaves_untidy;
    if (cut->tidies && cut->leaves_untidy)
        checkpointer->next.tidies = true;
    else if (cut->leaves_untidy || (!cut->tidies && cut->garbage.count > 0))
        await_quiet(checkpointer);
    cut_free(cut);
    pager_finish_saving(checkpointer->qmgr->pager);
    space_review(checkpointer->qmgr->space);
    checkpoint_review(checkpointer);
}

static void on_cut_committed(struct commit_wait *wait)
{
    struct checkpointer *checkpointer = QM_OWNER(wait, struct checkpointer, wait);
    struct qmgr *qmgr = checkpointer->qmgr;
    checkpointer->running.journal_bytes = appender_progress(qmgr->appender)->used_bytes;
    pool_submit(checkpointer->thread, &checkpointer->job, write_cut, qmgr->loop, on_cut_written);
}

static void start(struct checkpointer *checkpointer, bool short_of_memory)
{
    struct qmgr *qmgr = checkpointer->qmgr;
    struct cut *cut = &checkpointer->next;
    cut->index = appender_seal(qmgr->appender);
    tables_take_changes(qmgr, image_set_record, &cut->changes);
    cut_runs(checkpointer, short_of_memory);
    image_set_units(&cut->changes, qmgr);
    cut_summary(checkpointer);
    if (cut->changes.failed)
        qm_fatal("out of memory for a checkpoint");

    checkpointer->is_running = true;
    checkpointer->running = *cut;
    *cut = (struct cut){0};
    if (!appender_await(qmgr->appender, &checkpointer->wait, checkpointer->running.index,
                        on_cut_committed))
        on_cut_committed(&checkpointer->wait);
}

static uint64_t journal_tail_bytes(const struct qmgr *qmgr)
{
    return appender_progress(qmgr->appender)->used_bytes - qmgr->checkpointer->journal_bytes;
}

/* The journal must not outgrow a disk that is nearly full. */
static uint64_t interval_bytes(const struct qmgr *qmgr)
{
    uint64_t affordable_bytes = space_report(qmgr->space).free_bytes / INTERVALS_IN_FREE_SPACE;
    return QM_MIN(qmgr->settings.checkpoint_bytes,
                  QM_MAX(affordable_bytes, THRIFTY_INTERVAL_BYTES));
}

uint64_t checkpoint_most_unsaved_bytes(const struct qmgr *qmgr)
{
    return QM_MIN(qmgr->settings.memory_bytes,
                  MAX_JOURNAL_IN_CHECKPOINTS * qmgr->settings.checkpoint_bytes);
}

bool checkpoint_would_page_out(const struct qmgr *qmgr, size_t bytes)
{
    return pager_pinned_bytes(qmgr->pager) + bytes > qmgr->settings.memory_bytes / 2;
}

static void review(struct task *task)
{
    struct checkpointer *checkpointer = QM_OWNER(task, struct checkpointer, review);
    struct qmgr *qmgr = checkpointer->qmgr;
    bool short_of_memory = checkpoint_would_page_out(qmgr, 0) && !space_is_short(qmgr->space);
    bool is_due = short_of_memory || checkpointer->next.tidies ||
                  journal_tail_bytes(qmgr) >= interval_bytes(qmgr);
    if (is_due && !checkpointer->is_running && (qmgr->is_active || following_may_cut(qmgr)))
        start(checkpointer, short_of_memory);
    if (!checkpoint_has_room(qmgr))
        return;
    for (struct task *waiting;
         (waiting = LIST_POP(&checkpointer->awaiting_room, struct task, node)) != NULL;)
        loop_defer(qmgr->loop, waiting, waiting->run);
}

void checkpoint_review(struct checkpointer *checkpointer)
{
    loop_defer(checkpointer->qmgr->loop, &checkpointer->review, review);
}

void checkpoint_tidy(struct checkpointer *checkpointer)
{
    uint64_t appended_index = appender_progress(checkpointer->qmgr->appender)->appended_index;
    uint64_t index = checkpointer->is_running ? checkpointer->running.index : checkpointer->index;
    bool is_tidy = checkpointer->is_running ? checkpointer->running.tidies : checkpointer->is_tidy;
    if (!is_tidy || index < appended_index || checkpointer->next.garbage.count > 0)
        checkpointer->next.tidies = true;
    checkpoint_review(checkpointer);
}

void checkpoint_finish(struct qmgr *qmgr)
{
    struct checkpointer *checkpointer = qmgr->checkpointer;
    while (checkpointer->is_running ||
           checkpointer->index < appender_progress(qmgr->appender)->appended_index) {
        if (!checkpointer->is_running)
            start(checkpointer, false);
        loop_turn(qmgr->loop);
    }
}

uint64_t checkpoint_index(const struct qmgr *qmgr)
{
    return qmgr->checkpointer->index;
}

uint64_t checkpoint_stored_index(const struct qmgr *qmgr)
{
    return qmgr->checkpointer->stored_index;
}

static bool is_within_limits(const struct qmgr *qmgr, size_t slack_bytes)
{
    if (space_is_short(qmgr->space))
        return true; /* A put that adds to the load will be refused, so it need not wait. */
    return pager_pinned_bytes(qmgr->pager) < qmgr->settings.memory_bytes + slack_bytes &&
           appender_progress(qmgr->appender)->unwritten_bytes < MAX_UNWRITTEN_BYTES + slack_bytes &&
           journal_tail_bytes(qmgr) <
               MAX_JOURNAL_IN_CHECKPOINTS * interval_bytes(qmgr) + slack_bytes;
}

bool checkpoint_has_room(const struct qmgr *qmgr)
{
    return is_within_limits(qmgr, 0);
}

bool checkpoint_admit(struct qmgr *qmgr, size_t bytes)
{
    bool is_long = bytes > RUN_FULL_BYTES;
    if (!checkpoint_has_room(qmgr))
        return !is_long && is_within_limits(qmgr, qmgr->checkpointer->overshoot_bytes);
    if (is_long || journal_tail_bytes(qmgr) + appender_progress(qmgr->appender)->unwritten_bytes <
                       interval_bytes(qmgr))
        qmgr->checkpointer->overshoot_bytes = is_long ? bytes + bytes / 16 : 0;
    return true;
}

void checkpoint_await_room(struct qmgr *qmgr, struct task *task, void (*run)(struct task *))
{
    task->run = run;
    if (task->node.list == NULL)
        list_append(&qmgr->checkpointer->awaiting_room, &task->node);
    checkpoint_review(qmgr->checkpointer);
}
