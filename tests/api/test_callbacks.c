/* MQCB and MQCTL. Callbacks keep a diary, which the tests wait on. */
#include "tests/support/scenes/venue.h"

#include <pthread.h>
#include <stdatomic.h>

#define CONTROL_CALLS \
    (MQCBDO_REGISTER_CALL | MQCBDO_START_CALL | MQCBDO_STOP_CALL | MQCBDO_DEREGISTER_CALL)
#define ASSERT_CONTROL(queue, operation) \
    ASSERT_REASON(try_control((queue).connection, operation), MQRC_NONE)
#define AWAIT_DIARY(text) AWAIT(strcmp(diary, text) == 0)

static struct venue venue;
static const char *_Atomic diary = "";
static _Atomic pthread_t delivering_thread;
static atomic_int thread_changes;

static void note(const char *entry)
{
    diary = format("%s%s%s", diary, diary[0] == '\0' ? "" : ",", entry);
}

static void obey(MQHCONN connection, const char *order, MQHOBJ object)
{
    MQLONG reason = MQRC_NONE;
    if (strcmp(order, "stop") == 0)
        reason = try_control(connection, MQOP_STOP);
    else if (strcmp(order, "suspend") == 0)
        reason = try_control(connection, MQOP_SUSPEND);
    else if (strcmp(order, "start") == 0)
        reason = try_control(connection, MQOP_START_WAIT);
    else if (strcmp(order, "close") == 0)
        reason = REASON_OF(MQCLOSE, connection, &object, MQCO_NONE);
    else if (strcmp(order, "disconnect") == 0)
        reason = REASON_OF(MQDISC, &connection);
    note(reason == MQRC_NONE ? order : format("%s(%d)", order, reason));
}

/* A message that names an action has it done from inside the callback. */
static void record(MQHCONN connection, void *md, void *gmo, void *body, MQCBC *context)
{
    static const char *const calls[] = {[MQCBCT_START_CALL] = "START",
                                        [MQCBCT_STOP_CALL] = "STOP",
                                        [MQCBCT_REGISTER_CALL] = "REGISTER",
                                        [MQCBCT_DEREGISTER_CALL] = "DEREGISTER"};
    if (context->CallType == MQCBCT_EVENT_CALL) {
        note(format("%s%d", context->Hobj == MQHO_NONE ? "handler:" : "", context->Reason));
    } else if (md == NULL) {
        note(calls[context->CallType]);
    } else {
        thread_changes += atomic_exchange(&delivering_thread, pthread_self()) != pthread_self();
        obey(connection, format("%.*s", ((MQGMO *)gmo)->ReturnedLength, (char *)body),
             context->Hobj);
    }
}

static void follow(struct queue_handle queue, MQLONG options)
{
    consume(queue, callback_of(record, options), 0, MQWI_UNLIMITED);
}

static void send_to(const char *queue, const char *words)
{
    output_of("ferry put -m HUB %s %s", queue, words);
}

static MQLONG try_change(struct queue_handle queue, MQLONG operation)
{
    return REASON_OF(MQCB, queue.connection, operation, NULL, queue.object, NULL, NULL);
}

TEST_BOTH(consumers_take_turns_on_one_thread)
{
    struct queue_handle queue = venue_open(&venue, _i, 0);
    send_to("A", "a1 a2");
    send_to("B", "b1 b2");
    follow(queue, 0);
    follow(mq_open(queue.connection, "B", MQOO_INPUT_SHARED), 0);
    ASSERT_CONTROL(queue, MQOP_START);
    AWAIT_DIARY("a1,b1,a2,b2");
    send_to("B", "b3");
    AWAIT_DIARY("a1,b1,a2,b2,b3");
    ck_assert(thread_changes == 1 && delivering_thread != pthread_self());
    ck_assert_str_eq(get_text(queue, 0), "(2500)");
    ASSERT_REASON(try_control(queue.connection, MQOP_START), MQRC_HCONN_ASYNC_ACTIVE);
    venue_stop(&venue, queue.connection);
}

TEST_BOTH(suspend_resume_and_stop_with_their_control_calls)
{
    struct queue_handle queue = venue_open(&venue, _i, 0);
    ASSERT_REASON(try_control(queue.connection, MQOP_START), MQRC_NO_CALLBACKS_ACTIVE);
    follow(queue, CONTROL_CALLS);
    ASSERT_REASON(try_control(queue.connection, MQOP_SUSPEND), MQRC_OPERATION_NOT_ALLOWED);
    ASSERT_CONTROL(queue, MQOP_START);
    AWAIT_DIARY("REGISTER,START");
    ASSERT_CONTROL(queue, MQOP_SUSPEND);
    put_text(queue, "mine", 0);
    put_text(queue, "theirs", 0);
    ck_assert_str_eq(get_text(queue, 0), "mine");
    ASSERT_CONTROL(queue, MQOP_RESUME);
    AWAIT_DIARY("REGISTER,START,theirs");
    ASSERT_CONTROL(queue, MQOP_STOP);
    ck_assert_str_eq(diary, "REGISTER,START,theirs,STOP");
    ASSERT_REASON(try_change(queue, MQOP_DEREGISTER), MQRC_NONE);
    ck_assert_str_eq(diary, "REGISTER,START,theirs,STOP,DEREGISTER");
    ASSERT_REASON(try_change(queue, MQOP_DEREGISTER), MQRC_CALLBACK_NOT_REGISTERED);
    venue_stop(&venue, queue.connection);
}

