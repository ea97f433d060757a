#include "base/memory.h"
#include "journal/excerpt.h"
#include "tests/support/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Three large entries fill a segment. */
#define SEGMENT_BYTES (320 * KIB)
#define LARGE_BYTES (100 * KIB)
#define FIRST "journal/0000000000000001.segment"
#define SECOND "journal/0000000000000004.segment"
#define THIRD "journal/0000000000000007.segment"

static const uint8_t owner[UUID_BYTES] = "owner";
static struct journal_options options = {"journal", owner, SEGMENT_BYTES};
static struct journal *journal;
static struct fault fault;
static uint64_t next_replayed;

static uint8_t byte_of(uint64_t index, size_t offset)
{
    return (uint8_t)(1 + (index * 31 + offset) % 251);
}

static qm_status check_entry(void *context, const struct entry *entry, struct fault *unused)
{
    (void)context, (void)unused;
    ck_assert_uint_eq(entry->index, next_replayed++);
    size_t right = 0;
    for (size_t i = 0; i < entry->records.length; i++)
        right += entry->records.bytes[i] == byte_of(entry->index, i);
    ck_assert(entry->term == 1 && entry->type == ENTRY_RECORDS && right == entry->records.length);
    return QM_OK;
}

static void close_journal(void)
{
    journal_close(journal);
    journal = NULL;
}

static qm_status try_reopen(uint64_t from_index)
{
    close_journal();
    next_replayed = from_index;
    return journal_open(&options, from_index, check_entry, NULL, &journal, &fault);
}

/* Returns the last index replayed. */
static uint64_t reopen(uint64_t from_index)
{
    ck_assert_msg(try_reopen(from_index) == QM_OK, "%s", fault.text);
    ck_assert_uint_eq(journal_last_index(journal), next_replayed - 1);
    return next_replayed - 1;
}

static void create(void)
{
    enter_test_folder();
    ck_assert_msg(journal_create(&options, &fault) == QM_OK, "%s", fault.text);
    ck_assert_uint_eq(reopen(1), 0);
}

static qm_status try_write(size_t count, size_t bytes)
{
    struct entry *entries = memory_zeroed(count * sizeof *entries);
    uint8_t *records = memory_zeroed(count * bytes);
    for (size_t i = 0; i < count; i++) {
        uint64_t index = journal_last_index(journal) + 1 + i;
        for (size_t offset = 0; offset < bytes; offset++)
            records[i * bytes + offset] = byte_of(index, offset);
        entries[i] = (struct entry){index, 1, ENTRY_RECORDS, span_of(records + i * bytes, bytes)};
    }
    qm_status status = journal_write(journal, entries, count, &fault);
    free(records);
    free(entries);
    return status;
}

static void write_entries(size_t count, size_t bytes)
{
    ck_assert_msg(try_write(count, bytes) == QM_OK, "%s", fault.text);
}

static void flip(const char *path, size_t offset)
{
    int file = open(path, O_RDWR);
    uint8_t byte = 0;
    ck_assert_int_eq(pread(file, &byte, 1, (off_t)offset), 1);
    byte ^= 0x40;
    ck_assert_int_eq(pwrite(file, &byte, 1, (off_t)offset), 1);
    close(file);
}

static void zero_block(const char *path, size_t block)
{
    output_of("dd if=/dev/zero of=%s bs=4096 seek=%zu count=1 conv=notrunc", path, block);
}

static void assert_refused(qm_status status, const char *cause)
{
    const char *before = output_of("cksum journal/*");
    ck_assert_int_eq(try_reopen(1), status);
    ASSERT_CONTAINS(fault.text, cause);
    ck_assert_str_eq(output_of("cksum journal/*"), before);
}

TEST(entries_come_back_in_order_from_any_index)
{
    static const size_t sizes[] = {0, 1, BLOCK_BYTES - ENTRY_HEADER_BYTES, 5000, ENTRY_MAX_BYTES};
    create();
    for (size_t i = 0; i < QM_COUNT(sizes); i++) {
        write_entries(1, sizes[i]);
        ck_assert_uint_eq(reopen(1), 3 * i + 1);
        write_entries(2, sizes[i]);
    }
    for (uint64_t from_index = 1; from_index <= 16; from_index++)
        ck_assert_uint_eq(reopen(from_index), 15);
    ASSERT_LACKS(output_of("ls journal"), "torn");
}

