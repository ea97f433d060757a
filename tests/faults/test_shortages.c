/* Memory and descriptors run out, and a program stops reading. */
#include "tests/faults/rig/sabotage.h"
#include "tests/faults/rig/works.h"
#include "tests/support/data/parcel.h"
#include "tests/support/scenes/venue.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HISTORY_CAPACITY = 1000000 };

static struct worker worker_for(struct checker *checker, const char *from, const char *to)
{
    return (struct worker){
        .checker = checker, .duty = {.qmgr = "QM", .from = from, .to = to}, .first_stream = 1};
}

static void drain_and_judge(struct checker *checker)
{
    struct worker consumer = worker_for(checker, "A", NULL);
    ASSERT_REASON(worker_do_shift(&consumer, UINT_MAX), MQRC_NO_MSG_AVAILABLE);
    expect_sound(checker_judge(checker));
    checker_free(checker);
}

/* It may refuse the call, close the connection, or stop and say why; but never crash. */
static void restart_if_stopped(struct daemon *daemon)
{
    int status = 0;
    AWAIT(try_mqsc(daemon, "PING QMGR").status == 0 || daemon_has_ended(daemon, &status));
    if (daemon->process != 0)
        return;
    const char *last_words = output_of("tail -n 4 %s.log", daemon->name);
    ck_assert_msg(status == 1, "it ended with %d:\n%s", status, last_words);
    ASSERT_CONTAINS(last_words, "memory");
    daemon_resume(daemon);
}

TEST(each_allocation_of_a_programs_work_fails_in_turn)
{
    struct sabotage *orders = sabotage_prepare("QM");
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)");
    struct checker *checker = checker_new(HISTORY_CAPACITY);
    struct worker producer = worker_for(checker, NULL, "A");
    ASSERT_REASON(worker_do_shift(&producer, 20), MQRC_NONE);
    int nth = 0, refusals = 0;
    for (bool has_struck = true; has_struck;) {
        struct worker mover = worker_for(checker, "A", "A");
        mover.first_stream = 1 + WORKER_PRIORITIES;
        orders->allocations_to_failure = ++nth;
        MQLONG reason = worker_do_shift(&mover, 1);
        has_struck = atomic_exchange(&orders->allocations_to_failure, 0) == 0;
        ck_assert(has_struck || reason == MQRC_NONE);
        refusals += reason == MQRC_STORAGE_NOT_AVAILABLE || reason == MQRC_BACKED_OUT;
        restart_if_stopped(&daemon);
    }
    ck_assert_int_gt(refusals, 0);
    drain_and_judge(checker);
    daemon_stop(&daemon);
}

/* These strike in channels, checkpoints and paging too. SEED and STEPS vary them. */
TEST(allocations_fail_at_random_in_a_busy_pair)
{
    unsigned seed = (unsigned)number_from_environment("SEED", 1);
    struct sabotage *orders[] = {sabotage_prepare("SHOP"), sabotage_prepare("DEPOT")};
    struct works works = works_start(seed);
    struct daemon *ends[] = {&works.pair.shop, &works.pair.depot};
    crew_expect_shortage(works.crew);
    for (long step = number_from_environment("STEPS", 6); step > 0; step--) {
        orders[step % 2]->allocations_to_failure = 1 + rand_r(&seed) % 2000;
        AWAIT(orders[step % 2]->allocations_to_failure == 0);
        proxy_forget(works.pair.proxy);
        for (int64_t deadline_ms = 0;
             proxy_recorded_bytes(works.pair.proxy, PROXY_OUTWARD) < 20 * KIB;) {
            await_again(&deadline_ms, "traffic", __FILE__, __LINE__);
            crew_units(works.crew);
            restart_if_stopped(ends[step % 2]);
        }
        restart_if_stopped(ends[step % 2]);
    }
    expect_sound(works_finish(&works));
}

/* Idle programs take every descriptor that they can, and the journal must still roll over. */
TEST(when_descriptors_run_out_those_connected_go_on_and_others_come_later)
{
    enum { MAX_FILES = 120 };
    int port = free_port();
    struct daemon daemon = pair_start_receiver("QM", port, TIGHT_SETTINGS);
    ck_assert_int_eq(
        prlimit(daemon.process, RLIMIT_NOFILE, &(struct rlimit){MAX_FILES, MAX_FILES}, NULL), 0);
    struct queue_handle queue =
        mq_open(mq_connect(&daemon), "ORDERS", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    MQHCONN idlers[MAX_FILES];
    MQCNO options = {MQCNO_DEFAULT};
    options.Options = MQCNO_HANDLE_SHARE_BLOCK;
    size_t count = 0;
    MQLONG reason;
    while ((reason = REASON_OF(MQCONNX, "QM", &options, &idlers[count])) == MQRC_NONE)
        ck_assert_uint_lt(++count, MAX_FILES);

    int strangers[MAX_FILES / 2];
    for (size_t i = 0; i < QM_COUNT(strangers); i++)
        strangers[i] = loopback_connect(port);
    AWAIT(strstr(daemon_log(&daemon), "dropped a connection") != NULL);

    struct parcel parcel = {.length = 512 * KIB};
    for (parcel.number = 1; parcel.number <= 24; parcel.number++)
        parcel_put(queue, parcel, 0);
    for (parcel.number = 1; parcel.number <= 24; parcel.number++)
        parcel_expect(queue, parcel, 0);
    ASSERT_REASON(reason, MQRC_MAX_CONNS_LIMIT_REACHED);
    for (size_t i = 0; i < QM_COUNT(strangers); i++)
        close(strangers[i]);
    while (count > 0)
        mq_disconnect(idlers[--count]);
    ck_assert_int_eq(depth_of(&daemon, "ORDERS"), 0);
    daemon_stop(&daemon);
}

TEST(a_program_that_stops_reading_holds_up_nobody)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)");
    pid_t stalled = spawn("exec ferry get -m QM B --wait 60 --count 1 >got");
    AWAIT(strcmp(shown(&daemon, "QLOCAL(B)", "IPPROCS"), "1") == 0);
    output_of("kill -STOP %d; head -c 4000000 /dev/zero | tr '\\0' x | ferry put -m QM B", stalled);

    struct checker *checker = checker_new(HISTORY_CAPACITY);
    struct worker producer = worker_for(checker, NULL, "A");
    ASSERT_REASON(worker_do_shift(&producer, 20), MQRC_NONE);
    drain_and_judge(checker);
    output_of("kill -CONT %d", stalled);
    ck_assert_int_eq(await_exit(stalled), 0);
    ck_assert_uint_eq(strlen(read_file("got")), 4000001);
    daemon_stop(&daemon);
}
