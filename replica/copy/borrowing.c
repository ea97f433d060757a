#include "replica/copy/borrowing.h"

#include "base/clock.h"
#include "base/log.h"
#include "qmgr/state/gate.h"
#include "replica/copy/loan.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

enum { NEXT = 1, PREVIOUS = -1, REST_MS = 5000 };

struct borrowing {
    struct replica *replica;
    struct fellow *lender; /* NULL once it is lost, and only the job is left. */
    uint64_t bytes;
    bool is_busy;
    struct job job;
    qm_status status;
    struct fault fault;

    char name[NAME_MAX + 1];
    uint64_t offset;
    bool ends_file;
    struct slice piece;

    bool is_complete;
    uint8_t uuid[UUID_BYTES];
    uint64_t term;
    struct base base;
};

static qm_status remove_generation(const struct qmgr *qmgr, int offset, struct fault *fault)
{
    char *path = data_folder_generation(qmgr->data, offset, "");
    qm_status status = disk_remove(path, fault);
    free(path);
    return status;
}

qm_status borrowing_clear_up(const struct qmgr *qmgr, struct fault *fault)
{
    int gate = gate_enter(qmgr->folder);
    qm_status status = remove_generation(qmgr, PREVIOUS, fault);
    gate_leave(gate);
    return status == QM_OK ? remove_generation(qmgr, NEXT, fault) : status;
}

static qm_status write_piece(struct borrowing *borrowing, const char *store, struct fault *fault)
{
    char *path = memory_format("%s/%s", store, borrowing->name);
    struct disk_file file = {0};
    qm_status status = disk_open(&file, path, O_WRONLY | O_CREAT, fault);
    if (status == QM_OK)
        status = disk_write(&file, borrowing->piece.span, borrowing->offset, fault);
    if (status == QM_OK && borrowing->ends_file)
        status = disk_sync(&file, fault);
    disk_close(&file);
    free(path);
    return status;
}

static qm_status complete(struct borrowing *borrowing, const char *store, struct fault *fault)
{
    const struct data_folder *data = borrowing->replica->qmgr->data;
    char *folder = data_folder_generation(data, NEXT, "journal");
    struct journal_options journal = {
        .folder = folder, .owner = borrowing->uuid, .segment_bytes = FIRST_SEGMENT_BYTES};
    qm_status status = disk_sync_folder(store, fault);
    if (status == QM_OK)
        status = journal_create_at(&journal, borrowing->base.index + 1, fault);
    if (status == QM_OK)
        status = base_save(data, NEXT, &borrowing->base, fault);
    free(folder);
    return status;
}

/* In the pool. */
static void work(struct job *job)
{
    struct borrowing *borrowing = QM_OWNER(job, struct borrowing, job);
    const struct qmgr *qmgr = borrowing->replica->qmgr;
    struct fault *fault = &borrowing->fault;
    char *store = data_folder_generation(qmgr->data, NEXT, "store");
    qm_status status = QM_OK;
    if (borrowing->bytes == 0 && (status = remove_generation(qmgr, NEXT, fault)) == QM_OK)
        status = disk_make_folder(store, 0700, fault);
    if (status == QM_OK)
        status = (borrowing->is_complete ? complete : write_piece)(borrowing, store, fault);
    if (status != QM_OK && remove_generation(qmgr, NEXT, &(struct fault){""}) != QM_OK)
        fault_prefix(fault, "part of it is left in %s", store);
    borrowing->status = status;
    free(store);
}

static void finish(struct borrowing *borrowing)
{
    struct replica *replica = borrowing->replica;
    replica->borrowing = NULL;
    if (replica->consensus != NULL)
        consensus_pause(replica->consensus, replica->is_over);
    free(borrowing);
}

