#include "journal/segment.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define SEGMENT_MAGIC "FERRYJNL"
#define SEGMENT_SUFFIX ".segment"
enum { MAGIC_BYTES = 8, INDEX_DIGITS = 16 };

uint8_t *blocks_new(size_t bytes)
{
    uint8_t *blocks = aligned_alloc(BLOCK_BYTES, block_ceiling(bytes));
    if (blocks == NULL)
        qm_fatal("out of memory for the journal");
    return memset(blocks, 0, block_ceiling(bytes));
}

char *segment_path(const char *folder, uint64_t first_index)
{
    return memory_format("%s/%016" PRIx64 SEGMENT_SUFFIX, folder, first_index);
}

bool segment_parse_name(const char *name, uint64_t *first_index)
{
    if (strspn(name, "0123456789abcdef") != INDEX_DIGITS ||
        !text_equal(name + INDEX_DIGITS, SEGMENT_SUFFIX))
        return false;
    *first_index = strtoull(name, NULL, 16);
    return true;
}

/* Direct, synchronous writes are the fastest durable ones, but some file systems refuse them. */
static qm_status open_file(struct segment *segment, const char *path, struct fault *fault)
{
    segment->writes_are_synced =
        disk_open(&segment->file, path, O_RDWR | O_DIRECT | O_DSYNC, fault) == QM_OK;
    return segment->writes_are_synced ? QM_OK : disk_open(&segment->file, path, O_RDWR, fault);
}

qm_status segment_write(struct segment *segment, struct span blocks, uint64_t offset,
                        struct fault *fault)
{
    QM_ASSERT(offset % BLOCK_BYTES == 0 && offset + blocks.length <= segment->size_bytes);
    qm_status status = disk_write(&segment->file, blocks, offset, fault);
    if (status == QM_OK && !segment->writes_are_synced)
        status = disk_sync(&segment->file, fault);
    return status;
}

qm_status segment_make_blank(const char *path, size_t size_bytes, struct fault *fault)
{
    size_t step_bytes = QM_MIN(size_bytes, MIB);
    uint8_t *zeros = blocks_new(step_bytes);
    struct disk_file file;
    int flags = O_WRONLY | O_CREAT | O_TRUNC;
    qm_status status = disk_open(&file, path, flags | O_DIRECT, fault);
    if (status != QM_OK)
        status = disk_open(&file, path, flags, fault);
    for (size_t at = 0; status == QM_OK && at < size_bytes; at += step_bytes)
        status = disk_write(&file, span_of(zeros, QM_MIN(step_bytes, size_bytes - at)), at, fault);
    if (status == QM_OK)
        status = disk_sync(&file, fault);
    disk_close(&file);
    free(zeros);
    return status;
}

static qm_status write_header(struct segment *segment, struct fault *fault)
{
    struct writer header = {0};
    write_bytes(&header, SEGMENT_MAGIC, MAGIC_BYTES);
    write_u32(&header, SEGMENT_VERSION);
    write_bytes(&header, segment->owner, UUID_BYTES);
    write_u64(&header, segment->first_index);
    write_u64(&header, segment->salt);
    write_u64(&header, segment->size_bytes);
    write_u64(&header, XXH3_64bits(header.bytes, header.length));
    if (header.failed)
        return fault_set(fault, QM_NO_MEMORY, "out of memory for the journal");

    uint8_t *block = blocks_new(BLOCK_BYTES);
    memcpy(block, header.bytes, header.length);
    qm_status status = segment_write(segment, span_of(block, BLOCK_BYTES), 0, fault);
    free(block);
    writer_free(&header);
    return status;
}

