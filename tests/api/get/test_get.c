/* MQGET: order, matching, waiting, short buffers, back-out counts and the checks of its options. */
#include "tests/support/scenes/getting.h"

#include <signal.h>

static struct scene scene;

static struct letter put_correlated(const char *text, MQBYTE correlation)
{
    struct letter letter = letter_of(text);
    letter.md.CorrelId[0] = correlation;
    return put_letter(scene.mine, letter);
}

TEST(priority_comes_before_arrival_unless_the_queue_is_fifo)
{
    scene = scene_start("DEFINE QLOCAL(FIFO) MSGDLVSQ(FIFO)", "");
    struct queue_handle fifo = mq_open(scene.mine.connection, "FIFO", EVERY_USE);
    static const char *const texts[] = {"1a", "9a", "0a", "9b", "1b"};
    for (size_t i = 0; i < 5; i++) {
        struct letter letter = letter_of(texts[i]);
        letter.md.Priority = texts[i][0] - '0';
        put_letter(scene.mine, letter);
        put_letter(fifo, letter);
    }
    ck_assert_str_eq(drain(scene.mine), "9a,9b,1a,1b,0a");
    ck_assert_str_eq(drain(fifo), "1a,9a,0a,9b,1b");
    scene_stop(&scene);
}

TEST(a_loop_that_keeps_its_ids_gets_one_message_until_version_2_turns_matching_off)
{
    scene = scene_start("", "");
    put_each(scene.mine, "one,two");
    struct letter letter = letter_of("");
    letter.gmo.Version = MQGMO_VERSION_1;
    letter.gmo.MatchOptions = MQMO_NONE;
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NONE);
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NO_MSG_AVAILABLE);
    letter.gmo.Version = MQGMO_VERSION_2;
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NONE);
    ck_assert_str_eq(letter.body, "two");
    ck_assert_mem_eq(letter.gmo.ResolvedQName, "A   ", 4);
    scene_stop(&scene);
}

TEST(both_ids_must_match_unless_one_is_chosen)
{
    scene = scene_start("", "");
    struct letter first = put_correlated("one", 1);
    put_correlated("two", 2);
    first.md.CorrelId[0] = 2;
    struct letter letter = first;
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NO_MSG_AVAILABLE);
    letter.gmo.MatchOptions = MQMO_MATCH_CORREL_ID;
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NONE);
    ck_assert_str_eq(letter.body, "two");
    first.gmo.MatchOptions = MQMO_MATCH_MSG_ID;
    ASSERT_REASON(try_get(scene.mine, &first), MQRC_NONE);
    ck_assert_int_eq(first.md.CorrelId[0], 1);
    scene_stop(&scene);
}

TEST(a_token_names_one_message_for_any_handle_until_a_restart)
{
    scene = scene_start("", "");
    put_each(scene.mine, "one,two,three");
    struct letter first = get_letter(scene.mine, MQGMO_BROWSE_NEXT);
    struct letter second = get_letter(scene.mine, MQGMO_BROWSE_NEXT);
    first.gmo.Options = second.gmo.Options = MQGMO_NONE;
    first.gmo.MatchOptions = second.gmo.MatchOptions = MQMO_MATCH_MSG_TOKEN;
    ASSERT_REASON(try_get(scene.theirs, &second), MQRC_NONE);
    ck_assert_str_eq(second.body, "two");
    ASSERT_REASON(try_get(scene.theirs, &second), MQRC_NO_MSG_AVAILABLE);
    scene_restart(&scene, daemon_stop);
    ASSERT_REASON(try_get(scene.theirs, &first), MQRC_NO_MSG_AVAILABLE);
    scene_stop(&scene);
}

