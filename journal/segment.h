/* segment - one file of the journal: written once with zeros, then used, and used again.
 * Format: a header block, then groups of entries. A group is one write: it starts on a block and is
 *         padded to one, so that no write touches a block that holds acknowledged entries.
 * Name:   the index of its first entry, in 16 hexadecimal digits, and ".segment". */
#ifndef JOURNAL_SEGMENT_H
#define JOURNAL_SEGMENT_H

#include "base/file/disk.h"
#include "base/random.h"

#define BLOCK_BYTES ((size_t)4096)

struct segment {
    struct disk_file file;
    bool writes_are_synced;
    uint64_t first_index;
    uint64_t salt;
    uint64_t size_bytes;
    uint8_t owner[UUID_BYTES];
};

static inline size_t block_ceiling(size_t bytes)
{
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

/* Zeroed memory that direct I/O accepts. */
uint8_t *blocks_new(size_t bytes);

char *segment_path(const char *folder, uint64_t first_index);
bool segment_parse_name(const char *name, uint64_t *first_index);

/* Makes a file whose blocks all exist, so that a later sync has no metadata to write. */
QM_MUST_USE qm_status segment_make_blank(const char *path, size_t size_bytes, struct fault *fault);

/* Turns a blank or retired file into the segment that starts at `first_index`, and opens it. */
QM_MUST_USE qm_status segment_begin(struct segment *segment, const char *spare_path,
                                    const char *folder, uint64_t first_index,
                                    const uint8_t owner[UUID_BYTES], struct fault *fault);

QM_MUST_USE qm_status segment_open(struct segment *segment, const char *folder,
                                   uint64_t first_index, const uint8_t owner[UUID_BYTES],
                                   struct fault *fault);

/* Whole blocks from blocks_new(); durable on return. */
QM_MUST_USE qm_status segment_write(struct segment *segment, struct span blocks, uint64_t offset,
                                    struct fault *fault);

/* Replaces the file, atomically, by one that has zeros from `kept_bytes` on. */
QM_MUST_USE qm_status segment_keep_prefix(struct segment *segment, const char *folder,
                                          size_t kept_bytes, struct fault *fault);

void segment_close(struct segment *segment);

#endif