static qm_status decode_header(struct segment *segment, const uint8_t *block, struct fault *fault)
{
    struct reader in = reader_of(span_of(block, BLOCK_BYTES));
    bool is_segment = memcmp(read_take(&in, MAGIC_BYTES), SEGMENT_MAGIC, MAGIC_BYTES) == 0;
    uint32_t version = read_u32(&in);
    read_bytes(&in, segment->owner, UUID_BYTES);
    segment->first_index = read_u64(&in);
    segment->salt = read_u64(&in);
    segment->size_bytes = read_u64(&in);
    uint64_t checksum = XXH3_64bits(block, BLOCK_BYTES - in.left);
    if (is_segment && version > SEGMENT_VERSION)
        return fault_set(fault, QM_TOO_NEW, "%s has format %u, and this ferry reads up to %d",
                         segment->file.path, version, SEGMENT_VERSION);
    if (!is_segment || read_u64(&in) != checksum)
        return fault_set(fault, QM_DAMAGED, "%s is damaged at offset 0", segment->file.path);
    return QM_OK;
}

qm_status segment_begin(struct segment *segment, const char *spare_path, const char *folder,
                        uint64_t first_index, const uint8_t owner[UUID_BYTES], struct fault *fault)
{
    *segment = (struct segment){.first_index = first_index};
    memcpy(segment->owner, owner, UUID_BYTES);
    random_fill(&segment->salt, sizeof segment->salt);
    qm_status status = open_file(segment, spare_path, fault);
    if (status != QM_OK)
        return status;
    off_t size = lseek(segment->file.descriptor, 0, SEEK_END);
    if (size < (off_t)BLOCK_BYTES)
        return fault_set(fault, QM_DAMAGED, "%s is cut short; remove it", spare_path);
    segment->size_bytes = (uint64_t)size / BLOCK_BYTES * BLOCK_BYTES;

    char *path = segment_path(folder, first_index);
    status = write_header(segment, fault);
    if (status == QM_OK)
        status = disk_rename(spare_path, path, fault);
    free(segment->file.path);
    segment->file.path = path;
    return status;
}

qm_status segment_open(struct segment *segment, const char *folder, uint64_t first_index,
                       const uint8_t owner[UUID_BYTES], struct fault *fault)
{
    *segment = (struct segment){0};
    char *path = segment_path(folder, first_index);
    uint8_t *block = blocks_new(BLOCK_BYTES);
    qm_status status = open_file(segment, path, fault);
    if (status == QM_OK)
        status = disk_read(&segment->file, block, BLOCK_BYTES, 0, fault);
    if (status == QM_OK)
        status = decode_header(segment, block, fault);
    if (status == QM_OK && memcmp(segment->owner, owner, UUID_BYTES) != 0)
        status = fault_set(fault, QM_DAMAGED, "%s belongs to another queue manager", path);
    if (status == QM_OK && segment->first_index != first_index)
        status = fault_set(fault, QM_DAMAGED, "%s holds another part of the journal", path);
    free(block);
    free(path);
    return status;
}

static qm_status copy_prefix(const struct segment *segment, const char *path, size_t kept_bytes,
                             struct fault *fault)
{
    uint8_t *blocks = blocks_new(MIB);
    struct disk_file copy = {0};
    qm_status status = disk_open(&copy, path, O_WRONLY | O_CREAT | O_TRUNC, fault);
    for (size_t at = 0; status == QM_OK && at < segment->size_bytes; at += MIB) {
        size_t count = QM_MIN(MIB, segment->size_bytes - at);
        size_t kept = at < kept_bytes ? QM_MIN(count, kept_bytes - at) : 0;
        status = disk_read(&segment->file, blocks, block_ceiling(kept), at, fault);
        memset(blocks + kept, 0, count - kept);
        if (status == QM_OK)
            status = disk_write(&copy, span_of(blocks, count), at, fault);
    }
    if (status == QM_OK)
        status = disk_sync(&copy, fault);
    disk_close(&copy);
    free(blocks);
    return status;
}

qm_status segment_keep_prefix(struct segment *segment, const char *folder, size_t kept_bytes,
                              struct fault *fault)
{
    char *draft = memory_format("%s/shortened", folder);
    char *path = memory_text(segment->file.path);
    qm_status status = copy_prefix(segment, draft, kept_bytes, fault);
    if (status == QM_OK)
        status = disk_rename(draft, path, fault);
    segment_close(segment);
    if (status == QM_OK)
        status = open_file(segment, path, fault);
    free(path);
    free(draft);
    return status;
}

void segment_close(struct segment *segment)
{
    disk_close(&segment->file);
}
