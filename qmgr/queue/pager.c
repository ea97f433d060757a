#include "qmgr/queue/pager.h"

#include "base/log.h"
#include "qmgr/object/catalog.h"
#include "qmgr/queue/content.h"
#include "qmgr/queue/queue.h"
#include "qmgr/state/checkpoint.h"

#include <stdlib.h>

#define TRIM_STEP_BYTES (24 * MIB)

struct pager {
    struct qmgr *qmgr;
    size_t resident_bytes;
    size_t saved_bytes;
    size_t read_bytes;         /* Resident, of runs that were read back. */
    size_t trimmed_read_bytes; /* The same, when free memory was last given back. */
    struct bloom_racks filters;
    uint64_t runs_read;
    struct list unsaved;
    struct list saving;
    struct list saved; /* The first is the first to go. */
    struct task evict;
};

struct page_in {
    struct job job;
    struct pager *pager;
    struct run *run; /* NULL if it has gone meanwhile. Only the core looks. */
    uint64_t queue_id;
    uint64_t content_ids[STORE_AREA_COUNT];
    struct message *messages[RUN_SLOTS];
    struct fault fault;
};

struct pager *pager_new(struct qmgr *qmgr)
{
    struct pager *pager = NEW(struct pager);
    pager->qmgr = qmgr;
    return pager;
}

void pager_free(struct pager *pager)
{
    loop_cancel_deferred(&pager->evict);
    free(pager);
}

/* Brackets every change to a run's size or list, so that the totals follow. */
static void tally(struct pager *pager, const struct run *run, bool counted)
{
    size_t change = counted ? run->resident_bytes : 0 - run->resident_bytes;
    pager->resident_bytes += change;
    if (run->was_read)
        pager->read_bytes += change;
    if (run->residence.list == &pager->saved)
        pager->saved_bytes += change;
}

static bool is_over_budget(const struct pager *pager)
{
    return pager->resident_bytes + pager->filters.bytes > pager->qmgr->settings.memory_bytes;
}

static void trim(struct job *job)
{
    (void)job;
    memory_give_back();
}

static void on_trimmed(struct job *job)
{
    free(job);
}

/* The allocator keeps what the core frees for the core, and what workers free for workers. So as
 * messages that were read back replace those that were put, or the reverse, memory would double. */
static void mind_allocator(struct pager *pager)
{
    size_t shift_bytes = QM_MAX(pager->read_bytes, pager->trimmed_read_bytes) -
                         QM_MIN(pager->read_bytes, pager->trimmed_read_bytes);
    if (shift_bytes < TRIM_STEP_BYTES || pager->qmgr->pool == NULL)
        return;
    pager->trimmed_read_bytes = pager->read_bytes;
    pool_submit(pager->qmgr->pool, NEW(struct job), trim, pager->qmgr->loop, on_trimmed);
}

/* Some saved runs always stay, or a flood of puts would make every get read the store. */
static void evict(struct task *task)
{
    struct pager *pager = QM_OWNER(task, struct pager, evict);
    size_t budget_bytes = pager->qmgr->settings.memory_bytes;
    size_t reserved_bytes = QM_MAX(budget_bytes / 8, 4 * RUN_FULL_BYTES);
    while (is_over_budget(pager) && pager->saved_bytes > reserved_bytes) {
        struct run *run = QM_OWNER(pager->saved.first, struct run, residence);
        tally(pager, run, false);
        list_remove(&run->residence);
        run_drop_messages(run);
    }
}

static void mind_budget(struct pager *pager)
{
    size_t budget_bytes = pager->qmgr->settings.memory_bytes;
    if (is_over_budget(pager))
        loop_defer(pager->qmgr->loop, &pager->evict, evict);
    if (pager->qmgr->is_active)
        mind_allocator(pager);
    if (pager_pinned_bytes(pager) > budget_bytes / 2)
        checkpoint_review(pager->qmgr->checkpointer);
}

void pager_add(struct pager *pager, struct place place, struct message *message)
{
    tally(pager, place.run, false);
    run_add(place.run, place.slot, message);
    if (place.run->residence.list == NULL)
        list_append(&pager->unsaved, &place.run->residence);
    tally(pager, place.run, true);
    mind_budget(pager);
}

void pager_remove(struct pager *pager, struct place place)
{
    tally(pager, place.run, false);
    run_remove(place.run, place.slot);
    tally(pager, place.run, true);
}

void pager_forget(struct pager *pager, struct run *run)
{
    tally(pager, run, false);
    list_remove(&run->residence);
    if (run->page_in != NULL)
        run->page_in->run = NULL;
    bloom_free(&pager->filters, run->filter);
}

