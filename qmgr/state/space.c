#include "qmgr/state/space.h"

#include "base/file/reserve.h"
#include "base/log.h"
#include "base/memory.h"
#include "qmgr/queue/pager.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/data_folder.h"

#include <inttypes.h>
#include <stdlib.h>

#define DRAIN_BYTES (64 * MIB) /* Two segments, and a volume being rewritten. */
#define MARGIN_BYTES (32 * MIB)
#define RESUME_BYTES (8 * MIB) /* More than the margin, lest puts stop and start all the time. */
enum { MARGIN_INODES = 16, LOOK_MS = 250, LOOKS_PER_ROOM = 8 };

struct space {
    struct qmgr *qmgr;
    uint64_t wanted_bytes; /* Of reserve. */
    struct disk_room room;
    uint64_t usable_bytes; /* What puts may take, as of the last look. */
    uint64_t put_bytes;    /* Since that look began. */
    bool is_short;
    struct fault shortage;
    struct timer timer;

    bool is_looking;
    struct job job;
    bool was_short; /* These two belong to the job while it runs. */
    struct disk_room seen;
};

struct space *space_new(struct qmgr *qmgr)
{
    struct space *space = NEW(struct space);
    uint64_t unsaved_bytes = checkpoint_most_unsaved_bytes(qmgr);
    space->qmgr = qmgr;
    space->wanted_bytes = DRAIN_BYTES + unsaved_bytes + RESERVE_PIECE_BYTES - 1;
    space->wanted_bytes -= space->wanted_bytes % RESERVE_PIECE_BYTES;
    reserve_open(data_folder_root(qmgr->data));
    return space;
}

void space_free(struct space *space)
{
    if (space == NULL)
        return;
    timer_cancel(&space->timer);
    reserve_close();
    free(space);
}

static uint64_t less(uint64_t bytes, uint64_t taken_bytes)
{
    return bytes - QM_MIN(bytes, taken_bytes);
}

static bool find_shortage(struct space *space)
{
    const struct qmgr *qmgr = space->qmgr;
    uint64_t unheld_bytes = less(space->wanted_bytes, reserve_held_bytes());
    uint64_t needed_bytes = MARGIN_BYTES + pager_pinned_bytes(qmgr->pager) + unheld_bytes;
    uint64_t room_bytes = space->room.bytes;
    bool lacks_bytes = room_bytes < needed_bytes + (space->is_short ? RESUME_BYTES : 0);
    space->usable_bytes = less(room_bytes, needed_bytes);
    if (lacks_bytes)
        fault_set(&space->shortage, QM_NO_SPACE,
                  "the disk that holds %s is short of space: it needs %" PRIu64 " MiB more",
                  qmgr->folder, (needed_bytes + RESUME_BYTES - room_bytes + MIB - 1) / MIB);
    else if (space->room.inodes < MARGIN_INODES)
        fault_set(&space->shortage, QM_NO_SPACE, "the disk that holds %s is short of inodes",
                  qmgr->folder);
    else if (unheld_bytes > 0)
        fault_set(&space->shortage, QM_NO_SPACE,
                  "%" PRIu64 " MiB of reserve space cannot be held in %s; a quota may be used up",
                  unheld_bytes / MIB, qmgr->folder);
    else
        return false;
    return true;
}

static void on_timer(struct timer *timer)
{
    space_review(QM_OWNER(timer, struct space, timer));
}

static void look_soon(struct space *space)
{
    if (space->timer.event == NULL)
        timer_set(&space->timer, space->qmgr->loop, LOOK_MS, on_timer);
}

static void judge(struct space *space)
{
    struct qmgr *qmgr = space->qmgr;
    bool was_short = space->is_short;
    space->is_short = find_shortage(space);
    if (space->is_short && !was_short)
        log_warning(qmgr->name, "puts are refused, and gets go on: %s", space->shortage.text);
    if (was_short && !space->is_short)
        log_info(qmgr->name, "puts are accepted again: the disk has room");
    if (space->is_short) {
        checkpoint_tidy(qmgr->checkpointer);
        look_soon(space);
    }
}

/* In the pool. */
static void look(struct job *job)
{
    struct space *space = QM_OWNER(job, struct space, job);
    if (space->was_short)
        shelf_shed(appender_shelf(space->qmgr->appender));
    else
        reserve_ease();
    space->seen = reserve_fill(space->wanted_bytes);
    space->seen.bytes = QM_MIN(space->seen.bytes, (uint64_t)INT64_MAX);
}

static void on_looked(struct job *job)
{
    struct space *space = QM_OWNER(job, struct space, job);
    space->is_looking = false;
    space->room = space->seen;
    judge(space);
}

void space_start(struct space *space)
{
    look(&space->job);
    on_looked(&space->job);
}

void space_review(struct space *space)
{
    if (space->is_looking || !(space->qmgr->is_active || space->qmgr->applier != NULL))
        return;
    space->is_looking = true;
    space->was_short = space->is_short;
    space->put_bytes = 0;
    pool_submit(space->qmgr->pool, &space->job, look, space->qmgr->loop, on_looked);
}

static bool needs_no_disk(const struct space *space, size_t bytes, bool is_durable)
{
    return !is_durable && !checkpoint_would_page_out(space->qmgr, bytes);
}

qm_status space_admit(struct space *space, size_t bytes, bool is_durable, bool is_own,
                      struct fault *fault)
{
    if (!space->is_short && reserve_held_bytes() < space->wanted_bytes) {
        space->room.bytes = 0; /* A write has just found that. */
        judge(space);
    }
    if (needs_no_disk(space, bytes, is_durable) ||
        (is_own && reserve_held_bytes() >= DRAIN_BYTES / 2 + 2 * bytes))
        return QM_OK;
    if (space->is_short)
        return fault_set(fault, QM_NO_SPACE, "%s", space->shortage.text);
    look_soon(space);
    /* It is written to the journal and to the store, and must leave room for others. */
    if (3 * bytes > less(space->usable_bytes + MARGIN_BYTES, space->put_bytes))
        return fault_set(fault, QM_NO_SPACE,
                         "the disk that holds %s has no room for a message of %zu bytes",
                         space->qmgr->folder, bytes);
    space->put_bytes += bytes;
    if (space->put_bytes > QM_MAX(space->usable_bytes / LOOKS_PER_ROOM, MIB / 4))
        space_review(space);
    return QM_OK;
}

bool space_is_short(const struct space *space)
{
    return space->is_short;
}

struct space_report space_report(const struct space *space)
{
    return (struct space_report){.free_bytes = space->room.bytes,
                                 .reserve_bytes = reserve_held_bytes(),
                                 .shortage = space->is_short ? space->shortage.text : ""};
}