TEST(wrong_options_are_refused_and_take_nothing)
{
    static const struct {
        MQLONG options, match, reason;
    } cases[] = {
        {MQGMO_SYNCPOINT | MQGMO_NO_SYNCPOINT, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_SYNCPOINT | MQGMO_BROWSE_FIRST, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_BROWSE_FIRST | MQGMO_MSG_UNDER_CURSOR, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_LOCK, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_UNLOCK | MQGMO_BROWSE_NEXT, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_MARK_BROWSE_HANDLE, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_BROWSE_FIRST | MQGMO_MARK_BROWSE_CO_OP, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_NO_PROPERTIES | MQGMO_PROPERTIES_FORCE_MQRFH2, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_SET_SIGNAL, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_SYNCPOINT | MQGMO_MARK_SKIP_BACKOUT, 0, MQRC_OPTIONS_ERROR},
        {MQGMO_PROPERTIES_IN_HANDLE, 0, MQRC_HMSG_ERROR},
        {MQGMO_WAIT, 0, MQRC_WAIT_INTERVAL_ERROR},
        {MQGMO_NONE, 0x1000, MQRC_MATCH_OPTIONS_ERROR},
        {MQGMO_LOGICAL_ORDER, MQMO_MATCH_OFFSET, MQRC_MATCH_OPTIONS_ERROR},
        {MQGMO_COMPLETE_MSG, MQMO_MATCH_OFFSET, MQRC_MATCH_OPTIONS_ERROR},
    };
    scene = scene_start("", "");
    put_each(scene.mine, "kept");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        struct letter letter = asking(cases[i].options);
        letter.gmo.MatchOptions = cases[i].match;
        letter.gmo.WaitInterval = -2;
        letter.md.Offset = 5;
        ASSERT_REASON(try_get(scene.mine, &letter), cases[i].reason);
    }
    struct queue_handle taker = mq_open(scene.mine.connection, "A", MQOO_INPUT_SHARED);
    ck_assert_str_eq(get_text(taker, MQGMO_BROWSE_FIRST), "(2036)");
    ck_assert_str_eq(get_text(mq_open(taker.connection, "A", MQOO_BROWSE), 0), "(2037)");
    ck_assert_str_eq(drain(taker), "kept");
    scene_stop(&scene);
}

TEST(an_arrival_goes_to_one_getter_and_first_to_one_that_asks_for_its_id)
{
    scene = scene_start("", "");
    struct queue_handle third = mq_open(mq_connect(&scene.qm), "A", EVERY_USE);
    struct waiter general, particular;
    struct letter letter = asking(MQGMO_NONE);
    letter.gmo.WaitInterval = MQWI_UNLIMITED;
    waiter_start(&general, scene.theirs, letter);
    letter.md.CorrelId[0] = 7;
    waiter_start(&particular, third, letter);
    put_correlated("seven", 7);
    ck_assert_str_eq(waiter_finish(&particular), "seven");
    put_correlated("eight", 8);
    ck_assert_str_eq(waiter_finish(&general), "eight");
    mq_disconnect(third.connection);
    scene_stop(&scene);
}

TEST(an_arrival_wakes_every_browser)
{
    scene = scene_start("", "");
    struct waiter first, second;
    waiter_start(&first, scene.mine, asking(MQGMO_BROWSE_NEXT));
    waiter_start(&second, scene.theirs, asking(MQGMO_BROWSE_FIRST));
    output_of("ferry put A news");
    ck_assert_str_eq(waiter_finish(&first), "news");
    ck_assert_str_eq(waiter_finish(&second), "news");
    scene_stop(&scene);
}

TEST(a_wait_ends_when_a_message_is_backed_out)
{
    scene = scene_start("", "");
    struct waiter waiter;
    struct letter wanted = put_correlated("again", 7);
    wanted.gmo.WaitInterval = 30000;
    get_letter(scene.mine, MQGMO_SYNCPOINT);
    waiter_start(&waiter, scene.theirs, wanted);
    mq_back_out(scene.mine.connection);
    ck_assert_str_eq(waiter_finish(&waiter), "again");
    scene_stop(&scene);
}

static const char *const inhibitions[] = {"QLOCAL(A)", "QALIAS(OTHER)"};

TEST_EACH(get_disabled_on_the_path_ends_a_wait_and_stops_browsing, inhibitions)
{
    scene = scene_start("DEFINE QALIAS(OTHER) TARGET(A)", "");
    struct queue_handle alias = mq_open(scene.mine.connection, "OTHER", EVERY_USE);
    struct waiter waiter;
    waiter_start(&waiter, alias, asking(MQGMO_NONE));
    mqsc(&scene.qm, "ALTER %s GET(DISABLED)", inhibitions[_i]);
    ck_assert_str_eq(waiter_finish(&waiter), "(2016)");
    ck_assert_str_eq(get_text(alias, MQGMO_BROWSE_FIRST), "(2016)");
    scene_stop(&scene);
}

