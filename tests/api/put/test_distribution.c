/* One put to a list of queues. */
#include "base/text.h"
#include "tests/support/scenes/desk.h"

enum { LIST_LENGTH = 3 };

static const char script[] = "DEFINE QLOCAL(A) DEFPRTY(1)\n"
                             "DEFINE QLOCAL(B) DEFPRTY(2)\n"
                             "DEFINE QLOCAL(FULL) MAXDEPTH(0)\n"
                             "DEFINE QMODEL(MODEL)\n"
                             "DEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                             "DEFINE QREMOTE(REMOTE) RNAME(R) RQMNAME(FAR)\n";

struct mailing {
    MQOD object;
    MQOR names[LIST_LENGTH];
    MQRR responses[LIST_LENGTH];
};

static struct mailing mailing_to(const char *first, const char *second, const char *third)
{
    struct mailing mailing = {.object = object_named("")};
    mailing.object.RecsPresent = LIST_LENGTH;
    mailing.object.ObjectRecOffset = offsetof(struct mailing, names);
    mailing.object.ResponseRecOffset = offsetof(struct mailing, responses);
    TEXT_TO_FIELD(mailing.names[0].ObjectName, first);
    TEXT_TO_FIELD(mailing.names[1].ObjectName, second);
    TEXT_TO_FIELD(mailing.names[2].ObjectName, third);
    return mailing;
}

static const char *outcomes(const struct mailing *mailing)
{
    const MQRR *each = mailing->responses;
    return format("%d,%d,%d", each[0].Reason, each[1].Reason, each[2].Reason);
}

TEST(each_destination_gets_its_own_message_and_record)
{
    struct desk desk = desk_start(script);
    struct mailing mailing = mailing_to("A", "B", "REMOTE");
    struct queue_handle list;
    ASSERT_REASON(try_open(desk.connection, &mailing.object, MQOO_OUTPUT, &list), MQRC_NONE);
    ck_assert_int_eq(mailing.object.KnownDestCount, 2);
    ck_assert_int_eq(mailing.object.UnknownDestCount, 1);
    struct {
        MQBYTE24 id;
        MQLONG feedback;
    } records[] = {{"", 70000}, {"chosen", 70001}};
    struct letter letter = letter_of("text");
    letter.pmo.RecsPresent = 2;
    letter.pmo.PutMsgRecFields = MQPMRF_MSG_ID | MQPMRF_FEEDBACK;
    letter.pmo.PutMsgRecPtr = records;
    ASSERT_REASON(try_put(list, &letter), MQRC_NONE);
    ck_assert_int_eq(letter.pmo.KnownDestCount, 2);
    ck_assert_int_eq(letter.md.PutApplType, MQAT_UNIX);
    ck_assert_str_eq((char *)records[1].id, "chosen");
    for (int i = 0; i < 2; i++) {
        MQMD got = take_letter(mq_open(desk.connection, i ? "B" : "A", MQOO_INPUT_SHARED)).md;
        ck_assert_mem_eq(got.MsgId, records[i].id, MQ_MSG_ID_LENGTH);
        ck_assert_int_eq(got.Feedback, 70000 + i);
        ck_assert_int_eq(got.Priority, 1 + i);
    }
    ck_assert_int_eq(depth_of(&desk.qmgr, "FAR"), 1);
    ASSERT_REASON(try_close(list, MQCO_NONE), MQRC_NONE);
    ck_assert_str_eq(shown(&desk.qmgr, "QLOCAL(FAR)", "OPPROCS"), "0");
    ASSERT_REASON(try_put(list, &letter), MQRC_HOBJ_ERROR);
    desk_stop(&desk);
}

