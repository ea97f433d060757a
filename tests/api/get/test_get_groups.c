/* Getting groups and segments. */
#include "base/memory.h"
#include "base/text.h"
#include "tests/support/data/parcel.h"
#include "tests/support/scenes/getting.h"

#include <stdlib.h>

#define MEMBER MQMF_MSG_IN_GROUP
#define LAST MQMF_LAST_MSG_IN_GROUP
#define WHOLE_GROUPS (MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE)

static struct scene scene;

/* The text's first letter names the group. */
static struct letter part(const char *text, MQLONG sequence, MQLONG offset, MQLONG flags)
{
    struct letter letter = letter_of(text);
    letter.md.GroupId[0] = (MQBYTE)text[0];
    letter.md.MsgSeqNumber = sequence;
    letter.md.Offset = offset;
    letter.md.MsgFlags = flags;
    letter.md.Persistence = MQPER_PERSISTENT;
    return letter;
}

static void put_part(const char *text, MQLONG sequence, MQLONG offset, MQLONG flags)
{
    put_letter(scene.theirs, part(text, sequence, offset, flags));
}

static void start_with_mixed_groups(void)
{
    scene = scene_start("", "");
    put_part("a2", 2, 0, LAST);
    put_part("b1", 1, 0, MEMBER);
    put_part("a1", 1, 0, MEMBER);
    put_each(scene.theirs, "single");
    put_part("by", 2, 2, LAST | MQMF_LAST_SEGMENT);
    put_part("bx", 2, 0, LAST | MQMF_SEGMENT);
}

static const MQLONG manners[] = {MQGMO_NONE, MQGMO_SYNCPOINT, MQGMO_BROWSE_NEXT};

TEST_EACH(logical_order_finishes_one_group_before_the_next, manners)
{
    start_with_mixed_groups();
    ck_assert_str_eq(get_each(scene.mine, manners[_i] | MQGMO_LOGICAL_ORDER),
                     "b1,bx,by,a1,a2,single");
    scene_stop(&scene);
}

TEST_EACH(complete_msg_joins_the_segments_within_a_group, manners)
{
    start_with_mixed_groups();
    ck_assert_str_eq(get_each(scene.mine, manners[_i] | WHOLE_GROUPS | MQGMO_COMPLETE_MSG),
                     "b1,bxby,a1,a2,single");
    scene_stop(&scene);
}

TEST(a_get_matches_and_reports_its_place_in_a_group)
{
    start_with_mixed_groups();
    struct letter letter = part("b", 2, 2, 0);
    letter.gmo.MatchOptions = MQMO_MATCH_GROUP_ID | MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET;
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NONE);
    ck_assert_str_eq(letter.body, "by");
    ck_assert(letter.gmo.GroupStatus == MQGS_LAST_MSG_IN_GROUP &&
              letter.gmo.SegmentStatus == MQSS_LAST_SEGMENT);
    letter.md.Version = MQMD_VERSION_1;
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_WRONG_MD_VERSION);
    letter.gmo.MatchOptions = MQMO_NONE;
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NONE);
    ck_assert_mem_eq(letter.md.Format, MQFMT_MD_EXTENSION, MQ_FORMAT_LENGTH);
    ck_assert_str_eq(letter.body + sizeof(MQMDE), "a2");
    letter = get_letter(scene.mine, MQGMO_ALL_MSGS_AVAILABLE);
    ck_assert_str_eq(letter.body, "single");
    ck_assert(letter.md.MsgSeqNumber == 1 && letter.md.Offset == 0 &&
              letter.gmo.GroupStatus == MQGS_NOT_IN_GROUP);
    scene_stop(&scene);
}

TEST(a_back_out_returns_the_handle_to_the_start_of_its_group)
{
    start_with_mixed_groups();
    ck_assert_str_eq(get_text(scene.mine, MQGMO_LOGICAL_ORDER | MQGMO_SYNCPOINT), "b1");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_LOGICAL_ORDER), "(2245)");
    mq_back_out(scene.mine.connection);
    ck_assert_str_eq(get_text(scene.mine, MQGMO_LOGICAL_ORDER), "b1");
    scene_stop(&scene);
}