/* The lender's term is taken, so that no earlier leader is believed about what the store has. */
static void switch_over(struct borrowing *borrowing)
{
    struct replica *replica = borrowing->replica;
    struct fault fault;
    replica_end(replica);
    if (borrowing->term > replica->ballot.term) {
        replica->ballot = (struct ballot){.id = replica->ballot.id, .term = borrowing->term};
        ballot_save(replica->qmgr->data, &replica->ballot);
    }
    if (data_folder_switch(replica->qmgr->data, borrowing->uuid, &fault) != QM_OK)
        qm_fatal("%s; check the disk, then restart to recover", fault.text);
    log_info(replica->qmgr->name, "has copied the store: %" PRIu64 " MiB, up to entry %" PRIu64,
             borrowing->bytes / MIB, borrowing->base.index);
}

static void on_worked(struct job *job)
{
    struct borrowing *borrowing = QM_OWNER(job, struct borrowing, job);
    struct replica *replica = borrowing->replica;
    borrowing->is_busy = false;
    borrowing->bytes += borrowing->piece.span.length;
    blob_release(borrowing->piece.blob);
    borrowing->piece = (struct slice){0};
    if (borrowing->status != QM_OK) {
        log_error(replica->qmgr->name, "cannot copy the store: %s", borrowing->fault.text);
        replica->borrow_after_ms = clock_steady_ms() + REST_MS;
    }
    if (borrowing->lender == NULL) {
        finish(borrowing);
    } else if (borrowing->status != QM_OK) {
        peer_drop(borrowing->lender->peer, "the copy of its store failed");
    } else if (borrowing->is_complete) {
        switch_over(borrowing);
        finish(borrowing);
    } else {
        peer_send(borrowing->lender->peer, PEER_MORE, span_of_text(""));
    }
}

static bool decode_piece(struct borrowing *borrowing, const struct frame *frame)
{
    struct reader in = reader_of(frame->body);
    READ_TEXT(&in, borrowing->name);
    borrowing->offset = read_number_up_to(&in, INT64_MAX / 2);
    borrowing->ends_file = read_u8(&in) != 0;
    struct span bytes = read_rest(&in);
    return !in.failed && loan_is_store_file(borrowing->name) &&
           slice_keep(&borrowing->piece, bytes, frame->home);
}

static bool decode_end(struct borrowing *borrowing, const struct frame *frame)
{
    struct reader in = reader_of(frame->body);
    read_bytes(&in, borrowing->uuid, UUID_BYTES);
    borrowing->term = read_number_up_to(&in, INT64_MAX);
    base_decode(&in, &borrowing->base);
    borrowing->is_complete = true;
    return read_finished(&in) && borrowing->bytes > 0 && borrowing->term >= borrowing->base.term;
}

bool borrowing_on_frame(struct fellow *lender, const struct frame *frame)
{
    struct borrowing *borrowing = lender->replica->borrowing;
    struct qmgr *qmgr = lender->replica->qmgr;
    if (borrowing == NULL || borrowing->lender != lender || borrowing->is_busy ||
        !(frame->type == PEER_PIECE ? decode_piece : decode_end)(borrowing, frame))
        return false;
    borrowing->is_busy = true;
    pool_submit(qmgr->pool, &borrowing->job, work, qmgr->loop, on_worked);
    return true;
}

void borrowing_begin(struct fellow *lender)
{
    struct replica *replica = lender->replica;
    if (replica->borrowing != NULL || clock_steady_ms() < replica->borrow_after_ms)
        return;
    log_info(replica->qmgr->name, "copying the store of member %s", lender->peer->seat.name);
    replica->borrowing = NEW(struct borrowing);
    replica->borrowing->replica = replica;
    replica->borrowing->lender = lender;
    replica->may_found = false;
    if (replica->consensus != NULL)
        consensus_pause(replica->consensus, true);
    peer_send(lender->peer, PEER_BORROW, span_of_text(""));
}

void borrowing_lose(struct fellow *fellow)
{
    struct borrowing *borrowing = fellow->replica->borrowing;
    if (borrowing == NULL || borrowing->lender != fellow)
        return;
    borrowing->lender = NULL;
    if (!borrowing->is_busy)
        finish(borrowing);
}

uint64_t borrowing_bytes(const struct borrowing *borrowing)
{
    return borrowing == NULL ? 0 : borrowing->bytes;
}