TEST(a_wait_ends_when_its_temporary_queue_goes)
{
    scene = scene_start("DEFINE QMODEL(MODEL) DEFTYPE(TEMPDYN) SHARE", "");
    MQOD object = object_named("MODEL");
    struct queue_handle made;
    ASSERT_REASON(try_open(scene.mine.connection, &object, EVERY_USE, &made), MQRC_NONE);
    struct waiter waiter;
    waiter_start(&waiter,
                 mq_open(scene.theirs.connection, format("%.48s", object.ObjectName), EVERY_USE),
                 asking(MQGMO_NONE));
    ASSERT_REASON(try_close(made, MQCO_NONE), MQRC_NONE);
    ck_assert_str_eq(waiter_finish(&waiter), "(2052)");
    scene_stop(&scene);
}

TEST(a_wait_ends_at_quiescing_if_it_asks_to)
{
    scene = scene_start("", "quiesce = 30");
    struct waiter waiter;
    waiter_start(&waiter, scene.mine, asking(MQGMO_FAIL_IF_QUIESCING));
    kill(scene.qm.process, SIGTERM);
    ck_assert_str_eq(waiter_finish(&waiter), "(2161)");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_NONE), "(2033)");
    mq_disconnect(scene.mine.connection);
    mq_disconnect(scene.theirs.connection);
    ck_assert_int_eq(await_exit(scene.qm.process), 0);
}

TEST(a_short_buffer_moves_neither_message_nor_cursor_unless_it_is_accepted)
{
    scene = scene_start("", "");
    put_correlated("first", 1);
    put_each(scene.mine, "second");
    struct letter letter = asking(MQGMO_BROWSE_NEXT);
    ASSERT_REASON(try_get_within(scene.mine, &letter, 2), MQRC_TRUNCATED_MSG_FAILED);
    ck_assert(letter.completion == MQCC_WARNING && letter.md.CorrelId[0] == 1);
    ck_assert_str_eq(letter.body, "fi");
    ck_assert(letter.length == 5 && letter.gmo.ReturnedLength == 2);
    letter = asking(MQGMO_BROWSE_NEXT | MQGMO_ACCEPT_TRUNCATED_MSG);
    ASSERT_REASON(try_get_within(scene.mine, &letter, 0), MQRC_TRUNCATED_MSG_ACCEPTED);
    ck_assert(letter.completion == MQCC_WARNING && letter.length == 5);
    ck_assert_str_eq(get_text(scene.mine, MQGMO_BROWSE_NEXT), "second");
    letter = asking(MQGMO_ACCEPT_TRUNCATED_MSG);
    ASSERT_REASON(try_get_within(scene.mine, &letter, 1), MQRC_TRUNCATED_MSG_ACCEPTED);
    ck_assert_str_eq(drain(scene.mine), "second");
    scene_stop(&scene);
}

static void (*const stops[])(struct daemon *) = {daemon_stop, daemon_kill};

TEST_EACH(the_backout_count_rises_survives_a_restart_and_moves_nothing, stops)
{
    scene = scene_start("DEFINE QLOCAL(POISON)\nALTER QLOCAL(A) BOTHRESH(1) BOQNAME(POISON)", "");
    struct letter letter = letter_of("bad");
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.md.BackoutCount = 40;
    put_letter(scene.mine, letter);
    for (MQLONG count = 0; count < 3; count++) {
        ck_assert_int_eq(get_letter(scene.mine, MQGMO_BROWSE_FIRST).md.BackoutCount, count);
        ck_assert_int_eq(get_letter(scene.mine, MQGMO_SYNCPOINT).md.BackoutCount, count);
        mq_back_out(scene.mine.connection);
    }
    scene_restart(&scene, stops[_i]);
    ck_assert_int_eq(get_letter(scene.mine, MQGMO_NONE).md.BackoutCount, 3);
    ck_assert_int_eq(depth_of(&scene.qm, "POISON"), 0);
    ck_assert_str_eq(shown(&scene.qm, "QLOCAL(A)", "BOQNAME"), "POISON");
    scene_stop(&scene);
}