TEST(a_get_that_drops_logical_order_and_syncpoint_in_mid_group_is_warned)
{
    start_with_mixed_groups();
    get_letter(scene.mine, MQGMO_LOGICAL_ORDER | MQGMO_SYNCPOINT);
    struct letter letter = asking(MQGMO_NONE);
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_INCONSISTENT_UOW);
    ck_assert_int_eq(letter.completion, MQCC_WARNING);
    ck_assert_str_eq(letter.body, "a2");
    scene_stop(&scene);
}

TEST(leaving_a_group_or_a_message_unfinished_is_told)
{
    start_with_mixed_groups();
    get_letter(scene.theirs, MQGMO_BROWSE_FIRST);
    ck_assert_str_eq(get_text(scene.theirs, MQGMO_BROWSE_NEXT | MQGMO_LOGICAL_ORDER), "(2259)");
    get_letter(scene.mine, MQGMO_LOGICAL_ORDER);
    ck_assert_str_eq(get_text(scene.mine, MQGMO_LOGICAL_ORDER), "bx");
    ck_assert_str_eq(get_text(scene.mine, MQGMO_LOGICAL_ORDER | MQGMO_COMPLETE_MSG), "(2242)");
    ASSERT_REASON(try_close(scene.mine, MQCO_NONE), MQRC_INCOMPLETE_MSG);
    ck_assert_str_eq(get_text(scene.theirs, MQGMO_LOGICAL_ORDER), "a1");
    struct letter letter = asking(MQGMO_NONE);
    ASSERT_REASON(try_get(scene.theirs, &letter), MQRC_INCOMPLETE_GROUP);
    ck_assert_int_eq(letter.completion, MQCC_WARNING);
    ck_assert_str_eq(letter.body, "a2");
    scene_stop(&scene);
}

static const struct {
    MQLONG options;
    const char *body;
} wholes[] = {
    {MQGMO_COMPLETE_MSG, "axay"},
    {MQGMO_COMPLETE_MSG | MQGMO_BROWSE_NEXT, "axay"},
    {MQGMO_ALL_SEGMENTS_AVAILABLE, "ax"},
    {WHOLE_GROUPS, "ax"},
};

TEST_EACH(an_unfinished_set_is_hidden_until_its_last_part_commits, wholes)
{
    scene = scene_start("", "");
    put_part("ax", 1, 0, LAST | MQMF_SEGMENT);
    struct letter last = part("ay", 1, 2, LAST | MQMF_LAST_SEGMENT);
    last.pmo.Options = MQPMO_SYNCPOINT;
    put_letter(scene.theirs, last);
    ck_assert_str_eq(get_text(scene.mine, wholes[_i].options), "(2033)");
    struct waiter waiter;
    waiter_start(&waiter, scene.mine, asking(wholes[_i].options));
    mq_commit(scene.theirs.connection);
    ck_assert_str_eq(waiter_finish(&waiter), wholes[_i].body);
    scene_stop(&scene);
}

TEST(a_complete_message_is_locked_and_taken_from_its_first_segment)
{
    scene = scene_start("", "");
    put_part("ay", 1, 2, MQMF_LAST_SEGMENT);
    put_part("ax", 1, 0, MQMF_SEGMENT);
    get_letter(scene.mine, MQGMO_BROWSE_FIRST);
    ck_assert_str_eq(get_text(scene.mine, MQGMO_MSG_UNDER_CURSOR | MQGMO_COMPLETE_MSG), "(2246)");
    get_letter(scene.mine, MQGMO_BROWSE_FIRST | MQGMO_COMPLETE_MSG | MQGMO_LOCK);
    struct letter letter = asking(MQGMO_MSG_UNDER_CURSOR | MQGMO_COMPLETE_MSG);
    ASSERT_REASON(try_get_within(scene.mine, &letter, 3), MQRC_TRUNCATED_MSG_FAILED);
    ck_assert_str_eq(drain(scene.theirs), "");
    ck_assert_str_eq(get_text(scene.mine, letter.gmo.Options), "axay");
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 0);
    scene_stop(&scene);
}

