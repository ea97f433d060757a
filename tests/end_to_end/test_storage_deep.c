/* What work on a paged-out backlog costs, counted in runs read, and what it leaves on the disk. */
#include "qmgr/state/gate.h"
#include "tests/support/data/parcel.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define SCRIPT "DEFINE QLOCAL(A) MAXDEPTH(99999)\nDEFINE QLOCAL(B) MAXDEPTH(99999)\n"
#define STORE "home/QM/data/1/store"
#define PARCEL_BYTES (16 * KIB)
enum { RUNS = 32, RUN_PARCELS = 16, COUNT = RUNS * RUN_PARCELS };

static struct daemon qm;
static struct queue_handle a, b;
static long long runs_counted;

static void open_queues(void)
{
    MQHCONN connection = mq_connect(&qm);
    a = mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_BROWSE);
    b = mq_open(connection, "B", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    runs_counted = 0;
}

static void start(const char *settings)
{
    qm = daemon_start_with("QM", SCRIPT, settings);
    open_queues();
}

/* Leaves every message paged out. */
static void restart(void)
{
    mq_commit(a.connection);
    daemon_stop(&qm);
    daemon_resume(&qm);
    open_queues();
}

static struct parcel numbered(uint32_t number)
{
    return (struct parcel){number, .length = PARCEL_BYTES};
}

static void put_range(struct queue_handle queue, uint32_t first, uint32_t last)
{
    for (uint32_t number = first; number <= last; number++)
        parcel_put(queue, numbered(number), MQPMO_SYNCPOINT);
}

static void expect_range(struct queue_handle queue, uint32_t first, uint32_t last, MQLONG options)
{
    for (uint32_t number = first; number <= last; number++)
        parcel_expect(queue, numbered(number), options);
    mq_commit(queue.connection);
}

/* Since the last call. */
static long long runs_read(void)
{
    long long before = runs_counted;
    runs_counted = status_number(&qm, "memory", "runs_read");
    return runs_counted - before;
}

static MQLONG pick(struct queue_handle queue, uint32_t number)
{
    struct parcel got;
    MQLONG reason = parcel_try_get(queue, number, 0, &got);
    ck_assert(reason != MQRC_NONE || got.number == number);
    return reason;
}

static size_t contents_bytes(void)
{
    return strtoul(output_of("cat " STORE "/contents-*.db | wc -c"), NULL, 10);
}

static MQMD put_in_group(const char *text)
{
    struct letter letter = letter_of(text);
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.md.MsgFlags = MQMF_LAST_MSG_IN_GROUP;
    letter.pmo.Options = MQPMO_SYNCPOINT;
    ASSERT_REASON(try_put(a, &letter), MQRC_NONE);
    return letter.md;
}

static void expect_match(MQMD descriptor, MQLONG options, const char *text)
{
    struct letter letter = letter_of("");
    letter.md = descriptor;
    letter.gmo.MatchOptions = options;
    ASSERT_REASON(try_get(a, &letter), MQRC_NONE);
    ck_assert_str_eq(letter.body, text);
}

TEST(a_get_by_id_reads_one_run_straight_after_a_restart)
{
    start("memory = 2M");
    put_range(a, 1, 200);
    MQMD by_id = put_in_group("by id");
    put_range(a, 201, 400);
    MQMD by_group = put_in_group("by group");
    put_range(a, 401, COUNT);
    restart();
    ck_assert_int_gt(status_number(&qm, "memory", "filter_bytes"), 0);
    ASSERT_REASON(pick(a, COUNT + 1), MQRC_NO_MSG_AVAILABLE);
    ck_assert_int_eq(runs_read(), 0);
    ASSERT_REASON(pick(a, 300), MQRC_NONE);
    ck_assert_int_eq(runs_read(), 1);
    expect_match(by_id, MQMO_MATCH_MSG_ID, "by id");
    ck_assert_int_eq(runs_read(), 1);
    expect_match(by_group, MQMO_MATCH_GROUP_ID, "by group");
    ck_assert_int_eq(runs_read(), 1);

    /* A filter never hides a message. */
    for (uint32_t number = COUNT; number > 0; number--) {
        struct parcel got;
        ASSERT_REASON(parcel_try_get(a, number, MQGMO_SYNCPOINT, &got),
                      number == 300 ? MQRC_NO_MSG_AVAILABLE : MQRC_NONE);
    }
    mq_commit(a.connection);
    ck_assert_int_eq(status_number(&qm, "memory", "filter_bytes"), 0);
    daemon_stop(&qm);
}

TEST(a_get_by_id_reads_one_run_of_non_persistent_messages)
{
    start("memory = 1M");
    for (uint32_t number = 1; number <= COUNT; number++)
        parcel_put(a, (struct parcel){number, PARCEL_BYTES, .is_transient = true}, 0);
    ASSERT_REASON(pick(a, COUNT + 1), MQRC_NO_MSG_AVAILABLE);
    ck_assert_int_eq(runs_read(), 0);
    ASSERT_REASON(pick(a, COUNT / 2), MQRC_NONE);
    ck_assert_int_eq(runs_read(), 1);
    daemon_stop(&qm);
}

TEST(priorities_and_browsing_read_only_what_they_deliver)
{
    struct parcel urgent = {COUNT + 1, PARCEL_BYTES, .priority = 9};
    start("");
    put_range(a, 1, COUNT);
    parcel_put(a, urgent, MQPMO_SYNCPOINT);
    restart();
    parcel_expect(a, urgent, 0);
    ck_assert_int_eq(runs_read(), 1);
    expect_range(a, 1, COUNT, MQGMO_BROWSE_NEXT);
    ck_assert_int_eq(runs_read(), RUNS);
    daemon_stop(&qm);
}

