#include "replica/log/papers.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/version.h"

#include <stdlib.h>
#include <xxhash.h>

enum { CHECKSUM_BYTES = 8 };

static struct writer begin_paper(void)
{
    struct writer out = {0};
    write_u32(&out, PAPERS_VERSION);
    return out;
}

/* Frees the path and the content. */
static qm_status save(char *path, struct writer *out, struct fault *fault)
{
    write_u64(out, XXH3_64bits(out->bytes, out->length));
    qm_status status = out->failed ? fault_set(fault, QM_NO_MEMORY, "out of memory for %s", path)
                                   : disk_replace_file(path, writer_span(out), 0600, fault);
    writer_free(out);
    free(path);
    return status;
}

static qm_status load(const char *path, void (*decode)(struct reader *in, void *paper), void *paper,
                      struct fault *fault)
{
    struct writer content = {0};
    qm_status status = file_read(path, 64 * KIB, &content, fault);
    struct reader in = reader_of(writer_span(&content));
    uint32_t version = read_u32(&in);
    decode(&in, paper);
    uint64_t checksum = read_u64(&in);
    if (status == QM_OK && version > PAPERS_VERSION)
        status = fault_set(fault, QM_TOO_NEW, "%s has format %u, and this ferry reads up to %d",
                           path, version, PAPERS_VERSION);
    if (status == QM_OK &&
        (!read_finished(&in) ||
         checksum != XXH3_64bits(content.bytes, content.length - CHECKSUM_BYTES)))
        status = fault_set(fault, QM_DAMAGED, "%s is damaged", path);
    writer_free(&content);
    return status;
}

static char *ballot_path(const struct data_folder *data)
{
    return memory_format("%s/ballot", data_folder_root(data));
}

static void decode_ballot(struct reader *in, void *paper)
{
    struct ballot *ballot = paper;
    ballot->id = read_u64(in);
    ballot->term = read_u64(in);
    ballot->voted_for = read_u64(in);
}

qm_status ballot_load(const struct data_folder *data, struct ballot *ballot, struct fault *fault)
{
    char *path = ballot_path(data);
    qm_status status = QM_OK;
    if (file_exists(path) || data_folder_is_replicated(data)) {
        status = load(path, decode_ballot, ballot, fault);
    } else {
        *ballot = (struct ballot){.term = 1};
        while (ballot->id == 0)
            random_fill(&ballot->id, sizeof ballot->id);
        ballot_save(data, ballot);
    }
    free(path);
    return status;
}

void ballot_save(const struct data_folder *data, const struct ballot *ballot)
{
    struct writer out = begin_paper();
    write_u64(&out, ballot->id);
    write_u64(&out, ballot->term);
    write_u64(&out, ballot->voted_for);
    struct fault fault;
    if (save(ballot_path(data), &out, &fault) != QM_OK)
        qm_fatal("%s; check the disk, then restart to recover", fault.text);
}

void base_encode(const struct base *base, struct writer *out)
{
    write_bytes(out, base->group, UUID_BYTES);
    write_number(out, base->index);
    write_number(out, base->term);
    write_number(out, base->roster_index);
    roster_encode(&base->roster, out);
}

void base_decode(struct reader *in, struct base *base)
{
    read_bytes(in, base->group, UUID_BYTES);
    base->index = read_number_up_to(in, INT64_MAX);
    base->term = read_number_up_to(in, INT64_MAX);
    base->roster_index = read_number_up_to(in, base->index);
    roster_decode(in, &base->roster);
    in->failed |= base->term == 0 || base->roster_index == 0;
}

static void decode_base(struct reader *in, void *paper)
{
    base_decode(in, paper);
}

qm_status base_load(const struct data_folder *data, struct base *base, struct fault *fault)
{
    char *path = data_folder_generation(data, 0, DATA_GROUP_FILE);
    qm_status status = load(path, decode_base, base, fault);
    free(path);
    return status;
}

qm_status base_save(const struct data_folder *data, int offset, const struct base *base,
                    struct fault *fault)
{
    struct writer out = begin_paper();
    base_encode(base, &out);
    return save(data_folder_generation(data, offset, DATA_GROUP_FILE), &out, fault);
}
