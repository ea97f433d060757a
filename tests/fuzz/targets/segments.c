/* A scan of a spoilt segment shows only entries that were written, in order, and never takes damage
 * to acknowledged ones for the end. The input gives the entries' lengths, and then the spoiling. */
#include "base/memory.h"
#include "journal/scan.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEGMENT_BYTES (16 * BLOCK_BYTES)
enum { MAX_ENTRIES = 7, LENGTH_STEP_BYTES = 16 };
enum spoiling { FLIP, ZERO_BLOCK, COPY_BLOCK, SPOILING_COUNT };

static const uint8_t owner[UUID_BYTES] = {1};

struct layout_of_entries {
    uint8_t written[SEGMENT_BYTES], spoilt[SEGMENT_BYTES];
    size_t count, starts[MAX_ENTRIES + 1], ends[MAX_ENTRIES + 1]; /* By index, from 1. */
    uint64_t last_seen;
};

static const struct segment *the_segment(void)
{
    static struct segment segment;
    struct fault fault;
    if (segment.first_index == 0) {
        char *spare = memory_format("%s/spare", fuzz_folder());
        FUZZ_REQUIRE(segment_make_blank(spare, SEGMENT_BYTES, &fault) == QM_OK);
        FUZZ_REQUIRE(segment_begin(&segment, spare, fuzz_folder(), 1, owner, &fault) == QM_OK);
        free(spare);
    }
    return &segment;
}

/* An odd length starts a group, and so attests that all before it was synced. */
static void lay_out(struct reader *in, struct layout_of_entries *entries)
{
    uint8_t records[UINT8_MAX * LENGTH_STEP_BYTES];
    size_t offset = BLOCK_BYTES, synced_index = 0;
    entries->count = read_u8(in) % (MAX_ENTRIES + 1);
    for (size_t index = 1; index <= entries->count; index++) {
        size_t steps = read_u8(in), length = steps * LENGTH_STEP_BYTES;
        if (steps % 2 == 1 || offset % BLOCK_BYTES == 0) {
            offset = block_ceiling(offset);
            synced_index = index - 1;
        }
        memset(records, (int)index, length);
        entry_encode(&(struct entry){index, 1, ENTRY_RECORDS, span_of(records, length)},
                     synced_index, the_segment()->salt, entries->written + offset);
        entries->starts[index] = offset;
        offset = entries->ends[index] = offset + ENTRY_HEADER_BYTES + length;
    }
}

static void spoil(struct reader *in, uint8_t *bytes)
{
    while (in->left > 0 && !in->failed) {
        enum spoiling how = read_u8(in) % SPOILING_COUNT;
        size_t offset = read_u16(in) % SEGMENT_BYTES, value = read_u8(in);
        uint8_t *block = bytes + offset / BLOCK_BYTES * BLOCK_BYTES;
        if (how == FLIP)
            bytes[offset] ^= value;
        else if (how == ZERO_BLOCK)
            memset(block, 0, BLOCK_BYTES);
        else
            memmove(block, bytes + value * BLOCK_BYTES % SEGMENT_BYTES, BLOCK_BYTES);
    }
}

static bool is_intact(const struct layout_of_entries *entries, size_t index)
{
    size_t start = entries->starts[index];
    return memcmp(entries->written + start, entries->spoilt + start,
                  entries->ends[index] - start) == 0;
}

static qm_status visit(void *context, const struct entry *entry, struct fault *fault)
{
    (void)fault;
    struct layout_of_entries *entries = context;
    FUZZ_REQUIRE(entry->index > entries->last_seen && entry->index <= entries->count);
    size_t start = entries->starts[entry->index] + ENTRY_HEADER_BYTES;
    FUZZ_REQUIRE(span_equal(
        entry->records, span_of(entries->written + start, entries->ends[entry->index] - start)));
    entries->last_seen = entry->index;
    return QM_OK;
}

static void scan_all(const struct segment *segment, struct layout_of_entries *entries)
{
    struct scan scan;
    struct fault fault;
    FUZZ_REQUIRE(scan_segment(segment, 1, visit, entries, &scan, &fault) == QM_OK);
    FUZZ_REQUIRE(scan.next_index > entries->count || !is_intact(entries, scan.next_index));
    for (size_t later = scan.next_index + 1; later <= entries->count; later++)
        if (entries->starts[later] % BLOCK_BYTES == 0 && is_intact(entries, later))
            FUZZ_REQUIRE(scan.verdict == SCAN_DAMAGE);
    for (size_t skips = 0; scan.verdict == SCAN_DAMAGE; skips++) {
        FUZZ_REQUIRE(skips < MAX_ENTRIES && scan_skip_damage(segment, &scan, &fault) == QM_OK);
        FUZZ_REQUIRE(scan_resume(segment, 1, visit, entries, &scan, &fault) == QM_OK);
    }
}

void fuzz_try(struct span input)
{
    static uint8_t header[BLOCK_BYTES];
    int file = open(the_segment()->file.path, O_RDWR | O_CLOEXEC);
    FUZZ_REQUIRE(file >= 0 && (header[0] != 0 || read(file, header, BLOCK_BYTES) == BLOCK_BYTES));
    struct layout_of_entries *entries = NEW(struct layout_of_entries);
    struct reader in = reader_of(input);
    memcpy(entries->written, header, BLOCK_BYTES);
    lay_out(&in, entries);
    memcpy(entries->spoilt, entries->written, SEGMENT_BYTES);
    spoil(&in, entries->spoilt);
    FUZZ_REQUIRE(pwrite(file, entries->spoilt, SEGMENT_BYTES, 0) == SEGMENT_BYTES);
    close(file);

    struct segment segment;
    if (segment_open(&segment, fuzz_folder(), 1, owner, &(struct fault){0}) == QM_OK)
        scan_all(&segment, entries);
    else
        FUZZ_REQUIRE(memcmp(entries->spoilt, header, BLOCK_BYTES) != 0);
    segment_close(&segment);
    free(entries);
}

void fuzz_seed(void)
{
    static const uint8_t seed[] = {5, 2, 4, 255, 1, 3, FLIP, 0x60, 0x10, 1, COPY_BLOCK, 0, 0x70, 2};
    fuzz_offer(span_of(seed, sizeof seed));
}