TEST(segments_are_joined_only_while_they_are_alike)
{
    scene = scene_start("", "");
    put_part("ax", 1, 0, MQMF_SEGMENT);
    put_part("ay", 1, 2, MQMF_SEGMENT);
    struct letter letter = part("az", 1, 4, MQMF_LAST_SEGMENT);
    letter.md.CodedCharSetId = 819;
    put_letter(scene.mine, letter);
    letter = asking(MQGMO_COMPLETE_MSG);
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_INCONSISTENT_CCSIDS);
    ck_assert_int_eq(letter.completion, MQCC_WARNING);
    ck_assert_str_eq(letter.body, "axay");
    ck_assert_str_eq(drain(scene.mine), "az");
    scene_stop(&scene);
}

TEST(what_the_queue_manager_splits_is_joined_again)
{
    scene = scene_start("ALTER QLOCAL(A) MAXMSGL(20)", "");
    struct letter letter = letter_of(format("%050d", 12345));
    letter.md.MsgFlags = MQMF_SEGMENTATION_ALLOWED;
    put_letter(scene.mine, letter);
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 4);
    ck_assert_int_eq(get_letter(scene.mine, MQGMO_BROWSE_FIRST).gmo.Segmentation, MQSEG_ALLOWED);
    ck_assert_str_eq(get_each(scene.mine, MQGMO_COMPLETE_MSG), letter.body);
    scene_stop(&scene);
}

TEST_EACH(a_group_is_gathered_from_all_over_a_paged_out_backlog, manners)
{
    static const char *const texts[] = {"az", "ay", "ax"};
    scene = scene_start("", "memory = 1M");
    for (MQLONG i = 0; i < 3; i++) {
        put_part(texts[i], 1, 4 - 2 * i, LAST | (i == 0 ? MQMF_LAST_SEGMENT : MQMF_SEGMENT));
        for (int filler = 0; filler < 16; filler++)
            parcel_put(scene.theirs, (struct parcel){.number = 1, .length = 128 * KIB},
                       MQPMO_SYNCPOINT);
        mq_commit(scene.theirs.connection);
    }
    scene_restart(&scene, daemon_stop);
    struct letter letter = part("a", 1, 0, 0);
    letter.gmo.Options = manners[_i] | WHOLE_GROUPS | MQGMO_COMPLETE_MSG;
    letter.gmo.MatchOptions = MQMO_MATCH_GROUP_ID;
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NONE);
    ck_assert_str_eq(letter.body, "axayaz");
    ASSERT_REASON(try_get(scene.mine, &letter), MQRC_NO_MSG_AVAILABLE);
    ck_assert_int_eq(depth_of(&scene.qm, "A"), manners[_i] == MQGMO_BROWSE_NEXT ? 51 : 48);
    scene_stop(&scene);
}

/* Each segment is filled with its own letter, and they arrive last first. */
static void put_long_message(MQLONG count, MQLONG segment_bytes, MQLONG report)
{
    char *body = malloc((size_t)segment_bytes);
    for (MQLONG i = count; i-- > 0;) {
        struct letter letter =
            part("a", 1, i * segment_bytes, i + 1 == count ? MQMF_LAST_SEGMENT : MQMF_SEGMENT);
        letter.md.Report = report;
        letter.pmo.Options = MQPMO_SYNCPOINT;
        TEXT_TO_FIELD(letter.md.ReplyToQ, "REPLIES");
        memset(body, 'a' + i % 26, (size_t)segment_bytes);
        MQLONG reason;
        MQPUT(scene.mine.connection, scene.mine.object, &letter.md, &letter.pmo, segment_bytes,
              body, &letter.completion, &reason);
        ASSERT_REASON(reason, MQRC_NONE);
    }
    mq_commit(scene.mine.connection);
    free(body);
}

static long peak_memory_kib(void)
{
    return strtol(output_of("awk '/^VmHWM/ {print $2}' /proc/%d/status", (int)scene.qm.process),
                  NULL, 10);
}

