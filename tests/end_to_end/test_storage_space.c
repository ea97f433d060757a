/* A full disk. The folder of the queue manager DEPOT is a small file system of the test's own. */
#include "tests/support/data/parcel.h"
#include "tests/support/scenes/pair.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <unistd.h>

#define DISK "home/DEPOT"
#define SCRIPT "DEFINE QLOCAL(A) MAXDEPTH(99999)\nDEFINE QLOCAL(B)\n"
#define SETTINGS "memory = 8M"
#define PARCEL_BYTES (100 * KIB)
#define REFUSED "puts are refused"
#define ACCEPTED "puts are accepted again"

static struct daemon qm;
static struct queue_handle queue;
static int console_port;
static bool is_transient;
static uint32_t last_put, last_got;

static bool write_setting(const char *path, const char *text)
{
    int file = open(path, O_WRONLY);
    bool is_written = file >= 0 && write(file, text, strlen(text)) > 0;
    close(file);
    return is_written;
}

static bool enter_namespace(void)
{
    const char *users = format("%1$d %1$d 1", (int)getuid());
    const char *groups = format("%1$d %1$d 1", (int)getgid());
    return unshare(CLONE_NEWNS) == 0 || (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
                                         write_setting("/proc/self/setgroups", "deny") &&
                                         write_setting("/proc/self/uid_map", users) &&
                                         write_setting("/proc/self/gid_map", groups));
}

static void make_disk(void)
{
    output_of("mkdir -p " DISK);
    if (!enter_namespace() || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("small", DISK, "tmpfs", 0, "size=180m,nr_inodes=200,mode=755") != 0)
        test_skip(format("cannot mount a private tmpfs: %s", strerror(errno)));
}