TEST(a_batch_may_be_larger_than_one_write)
{
    options.segment_bytes = 6 * MIB;
    create();
    write_entries(30, ENTRY_MAX_BYTES);
    ck_assert_uint_eq(reopen(1), 30);
}

TEST(a_journal_that_ends_before_the_store_is_refused)
{
    create();
    write_entries(2, 10);
    ck_assert_int_eq(try_reopen(4), QM_DAMAGED);
    ASSERT_CONTAINS(fault.text, "ends before entry 3");
}

TEST(trimming_keeps_every_segment_with_a_later_entry)
{
    create();
    write_entries(7, LARGE_BYTES);
    ck_assert_int_eq(shelf_trim(journal_shelf(journal), 2, &fault), QM_OK);
    ck_assert_str_eq(output_of("echo journal/*.segment"), FIRST " " SECOND " " THIRD "\n");
    ck_assert_int_eq(shelf_trim(journal_shelf(journal), 3, &fault), QM_OK);
    ck_assert_str_eq(output_of("echo journal/*.segment"), SECOND " " THIRD "\n");
    ck_assert_int_eq(shelf_trim(journal_shelf(journal), 7, &fault), QM_OK);
    ck_assert_str_eq(output_of("echo journal/*.segment"), THIRD "\n");
    ck_assert_uint_eq(reopen(8), 7);
}

/* All writes are one size, so a stale entry always lies just where the next one is looked for. */
TEST(segments_are_recycled_and_their_old_entries_never_revive)
{
    create();
    for (uint64_t index = 1; index <= 20; index++) {
        write_entries(1, LARGE_BYTES);
        ck_assert_int_eq(shelf_trim(journal_shelf(journal), index - 1, &fault), QM_OK);
        ck_assert_uint_eq(reopen(index), index);
    }
    ck_assert_str_eq(output_of("ls journal | wc -l"), "2\n");
}

TEST(entries_with_the_right_index_from_another_use_of_the_file_are_ignored)
{
    create();
    write_entries(3, 10);
    close_journal();
    output_of("mv " FIRST " journal/spare-1");
    create();
    ck_assert_uint_eq(reopen(1), 0);
}

/* Entry 1 is in block 1. Entries 2 to 4, of 3,040 bytes each, are one write in blocks 2 to 4. */
enum { LAST_WRITE = 2 * BLOCK_BYTES, STRIDE = 3040 };

static const struct {
    size_t offset;
    uint64_t survivors;
} tears[] = {
    {0, 1},
    {8, 1},
    {24, 1},
    {33, 1},
    {35, 1},
    {36, 1},
    {40, 1},
    {3039, 1},
    {STRIDE + 8, 2},
    {STRIDE + 99, 2},
    {2 * STRIDE + 8, 3},
    {3 * STRIDE - 1, 3},
};

TEST_EACH(a_torn_tail_is_cut_and_all_of_it_is_kept_aside, tears)
{
    create();
    write_entries(1, 10);
    write_entries(3, STRIDE - ENTRY_HEADER_BYTES);
    flip(FIRST, LAST_WRITE + tears[_i].offset);
    output_of("head -c %d " FIRST " | tail -c 3000 >ending", LAST_WRITE + 3 * STRIDE);
    ck_assert_uint_eq(reopen(1), tears[_i].survivors);
    output_of("cat journal/torn-* | tr -d '\\0' | tail -c 3000 | cmp - ending");
    write_entries(1, 20);
    ck_assert_uint_eq(reopen(1), tears[_i].survivors + 1);
}

static int open_unsynced(const char *path, int flags, mode_t mode)
{
    return open(path, flags & ~(O_DIRECT | O_DSYNC), mode);
}

static int skip_sync(int descriptor)
{
    (void)descriptor;
    return 0;
}

