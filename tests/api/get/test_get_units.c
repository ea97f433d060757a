/* Units of work, as a program sees them. */
#include "base/text.h"
#include "tests/support/data/parcel.h"
#include "tests/support/scenes/getting.h"

#include <stdlib.h>
#include <unistd.h>

static struct scene scene;

static MQLONG begin(void)
{
    MQLONG completion, reason;
    MQBEGIN(scene.mine.connection, &(MQBO){MQBO_DEFAULT}, &completion, &reason);
    ck_assert_int_eq(completion, reason == MQRC_UOW_IN_PROGRESS ? MQCC_FAILED : MQCC_WARNING);
    return reason;
}

TEST(calls_are_outside_syncpoint_unless_they_ask)
{
    scene = scene_start("", "");
    mq_commit(scene.mine.connection);
    put_each(scene.mine, "one,two");
    get_letter(scene.mine, MQGMO_NONE);
    mq_back_out(scene.mine.connection);
    struct letter letter = letter_of("both");
    letter.pmo.Options = MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT;
    ASSERT_REASON(try_put(scene.mine, &letter), MQRC_OPTIONS_ERROR);
    ck_assert_str_eq(drain(scene.theirs), "two");
    scene_stop(&scene);
}

TEST(one_unit_spans_the_connections_handles_and_outlasts_their_closing)
{
    scene = scene_start("", "");
    struct queue_handle replies = mq_open(scene.mine.connection, "REPLIES", EVERY_USE);
    put_each(scene.mine, "one,two");
    get_letter(scene.mine, MQGMO_SYNCPOINT);
    put_text(replies, "reply", MQPMO_SYNCPOINT);
    ck_assert_str_eq(get_text(replies, MQGMO_SYNCPOINT), "(2033)");
    ASSERT_REASON(try_close(scene.mine, MQCO_NONE), MQRC_NONE);
    mq_commit(scene.theirs.connection);
    ck_assert(depth_of(&scene.qm, "A") == 1 && depth_of(&scene.qm, "REPLIES") == 1);
    mq_back_out(scene.mine.connection);
    ck_assert_str_eq(drain(scene.theirs), "one,two");
    ck_assert_int_eq(depth_of(&scene.qm, "REPLIES"), 0);
    scene_stop(&scene);
}

TEST(mqdisc_commits_and_an_exit_without_it_backs_out)
{
    scene = scene_start("", "");
    put_each(scene.mine, "one");
    mq_disconnect(scene.mine.connection);
    mq_disconnect(scene.theirs.connection);
    pid_t child = fork();
    if (child == 0) {
        struct queue_handle queue = mq_open(mq_connect(&scene.qm), "A", EVERY_USE);
        get_letter(queue, MQGMO_SYNCPOINT);
        put_text(queue, "lost", MQPMO_SYNCPOINT);
        exit(0);
    }
    ck_assert_int_eq(await_exit(child), 0);
    scene.mine = mq_open(mq_connect(&scene.qm), "A", EVERY_USE);
    scene.theirs = mq_open(mq_connect(&scene.qm), "A", EVERY_USE);
    ck_assert_int_eq(get_letter(scene.mine, MQGMO_WAIT | MQGMO_SYNCPOINT).md.BackoutCount, 1);
    put_text(scene.mine, "kept", MQPMO_SYNCPOINT);
    mq_disconnect(scene.mine.connection);
    ck_assert_str_eq(drain(scene.theirs), "kept");
    ck_assert_str_eq(shown(&scene.qm, "QLOCAL(A)", "IPPROCS"), "1");
    scene_stop(&scene);
}

TEST(maxumsgs_counts_puts_gets_and_their_reports)
{
    scene = scene_start("ALTER QMGR MAXUMSGS(4)", "");
    struct letter letter = letter_of("confirmed");
    TEXT_TO_FIELD(letter.md.ReplyToQ, "REPLIES");
    letter.md.Report = MQRO_COD;
    put_letter(scene.mine, letter);
    put_each(scene.mine, "plain");
    get_letter(scene.mine, MQGMO_SYNCPOINT);
    letter.md.Report = MQRO_COA;
    letter.pmo.Options = MQPMO_SYNCPOINT;
    put_letter(scene.mine, letter);
    ck_assert_str_eq(get_text(scene.mine, MQGMO_SYNCPOINT), "(2024)");
    ASSERT_REASON(try_put(scene.mine, &letter), MQRC_SYNCPOINT_LIMIT_REACHED);
    mq_commit(scene.mine.connection);
    ck_assert_str_eq(get_each(scene.mine, MQGMO_SYNCPOINT), "plain,confirmed");
    scene_stop(&scene);
}

TEST(maxumsgs_counts_trigger_messages)
{
    scene = scene_start("ALTER QMGR MAXUMSGS(2)\nDEFINE PROCESS(SERVE) APPLICID('true')\n"
                        "DEFINE QLOCAL(WORK) TRIGGER TRIGTYPE(FIRST) INITQ(A) PROCESS(SERVE)",
                        "");
    struct queue_handle work = mq_open(scene.mine.connection, "WORK", MQOO_OUTPUT);
    struct letter letter = letter_of("job");
    letter.pmo.Options = MQPMO_SYNCPOINT;
    put_letter(work, letter);
    ASSERT_REASON(try_put(work, &letter), MQRC_SYNCPOINT_LIMIT_REACHED);
    scene_stop(&scene);
}

TEST(syncpoint_if_persistent_covers_only_those)
{
    scene = scene_start("", "");
    put_letter(scene.mine, letter_of("transient"));
    put_each(scene.mine, "persistent");
    ck_assert_str_eq(get_each(scene.mine, MQGMO_SYNCPOINT_IF_PERSISTENT), "transient,persistent");
    mq_back_out(scene.mine.connection);
    ck_assert_str_eq(drain(scene.mine), "persistent");
    scene_stop(&scene);
}

TEST(mqbegin_warns_and_is_refused_inside_a_unit)
{
    scene = scene_start("", "");
    ASSERT_REASON(begin(), MQRC_NO_EXTERNAL_PARTICIPANTS);
    put_text(scene.mine, "one", MQPMO_SYNCPOINT);
    ASSERT_REASON(begin(), MQRC_UOW_IN_PROGRESS);
    mq_commit(scene.mine.connection);
    ASSERT_REASON(begin(), MQRC_NO_EXTERNAL_PARTICIPANTS);
    ck_assert_str_eq(drain(scene.theirs), "one");
    scene_stop(&scene);
}

TEST(a_unit_that_stays_open_over_many_checkpoints_still_commits)
{
    scene = scene_start("DEFINE QLOCAL(FILLER)", "checkpoint = 64K");
    put_each(scene.mine, "taken");
    get_letter(scene.mine, MQGMO_SYNCPOINT);
    for (int i = 0; i < 5; i++) {
        put_text(scene.mine, format("%d", i), MQPMO_SYNCPOINT);
        put_text(scene.theirs, "passing", MQPMO_NONE);
        ck_assert_str_eq(drain(scene.theirs), "passing");
        parcel_force_checkpoint(&scene.qm);
    }
    mq_commit(scene.mine.connection);
    scene_restart(&scene, daemon_kill);
    ck_assert_str_eq(drain(scene.mine), "0,1,2,3,4");
    scene_stop(&scene);
}