TEST(a_complete_message_takes_no_more_memory_than_the_buffer_calls_for)
{
    enum { COUNT = 96, SEGMENT_BYTES = 512 * KIB, BUFFER_BYTES = 3 * SEGMENT_BYTES + 1 };
    static char buffer[BUFFER_BYTES];
    /* AddressSanitizer would otherwise hold on to all that the daemon frees. */
    const char *checks = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS", format("%s:quarantine_size_mb=1", checks == NULL ? "" : checks), 1);
    scene = scene_start("", "memory = 1M\ncheckpoint = 64K");
    put_long_message(COUNT, SEGMENT_BYTES, MQRO_NONE);
    scene_restart(&scene, daemon_stop);
    long before_kib = peak_memory_kib();
    struct letter letter = asking(MQGMO_COMPLETE_MSG);
    ASSERT_REASON(try_get_within(scene.mine, &letter, 2), MQRC_TRUNCATED_MSG_FAILED);
    ck_assert_int_eq(letter.length, COUNT * SEGMENT_BYTES);

    letter = asking(MQGMO_COMPLETE_MSG | MQGMO_ACCEPT_TRUNCATED_MSG);
    MQLONG reason;
    MQGET(scene.mine.connection, scene.mine.object, &letter.md, &letter.gmo, BUFFER_BYTES, buffer,
          &letter.length, &letter.completion, &reason);
    ASSERT_REASON(reason, MQRC_TRUNCATED_MSG_ACCEPTED);
    ck_assert(letter.length == COUNT * SEGMENT_BYTES && letter.gmo.ReturnedLength == BUFFER_BYTES);
    for (size_t i = 0; i < BUFFER_BYTES; i += SEGMENT_BYTES / 2)
        ck_assert_int_eq(buffer[i], 'a' + i / SEGMENT_BYTES);
    ck_assert_int_lt(peak_memory_kib() - before_kib, COUNT * SEGMENT_BYTES / KIB * 3 / 4);
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 0);
    scene_stop(&scene);
}

TEST(segments_beyond_the_buffer_are_locked_taken_and_confirmed_too)
{
    enum { SEGMENT_BYTES = 100 * KIB };
    const MQLONG options = MQGMO_COMPLETE_MSG | MQGMO_ACCEPT_TRUNCATED_MSG;
    scene = scene_start("", "");
    put_long_message(3, SEGMENT_BYTES, MQRO_COD_WITH_DATA);
    ck_assert_str_eq(get_text(scene.mine, options | MQGMO_BROWSE_FIRST | MQGMO_LOCK), "(2079)");
    ck_assert_str_eq(get_text(scene.theirs, MQGMO_NONE), "(2033)");
    ck_assert_str_eq(get_text(scene.mine, options | MQGMO_MSG_UNDER_CURSOR), "(2079)");
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 0);
    struct queue_handle replies = mq_open(scene.mine.connection, "REPLIES", EVERY_USE);
    for (MQLONG i = 0; i < 3; i++) {
        struct letter report = get_letter(replies, MQGMO_NONE);
        ck_assert(report.length == 100 && report.body[99] == 'a' + i);
        ck_assert(report.md.Offset == i * SEGMENT_BYTES &&
                  report.md.OriginalLength == SEGMENT_BYTES);
    }
    scene_stop(&scene);
}

TEST(a_long_unfinished_group_is_passed_quickly)
{
    scene = scene_start("ALTER QMGR MAXUMSGS(99999)", "");
    struct letter letter = part("a", 1, 0, MEMBER);
    letter.pmo.Options = MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE;
    for (; letter.md.MsgSeqNumber <= 30000; letter.md.MsgSeqNumber++)
        ASSERT_REASON(try_put(scene.theirs, &letter), MQRC_NONE);
    put_text(scene.theirs, "single", MQPMO_SYNCPOINT);
    mq_commit(scene.theirs.connection);
    ck_assert_int_eq(depth_of(&scene.qm, "A"), 30001);
    ck_assert_str_eq(get_each(scene.mine, MQGMO_ALL_MSGS_AVAILABLE), "single");
    scene_stop(&scene);
}
