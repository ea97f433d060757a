/* A replica replaces the end of its journal, and the power fails at each disk call in turn. */
#include "base/log.h"
#include "journal/journal.h"
#include "tests/simulation/rig/drive.h"
#include "tests/simulation/rig/machine.h"
#include "tests/support/shell.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Three entries fill a segment. */
#define SEGMENT_BYTES (272 * KIB)
#define RECORD_BYTES (70 * KIB)
enum { OLD_TERM = 1, NEW_TERM = 2, OLD_COUNT = 8, NEW_COUNT = 2 };

/* In shared memory. */
struct attempt {
    struct drive drive;
    bool is_acknowledged;
};

struct found {
    uint64_t old_count, new_count;
};

static const uint8_t owner[UUID_BYTES] = "owner";

static qm_status count_entry(void *context, const struct entry *entry, struct fault *fault)
{
    struct found *found = context;
    if (entry->term == OLD_TERM && found->new_count > 0)
        return fault_set(fault, QM_DAMAGED, "a replaced entry has come back, behind a new one");
    ++*(entry->term == OLD_TERM ? &found->old_count : &found->new_count);
    return QM_OK;
}

static void write_entries(struct journal *journal, uint64_t term, size_t count)
{
    static const uint8_t records[RECORD_BYTES] = {1};
    struct entry entries[OLD_COUNT];
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct entry){journal_last_index(journal) + 1 + i, term, ENTRY_RECORDS,
                                    span_of(records, sizeof records)};
    QM_ASSERT(journal_write(journal, entries, count, &(struct fault){""}) == QM_OK);
}

static _Noreturn void replace(struct attempt *attempt, const struct journal_options *options,
                              uint64_t index)
{
    struct journal *journal = NULL;
    struct fault fault;
    machine_start(index);
    drive_attach(&attempt->drive);
    QM_ASSERT(journal_create(options, &fault) == QM_OK);
    QM_ASSERT(journal_open(options, 1, count_entry, &(struct found){0}, &journal, &fault) == QM_OK);
    write_entries(journal, OLD_TERM, OLD_COUNT);
    attempt->drive.has_started = true;
    QM_ASSERT(journal_cut(journal, index, &fault) == QM_OK);
    write_entries(journal, NEW_TERM, NEW_COUNT);
    attempt->is_acknowledged = true;
    _exit(EXIT_SUCCESS);
}

/* Returns whether the replacement was finished before the power failed. */
static bool try_with_power_cut(struct attempt *attempt, uint64_t index, unsigned nth_call)
{
    const char *root = format("%s/disk", test_dir());
    struct journal_options options = {format("%s/journal", root), owner, SEGMENT_BYTES};
    *attempt = (struct attempt){
        .drive = {platter_new(root), .mishap = {.calls = CALL_CHANGE, .nth = nth_call}}};
    pid_t process = fork();
    if (process == 0)
        replace(attempt, &options, index);
    int status = await_exit(process);
    ck_assert_int_eq(status, attempt->is_acknowledged ? EXIT_SUCCESS : DRIVE_HALTED_STATUS);
    platter_cut_power(attempt->drive.platter, &(struct dice){index * 1000 + nth_call});

    struct found found = {0};
    struct journal *journal = NULL;
    struct fault fault;
    ck_assert_msg(journal_open(&options, 1, count_entry, &found, &journal, &fault) == QM_OK,
                  "call %u: %s", nth_call, fault.text);
    journal_close(journal);
    platter_free(attempt->drive.platter);
    ck_assert_uint_ge(found.old_count, index - 1);
    ck_assert(found.new_count == 0 || found.old_count == index - 1);
    ck_assert(!attempt->is_acknowledged || found.new_count == NEW_COUNT);
    return attempt->is_acknowledged;
}

/* Two segments before the end, and at the start of the last. */
static const uint64_t cut_indexes[] = {3, 7};

TEST_EACH(a_power_cut_leaves_the_kept_entries_and_never_mixes_old_with_new, cut_indexes)
{
    struct attempt *attempt =
        mmap(NULL, sizeof *attempt, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(attempt != MAP_FAILED);
    unsigned nth_call = 0;
    while (!try_with_power_cut(attempt, cut_indexes[_i], nth_call))
        nth_call++;
    ck_assert_uint_gt(nth_call, 3);
    munmap(attempt, sizeof *attempt);
}
