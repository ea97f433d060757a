#include "replica/copy/loan.h"

#include "base/clock.h"
#include "base/file/folder.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/gate.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIECE_BYTES MIB

struct lent_file {
    char *name;
    struct disk_file file;
    uint64_t size_bytes;
};

struct loan {
    struct qmgr *qmgr;
    struct fellow *fellow; /* NULL once it has ended, and only the job is left. */
    bool is_busy;
    struct job job;

    uint64_t index; /* That the files reflect. */
    ARRAY(struct lent_file) files;
    size_t position;
    uint64_t offset;
    struct blob *piece;
    qm_status status;
    struct fault fault;
};

bool loan_is_store_file(const char *name)
{
    return fnmatch("@(contents-*.db|index.db|log.*)", name, FNM_EXTMATCH | FNM_PATHNAME) == 0;
}

static void loan_free(struct loan *loan)
{
    for (size_t i = 0; i < loan->files.count; i++) {
        disk_close(&loan->files.items[i].file);
        free(loan->files.items[i].name);
    }
    free(loan->files.items);
    blob_release(loan->piece);
    free(loan);
}

void loan_end(struct fellow *fellow)
{
    struct loan *loan = fellow->loan;
    if (loan == NULL)
        return;
    fellow->loan = NULL;
    loan->fellow = NULL;
    if (!loan->is_busy)
        loan_free(loan);
}

/* Exchanges the open file for a nameless copy. */
static qm_status freeze(struct lent_file *lent, struct fault *fault)
{
    int copy = memfd_create("store", MFD_CLOEXEC);
    bool is_copied = copy >= 0;
    for (off_t offset = 0; is_copied && (uint64_t)offset < lent->size_bytes;)
        is_copied = sendfile(copy, lent->file.descriptor, &offset, PIECE_BYTES) > 0;
    qm_status status = is_copied && dup3(copy, lent->file.descriptor, O_CLOEXEC) >= 0
                           ? QM_OK
                           : fault_from_errno(fault, "cannot copy %s", lent->file.path);
    if (copy >= 0)
        close(copy);
    return status;
}

static qm_status open_file(struct loan *loan, const char *name)
{
    struct lent_file *lent = ARRAY_ADD(&loan->files);
    *lent = (struct lent_file){.name = memory_text(name)};
    char *path = memory_format("%s/%s", data_folder_store(loan->qmgr->data), name);
    qm_status status = disk_open(&lent->file, path, O_RDONLY, &loan->fault);
    free(path);
    if (status != QM_OK)
        return status;
    struct stat facts;
    if (fstat(lent->file.descriptor, &facts) != 0)
        return fault_from_errno(&loan->fault, "cannot read %s", lent->file.path);
    lent->size_bytes = (uint64_t)facts.st_size;
    return text_starts_with(name, "contents-") ? QM_OK : freeze(lent, &loan->fault);
}

static qm_status open_files(struct loan *loan)
{
    struct folder names;
    int gate = gate_enter(loan->qmgr->folder);
    if (gate < 0)
        return fault_from_errno(&loan->fault, "cannot lock %s/data", loan->qmgr->folder);
    loan->index = checkpoint_stored_index(loan->qmgr);
    qm_status status = folder_list(&names, data_folder_store(loan->qmgr->data), &loan->fault);
    for (size_t i = 0; status == QM_OK && i < names.count; i++)
        if (loan_is_store_file(folder_name(&names, i)))
            status = open_file(loan, folder_name(&names, i));
    gate_leave(gate);
    folder_free(&names);
    return status;
}

/* In the pool. */
static void read_piece(struct job *job)
{
    struct loan *loan = QM_OWNER(job, struct loan, job);
    if (loan->index == 0 && (loan->status = open_files(loan)) != QM_OK)
        return;
    struct lent_file *lent = &loan->files.items[loan->position];
    size_t count = QM_MIN(PIECE_BYTES, lent->size_bytes - loan->offset);
    loan->piece = blob_new(count);
    loan->status =
        loan->piece == NULL
            ? fault_set(&loan->fault, QM_NO_MEMORY, "out of memory for a copy of the store")
            : disk_read(&lent->file, loan->piece->bytes, count, loan->offset, &loan->fault);
    if (loan->offset + count == lent->size_bytes)
        disk_close(&lent->file);
}

static void send_piece(struct loan *loan)
{
    const struct lent_file *lent = &loan->files.items[loan->position];
    struct blob *piece = loan->piece;
    bool ends_file = loan->offset + piece->length == lent->size_bytes;
    struct rope *out = link_output(loan->fellow->peer->link);
    struct frame_mark mark = frame_begin(out, PEER_PIECE);
    write_text(&out->own, lent->name);
    write_number(&out->own, loan->offset);
    write_u8(&out->own, ends_file);
    rope_add(out, (struct slice){piece, span_of(piece->bytes, piece->length)});
    frame_end(out, mark);
    loan->offset = ends_file ? 0 : loan->offset + piece->length;
    loan->position += ends_file;
    blob_release(piece);
    loan->piece = NULL;
}

static void on_piece_read(struct job *job)
{
    struct loan *loan = QM_OWNER(job, struct loan, job);
    loan->is_busy = false;
    if (loan->fellow == NULL)
        loan_free(loan);
    else if (loan->status != QM_OK)
        peer_drop(loan->fellow->peer, loan->fault.text);
    else
        send_piece(loan);
}

static void conclude(struct fellow *fellow)
{
    const struct replica *replica = fellow->replica;
    if (fellow->loan->index < replica->logbook.base.index) {
        peer_drop(fellow->peer, "it copied the store more slowly than the journal grew");
        return;
    }
    struct base base = logbook_base_at(&replica->logbook, fellow->loan->index);
    struct writer out = {0};
    write_bytes(&out, replica->qmgr->uuid, UUID_BYTES);
    write_number(&out, replica->ballot.term);
    base_encode(&base, &out);
    peer_send(fellow->peer, PEER_LENT, writer_span(&out));
    writer_free(&out);
    fellow->lent_ms = clock_steady_ms();
    fellow->lent_index = base.index;
    loan_end(fellow);
}

bool loan_on_more(struct fellow *fellow, const struct frame *frame)
{
    struct loan *loan = fellow->loan;
    if (loan == NULL || loan->is_busy || frame->body.length > 0)
        return false;
    if (loan->index != 0 && loan->position == loan->files.count) {
        conclude(fellow);
        return true;
    }
    loan->is_busy = true;
    pool_submit(loan->qmgr->pool, &loan->job, read_piece, loan->qmgr->loop, on_piece_read);
    return true;
}

bool loan_on_borrow(struct fellow *fellow, const struct frame *frame)
{
    struct replica *replica = fellow->replica;
    if (replica->consensus == NULL || fellow->loan != NULL)
        return false;
    log_info(replica->qmgr->name, "sending the store to member %s", fellow->peer->seat.name);
    fellow->loan = NEW(struct loan);
    fellow->loan->qmgr = replica->qmgr;
    fellow->loan->fellow = fellow;
    return loan_on_more(fellow, frame);
}
