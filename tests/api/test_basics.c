/* Each of the basic verbs works, through the public library. */
#include "base/clock.h"
#include "tests/support/mqi.h"

#include <pthread.h>

static struct daemon qmgr;

static struct queue_handle start(void)
{
    qmgr = daemon_start("QM", "DEFINE QLOCAL(A) MAXDEPTH(9)\n");
    return mq_open(mq_connect(&qmgr), "A",
                   MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_BROWSE | MQOO_INQUIRE);
}

static void finish(struct queue_handle queue)
{
    mq_disconnect(queue.connection);
    daemon_stop(&qmgr);
}

TEST(mqconn_mqput1_and_mqdisc_which_commits)
{
    struct queue_handle queue = start();
    MQHCONN connection;
    MQLONG completion, reason;
    MQCONN((MQCHAR48){"NONE"}, &connection, &completion, &reason);
    ASSERT_REASON(reason, MQRC_Q_MGR_NAME_ERROR);
    ck_assert_int_eq(completion, MQCC_FAILED);
    MQCONN((MQCHAR48){"QM"}, &connection, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
    ck_assert_int_eq(completion, MQCC_OK);

    MQOD object = object_named("A");
    struct letter letter = letter_of("once");
    letter.pmo.Options = MQPMO_SYNCPOINT;
    MQPUT1(connection, &object, &letter.md, &letter.pmo, letter.length, letter.body, &completion,
           &reason);
    ASSERT_REASON(reason, MQRC_NONE);
    ck_assert_str_eq(drain(queue), "");
    mq_disconnect(connection);
    ck_assert_str_eq(drain(queue), "once");
    MQCMIT(connection, &completion, &reason);
    ASSERT_REASON(reason, MQRC_HCONN_ERROR);
    finish(queue);
}

TEST(mqopen_and_mqclose)
{
    struct queue_handle queue = start(), other;
    MQOD object = object_named("NONE");
    ASSERT_REASON(try_open(queue.connection, &object, MQOO_OUTPUT, &other),
                  MQRC_UNKNOWN_OBJECT_NAME);
    object = object_named("A");
    ASSERT_REASON(try_open(queue.connection, &object, MQOO_INPUT_EXCLUSIVE, &other),
                  MQRC_OBJECT_IN_USE);
    ASSERT_REASON(try_close(queue, MQCO_NONE), MQRC_NONE);
    ASSERT_REASON(try_close(queue, MQCO_NONE), MQRC_HOBJ_ERROR);
    ASSERT_REASON(try_open(queue.connection, &object, MQOO_INPUT_EXCLUSIVE, &other), MQRC_NONE);
    finish(queue);
}

TEST(browse_and_get_follow_priority_and_then_arrival)
{
    struct queue_handle queue = start();
    put_text(queue, "first", 0);
    put_text(queue, "second", 0);
    struct letter urgent = letter_of("urgent");
    urgent.md.Priority = 9;
    ASSERT_REASON(try_put(queue, &urgent), MQRC_NONE);
    ck_assert_str_eq(get_text(queue, MQGMO_BROWSE_FIRST), "urgent");
    ck_assert_str_eq(get_text(queue, MQGMO_BROWSE_NEXT), "first");
    ck_assert_str_eq(get_text(queue, MQGMO_BROWSE_NEXT), "second");
    ck_assert_str_eq(get_text(queue, MQGMO_BROWSE_NEXT), "(2033)");
    ck_assert_str_eq(drain(queue), "urgent,first,second");
    finish(queue);
}

TEST(get_matches_msgid_and_correlid)
{
    struct queue_handle queue = start();
    put_text(queue, "other", 0);
    struct letter named = letter_of("named"), reply = letter_of("reply");
    reply.md.CorrelId[23] = 7;
    ASSERT_REASON(try_put(queue, &named), MQRC_NONE);
    ASSERT_REASON(try_put(queue, &reply), MQRC_NONE);

    struct letter got = letter_of("");
    got.md.CorrelId[23] = 7;
    ASSERT_REASON(try_get(queue, &got), MQRC_NONE);
    ck_assert_str_eq(got.body, "reply");
    got = letter_of("");
    memcpy(got.md.MsgId, named.md.MsgId, sizeof got.md.MsgId);
    ASSERT_REASON(try_get(queue, &got), MQRC_NONE);
    ck_assert_str_eq(got.body, "named");
    ASSERT_REASON(try_get(queue, &got), MQRC_NO_MSG_AVAILABLE);
    finish(queue);
}

static void *await_message(void *queue)
{
    return (void *)get_text(*(struct queue_handle *)queue, MQGMO_WAIT);
}

TEST(get_waits_for_its_interval_or_a_message)
{
    struct queue_handle queue = start();
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 60;
    int64_t began_ms = clock_steady_ms();
    ASSERT_REASON(try_get(queue, &letter), MQRC_NO_MSG_AVAILABLE);
    ck_assert_int_ge(clock_steady_ms() - began_ms, 50);

    pthread_t thread;
    void *body = NULL;
    ck_assert_int_eq(pthread_create(&thread, NULL, await_message, &queue), 0);
    output_of("ferry put A late");
    pthread_join(thread, &body);
    ck_assert_str_eq(body, "late");
    finish(queue);
}

TEST(a_truncated_message_stays_unless_it_is_accepted)
{
    struct queue_handle queue = start();
    put_text(queue, "0123456789", 0);
    for (int accepts = 0; accepts <= 1; accepts++) {
        struct letter got = letter_of("");
        got.gmo.Options = accepts ? MQGMO_ACCEPT_TRUNCATED_MSG : 0;
        MQLONG reason;
        MQGET(queue.connection, queue.object, &got.md, &got.gmo, 4, got.body, &got.length,
              &got.completion, &reason);
        ASSERT_REASON(reason, accepts ? MQRC_TRUNCATED_MSG_ACCEPTED : MQRC_TRUNCATED_MSG_FAILED);
        ck_assert_int_eq(got.completion, MQCC_WARNING);
        ck_assert_int_eq(got.length, 10);
        ck_assert_str_eq(got.body, "0123");
        ck_assert_int_eq(depth_of(&qmgr, "A"), !accepts);
    }
    finish(queue);
}

TEST(mqcmit_and_mqback)
{
    struct queue_handle queue = start();
    put_text(queue, "undone", MQPMO_SYNCPOINT);
    mq_back_out(queue.connection);
    put_text(queue, "done", MQPMO_SYNCPOINT);
    ck_assert_str_eq(get_text(queue, 0), "(2033)");
    mq_commit(queue.connection);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "done");
    mq_back_out(queue.connection);

    struct letter again = letter_of("");
    again.gmo.Options = MQGMO_SYNCPOINT;
    ASSERT_REASON(try_get(queue, &again), MQRC_NONE);
    ck_assert_int_eq(again.md.BackoutCount, 1);
    mq_commit(queue.connection);
    mq_back_out(queue.connection);
    ck_assert_str_eq(drain(queue), "");
    finish(queue);
}