enum { SHORT_STRIDE = 48, LAST_WRITE_BYTES = 3 * SHORT_STRIDE };

/* How many bytes are overwritten, and with what. */
static const struct {
    size_t length;
    uint8_t byte;
} scars[] = {{LAST_WRITE_BYTES, 0}, {16, 0}, {LAST_WRITE_BYTES, 0xa5}};

TEST_EACH(the_last_write_may_be_cut_zeroed_or_garbled_at_any_offset, scars)
{
    disk_calls.open = open_unsynced;
    disk_calls.sync = skip_sync;
    create();
    ck_assert_ptr_nonnull(freopen("warnings", "w", stderr));
    write_entries(1, 10);
    write_entries(3, SHORT_STRIDE - ENTRY_HEADER_BYTES);
    uint8_t whole[BLOCK_BYTES], torn[BLOCK_BYTES];
    int file = open(FIRST, O_RDWR);
    ck_assert_int_eq(pread(file, whole, BLOCK_BYTES, LAST_WRITE), BLOCK_BYTES);
    for (size_t offset = 0; offset < LAST_WRITE_BYTES; offset++) {
        memset((uint8_t *)memcpy(torn, whole, BLOCK_BYTES) + offset, scars[_i].byte,
               scars[_i].length);
        size_t intact = 0;
        while (intact < LAST_WRITE_BYTES && torn[intact] == whole[intact])
            intact++;
        ck_assert_int_eq(pwrite(file, torn, BLOCK_BYTES, LAST_WRITE), BLOCK_BYTES);
        ck_assert_uint_eq(reopen(1), 1 + intact / SHORT_STRIDE);
    }
    close(file);
}

TEST(what_follows_a_hole_in_the_last_write_never_revives)
{
    create();
    write_entries(3, BLOCK_BYTES - ENTRY_HEADER_BYTES);
    zero_block(FIRST, 2);
    ck_assert_uint_eq(reopen(1), 1);
    write_entries(1, BLOCK_BYTES - ENTRY_HEADER_BYTES);
    ck_assert_uint_eq(reopen(1), 2);
}

static const struct {
    size_t offset;
    const char *cause;
} damages[] = {
    {20, FIRST " is damaged at offset 0"},
    {4096 + 8, FIRST " is damaged after offset 4096, at entry 1"},
    {4096 + 50 + 33, FIRST " is damaged after offset 4146, at entry 2"},
    {8192 + 45, FIRST " is damaged after offset 4196, at entry 3"},
};

TEST_EACH(damage_before_the_tail_is_refused_and_nothing_is_changed, damages)
{
    create();
    write_entries(2, 10);
    write_entries(1, 10);
    write_entries(1, 10);
    flip(FIRST, damages[_i].offset);
    assert_refused(QM_DAMAGED, damages[_i].cause);
    flip(FIRST, damages[_i].offset);
    ck_assert_uint_eq(reopen(1), 4);
}

static const char *const mishaps[][2] = {
    {"rm " FIRST, "the segment that holds entry 1 is missing"},
    {"rm " SECOND, SECOND " is missing"},
    {"rm " THIRD, THIRD " is missing"},
    {"rm journal/*; touch journal/other", "the segment that holds entry 1 is missing"},
    {"truncate -s 200K " THIRD, THIRD " is cut short at offset 204800"},
    {"cp " FIRST " " SECOND, SECOND " holds another part of the journal"},
    {"dd if=/dev/zero of=" SECOND " bs=4096 seek=60 count=20 conv=notrunc",
     SECOND " is damaged after offset 208976, at entry 6"},
};

TEST_EACH(a_missing_or_misplaced_segment_is_refused, mishaps)
{
    create();
    write_entries(7, LARGE_BYTES);
    output_of("%s", mishaps[_i][0]);
    assert_refused(QM_DAMAGED, mishaps[_i][1]);
}

TEST(a_foreign_or_newer_segment_is_refused)
{
    static const uint8_t stranger[UUID_BYTES] = "stranger";
    create();
    options.owner = stranger;
    assert_refused(QM_DAMAGED, FIRST " belongs to another queue manager");
    options.owner = owner;
    flip(FIRST, 8);
    assert_refused(QM_TOO_NEW, FIRST " has format 65, and this ferry reads up to 1");
}

