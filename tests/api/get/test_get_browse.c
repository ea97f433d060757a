/* Browsing: the cursor, locks and marks. */
#include "tests/support/scenes/getting.h"

#define NEXT_UNMARKED (MQGMO_BROWSE_FIRST | MQGMO_UNMARKED_BROWSE_MSG)

static struct scene scene;

static void start(const char *script)
{
    scene = scene_start(script, "");
    put_each(scene.mine, "one,two");
}

TEST(each_handle_has_a_cursor_that_waits_at_the_end)
{
    start("");
    ck_assert_str_eq(get_each(scene.mine, MQGMO_BROWSE_NEXT), "one,two");
    ck_assert_str_eq(get_text(scene.theirs, MQGMO_BROWSE_NEXT), "one");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_BROWSE_MSG_UNDER_CURSOR), "two");
    ck_assert_str_eq(drain(scene.theirs), "one,two");
    put_each(scene.theirs, "three");
    ck_assert_str_eq(get_each(scene.mine, MQGMO_BROWSE_NEXT), "three");
    scene_stop(&scene);
}

TEST(what_lands_behind_the_cursor_is_missed_until_browse_first)
{
    start("");
    get_letter(scene.theirs, MQGMO_SYNCPOINT);
    put_text(scene.mine, "late", MQPMO_SYNCPOINT);
    put_each(scene.mine, "last");
    ck_assert_str_eq(get_each(scene.mine, MQGMO_BROWSE_NEXT), "two,last");
    mq_back_out(scene.theirs.connection);
    mq_commit(scene.mine.connection);
    struct letter urgent = letter_of("urgent");
    urgent.md.Priority = 5;
    put_letter(scene.mine, urgent);
    ck_assert_str_eq(get_each(scene.mine, MQGMO_BROWSE_NEXT), "");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_BROWSE_FIRST), "urgent");
    ck_assert_str_eq(get_each(scene.mine, MQGMO_BROWSE_NEXT), "one,two,late,last");
    scene_stop(&scene);
}

TEST(under_the_cursor_ids_are_ignored_and_the_message_must_still_be_there)
{
    start("");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_MSG_UNDER_CURSOR), "(2034)");
    get_letter(scene.mine, MQGMO_BROWSE_FIRST);
    get_letter(scene.theirs, MQGMO_BROWSE_FIRST | MQGMO_LOCK);
    ck_assert_str_eq(get_text(scene.mine, MQGMO_BROWSE_MSG_UNDER_CURSOR), "(2034)");
    struct letter letter = asking(MQGMO_MSG_UNDER_CURSOR);
    letter.md.MsgId[0] = 1;
    ASSERT_REASON(try_get(scene.theirs, &letter), MQRC_NONE);
    ck_assert_str_eq(letter.body, "one");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_MSG_UNDER_CURSOR | MQGMO_WAIT), "(2034)");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_BROWSE_NEXT), "two");
    scene_stop(&scene);
}

TEST(a_lock_hides_a_message_until_the_next_browse_an_unlock_a_get_or_a_close)
{
    static const MQLONG releases[] = {MQGMO_BROWSE_NEXT, MQGMO_BROWSE_MSG_UNDER_CURSOR,
                                      MQGMO_UNLOCK};
    start("");
    for (size_t i = 0; i < QM_COUNT(releases); i++) {
        get_letter(scene.mine, MQGMO_BROWSE_FIRST | MQGMO_LOCK);
        ck_assert_str_eq(get_text(scene.theirs, MQGMO_BROWSE_FIRST), "two");
        get_letter(scene.mine, releases[i]);
        ck_assert_str_eq(get_text(scene.theirs, MQGMO_BROWSE_FIRST), "one");
    }
    struct letter letter = asking(MQGMO_UNLOCK);
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NO_MSG_LOCKED);
    ck_assert_int_eq(letter.completion, MQCC_WARNING);
    get_letter(scene.mine, MQGMO_BROWSE_FIRST | MQGMO_LOCK);
    ck_assert_str_eq(get_text(scene.mine, MQGMO_NONE), "one");
    get_letter(scene.mine, MQGMO_BROWSE_FIRST | MQGMO_LOCK);
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 1);
    struct waiter waiter;
    waiter_start(&waiter, scene.theirs, asking(MQGMO_NONE));
    ASSERT_REASON(try_close(scene.mine, MQCO_NONE), MQRC_NONE);
    ck_assert_str_eq(waiter_finish(&waiter), "two");
    ck_assert_int_eq(waiter.letter.md.BackoutCount, 0);
    scene_stop(&scene);
}

