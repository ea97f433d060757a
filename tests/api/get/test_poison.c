/* BOMOVE: the queue manager moves a message that keeps being backed out. */
#include "base/text.h"
#include "tests/support/data/parcel.h"
#include "tests/support/scenes/getting.h"

#include <stdatomic.h>

#define BAD "DEFINE QLOCAL(BAD) MAXDEPTH(99999)\n"
#define MOVING(threshold) "ALTER QLOCAL(A) BOMOVE(YES) BOQNAME(BAD) BOTHRESH(" #threshold ")\n"

static struct scene scene;
static void (*const stops[])(struct daemon *) = {daemon_stop, daemon_kill};

static struct queue_handle queue_named(const char *name)
{
    return mq_open(scene.theirs.connection, name, EVERY_USE);
}

static void fail_on(const char *text)
{
    ck_assert_str_eq(get_text(scene.mine, MQGMO_SYNCPOINT), text);
    mq_back_out(scene.mine.connection);
}

TEST(the_back_out_that_reaches_the_threshold_moves_the_message_unchanged)
{
    scene = scene_start(BAD MOVING(2), "");
    struct letter sent = letter_of("bad");
    sent.md.Priority = 7;
    sent.md.Expiry = 36000;
    sent.md.Report = MQRO_COA | MQRO_COD;
    TEXT_TO_FIELD(sent.md.ReplyToQ, "REPLIES");
    memcpy(sent.md.CorrelId, "thread", sizeof "thread");
    sent = put_letter(scene.mine, sent);
    put_each(scene.mine, "good");
    fail_on("bad");
    ck_assert_int_eq(depth_of(&scene.qm, "BAD"), 0);
    fail_on("bad");
    ck_assert_int_eq(get_letter(queue_named("REPLIES"), MQGMO_NONE).md.Feedback, MQFB_COA);
    ck_assert_int_eq(depth_of(&scene.qm, "REPLIES"), 0);

    struct letter moved = get_letter(queue_named("BAD"), MQGMO_NONE);
    ck_assert_str_eq(moved.body, "bad");
    ck_assert_mem_eq(moved.md.MsgId, sent.md.MsgId, sizeof sent.md.MsgId);
    ck_assert_mem_eq(moved.md.CorrelId, sent.md.CorrelId, sizeof sent.md.CorrelId);
    ck_assert_mem_eq(moved.md.PutApplName, sent.md.PutApplName, sizeof sent.md.PutApplName);
    ck_assert_int_eq(moved.md.Priority, 7);
    ck_assert_int_eq(moved.md.BackoutCount, 0);
    ck_assert(moved.md.Expiry > 30000 && moved.md.Expiry <= 36000);
    ck_assert_str_eq(drain(scene.mine), "good");
    ASSERT_CONTAINS(daemon_log(&scene.qm), "to BAD at backout count 2");
    scene_stop(&scene);
}

TEST(a_waiting_get_never_sees_it_again_and_the_backout_queue_triggers)
{
    scene = scene_start("DEFINE QLOCAL(INIT)\nDEFINE PROCESS(P) APPLICID('true')\n"
                        "DEFINE QLOCAL(BAD) TRIGGER INITQ(INIT) PROCESS(P)\n" MOVING(1),
                        "");
    struct queue_handle initiation = mq_open(scene.mine.connection, "INIT", MQOO_INPUT_SHARED);
    put_each(scene.mine, "bad");
    get_letter(scene.mine, MQGMO_SYNCPOINT);
    struct waiter waiter;
    waiter_start(&waiter, scene.theirs, asking(MQGMO_WAIT));
    mq_back_out(scene.mine.connection);
    put_each(scene.mine, "good");
    ck_assert_str_eq(waiter_finish(&waiter), "good");
    ASSERT_CONTAINS(get_letter(initiation, MQGMO_NONE).body + offsetof(MQTM, QName), "BAD");
    scene_stop(&scene);
}

TEST(a_program_that_dies_counts_as_a_back_out)
{
    scene = scene_start(BAD MOVING(1), "");
    put_each(scene.mine, "bad");
    ck_assert_int_ne(shell("ferry get A >/dev/full").status, 0);
    ck_assert_str_eq(get_text(queue_named("BAD"), MQGMO_WAIT), "bad");
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 0);
    scene_stop(&scene);
}

static const char *const useless_targets[] = {
    "",
    "DEFINE QLOCAL(BAD) MAXDEPTH(0)",
    "DEFINE QLOCAL(BAD) PUT(DISABLED)",
    "DEFINE QALIAS(BAD) TARGET(A)",
    "DEFINE QMODEL(BAD) DEFTYPE(PERMDYN)",
};

TEST_EACH(it_stays_if_nothing_takes_it_and_else_becomes_a_dead_letter, useless_targets)
{
    scene = scene_start(format("%s\nDEFINE QLOCAL(DEAD)\n" MOVING(1), useless_targets[_i]), "");
    put_each(scene.mine, "bad");
    fail_on("bad");
    ASSERT_CONTAINS(daemon_log(&scene.qm), "stays at backout count 1, as BAD cannot take it");
    mqsc(&scene.qm, "ALTER QMGR DEADQ(DEAD)");
    fail_on("bad");
    struct letter dead = get_letter(queue_named("DEAD"), MQGMO_NONE);
    MQDLH header;
    memcpy(&header, dead.body, sizeof header);
    ck_assert_int_eq(header.Reason, MQRC_BACKOUT_THRESHOLD_REACHED);
    ck_assert_mem_eq(header.DestQName, "A ", 2);
    ck_assert_str_eq(dead.body + sizeof header, "bad");
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 0);
    scene_stop(&scene);
}

