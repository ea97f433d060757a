/* Putting groups and segments, with and without an MQMDE. */
#include "base/text.h"
#include "tests/support/scenes/desk.h"

#define BOTH_WAYS (MQOO_INPUT_SHARED | MQOO_OUTPUT)
#define IN_GROUP MQMF_MSG_IN_GROUP
#define LAST MQMF_LAST_MSG_IN_GROUP

static struct desk desk;

static struct queue_handle start(const char *attributes)
{
    desk = desk_start(format("DEFINE QLOCAL(A) %s", attributes));
    return mq_open(desk.connection, "A", BOTH_WAYS);
}

static struct letter flagged(const char *text, MQLONG flags, MQLONG options)
{
    struct letter letter = letter_of(text);
    letter.md.MsgFlags = flags;
    letter.pmo.Options = options;
    return letter;
}

static MQLONG put_in_order(struct queue_handle queue, MQLONG flags, MQLONG options)
{
    struct letter letter = flagged("abc", flags, MQPMO_LOGICAL_ORDER | options);
    return try_put(queue, &letter);
}

/* Takes that many, as in "a1+0 a2+0 -1+0": a letter for each new group, the number, the offset. */
static const char *positions(struct queue_handle queue, int count)
{
    const char *text = "";
    MQBYTE24 previous = {0};
    for (int group = 'a' - 1; count-- > 0;) {
        MQMD got = take_letter(queue).md;
        bool has_group = memcmp(got.GroupId, MQGI_NONE, sizeof previous) != 0;
        group += has_group && memcmp(got.GroupId, previous, sizeof previous) != 0;
        memcpy(previous, got.GroupId, sizeof previous);
        text = format("%s%c%d+%d%s", text, has_group ? group : '-', got.MsgSeqNumber, got.Offset,
                      count > 0 ? " " : "");
    }
    ck_assert_str_eq(get_text(queue, 0), "(2033)");
    return text;
}

TEST(in_logical_order_the_handle_numbers_groups_and_segments)
{
    static const MQLONG flags[] = {0,
                                   IN_GROUP,
                                   IN_GROUP | MQMF_SEGMENT,
                                   IN_GROUP | MQMF_LAST_SEGMENT,
                                   LAST,
                                   LAST,
                                   MQMF_SEGMENT,
                                   MQMF_LAST_SEGMENT,
                                   0};
    struct queue_handle queue = start("");
    struct letter letter = flagged("abc", 0, MQPMO_LOGICAL_ORDER);
    for (size_t i = 0; i < QM_COUNT(flags); i++) {
        letter.md.MsgFlags = flags[i];
        letter.md.MsgSeqNumber = letter.md.Offset = 77;
        ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
        ck_assert_int_lt(letter.md.MsgSeqNumber, 4);
    }
    ck_assert_str_eq(positions(queue, 9), "-1+0 a1+0 a2+0 a2+3 a3+0 b1+0 c1+0 c1+3 -1+0");
    desk_stop(&desk);
}

TEST(without_logical_order_the_program_numbers_them_and_the_handle_can_go_on)
{
    struct queue_handle queue = start("");
    struct letter letter = flagged("abc", IN_GROUP | MQMF_SEGMENT, 0);
    letter.md.MsgSeqNumber = 0;
    ASSERT_REASON(try_put(queue, &letter), MQRC_MSG_SEQ_NUMBER_ERROR);
    letter.md.MsgSeqNumber = 5;
    letter.md.Offset = -1;
    ASSERT_REASON(try_put(queue, &letter), MQRC_OFFSET_ERROR);
    letter.md.Offset = 40;
    letter.length = 0;
    ASSERT_REASON(try_put(queue, &letter), MQRC_SEGMENT_LENGTH_ZERO);
    letter.length = 3;
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    ASSERT_REASON(put_in_order(queue, LAST | MQMF_LAST_SEGMENT, 0), MQRC_NONE);
    letter.md.MsgFlags = MQMF_NONE;
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    ck_assert_str_eq(positions(queue, 3), "a5+40 a5+43 -1+0");
    desk_stop(&desk);
}