/* As after a crash between making the second segment and pointing to it from the first. */
TEST(an_interrupted_rollover_is_finished_so_that_a_lost_segment_still_shows)
{
    create();
    write_entries(4, LARGE_BYTES);
    zero_block(FIRST, 77);
    zero_block(SECOND, 1);
    ck_assert_uint_eq(reopen(1), 3);
    write_entries(1, 10);
    ck_assert_uint_eq(reopen(1), 4);
    output_of("rm " SECOND);
    assert_refused(QM_DAMAGED, SECOND " is missing");
}

TEST(a_spare_too_short_for_an_entry_is_not_used)
{
    create();
    write_entries(3, LARGE_BYTES);
    output_of("truncate -s 8K journal/spare-1");
    reopen(1);
    write_entries(1, LARGE_BYTES);
    ck_assert_uint_eq(reopen(1), 4);
}

static unsigned unsynced_writes;
static int sync_error;

static int open_without_direct(const char *path, int flags, mode_t mode)
{
    errno = EINVAL;
    return flags & O_DIRECT ? -1 : open(path, flags, mode);
}

static ssize_t counted_write(int descriptor, const void *bytes, size_t count, off_t offset)
{
    ck_assert_msg(unsynced_writes++ == 0, "a write went before the last one was synced");
    return pwrite(descriptor, bytes, count, offset);
}

static int counted_sync(int descriptor)
{
    unsynced_writes = 0;
    errno = sync_error;
    return sync_error == 0 ? fdatasync(descriptor) : -1;
}

TEST(without_direct_io_each_write_is_synced_and_a_failed_sync_is_reported)
{
    disk_calls.open = open_without_direct;
    disk_calls.pwrite = counted_write;
    disk_calls.sync = counted_sync;
    create();
    write_entries(7, LARGE_BYTES);
    ck_assert_uint_eq(unsynced_writes, 0);
    ck_assert_uint_eq(reopen(1), 7);
    sync_error = EIO;
    ck_assert_int_eq(try_write(1, 10), QM_IO);
    ASSERT_CONTAINS(fault.text, "cannot sync " THIRD);
    ck_assert_uint_eq(journal_last_index(journal), 7);
}

static ssize_t fail_past_header(int descriptor, void *bytes, size_t count, off_t offset)
{
    errno = EIO;
    return offset > 0 ? -1 : pread(descriptor, bytes, count, offset);
}

TEST(a_read_error_is_not_the_end_of_the_journal)
{
    create();
    write_entries(1, 10);
    disk_calls.pread = fail_past_header;
    assert_refused(QM_IO, "cannot read " FIRST);
}

/* The cuts fall inside a write, at the start of a segment, and segments before the end. */
static const uint64_t cut_indexes[] = {1, 2, 4, 5, 7, 8};

TEST_EACH(a_cut_drops_a_suffix_for_good_and_the_rest_can_be_read_by_index, cut_indexes)
{
    uint64_t index = cut_indexes[_i];
    create();
    write_entries(8, SEGMENT_BYTES / 4);
    ck_assert_uint_eq(shelf_segment_count(journal_shelf(journal)), 3);
    ck_assert_msg(journal_cut(journal, index, &fault) == QM_OK, "%s", fault.text);
    write_entries(1, 10);
    ck_assert_uint_eq(reopen(1), index);

    struct excerpt excerpt = {0};
    for (next_replayed = 1; next_replayed <= index;) {
        ck_assert_int_eq(
            excerpt_read(&excerpt, &options, journal_shelf(journal), next_replayed, index, &fault),
            QM_OK);
        for (size_t i = 0; i < excerpt.batch.entries.count; i++)
            check_entry(NULL, &excerpt.batch.entries.items[i], NULL);
    }
    ck_assert_uint_eq(batch_clear(&excerpt.batch) % (SEGMENT_BYTES / 4), 10);
    batch_free(&excerpt.batch);
    close_journal();
}
