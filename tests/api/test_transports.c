/* The core of the MQI, over the local socket and over TLS alike. */
#include "tests/support/data/parcel.h"
#include "tests/support/scenes/venue.h"

#include <pthread.h>

static struct venue venue;

TEST_BOTH(put_browse_inquire_and_get_by_id)
{
    struct queue_handle queue = venue_open(&venue, _i, MQOO_BROWSE);
    struct letter first = letter_of("first"), second = letter_of("second"), got = letter_of("");
    second.pmo.Options = MQPMO_NEW_CORREL_ID;
    ASSERT_REASON(try_put(queue, &first), MQRC_NONE);
    ASSERT_REASON(try_put(queue, &second), MQRC_NONE);
    ck_assert_str_eq(get_text(queue, MQGMO_BROWSE_FIRST), "first");
    ck_assert_str_eq(get_text(queue, MQGMO_BROWSE_NEXT), "second");
    ck_assert_str_eq(get_text(queue, MQGMO_BROWSE_NEXT), "(2033)");

    MQLONG selectors[] = {MQIA_CURRENT_Q_DEPTH, MQCA_Q_NAME}, depth = 0;
    MQCHAR48 name;
    ASSERT_REASON(REASON_OF(MQINQ, queue.connection, queue.object, 2, selectors, 1, &depth,
                            sizeof name, name),
                  MQRC_NONE);
    ck_assert_int_eq(depth, 2);
    ck_assert_mem_eq(name, "A  ", 3);

    memcpy(got.md.CorrelId, second.md.CorrelId, sizeof got.md.CorrelId);
    ASSERT_REASON(try_get(queue, &got), MQRC_NONE);
    ck_assert_str_eq(got.body, "second");
    ck_assert_mem_eq(got.md.MsgId, second.md.MsgId, sizeof got.md.MsgId);
    ASSERT_REASON(try_get(queue, &got), MQRC_NO_MSG_AVAILABLE);
    ck_assert_str_eq(drain(queue), "first");
    venue_stop(&venue, queue.connection);
}

TEST_BOTH(truncation_and_syncpoint)
{
    struct queue_handle queue = venue_open(&venue, _i, 0);
    put_text(queue, "dropped", MQPMO_SYNCPOINT);
    mq_back_out(queue.connection);
    struct parcel parcel = {.number = 1, .length = 5000};
    parcel_put(queue, parcel, MQPMO_SYNCPOINT);
    ck_assert_str_eq(get_text(queue, MQGMO_NO_SYNCPOINT), "(2033)");
    mq_commit(queue.connection);
    ck_assert_str_eq(get_text(queue, 0), "(2080)");
    ck_assert_str_eq(get_text(queue, MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_SYNCPOINT), "(2079)");
    mq_back_out(queue.connection);
    parcel.backout_count = 1;
    parcel_expect(queue, parcel, MQGMO_SYNCPOINT);
    mq_disconnect(queue.connection);
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 0);
    daemon_stop(&venue.daemon);
}

static void *answer_one(void *transport)
{
    MQHCONN connection = venue_connect(&venue, *(int *)transport);
    struct letter request = letter_of(""), reply = letter_of("answer");
    request.gmo.Options = MQGMO_WAIT;
    request.gmo.WaitInterval = MQWI_UNLIMITED;
    ASSERT_REASON(try_get(mq_open(connection, "A", MQOO_INPUT_SHARED), &request), MQRC_NONE);
    MQOD object = object_named(format("%.48s", request.md.ReplyToQ));
    ASSERT_REASON(
        REASON_OF(MQPUT1, connection, &object, &reply.md, &reply.pmo, reply.length, reply.body),
        MQRC_NONE);
    mq_disconnect(connection);
    return NULL;
}

TEST_BOTH(a_request_waits_for_its_reply_on_a_dynamic_queue)
{
    struct queue_handle requests = venue_open(&venue, _i, 0), replies;
    pthread_t server;
    ck_assert_int_eq(pthread_create(&server, NULL, answer_one, &_i), 0);
    MQOD model = object_named("SYSTEM.DEFAULT.MODEL.QUEUE");
    ASSERT_REASON(try_open(requests.connection, &model, MQOO_INPUT_EXCLUSIVE, &replies), MQRC_NONE);
    struct letter request = letter_of("question");
    memcpy(request.md.ReplyToQ, model.ObjectName, sizeof model.ObjectName);
    ASSERT_REASON(try_put(requests, &request), MQRC_NONE);
    ck_assert_str_eq(get_text(replies, MQGMO_WAIT), "answer");
    pthread_join(server, NULL);
    ASSERT_REASON(try_close(replies, MQCO_NONE), MQRC_NONE);
    ASSERT_REASON(try_open(requests.connection, &model, MQOO_OUTPUT, &replies),
                  MQRC_UNKNOWN_OBJECT_NAME);
    venue_stop(&venue, requests.connection);
}

TEST_BOTH(a_property_travels_with_its_message)
{
    struct queue_handle queue = venue_open(&venue, _i, 0);
    MQHCONN connection = queue.connection;
    struct letter sent = letter_of("body"), got = letter_of("");
    MQCMHO creation = {MQCMHO_DEFAULT};
    MQCHARV name = {"colour", 0, 0, MQVS_NULL_TERMINATED, MQCCSI_APPL};
    MQPD descriptor = {MQPD_DEFAULT};
    ASSERT_REASON(REASON_OF(MQCRTMH, connection, &creation, &sent.pmo.NewMsgHandle), MQRC_NONE);
    ASSERT_REASON(REASON_OF(MQCRTMH, connection, &creation, &got.gmo.MsgHandle), MQRC_NONE);
    ASSERT_REASON(REASON_OF(MQSETMP, connection, sent.pmo.NewMsgHandle, &(MQSMPO){MQSMPO_DEFAULT},
                            &name, &descriptor, MQTYPE_STRING, 4, "teal"),
                  MQRC_NONE);
    ASSERT_REASON(try_put(queue, &sent), MQRC_NONE);
    got.gmo.Options = MQGMO_PROPERTIES_IN_HANDLE;
    ASSERT_REASON(try_get(queue, &got), MQRC_NONE);
    char value[16] = "";
    MQLONG type = MQTYPE_AS_SET, length;
    ASSERT_REASON(REASON_OF(MQINQMP, connection, got.gmo.MsgHandle, &(MQIMPO){MQIMPO_DEFAULT},
                            &name, &descriptor, &type, sizeof value, value, &length),
                  MQRC_NONE);
    ck_assert_str_eq(format("%s %s", got.body, value), "body teal");
    venue_stop(&venue, connection);
}