TEST(a_suspended_consumer_is_passed_over)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, 0);
    send_to("A", "a stop");
    send_to("B", "b stop");
    follow(queue, 0);
    follow(mq_open(queue.connection, "B", MQOO_INPUT_SHARED), 0);
    ASSERT_REASON(try_change(queue, MQOP_SUSPEND), MQRC_NONE);
    ASSERT_CONTROL(queue, MQOP_START_WAIT);
    ASSERT_REASON(try_change(queue, MQOP_RESUME), MQRC_NONE);
    ASSERT_CONTROL(queue, MQOP_START_WAIT);
    ck_assert_str_eq(diary, "b,stop,a,stop");
    ck_assert(thread_changes == 1 && delivering_thread == pthread_self());
    venue_stop(&venue, queue.connection);
}

TEST_BOTH(a_callback_ends_start_wait_and_leaves_the_rest_on_the_queue)
{
    struct queue_handle queue = venue_open(&venue, _i, MQOO_READ_AHEAD);
    send_to("A", "disconnect start stop suspend close left");
    consume(queue, callback_of(record, 0), MQGMO_SYNCPOINT, MQWI_UNLIMITED);
    ASSERT_CONTROL(queue, MQOP_START_WAIT);
    ck_assert_str_eq(diary, "disconnect(2219),start(2012),stop");
    ck_assert_str_eq(output_of("ferry get -m HUB A --count 1"), "suspend\n");
    ASSERT_REASON(try_control(queue.connection, MQOP_START_WAIT), MQRC_NO_CALLBACKS_ACTIVE);
    ck_assert_str_eq(output_of("ferry get -m HUB A"), "left\n");

    queue = mq_open(queue.connection, "B", MQOO_INPUT_SHARED);
    send_to("B", "suspend left");
    follow(queue, 0);
    ASSERT_REASON(try_control(queue.connection, MQOP_START_WAIT), MQRC_CONNECTION_SUSPENDED);
    ck_assert_str_eq(drain(queue), "left");
    venue_stop(&venue, queue.connection);
}

TEST_BOTH(an_empty_queue_is_an_event_and_then_a_message_comes)
{
    struct queue_handle queue = venue_open(&venue, _i, 0);
    consume(queue, callback_of(record, 0), 0, 10);
    ASSERT_CONTROL(queue, MQOP_START);
    AWAIT(strstr(diary, "2033,2033") != NULL);
    send_to("A", "late");
    AWAIT(strstr(diary, "2033,late,2033") != NULL);
    venue_stop(&venue, queue.connection);
}

TEST(an_inhibited_queue_is_an_event_and_delivery_goes_on_afterwards)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, 0);
    follow(queue, 0);
    ASSERT_CONTROL(queue, MQOP_START);
    mqsc(&venue.daemon, "ALTER QLOCAL(A) GET(DISABLED)");
    AWAIT_DIARY("2016");
    send_to("A", "held");
    mqsc(&venue.daemon, "ALTER QLOCAL(A) GET(ENABLED)");
    AWAIT(strstr(diary, "held") != NULL);
    venue_stop(&venue, queue.connection);
}

TEST_BOTH(the_event_handler_hears_of_a_broken_connection)
{
    struct queue_handle queue = venue_open(&venue, _i, 0);
    MQCBD handler = callback_of(record, 0);
    handler.CallbackType = MQCBT_EVENT_HANDLER;
    ASSERT_REASON(REASON_OF(MQCB, queue.connection, MQOP_REGISTER, &handler, MQHO_NONE, NULL, NULL),
                  MQRC_NONE);
    follow(queue, MQCBDO_STOP_CALL);
    ASSERT_CONTROL(queue, MQOP_START);
    daemon_kill(&venue.daemon);
    AWAIT_DIARY("2009,handler:2009,STOP");
    ASSERT_REASON(REASON_OF(MQDISC, &queue.connection), MQRC_CONNECTION_BROKEN);
}

enum { FORWARDED = 500, MEDDLINGS = 100 };
static atomic_int forwarded;

static void forward(MQHCONN connection, void *md, void *gmo, void *body, MQCBC *context)
{
    (void)gmo;
    MQPMO options = {MQPMO_DEFAULT};
    options.Options = MQPMO_SYNCPOINT;
    MQOD object = object_named("B");
    ASSERT_REASON(REASON_OF(MQPUT1, connection, &object, md, &options, context->DataLength, body),
                  MQRC_NONE);
    mq_commit(connection);
    forwarded++;
}

static void *meddle(void *argument)
{
    static const MQLONG operations[] = {MQOP_SUSPEND, MQOP_RESUME, MQOP_STOP, MQOP_START};
    const struct queue_handle *queue = argument;
    for (size_t i = 0; i < MEDDLINGS * QM_COUNT(operations); i++)
        try_control(queue->connection, operations[i % QM_COUNT(operations)]);
    return NULL;
}

TEST_BOTH(threads_that_keep_stopping_and_starting_lose_and_repeat_nothing)
{
    struct queue_handle queue = venue_open(&venue, _i, MQOO_READ_AHEAD);
    for (int i = 0; i < FORWARDED; i++) {
        struct letter letter = letter_of(format("%d", i));
        ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    }
    consume(queue, callback_of(forward, 0), MQGMO_SYNCPOINT, MQWI_UNLIMITED);
    pthread_t threads[2];
    for (size_t i = 0; i < QM_COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, meddle, &queue), 0);
    for (size_t i = 0; i < QM_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    AWAIT(forwarded >= FORWARDED);
    ASSERT_CONTROL(queue, MQOP_STOP);
    struct queue_handle copies = mq_open(queue.connection, "B", MQOO_INPUT_SHARED);
    for (int i = 0; i < FORWARDED; i++)
        ck_assert_str_eq(get_text(copies, 0), format("%d", i));
    ck_assert_str_eq(format("%s%s", drain(copies), drain(queue)), "");
    venue_stop(&venue, queue.connection);
}
