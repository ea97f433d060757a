/* What a queue manager has after SIGKILL, and when it refuses to start. */
#include "tests/support/data/parcel.h"

#include <sys/resource.h>

#define SCRIPT                                                           \
    "ALTER QMGR MAXMSGL(20000000)\nDEFINE QLOCAL(A) MAXMSGL(20000000)\n" \
    "DEFINE QLOCAL(FILLER)\n"
#define DATA "home/QM/data"

/* Where the state is when the daemon dies. */
enum stage { IN_JOURNAL, IN_STORE };
static const enum stage stages[] = {IN_JOURNAL, IN_STORE};

static struct daemon qm;

static void start(enum stage stage)
{
    qm = daemon_start_with("QM", SCRIPT, stage == IN_STORE ? "checkpoint = 64K" : "");
}

static struct queue_handle open_queue(const char *name)
{
    return mq_open(mq_connect(&qm), name, MQOO_OUTPUT | MQOO_INPUT_SHARED);
}

/* Uncommitted work reaches the disk along with the next commit, whoever makes it. */
static void reach(enum stage stage)
{
    put_text(open_queue("FILLER"), "flush", 0);
    if (stage == IN_STORE)
        parcel_force_checkpoint(&qm);
    else
        ck_assert_int_eq(status_number(&qm, "journal", "checkpointed"), 0);
}

static void crash(void)
{
    daemon_kill(&qm);
    daemon_resume(&qm);
}

static void assert_left(const char *name, const char *bodies)
{
    ck_assert_str_eq(drain(open_queue(name)), bodies);
    daemon_stop(&qm);
}

TEST_EACH(only_committed_persistent_work_survives, stages)
{
    start(stages[_i]);
    struct queue_handle queue = open_queue("A"), unfinished = open_queue("A");
    put_text(queue, "consumed", 0);
    put_text(queue, "one", 0);
    put_text(unfinished, "uncommitted", MQPMO_SYNCPOINT);
    put_text(queue, "backed out", MQPMO_SYNCPOINT);
    mq_back_out(queue.connection);
    put_text(queue, "two", MQPMO_SYNCPOINT);
    parcel_put(queue, (struct parcel){.number = 1, .is_transient = true}, MQPMO_SYNCPOINT);
    put_text(queue, "three", MQPMO_SYNCPOINT);
    mq_commit(queue.connection);
    ck_assert_str_eq(get_text(queue, 0), "consumed");
    reach(stages[_i]);
    crash();
    ck_assert_int_eq(depth_of(&qm, "A"), 3);
    put_text(open_queue("A"), "four", 0);
    crash();
    assert_left("A", "one,two,three,four");
}

TEST_EACH(an_uncommitted_get_comes_back_in_its_place_and_is_counted, stages)
{
    start(stages[_i]);
    struct queue_handle queue = open_queue("A");
    parcel_put(queue, (struct parcel){.number = 1}, 0);
    parcel_put(queue, (struct parcel){.number = 2}, 0);
    parcel_expect(queue, (struct parcel){.number = 1}, MQGMO_SYNCPOINT);
    mq_back_out(queue.connection);
    parcel_expect(queue, (struct parcel){.number = 1, .backout_count = 1}, MQGMO_SYNCPOINT);
    reach(stages[_i]);
    crash();
    crash();
    queue = open_queue("A");
    parcel_expect(queue, (struct parcel){.number = 1, .backout_count = 2}, 0);
    parcel_expect(queue, (struct parcel){.number = 2}, 0);
    assert_left("A", "");
}

static const struct {
    void (*end)(MQHCONN connection);
    const char *left;
} endings[] = {
    {mq_commit, "three,before,after"}, {mq_back_out, "one,two,three"}, {NULL, "one,two,three"}};

TEST_EACH(a_unit_that_spans_a_checkpoint_is_whole_or_absent, endings)
{
    start(IN_STORE);
    output_of("ferry put A one two three");
    struct queue_handle queue = open_queue("A");
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "one");
    put_text(queue, "before", MQPMO_SYNCPOINT);
    reach(IN_STORE);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "two");
    put_text(queue, "after", MQPMO_SYNCPOINT);
    if (endings[_i].end != NULL)
        endings[_i].end(queue.connection);
    put_text(open_queue("FILLER"), "flush", 0);
    crash();
    assert_left("A", endings[_i].left);
}

TEST(a_clean_stop_keeps_persistent_messages_alone_and_leaves_nothing_to_replay)
{
    start(IN_JOURNAL);
    struct queue_handle queue = open_queue("A");
    parcel_put(queue, (struct parcel){.number = 1, .is_transient = true}, 0);
    put_text(queue, "kept", 0);
    put_text(queue, "uncommitted", MQPMO_SYNCPOINT);
    long long appended = status_number(&qm, "journal", "appended");
    daemon_stop(&qm);
    daemon_resume(&qm);
    ck_assert_int_ge(status_number(&qm, "journal", "checkpointed"), appended);
    ck_assert_int_eq(depth_of(&qm, "A"), 1);
    assert_left("A", "kept");
}

TEST_EACH(messages_of_many_megabytes_survive, stages)
{
    static const size_t lengths[] = {5 * MIB + 1, 0, 256 * KIB, 3 * MIB};
    start(stages[_i]);
    struct queue_handle queue = open_queue("A");
    for (uint32_t i = 0; i < QM_COUNT(lengths); i++)
        parcel_put(queue, (struct parcel){.number = i + 1, .length = lengths[i]}, 0);
    parcel_put(queue, (struct parcel){.number = 9, .length = MIB}, MQPMO_SYNCPOINT);
    reach(stages[_i]);
    crash();
    queue = open_queue("A");
    for (uint32_t i = 0; i < QM_COUNT(lengths); i++)
        parcel_expect(queue, (struct parcel){.number = i + 1, .length = lengths[i]}, 0);
    assert_left("A", "");
}