static const char *const switched_off[] = {"BOMOVE(NO)", "BOTHRESH(0)", "BOQNAME(' ')"};

TEST_EACH(nothing_moves_until_all_three_attributes_are_set, switched_off)
{
    scene = scene_start(format(BAD MOVING(1) "ALTER QLOCAL(A) %s", switched_off[_i]), "");
    put_each(scene.mine, "bad,good");
    fail_on("bad");
    fail_on("bad");
    mqsc(&scene.qm, MOVING(1));
    ck_assert_str_eq(get_text(queue_named("BAD"), MQGMO_WAIT), "bad");
    ck_assert_str_eq(drain(scene.mine), "good");
    scene_stop(&scene);
}

/* More than fits in memory, so the move must wait for runs to be read back. */
TEST_EACH(a_backlog_in_an_open_unit_is_moved_once_and_in_order_across_a_stop, stops)
{
    enum { COUNT = 300 };
    scene = scene_start(BAD "DEFINE QLOCAL(FILLER)\n" MOVING(1), "memory = 1M\ncheckpoint = 64K");
    for (uint32_t number = 1; number <= COUNT; number++)
        parcel_put(scene.mine, (struct parcel){number, .length = 16 * KIB}, MQPMO_SYNCPOINT);
    mq_commit(scene.mine.connection);
    for (uint32_t number = 1; number < COUNT; number++)
        parcel_expect(scene.mine, (struct parcel){number, .length = 16 * KIB}, MQGMO_SYNCPOINT);
    parcel_force_checkpoint(&scene.qm);
    stops[_i](&scene.qm);
    daemon_resume(&scene.qm);
    scene_restart(&scene, stops[_i]);

    parcel_expect(scene.mine, (struct parcel){COUNT, .length = 16 * KIB}, MQGMO_NONE);
    AWAIT(depth_of(&scene.qm, "A") == 0);
    struct queue_handle bad = queue_named("BAD");
    for (uint32_t number = 1; number < COUNT; number++)
        parcel_expect(bad, (struct parcel){number, .length = 16 * KIB}, MQGMO_SYNCPOINT);
    ck_assert_str_eq(drain(bad), "");
    scene_stop(&scene);
}

static atomic_uint back_outs;

static void *fail_on_everything(void *unused)
{
    MQLONG completion, reason = MQRC_NONE;
    for (struct parcel parcel; reason == MQRC_NONE; back_outs++) {
        reason = parcel_try_get(scene.mine, 0, MQGMO_SYNCPOINT, &parcel);
        if (reason != MQRC_NONE)
            break;
        ck_assert_int_lt(parcel.backout_count, 2);
        MQBACK(scene.mine.connection, &completion, &reason);
    }
    return unused;
}

TEST(kills_amid_the_moves_lose_and_repeat_nothing)
{
    enum { COUNT = 400, KILLS = 6 };
    scene = scene_start(BAD MOVING(2), "checkpoint = 64K");
    for (uint32_t number = 1; number <= COUNT; number++)
        parcel_put(scene.mine, (struct parcel){number, .length = 2 * KIB}, MQPMO_SYNCPOINT);
    mq_commit(scene.mine.connection);
    for (unsigned kill = 1; kill <= KILLS; kill++) {
        pthread_t thread;
        ck_assert_int_eq(pthread_create(&thread, NULL, fail_on_everything, NULL), 0);
        AWAIT(back_outs >= kill * 20);
        daemon_kill(&scene.qm);
        pthread_join(thread, NULL);
        daemon_resume(&scene.qm);
        scene_restart(&scene, daemon_kill);
    }
    fail_on_everything(NULL);
    AWAIT(depth_of(&scene.qm, "A") == 0);
    struct queue_handle bad = queue_named("BAD");
    for (uint32_t number = 1; number <= COUNT; number++)
        parcel_expect(bad, (struct parcel){number, .length = 2 * KIB}, MQGMO_SYNCPOINT);
    ck_assert_str_eq(drain(bad), "");
    scene_stop(&scene);
}

TEST(a_temporary_queue_may_go_with_the_program_that_failed)
{
    scene = scene_start(BAD "DEFINE QMODEL(M) BOMOVE(YES) BOQNAME(BAD) BOTHRESH(1)", "");
    struct queue_handle own = mq_open(mq_connect(&scene.qm), "M", EVERY_USE);
    put_letter(own, letter_of("bad"));
    put_letter(own, letter_of("dropped"));
    get_letter(own, MQGMO_SYNCPOINT);
    mq_back_out(own.connection);
    get_letter(own, MQGMO_SYNCPOINT);
    ASSERT_REASON(try_close(own, MQCO_NONE), MQRC_NONE);
    mq_back_out(own.connection);
    ck_assert_str_eq(drain(queue_named("BAD")), "bad");
    scene_stop(&scene);
}
