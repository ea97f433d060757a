/* Group commit, on a disk whose syncs finish only when the test says so. */
#include "journal/appender.h"
#include "tests/support/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

static sem_t may_sync;
static atomic_int syncs_begun;
static int commits;

static int open_without_direct(const char *path, int flags, mode_t mode)
{
    errno = EINVAL;
    return flags & O_DIRECT ? -1 : open(path, flags, mode);
}

static int held_sync(int descriptor)
{
    syncs_begun++;
    sem_wait(&may_sync);
    return fdatasync(descriptor);
}

static struct journal *held_journal(void)
{
    static const uint8_t owner[UUID_BYTES];
    struct journal_options options = {"journal", owner, MIB};
    struct journal *journal = NULL;
    struct fault fault;
    enter_test_folder();
    disk_calls.open = open_without_direct;
    ck_assert_int_eq(journal_create(&options, &fault), QM_OK);
    ck_assert_int_eq(journal_open(&options, 1, NULL, NULL, &journal, &fault), QM_OK);
    sem_init(&may_sync, 0, 0);
    disk_calls.sync = held_sync;
    return journal;
}

static void count_commit(struct commit_wait *wait)
{
    (void)wait;
    commits++;
}

static void ignore_progress(void *context)
{
    (void)context;
}

static void add_and_await(struct appender *appender, struct loop *loop, struct commit_wait *wait)
{
    uint64_t index = appender_add(appender, span_of_text("record"), (struct slice){0});
    ck_assert(appender_await(appender, wait, index, count_commit));
    loop_settle(loop);
}

TEST(a_commit_waits_for_its_own_sync_which_all_that_gathered_share)
{
    struct loop *loop = loop_new();
    struct appender *appender = appender_start(held_journal(), loop, NULL, ignore_progress, NULL);
    struct commit_wait waits[5] = {0};
    add_and_await(appender, loop, &waits[0]);
    AWAIT(syncs_begun == 1);
    for (size_t i = 1; i < QM_COUNT(waits); i++)
        add_and_await(appender, loop, &waits[i]);
    commit_wait_cancel(&waits[2]);
    ck_assert_int_eq(commits, 0);

    sem_post(&may_sync);
    AWAIT(syncs_begun == 2);
    loop_settle(loop);
    ck_assert_int_eq(commits, 1);

    sem_post(&may_sync);
    while (appender_progress(appender)->committed_index < 5)
        loop_turn(loop);
    ck_assert(commits == 4 && syncs_begun == 2);
    ck_assert_uint_eq(appender_progress(appender)->unwritten_bytes, 0);
    ck_assert(!appender_await(appender, &waits[0], 5, count_commit));
    appender_free(appender);
    loop_free(loop);
}