TEST(leaving_a_group_or_a_message_unfinished_fails_or_warns)
{
    static const struct {
        MQLONG flags, reason;
    } rows[] = {{IN_GROUP, MQRC_INCOMPLETE_GROUP},
                {MQMF_SEGMENT, MQRC_INCOMPLETE_MSG},
                {IN_GROUP | MQMF_SEGMENT, MQRC_INCOMPLETE_MSG}};
    struct queue_handle reader = start("");
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct queue_handle queue = mq_open(desk.connection, "A", MQOO_OUTPUT);
        struct letter letter = flagged("plain", 0, MQPMO_LOGICAL_ORDER);
        ASSERT_REASON(put_in_order(queue, rows[i].flags, 0), MQRC_NONE);
        ASSERT_REASON(try_put(queue, &letter), rows[i].reason);
        ck_assert_int_eq(letter.completion, MQCC_FAILED);
        letter.pmo.Options = 0;
        ASSERT_REASON(try_put(queue, &letter), rows[i].reason);
        ck_assert_int_eq(letter.completion, MQCC_WARNING);

        MQLONG completion, reason;
        ASSERT_REASON(put_in_order(queue, rows[i].flags, 0), MQRC_NONE);
        MQCLOSE(queue.connection, &queue.object, MQCO_NONE, &completion, &reason);
        ASSERT_REASON(reason, rows[i].reason);
        ck_assert_int_eq(completion, MQCC_WARNING);
        ck_assert_int_eq(queue.object, MQHO_UNUSABLE_HOBJ);
        ck_assert_str_eq(drain(reader), "abc,plain,abc");
    }
    desk_stop(&desk);
}

TEST(a_group_keeps_its_persistence_and_syncpoint_and_backs_out_to_the_last_commit)
{
    struct queue_handle queue = start("");
    struct letter letter = flagged("", IN_GROUP, MQPMO_LOGICAL_ORDER | MQPMO_SYNCPOINT);
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    letter.md.Persistence = MQPER_PERSISTENT;
    ASSERT_REASON(try_put(queue, &letter), MQRC_INCONSISTENT_PERSISTENCE);
    ASSERT_REASON(put_in_order(queue, IN_GROUP, 0), MQRC_INCONSISTENT_UOW);
    mq_commit(desk.connection);
    ASSERT_REASON(put_in_order(queue, IN_GROUP, MQPMO_SYNCPOINT), MQRC_NONE);
    ASSERT_REASON(put_in_order(queue, LAST, MQPMO_SYNCPOINT), MQRC_NONE);
    mq_back_out(desk.connection);
    ASSERT_REASON(put_in_order(queue, LAST, MQPMO_SYNCPOINT), MQRC_NONE);
    mq_commit(desk.connection);
    ck_assert_str_eq(positions(queue, 2), "a1+0 a2+0");
    desk_stop(&desk);
}

TEST(a_change_in_mid_group_fails_in_logical_order_and_warns_a_put_that_drops_it)
{
    static const struct {
        MQLONG flags, last_flags, persistence, options, reason;
    } rows[] = {
        {IN_GROUP, LAST, MQPER_NOT_PERSISTENT, 0, MQRC_INCONSISTENT_PERSISTENCE},
        {MQMF_SEGMENT, MQMF_LAST_SEGMENT, MQPER_NOT_PERSISTENT, 0, MQRC_INCONSISTENT_PERSISTENCE},
        {IN_GROUP, LAST, MQPER_PERSISTENT, MQPMO_SYNCPOINT, MQRC_INCONSISTENT_UOW},
    };
    struct queue_handle queue = start("DEFPSIST(YES)");
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct letter letter =
            flagged("last", rows[i].last_flags, rows[i].options | MQPMO_LOGICAL_ORDER);
        letter.md.Persistence = rows[i].persistence;
        ASSERT_REASON(put_in_order(queue, rows[i].flags, 0), MQRC_NONE);
        ASSERT_REASON(try_put(queue, &letter), rows[i].reason);
        ck_assert_int_eq(letter.completion, MQCC_FAILED);
        letter.pmo.Options = rows[i].options;
        ASSERT_REASON(try_put(queue, &letter), rows[i].reason);
        ck_assert_int_eq(letter.completion, MQCC_WARNING);
        mq_commit(desk.connection);
        ck_assert_str_eq(drain(queue), "abc,last");
    }
    desk_stop(&desk);
}

TEST(logical_order_needs_a_handle_and_a_descriptor_of_version_2)
{
    struct queue_handle queue = start("");
    MQOD object = object_named("A");
    struct letter letter = flagged("", 0, MQPMO_LOGICAL_ORDER);
    ASSERT_REASON(try_put1(desk.connection, &object, &letter), MQRC_OPTIONS_ERROR);
    letter.md.Version = MQMD_VERSION_1;
    ASSERT_REASON(try_put(queue, &letter), MQRC_WRONG_MD_VERSION);
    desk_stop(&desk);
}

