/* Requests and replies between AMQP clients and MQI programs. */
#include "base/text.h"
#include "message/name.h"
#include "tests/support/peers/speaker.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/pair.h"

/* As a server that copies the MsgId, or else one that passes the CorrelId on. */
static void answer(const struct daemon *daemon, const MQMD *request, bool copies_message_id)
{
    char name[NAME_BYTES];
    struct letter reply = letter_of("answer");
    TEXT_FROM_FIELD(name, request->ReplyToQ);
    memcpy(reply.md.CorrelId, copies_message_id ? request->MsgId : request->CorrelId,
           MQ_CORREL_ID_LENGTH);
    MQHCONN connection = mq_connect(daemon);
    ASSERT_REASON(try_put(mq_open(connection, name, MQOO_OUTPUT), &reply), MQRC_NONE);
    mq_disconnect(connection);
}

TEST(an_amqp_client_gets_its_own_correlation_id_back_even_after_a_crash)
{
    struct hutch hutch = hutch_start("DEFINE QLOCAL(SERVICE)", "");
    struct speaker speaker = speaker_connect(&hutch);
    const char *id = format("%0255d", 1), *replies = format("replies %080d", 2);
    struct heading heading = heading_to("", "SERVICE");
    heading_set(&heading, BASIC_CORRELATION_ID, T(id));
    heading_set(&heading, BASIC_REPLY_TO, T(replies));
    heading_set(&heading, BASIC_CONTENT_TYPE, T("application/json"));
    declare_queue(&speaker, replies, "");
    publish_with(&speaker, &heading, T("{}"), false);
    ck_assert_int_eq(count_messages(&speaker, "SERVICE"), 1);
    speaker_close(&speaker);

    MQHCONN connection = mq_connect(&hutch.daemon);
    struct letter request = letter_of("");
    ASSERT_REASON(try_get(mq_open(connection, "SERVICE", MQOO_INPUT_SHARED), &request), MQRC_NONE);
    ck_assert_str_eq(request.body, "{}");
    ck_assert_mem_eq(request.md.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    ck_assert_int_eq(request.md.MsgType, MQMT_REQUEST);
    mq_disconnect(connection);
    daemon_kill(&hutch.daemon);
    daemon_resume(&hutch.daemon);

    speaker = speaker_connect(&hutch);
    for (int copies_message_id = 0; copies_message_id < 2; copies_message_id++) {
        answer(&hutch.daemon, &request.md, copies_message_id);
        ck_assert_str_eq(text_of(get_one(&speaker, replies).heading.values[BASIC_CORRELATION_ID]),
                         id);
    }
    speaker_close(&speaker);
    daemon_stop(&hutch.daemon);
}

TEST(an_mqi_client_finds_the_answer_of_an_amqp_server)
{
    struct hutch hutch = hutch_start("DEFINE QLOCAL(SERVICE)\nDEFINE QLOCAL(REPLIES)\n"
                                     "DEFINE TOPIC(NEWS) TOPICSTR('news')\n"
                                     "DEFINE QALIAS(TO.NEWS) TARGTYPE(TOPIC) TARGET(NEWS)",
                                     "");
    struct speaker speaker = speaker_connect(&hutch);
    MQHCONN connection = mq_connect(&hutch.daemon);
    struct letter request = letter_of("\xc8\x89"), reply = letter_of("");
    TEXT_TO_FIELD(request.md.Format, MQFMT_STRING);
    TEXT_TO_FIELD(request.md.ReplyToQ, "REPLIES");
    request.md.CodedCharSetId = 37;
    ASSERT_REASON(try_put(mq_open(connection, "SERVICE", MQOO_OUTPUT), &request), MQRC_NONE);
    struct heard heard = get_one(&speaker, "SERVICE");
    ck_assert_str_eq(text_of(heard.body), "Hi");
    struct heading heading = heading_to("", text_of(heard.heading.values[BASIC_REPLY_TO]));
    publish_with(&speaker, &heading, T("another's"), false);
    heading_set(&heading, BASIC_CORRELATION_ID, heard.heading.values[BASIC_CORRELATION_ID]);
    publish_with(&speaker, &heading, T("answer"), false);
    ck_assert_int_eq(count_messages(&speaker, "REPLIES"), 2);
    memcpy(reply.md.CorrelId, request.md.MsgId, MQ_CORREL_ID_LENGTH);
    ASSERT_REASON(try_get(mq_open(connection, "REPLIES", MQOO_INPUT_SHARED), &reply), MQRC_NONE);
    ck_assert_str_eq(reply.body, "answer");
    publish(&speaker, "", "TO.NEWS", "m");
    expect_refusal(&speaker, 406, "TO.NEWS");
    mq_disconnect(connection);
    speaker_close(&speaker);
    daemon_stop(&hutch.daemon);
}

TEST(a_publish_fires_a_trigger_here_and_across_a_channel)
{
    static const char triggering[] =
        "DEFINE QLOCAL(STARTS)\nDEFINE PROCESS(WORKER) APPLICID('worker')\n"
        "DEFINE QLOCAL(%s) REPLACE TRIGGER TRIGTYPE(FIRST) INITQ(STARTS) PROCESS(WORKER)";
    struct pair pair;
    struct hutch hutch = hutch_start_pair(&pair);
    struct speaker speaker = speaker_connect(&hutch);
    const struct {
        const struct daemon *daemon;
        const char *queue;
    } ends[] = {{&pair.shop, "LOCAL"}, {&pair.depot, "ORDERS"}};
    for (size_t i = 0; i < QM_COUNT(ends); i++) {
        mqsc(ends[i].daemon, triggering, ends[i].queue);
        MQHCONN connection = mq_connect(ends[i].daemon);
        struct queue_handle starts = mq_open(connection, "STARTS", MQOO_INPUT_SHARED);
        bind_queue(&speaker, "amq.direct", ends[i].queue, ends[i].queue);
        publish(&speaker, "amq.direct", ends[i].queue, "work");
        struct letter start = letter_of("");
        start.gmo.Options = MQGMO_WAIT;
        start.gmo.WaitInterval = 30000;
        ASSERT_REASON(try_get(starts, &start), MQRC_NONE);
        ASSERT_CONTAINS(start.body + offsetof(MQTM, QName), ends[i].queue);
        ck_assert_str_eq(drain(mq_open(connection, ends[i].queue, MQOO_INPUT_SHARED)), "work");
        mq_disconnect(connection);
    }
    speaker_close(&speaker);
    pair_stop(&pair);
}

TEST(the_correlation_id_comes_back_from_another_queue_manager)
{
    struct pair pair;
    struct hutch hutch = hutch_start_pair(&pair);
    struct speaker speaker = speaker_connect(&hutch);
    struct heading heading = heading_to("", "ORDERS");
    const char *id = "6f1c2a4e-93b7-4d58-a0c1-5e7d9b3f8a26";
    heading_set(&heading, BASIC_CORRELATION_ID, T(id));
    heading_set(&heading, BASIC_REPLY_TO,
                CALL(&speaker, QUEUE_DECLARE, .exclusive = true).method.queue);
    CALL(&speaker, BASIC_CONSUME, .no_ack = true);
    publish_with(&speaker, &heading, T("order"), false);

    MQHCONN connection = mq_connect(&pair.depot);
    struct letter request = letter_of("");
    request.gmo.Options = MQGMO_WAIT;
    request.gmo.WaitInterval = 30000;
    ASSERT_REASON(try_get(mq_open(connection, "ORDERS", MQOO_INPUT_SHARED), &request), MQRC_NONE);
    put_reply(connection, &request, "answer");
    mq_disconnect(connection);
    ck_assert_str_eq(text_of(EXPECT(&speaker, BASIC_DELIVER).heading.values[BASIC_CORRELATION_ID]),
                     id);
    speaker_close(&speaker);
    pair_stop(&pair);
}