static void open_queue(void)
{
    queue = mq_open(mq_connect(&qm), "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
}

static void start(void)
{
    make_disk();
    console_port = free_port();
    qm = daemon_start_with(
        "DEPOT", SCRIPT,
        format(SETTINGS "\n[console]\nlisten = 127.0.0.1:%d\n[qmgr]", console_port));
    open_queue();
}

/* It must come with the status 200. */
static const char *health(void)
{
    return output_of("curl -q -sSf --noproxy '*' http://127.0.0.1:%d/healthz", console_port);
}

/* As another program would. It may be done again, to take what has come free since. */
static void take_all_bytes(void)
{
    ASSERT_CONTAINS(shell("LC_ALL=C cat /dev/zero >>" DISK "/other").err, "No space left");
}

static void take_all_inodes(void)
{
    static int count;
    for (int file; (file = creat(format(DISK "/other%d", count++), 0600)) >= 0;)
        close(file);
    ck_assert_int_eq(errno, ENOSPC);
}

static void give_back(void)
{
    output_of("rm " DISK "/other*");
}

static const struct {
    void (*take_all)(void);
    const char *words;
} shortages[] = {{take_all_bytes, "short of space"}, {take_all_inodes, "short of inodes"}};

static struct parcel numbered(uint32_t number)
{
    return (struct parcel){number, PARCEL_BYTES, .is_transient = is_transient};
}

static bool put_next(MQLONG options)
{
    MQLONG reason = parcel_try_put(queue, numbered(last_put + 1), options);
    if (reason != MQRC_NONE)
        ASSERT_REASON(reason, MQRC_Q_SPACE_NOT_AVAILABLE);
    last_put += reason == MQRC_NONE;
    return reason == MQRC_NONE;
}

static void put_some(int count, MQLONG options)
{
    while (count-- > 0)
        ck_assert(put_next(options));
}

static void put_until_refused(void)
{
    while (put_next(0))
        continue;
}

static void get_up_to(uint32_t number)
{
    while (last_got < number)
        parcel_expect(queue, numbered(++last_got), 0);
}

static void finish(void)
{
    get_up_to(last_put);
    ck_assert_int_eq(depth_of(&qm, "A"), 0);
    daemon_stop(&qm);
}

static size_t contents_bytes(void)
{
    return strtoul(output_of("cat " DISK "/data/1/store/contents-*.db | wc -c"), NULL, 10);
}

TEST_REPEATED(a_backlog_that_fills_the_disk_stops_puts_until_some_is_drained, 2)
{
    is_transient = _i;
    start();
    long long reserve_bytes = status_number(&qm, "disk", "reserve_bytes");
    put_until_refused();
    ck_assert_uint_gt(last_put * PARCEL_BYTES, 16 * MIB);
    ck_assert_int_eq(status_number(&qm, "disk", "reserve_bytes"), reserve_bytes);
    ASSERT_CONTAINS(daemon_log(&qm), REFUSED);
    uint32_t capacity = last_put;
    get_up_to(capacity / 2);
    AWAIT(strstr(daemon_log(&qm), ACCEPTED) != NULL && put_next(0));

    /* The room that came back is used, and is not taken for more than it is. */
    while (last_put < capacity + capacity / 4)
        AWAIT(put_next(0));
    put_until_refused();
    ck_assert_int_eq(status_number(&qm, "disk", "reserve_bytes"), reserve_bytes);
    finish();
}

/* The puts before the refusal need new segments and a checkpoint, and so do the gets after it. */
TEST_EACH(a_disk_that_another_program_fills_can_be_drained, shortages)
{
    start();
    put_some(100, 0);
    put_some(20, MQPMO_SYNCPOINT);
    shortages[_i].take_all();
    mq_commit(queue.connection);
    put_until_refused();
    shortages[_i].take_all();
    AWAIT(strstr(output_of("ferry status -m DEPOT"), shortages[_i].words) != NULL);
    ASSERT_CONTAINS(shell("ferry why -m DEPOT A").out, "fail with 2056");
    ASSERT_CONTAINS(health(), "\"status\":\"degraded\"");
    ASSERT_CONTAINS(health(), "is short of");
    ASSERT_CONTAINS(daemon_log(&qm), REFUSED);
    mqsc(&qm, "DEFINE QLOCAL(C)");
    get_up_to(last_put);

    give_back();
    AWAIT(put_next(0));
    ASSERT_CONTAINS(daemon_log(&qm), ACCEPTED);
    ASSERT_LACKS(output_of("ferry status -m DEPOT"), "2056");
    ASSERT_LACKS(shell("ferry why -m DEPOT A").out, "2056");
    ASSERT_CONTAINS(health(), "\"status\":\"ok\"");
    finish();
}

TEST_EACH(it_starts_and_stops_on_a_full_disk, shortages)
{
    start();
    put_some(100, 0);
    void (*const ends[])(struct daemon *) = {daemon_kill, daemon_stop};
    for (size_t i = 0; i < QM_COUNT(ends); i++) {
        shortages[_i].take_all();
        ends[i](&qm);
        shortages[_i].take_all();
        daemon_resume(&qm);
        open_queue();
        ck_assert(!put_next(0));
        get_up_to(last_got + 20);
    }
    give_back();
    AWAIT(put_next(0));
    finish();
}

/* Each commit takes a block of 4 KiB, so these pass through more than one segment. */
TEST(the_journal_rolls_over_during_a_drain)
{
    enum { COUNT = 6000 };
    start();
    for (uint32_t number = 1; number <= COUNT; number++)
        parcel_put(queue, (struct parcel){number, .length = 10}, MQPMO_SYNCPOINT);
    mq_commit(queue.connection);
    take_all_bytes();
    for (uint32_t number = 1; number <= COUNT; number++)
        parcel_expect(queue, (struct parcel){number, .length = 10}, 0);
    daemon_kill(&qm);
    daemon_resume(&qm);
    finish();
}

TEST(what_fits_in_memory_and_reports_are_still_put)
{
    start();
    struct letter letter = letter_of("confirm me");
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.md.Report = MQRO_COD;
    letter.md.ReplyToQ[0] = 'B';
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    take_all_bytes();
    AWAIT(strstr(output_of("ferry status -m DEPOT"), "2056") != NULL);
    ck_assert_str_eq(get_text(queue, 0), "confirm me");
    ck_assert_int_eq(depth_of(&qm, "B"), 1);

    is_transient = true;
    put_until_refused();
    ck_assert_uint_gt(last_put * PARCEL_BYTES, 3 * MIB);
    ck_assert_uint_le(last_put * PARCEL_BYTES, 4 * MIB);
    finish();
}

TEST(a_message_too_long_for_the_disk_does_not_stop_others)
{
    start();
    mqsc(&qm, "ALTER QMGR MAXMSGL(104857600)\nALTER QLOCAL(A) MAXMSGL(104857600)");
    open_queue();
    ASSERT_REASON(parcel_try_put(queue, (struct parcel){1, .length = 40 * MIB}, 0),
                  MQRC_Q_SPACE_NOT_AVAILABLE);
    put_some(1, 0);
    finish();
}

TEST(a_channel_pauses_loses_nothing_and_resumes)
{
    make_disk();
    struct pair pair = pair_start(SETTINGS);
    mqsc(&pair.depot, ALTER_RECEIVER "MRRTY(1) MRTMR(20)");
    pair_run(&pair);
    take_all_bytes();
    AWAIT(strstr(output_of("ferry status -m DEPOT"), "2056") != NULL);
    pair_put_orders(&pair, 200);
    pair_await_status(&pair.depot, "STATUS", "PAUSED");
    ck_assert_int_eq(depth_of(&pair.depot, "ORDERS"), 0);
    give_back();
    pair_expect_all(&pair);
    pair_stop(&pair);
}

/* The last message lies at the end of the file, and must move. */
TEST(the_store_shrinks_after_a_drain)
{
    qm = daemon_start_with("DEPOT", SCRIPT, "memory = 2M");
    open_queue();
    put_some(200, 0);
    daemon_stop(&qm);
    ck_assert_uint_gt(contents_bytes(), 16 * MIB);
    daemon_resume(&qm);
    open_queue();
    get_up_to(last_put - 1);
    AWAIT(contents_bytes() < MIB);
    daemon_kill(&qm);
    daemon_resume(&qm);
    open_queue();
    finish();
}