TEST(a_long_message_is_cut_into_lasting_segments_that_may_pass_maxdepth)
{
    struct queue_handle queue = start("MAXMSGL(20) MAXDEPTH(1) DEFPSIST(YES)");
    struct letter sent = flagged("0123456789abcdefghijklmnopqrstuvwxyz", 0, 0), got = letter_of("");
    ASSERT_REASON(try_put(queue, &sent), MQRC_MSG_TOO_BIG_FOR_Q);
    sent.md.MsgFlags = MQMF_SEGMENTATION_ALLOWED;
    ASSERT_REASON(try_put(queue, &sent), MQRC_NONE);
    desk_restart(&desk, daemon_kill);
    queue = mq_open(desk.connection, "A", BOTH_WAYS);
    got.gmo.Options = MQGMO_COMPLETE_MSG | MQGMO_SYNCPOINT;
    ASSERT_REASON(try_get(queue, &got), MQRC_NONE);
    ck_assert_str_eq(got.body, sent.body);
    mq_back_out(desk.connection);
    ck_assert_str_eq(positions(queue, 3), "a1+0 a1+16 a1+32");
    mqsc(&desk.qmgr, "ALTER QLOCAL(A) MAXMSGL(15)");
    ASSERT_REASON(try_put(queue, &sent), MQRC_MSG_TOO_BIG_FOR_Q);
    desk_stop(&desk);
}

TEST(a_segment_is_cut_again_in_its_place)
{
    struct queue_handle queue = start("MAXMSGL(16)");
    MQLONG flags = IN_GROUP | MQMF_SEGMENTATION_ALLOWED;
    struct letter letter = flagged(format("%020d", 0), flags | MQMF_SEGMENT, MQPMO_LOGICAL_ORDER);
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    letter.md.MsgFlags = flags | MQMF_LAST_SEGMENT;
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    ASSERT_REASON(put_in_order(queue, LAST, 0), MQRC_NONE);
    letter = letter_of("");
    letter.gmo.Options = MQGMO_COMPLETE_MSG | MQGMO_SYNCPOINT;
    ASSERT_REASON(try_get(queue, &letter), MQRC_NONE);
    ck_assert_int_eq(letter.length, 40);
    mq_back_out(desk.connection);
    ck_assert_str_eq(positions(queue, 5), "a1+0 a1+16 a1+20 a1+36 a2+0");
    desk_stop(&desk);
}

TEST(maxumsgs_bounds_the_segments_of_one_put)
{
    struct queue_handle queue = start("MAXMSGL(16)\nALTER QMGR MAXUMSGS(2)");
    struct letter letter = flagged(format("%033d", 0), MQMF_SEGMENTATION_ALLOWED, 0);
    ASSERT_REASON(try_put(queue, &letter), MQRC_SYNCPOINT_LIMIT_REACHED);
    letter.length--;
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    ck_assert_str_eq(positions(queue, 2), "a1+0 a1+16");
    desk_stop(&desk);
}

static struct letter extended(MQLONG version)
{
    struct letter letter = letter_of(format("%*stext", MQMDE_LENGTH_2, ""));
    MQMDE extension = {MQMDE_DEFAULT};
    TEXT_TO_FIELD(extension.Format, MQFMT_STRING);
    extension.CodedCharSetId = 819;
    extension.MsgFlags = IN_GROUP;
    extension.MsgSeqNumber = 4;
    memcpy(letter.body, &extension, sizeof extension);
    letter.md.Version = version;
    TEXT_TO_FIELD(letter.md.Format, MQFMT_MD_EXTENSION);
    return letter;
}

TEST(an_extension_stands_for_the_fields_that_the_descriptor_does_not_use)
{
    struct queue_handle queue = start("");
    for (MQLONG version = MQMD_VERSION_1; version <= MQMD_VERSION_2; version++) {
        struct letter letter = extended(version);
        ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
        letter = take_letter(queue);
        ck_assert_str_eq(letter.body, "text");
        ASSERT_PADDED(letter.md.Format, "MQSTR");
        ck_assert_int_eq(letter.md.CodedCharSetId, 819);
        ck_assert_int_eq(letter.md.MsgSeqNumber, 4);
    }
    struct letter letter = extended(MQMD_VERSION_2);
    letter.md.MsgFlags = LAST;
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    ck_assert_int_eq(take_letter(queue).length, letter.length);
    letter = extended(MQMD_VERSION_1);
    letter.length = MQMDE_LENGTH_2 - 1;
    ASSERT_REASON(try_put(queue, &letter), MQRC_MDE_ERROR);
    desk_stop(&desk);
}