TEST_EACH(a_queue_defined_again_has_none_of_its_old_messages, stages)
{
    start(stages[_i]);
    mqsc(&qm, "DEFINE QLOCAL(B)");
    output_of("ferry put B old older");
    reach(stages[_i]);
    mqsc(&qm, "DELETE QLOCAL(B) PURGE\nDEFINE QLOCAL(B)");
    output_of("ferry put B new");
    crash();
    ck_assert_str_eq(output_of("ferry browse B"), "new\n");

    /* After a restart the deleted queue's id is free again. */
    mqsc(&qm, "DELETE QLOCAL(B) PURGE");
    daemon_stop(&qm);
    daemon_resume(&qm);
    mqsc(&qm, "DEFINE QLOCAL(B)");
    output_of("ferry put B newest");
    crash();
    assert_left("B", "newest");
}

/* The limit on file size makes the journal's next write fail. */
TEST(a_put_that_cannot_be_written_is_neither_acknowledged_nor_delivered)
{
    start(IN_JOURNAL);
    struct queue_handle queue = open_queue("A");
    put_text(open_queue("FILLER"), "kept", 0);
    pid_t getter = spawn("exec ferry get A --wait 30 >got 2>complaint");
    AWAIT(strcmp(shown(&qm, "QLOCAL(A)", "IPPROCS"), "2") == 0);
    ck_assert_int_eq(prlimit(qm.process, RLIMIT_FSIZE, &(struct rlimit){4096, 4096}, NULL), 0);
    ASSERT_REASON(parcel_try_put(queue, (struct parcel){.number = 1, .length = 9}, 0),
                  MQRC_CONNECTION_BROKEN);
    ck_assert_int_eq(await_exit(qm.process), 1);
    ASSERT_CONTAINS(daemon_log(&qm), ".segment: File too large");
    ck_assert_int_eq(await_exit(getter), 1);
    ck_assert_str_eq(output_of("wc -c <got"), "0\n");
    daemon_resume(&qm);
    ck_assert_int_eq(depth_of(&qm, "A"), 0);
    assert_left("FILLER", "kept");
}

static const char *refusal(void)
{
    struct ran ran = shell("timeout 10 ferry run QM --config QM.ini");
    ck_assert_msg(ran.status == 1, "it ended with %d: %s%s", ran.status, ran.out, ran.err);
    ASSERT_LACKS(ran.out, "ready");
    return ran.err;
}

TEST(a_second_daemon_is_refused_and_the_first_goes_on)
{
    start(IN_JOURNAL);
    output_of("ferry put A one");
    ASSERT_CONTAINS(refusal(), format("QM is already running, as process %d", (int)qm.process));
    assert_left("A", "one");
}

static const char *const mishaps[][2] = {
    {"rm manifest", "data/manifest"},
    {": >manifest", "manifest is damaged"},
    {"sed -i 's/ferry-data 1/ferry-data x/' manifest", "manifest is damaged"},
    {"sed -i 's/ferry-data 1/ferry-data 2/' manifest", "has format 2"},
    {"sed -i 's/^uuid .*/uuid 00000000000000000000000000000000/' manifest", "another queue"},
    {"rm -r 1/store", "1/store"},
    {"rm 1/store/*", "1/store"},
    {"rm 1/store/index.db", "index.db"},
    {": >1/store/index.db", "index.db is cut short"},
    {"rm 1/store/contents-1.db", "contents-1.db"},
    {": >1/store/contents-1.db", "contents-1.db is cut short"},
    {"truncate -s -1 1/store/contents-1.db", "contents-1.db is cut short"},
    {"rm 1/store/log.*", "the log files are missing"},
    {"rm -r 1/journal", "1/journal"},
    {"rm 1/journal/*", "is missing"},
};

TEST(missing_or_damaged_files_never_make_an_empty_queue_manager)
{
    start(IN_JOURNAL);
    output_of("ferry put A stored");
    daemon_stop(&qm);
    daemon_resume(&qm);
    output_of("ferry put A journalled");
    daemon_kill(&qm);
    output_of("mv " DATA " whole");
    for (size_t i = 0; i < QM_COUNT(mishaps); i++) {
        output_of("cp -r whole " DATA " && cd " DATA " && %s", mishaps[i][0]);
        ASSERT_CONTAINS(refusal(), mishaps[i][1]);
        ASSERT_CONTAINS(refusal(), mishaps[i][1]);
        output_of("rm -r " DATA);
    }
    output_of("mv whole " DATA);
    daemon_resume(&qm);
    assert_left("A", "stored,journalled");
}

TEST(a_damaged_stored_message_is_reported_and_not_delivered)
{
    start(IN_JOURNAL);
    output_of("ferry put A %020000dfragile", 0); /* On pages of its own, which no start reads. */
    daemon_stop(&qm);
    daemon_resume(&qm);
    daemon_stop(&qm);
    output_of("LC_ALL=C sed -i s/fragile/frAgile/ " DATA "/1/store/contents-1.db");
    daemon_resume(&qm);
    ck_assert_str_eq(get_text(open_queue("A"), 0), "(2101)");
    ASSERT_CONTAINS(daemon_log(&qm), "cannot read contents-1.db in");
    ck_assert_int_eq(depth_of(&qm, "A"), 1);

    /* The damage harms nothing else. */
    output_of("ferry put FILLER later");
    daemon_stop(&qm);
    daemon_resume(&qm);
    assert_left("FILLER", "later");
}