TEST(expiry_reads_only_the_runs_that_are_due_and_clear_reads_none)
{
    start("");
    put_range(a, 1, COUNT / 2);
    struct letter letter = letter_of("fleeting");
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.md.Expiry = 1;
    ASSERT_REASON(try_put(a, &letter), MQRC_NONE);
    put_range(a, COUNT / 2 + 1, COUNT);
    restart();
    mqsc(&qm, "ALTER QMGR EXPRYINT(1)");
    AWAIT(depth_of(&qm, "A") == COUNT);
    ck_assert_int_eq(runs_read(), 1);

    mq_disconnect(a.connection);
    mqsc(&qm, "CLEAR QLOCAL(A)");
    ck_assert_int_eq(runs_read(), 0);
    AWAIT(contents_bytes() == 0);
    daemon_kill(&qm);
    daemon_resume(&qm);
    ck_assert_int_eq(depth_of(&qm, "A"), 0);
    daemon_stop(&qm);
}

/* Whoever opens a file that has a lease on it waits until that ends. */
TEST(a_slow_read_holds_up_no_other_queue)
{
    start("");
    put_text(a, "stored", 0);
    restart();
    signal(SIGIO, SIG_IGN);
    int file = open(STORE "/contents-1.db", O_RDONLY | O_CLOEXEC);
    if (fcntl(file, F_SETLEASE, F_WRLCK) != 0)
        test_skip("this file system has no leases");
    pid_t getter = spawn("exec ferry get A >got");
    AWAIT(fcntl(file, F_GETLEASE) != F_WRLCK);
    put_text(b, "meanwhile", 0);
    ck_assert_str_eq(get_text(b, 0), "meanwhile");
    ck_assert_str_eq(read_file("got"), "");
    close(file);
    ck_assert_int_eq(await_exit(getter), 0);
    ck_assert_str_eq(read_file("got"), "stored\n");
    daemon_stop(&qm);
}

TEST(producers_wait_for_a_checkpoint_that_is_behind_and_consumers_do_not)
{
    start("memory = 1M");
    put_text(b, "earlier", 0);
    output_of("seq -f %%016000.0f %d >lines", COUNT);
    int gate = gate_enter("home/QM");
    pid_t producer = spawn("exec ferry put A <lines");
    AWAIT(status_number(&qm, "memory", "used_bytes") >= (long long)MIB);
    ck_assert_str_eq(get_text(b, 0), "earlier");
    for (int look = 0; look < 5; look++)
        ck_assert_int_le(status_number(&qm, "memory", "used_bytes"), MIB + 2 * PARCEL_BYTES);
    ck_assert_int_lt(depth_of(&qm, "A"), COUNT / 4);
    gate_leave(gate);
    ck_assert_int_eq(await_exit(producer), 0);
    output_of("ferry get A | cmp - lines");
    daemon_stop(&qm);
}

TEST(space_comes_back_while_another_queue_keeps_its_backlog)
{
    start("");
    for (uint32_t first = 1; first <= COUNT; first += RUN_PARCELS) {
        put_range(a, first, first + RUN_PARCELS - 1);
        put_range(b, first, first + RUN_PARCELS - 1);
    }
    restart();
    size_t full_bytes = contents_bytes();
    expect_range(a, 1, COUNT, MQGMO_SYNCPOINT);
    AWAIT(contents_bytes() < full_bytes * 6 / 10);
    daemon_kill(&qm);
    daemon_resume(&qm);
    open_queues();
    ASSERT_REASON(pick(b, COUNT), MQRC_NONE); /* Its filter has moved with it. */
    ck_assert_int_eq(runs_read(), 1);
    expect_range(b, 1, COUNT - 1, MQGMO_SYNCPOINT);
    daemon_stop(&qm);
    ck_assert_uint_eq(contents_bytes(), 0);
}

TEST(small_files_are_merged_and_strays_removed)
{
    enum { ROUNDS = 12 };
    qm = daemon_start_with("QM", SCRIPT "DEFINE QLOCAL(FILLER)\n", "checkpoint = 64K");
    open_queues();
    for (uint32_t number = 1; number <= ROUNDS; number++) {
        parcel_put(a, numbered(number), 0);
        parcel_force_checkpoint(&qm);
    }
    daemon_stop(&qm);
    ck_assert_int_lt(strtol(output_of("ls " STORE "/contents-* | wc -l"), NULL, 10), ROUNDS);
    output_of("touch " STORE "/contents-999.db " STORE "/__db.contents-1000.db");
    daemon_resume(&qm);
    ASSERT_LACKS(output_of("ls " STORE), "999");
    ASSERT_LACKS(output_of("ls " STORE), "__db");
    open_queues();
    expect_range(a, 1, ROUNDS, MQGMO_SYNCPOINT);
    daemon_stop(&qm);
}

TEST(a_sparse_file_with_damage_is_left_for_salvage)
{
    start("");
    output_of("ferry put A %020000dfragile%020000d", 0, 0);
    put_range(b, 1, 4 * RUN_PARCELS);
    restart();
    output_of("LC_ALL=C sed -i s/fragile/frAgile/ " STORE "/contents-1.db");
    expect_range(b, 1, 4 * RUN_PARCELS, MQGMO_SYNCPOINT);
    AWAIT(strstr(daemon_log(&qm), "contents-1.db") != NULL);
    ck_assert_str_eq(get_text(a, 0), "(2101)");
    daemon_stop(&qm);
    ck_assert_str_eq(output_of("cd " STORE " && ls contents-*"), "contents-1.db\n");
}