TEST(mqinq_gives_numbers_and_padded_text)
{
    struct queue_handle queue = start();
    put_text(queue, "one", 0);
    MQLONG selectors[] = {MQIA_MAX_Q_DEPTH, MQCA_Q_NAME, MQIA_CURRENT_Q_DEPTH};
    MQLONG numbers[2], completion, reason;
    char name[MQ_Q_NAME_LENGTH + 1] = "";
    MQINQ(queue.connection, queue.object, 3, selectors, 2, numbers, MQ_Q_NAME_LENGTH, name,
          &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
    ck_assert_int_eq(numbers[0], 9);
    ck_assert_int_eq(numbers[1], 1);
    ck_assert_str_eq(name, format("%-48s", "A"));
    finish(queue);
}

TEST(an_unknown_option_bit_is_refused)
{
    const MQLONG unknown = INT32_MIN;
    struct queue_handle queue = start(), other;
    MQCNO options = {MQCNO_DEFAULT};
    options.Options = unknown;
    MQLONG completion, reason;
    MQCONNX((MQCHAR48){"QM"}, &options, &other.connection, &completion, &reason);
    ASSERT_REASON(reason, MQRC_OPTIONS_ERROR);

    MQOD object = object_named("A");
    struct letter letter = letter_of("never");
    letter.pmo.Options = letter.gmo.Options = unknown;
    ASSERT_REASON(try_open(queue.connection, &object, MQOO_OUTPUT | unknown, &other),
                  MQRC_OPTIONS_ERROR);
    ASSERT_REASON(try_put(queue, &letter), MQRC_OPTIONS_ERROR);
    MQPUT1(queue.connection, &object, &letter.md, &letter.pmo, 1, letter.body, &completion,
           &reason);
    ASSERT_REASON(reason, MQRC_OPTIONS_ERROR);
    ASSERT_REASON(try_get(queue, &letter), MQRC_OPTIONS_ERROR);
    ASSERT_REASON(try_close(queue, unknown), MQRC_OPTIONS_ERROR);
    ck_assert_str_eq(drain(queue), "");
    finish(queue);
}