void pager_seal(struct pager *pager, struct run *run)
{
    if (run->filter.rack != NULL || run->slots == NULL)
        return;
    run_seal(run, &pager->filters);
    lane_note_filter(run->queue->lanes[run->priority], run);
}

void pager_adopt_filter(struct pager *pager, struct run *run, struct span bytes)
{
    if (run->filter.rack != NULL)
        return;
    run->filter = bloom_decode(&pager->filters, bytes);
    lane_note_filter(run->queue->lanes[run->priority], run);
}

/* A failure matters only if a message that is still present is missing at the end. */
static void read_run(struct job *job)
{
    struct page_in *page_in = QM_OWNER(job, struct page_in, job);
    fault_set(&page_in->fault, QM_DAMAGED, "the store lacks a message that its index lists");
    for (enum store_area area = 0; area < STORE_AREA_COUNT; area++)
        if (page_in->content_ids[area] != 0)
            content_read(page_in->pager->qmgr->store, area, page_in->content_ids[area],
                         page_in->messages, &page_in->fault);
}

static bool is_whole(const struct page_in *page_in)
{
    BITMAP_EACH (slot, &page_in->run->present)
        if (page_in->messages[slot] == NULL)
            return false;
    return true;
}

static void install_run(struct job *job)
{
    struct page_in *page_in = QM_OWNER(job, struct page_in, job);
    struct pager *pager = page_in->pager;
    struct run *run = page_in->run;
    struct queue *queue = catalog_queue_by_id(pager->qmgr, page_in->queue_id);
    if (queue != NULL)
        queue_stir(queue, STIR_CHANGED);
    if (run != NULL) {
        run->page_in = NULL;
        run->unreadable = !is_whole(page_in);
        if (run->unreadable) {
            log_error(run->queue->object->name, "%s", page_in->fault.text);
        } else {
            run->was_read = true;
            run_restore(run, page_in->messages);
            pager_seal(pager, run); /* In case its stored filter was damaged. */
            list_append(&pager->saved, &run->residence);
            tally(pager, run, true);
        }
    }
    /* Behind the stir, so that the gets have their turn before the run can go again. */
    loop_cancel_deferred(&pager->evict);
    mind_budget(pager);
    for (size_t slot = 0; slot < RUN_SLOTS; slot++)
        message_release(page_in->messages[slot]);
    free(page_in);
}

static void start_page_in(struct pager *pager, struct run *run)
{
    struct page_in *page_in = NEW(struct page_in);
    page_in->pager = pager;
    page_in->run = run;
    page_in->queue_id = run->queue->id;
    for (enum store_area area = 0; area < STORE_AREA_COUNT; area++)
        if (!bitmap_is_empty(run_members(run, area)))
            page_in->content_ids[area] = run->content_ids[area];
    run->page_in = page_in;
    pager->runs_read++;
    pool_submit(pager->qmgr->pool, &page_in->job, read_run, pager->qmgr->loop, install_run);
}

enum residence pager_request(struct pager *pager, struct run *run)
{
    if (run->slots != NULL) {
        if (run->residence.list == &pager->saved) {
            list_remove(&run->residence);
            list_append(&pager->saved, &run->residence);
        }
        return RUN_IN_MEMORY;
    }
    if (run->unreadable) {
        run->unreadable = false; /* The next request tries again. */
        return RUN_UNREADABLE;
    }
    if (run->page_in == NULL)
        start_page_in(pager, run);
    return RUN_ON_ITS_WAY;
}

struct list *pager_unsaved(struct pager *pager)
{
    return &pager->unsaved;
}

void pager_begin_saving(struct pager *pager, struct run *run)
{
    list_remove(&run->residence);
    list_append(&pager->saving, &run->residence);
}

/* The newest messages are the last to be wanted, so they are the first to go. */
void pager_finish_saving(struct pager *pager)
{
    for (struct run *run; (run = LIST_POP(&pager->saving, struct run, residence)) != NULL;) {
        list_insert_before(&pager->saved, pager->saved.first, &run->residence);
        pager->saved_bytes += run->resident_bytes;
    }
    mind_budget(pager);
}

size_t pager_resident_bytes(const struct pager *pager)
{
    return pager->resident_bytes;
}

size_t pager_pinned_bytes(const struct pager *pager)
{
    return pager->resident_bytes - pager->saved_bytes;
}

size_t pager_filter_bytes(const struct pager *pager)
{
    return pager->filters.bytes;
}

uint64_t pager_runs_read(const struct pager *pager)
{
    return pager->runs_read;
}