TEST(destinations_that_fail_do_not_stop_the_others)
{
    struct desk desk = desk_start(script);
    struct mailing mailing = mailing_to("NOTHING", "FULL", "A");
    struct queue_handle list;
    ASSERT_REASON(try_open(desk.connection, &mailing.object, MQOO_OUTPUT, &list),
                  MQRC_MULTIPLE_REASONS);
    ck_assert_str_eq(outcomes(&mailing), "2085,0,0");
    struct letter letter = letter_of("text");
    letter.pmo.RecsPresent = LIST_LENGTH;
    letter.pmo.ResponseRecPtr = mailing.responses;
    ASSERT_REASON(try_put(list, &letter), MQRC_MULTIPLE_REASONS);
    ck_assert_int_eq(letter.completion, MQCC_WARNING);
    ck_assert_int_eq(letter.pmo.InvalidDestCount, 2);
    ck_assert_str_eq(outcomes(&mailing), "2137,2053,0");
    ck_assert_int_eq(depth_of(&desk.qmgr, "A"), 1);
    desk_stop(&desk);
}

TEST(mqput1_to_a_list_joins_the_unit_of_work_and_fails_only_if_all_do)
{
    struct desk desk = desk_start(script);
    struct mailing mailing = mailing_to("A", "A", "B");
    struct letter letter = letter_of("text");
    letter.pmo.Options = MQPMO_SYNCPOINT;
    ASSERT_REASON(try_put1(desk.connection, &mailing.object, &letter), MQRC_NONE);
    ck_assert_int_eq(depth_of(&desk.qmgr, "A"), 2);
    mq_back_out(desk.connection);
    ck_assert_int_eq(depth_of(&desk.qmgr, "A"), 0);
    mailing = mailing_to("NOTHING", "FULL", "MODEL");
    ASSERT_REASON(try_put1(desk.connection, &mailing.object, &letter), MQRC_MULTIPLE_REASONS);
    ck_assert_int_eq(letter.completion, MQCC_FAILED);
    ck_assert_str_eq(outcomes(&mailing), "2085,2053,2057");
    mailing = mailing_to("X", "Y", "Z");
    ASSERT_REASON(try_put1(desk.connection, &mailing.object, &letter), MQRC_UNKNOWN_OBJECT_NAME);
    desk_stop(&desk);
}

TEST(a_list_is_only_for_output_and_its_records_must_be_found)
{
    struct desk desk = desk_start(script);
    struct mailing mailing = mailing_to("A", "B", "REMOTE");
    struct queue_handle list;
    MQLONG completion, reason;
    ASSERT_REASON(try_open(desk.connection, &mailing.object, MQOO_OUTPUT | MQOO_BROWSE, &list),
                  MQRC_OPTIONS_ERROR);
    mailing.object.ObjectRecPtr = mailing.names;
    ASSERT_REASON(try_open(desk.connection, &mailing.object, MQOO_OUTPUT, &list),
                  MQRC_OBJECT_RECORDS_ERROR);
    mailing.object.ObjectRecOffset = 0;
    ASSERT_REASON(try_open(desk.connection, &mailing.object, MQOO_OUTPUT, &list), MQRC_NONE);
    MQINQ(list.connection, list.object, 0, NULL, 0, NULL, 0, NULL, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NOT_OPEN_FOR_INQUIRE);
    ck_assert_str_eq(get_text(list, 0), "(2037)");

    struct letter letter = letter_of("");
    letter.pmo.RecsPresent = 1;
    letter.pmo.PutMsgRecFields = 0x100;
    ASSERT_REASON(try_put(list, &letter), MQRC_PMO_RECORD_FLAGS_ERROR);
    letter.pmo.PutMsgRecFields = MQPMRF_MSG_ID;
    ASSERT_REASON(try_put(list, &letter), MQRC_PUT_MSG_RECORDS_ERROR);
    letter.pmo.PutMsgRecFields = MQPMRF_NONE;
    letter.pmo.ResponseRecPtr = mailing.responses;
    letter.pmo.ResponseRecOffset = 8;
    ASSERT_REASON(try_put(list, &letter), MQRC_RESPONSE_RECORDS_ERROR);
    desk_stop(&desk);
}