TEST(a_lock_outlasts_a_short_buffer_but_not_the_end_of_the_queue)
{
    start("");
    get_letter(scene.mine, MQGMO_BROWSE_FIRST | MQGMO_LOCK);
    struct letter letter = asking(MQGMO_MSG_UNDER_CURSOR);
    ASSERT_REASON(try_get_within(scene.mine, &letter, 1), MQRC_TRUNCATED_MSG_FAILED);
    ck_assert_str_eq(drain(scene.theirs), "two");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_BROWSE_NEXT), "(2033)");
    ck_assert_str_eq(drain(scene.theirs), "one");
    scene_stop(&scene);
}

TEST(a_mark_is_the_handles_own_and_ends_with_an_unmark_or_a_back_out)
{
    start("");
    ck_assert_str_eq(get_each(scene.mine, NEXT_UNMARKED | MQGMO_MARK_BROWSE_HANDLE), "one,two");
    ck_assert_str_eq(get_text(scene.theirs, NEXT_UNMARKED), "one");
    get_letter(scene.mine, MQGMO_BROWSE_FIRST | MQGMO_UNMARK_BROWSE_HANDLE);
    ck_assert_str_eq(get_each(scene.mine, NEXT_UNMARKED | MQGMO_MARK_BROWSE_HANDLE), "one");
    get_letter(scene.theirs, MQGMO_SYNCPOINT);
    mq_back_out(scene.theirs.connection);
    ck_assert_str_eq(get_each(scene.mine, NEXT_UNMARKED | MQGMO_MARK_BROWSE_HANDLE), "one");
    scene_stop(&scene);
}

TEST(co_operating_handles_share_marks)
{
    start("ALTER QMGR MARKINT(NOLIMIT)");
    struct queue_handle first = mq_open(scene.mine.connection, "A", MQOO_BROWSE | MQOO_CO_OP);
    struct queue_handle second = mq_open(scene.theirs.connection, "A", MQOO_BROWSE | MQOO_CO_OP);
    ck_assert_str_eq(get_text(first, NEXT_UNMARKED | MQGMO_MARK_BROWSE_CO_OP), "one");
    ck_assert_str_eq(get_each(second, NEXT_UNMARKED | MQGMO_MARK_BROWSE_CO_OP), "two");
    ck_assert_str_eq(get_text(scene.mine, NEXT_UNMARKED), "one");
    struct waiter waiter;
    waiter_start(&waiter, second, asking(NEXT_UNMARKED));
    get_letter(first, MQGMO_BROWSE_FIRST | MQGMO_UNMARK_BROWSE_CO_OP);
    ck_assert_str_eq(waiter_finish(&waiter), "one");
    scene_stop(&scene);
}

TEST(a_shared_mark_lapses_after_markint_every_time)
{
    scene = scene_start("ALTER QMGR MARKINT(20)", "");
    put_each(scene.mine, "one");
    struct queue_handle queue = mq_open(scene.mine.connection, "A", MQOO_BROWSE | MQOO_CO_OP);
    for (int i = 0; i < 4; i++)
        ck_assert_str_eq(get_text(queue, NEXT_UNMARKED | MQGMO_MARK_BROWSE_CO_OP | MQGMO_WAIT),
                         "one");
    scene_stop(&scene);
}

TEST(a_shared_mark_stays_under_nolimit_and_lapses_once_there_is_a_limit)
{
    scene = scene_start("ALTER QMGR MARKINT(NOLIMIT)", "");
    put_each(scene.mine, "one");
    struct queue_handle queue = mq_open(scene.mine.connection, "A", MQOO_BROWSE | MQOO_CO_OP);
    get_letter(queue, NEXT_UNMARKED | MQGMO_MARK_BROWSE_CO_OP);
    struct letter letter = asking(NEXT_UNMARKED | MQGMO_WAIT);
    letter.gmo.WaitInterval = 200;
    ASSERT_REASON(try_get(queue, &letter), MQRC_NO_MSG_AVAILABLE);
    mqsc(&scene.qm, "ALTER QMGR MARKINT(20)");
    ck_assert_str_eq(get_text(queue, NEXT_UNMARKED | MQGMO_WAIT), "one");
    scene_stop(&scene);
}
