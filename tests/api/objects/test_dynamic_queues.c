/* Queues that are made from models, and what happens to their users when they go. */
#include "base/text.h"
#include "tests/support/scenes/desk.h"

#include <pthread.h>

#define BOTH_WAYS (MQOO_INPUT_SHARED | MQOO_OUTPUT)

static const char script[] = "DEFINE QLOCAL(A)\n"
                             "DEFINE QALIAS(TO.D) TARGET(D)\n"
                             "DEFINE QMODEL(TEMPORARY) MAXDEPTH(7)\n"
                             "DEFINE QMODEL(PERMANENT) DEFTYPE(PERMDYN)\n";

static MQOD from_model(const char *model, const char *pattern)
{
    MQOD object = object_named(model);
    TEXT_TO_FIELD(object.DynamicQName, pattern);
    return object;
}

static struct queue_handle make(MQHCONN connection, const char *model, const char *name)
{
    MQOD object = from_model(model, name);
    struct queue_handle queue;
    ASSERT_REASON(try_open(connection, &object, BOTH_WAYS, &queue), MQRC_NONE);
    return queue;
}

static bool exists(const struct desk *desk, const char *name)
{
    return reason_of_open(desk->connection, object_named(name), MQOO_INQUIRE) == MQRC_NONE;
}

TEST(any_open_of_a_model_makes_a_queue_with_a_new_name)
{
    struct desk desk = desk_start(script);
    MQOD first = object_named("TEMPORARY"), second = first, once = first;
    struct queue_handle queue;
    ASSERT_REASON(try_open(desk.connection, &first, MQOO_OUTPUT, &queue), MQRC_NONE);
    ASSERT_REASON(try_open(desk.connection, &second, MQOO_INQUIRE, &queue), MQRC_NONE);
    ck_assert_mem_ne(first.ObjectName, second.ObjectName, MQ_Q_NAME_LENGTH);
    ASSERT_PADDED(first.ObjectName, format("AMQ.%.16s", first.ObjectName + 4));
    ck_assert_uint_eq(strspn(first.ObjectName + 4, "0123456789ABCDEF"), 16);
    ck_assert_int_eq(inquire_number(queue, MQIA_Q_TYPE), MQQT_LOCAL);
    ck_assert_int_eq(inquire_number(queue, MQIA_DEFINITION_TYPE), MQQDT_TEMPORARY_DYNAMIC);
    ck_assert_int_eq(inquire_number(queue, MQIA_MAX_Q_DEPTH), 7);
    struct letter letter = letter_of("");
    ASSERT_REASON(try_put1(desk.connection, &first, &letter), MQRC_NONE);
    ASSERT_REASON(try_put1(desk.connection, &once, &letter), MQRC_Q_TYPE_ERROR);
    desk_stop(&desk);
}

TEST(a_dynamic_name_must_be_well_formed_and_free)
{
    const struct {
        const char *pattern;
        MQLONG reason;
    } rows[] = {
        {"*", MQRC_NONE},
        {format("%032d*", 0), MQRC_NONE},
        {format("%048d", 0), MQRC_NONE},
        {format("%033d*", 0), MQRC_DYNAMIC_Q_NAME_ERROR},
        {"", MQRC_DYNAMIC_Q_NAME_ERROR},
        {"A*B", MQRC_DYNAMIC_Q_NAME_ERROR},
        {"A B*", MQRC_DYNAMIC_Q_NAME_ERROR},
        {"A", MQRC_OBJECT_ALREADY_EXISTS},
        {"TO.D", MQRC_OBJECT_ALREADY_EXISTS},
    };
    struct desk desk = desk_start(script);
    for (size_t i = 0; i < QM_COUNT(rows); i++)
        ASSERT_REASON(
            reason_of_open(desk.connection, from_model("TEMPORARY", rows[i].pattern), MQOO_OUTPUT),
            rows[i].reason);
    desk_stop(&desk);
}

TEST(a_temporary_queue_goes_with_its_maker_and_fails_other_handles)
{
    struct desk desk = desk_start(script);
    for (int disconnects = 0; disconnects < 2; disconnects++) {
        struct queue_handle maker = make(mq_connect(&desk.qmgr), "TEMPORARY", "D");
        struct queue_handle own = mq_open(maker.connection, "D", BOTH_WAYS);
        struct queue_handle other =
            mq_open(desk.connection, "TO.D", BOTH_WAYS | MQOO_BROWSE | MQOO_CO_OP);
        ASSERT_REASON(try_put_text(own, "locked"), MQRC_NONE);
        ck_assert_str_eq(get_text(other, MQGMO_BROWSE_FIRST | MQGMO_LOCK), "locked");
        if (!disconnects) {
            ASSERT_REASON(try_close(maker, MQCO_NONE), MQRC_NONE);
            ASSERT_REASON(try_put_text(own, ""), MQRC_Q_DELETED);
        }
        mq_disconnect(maker.connection);
        AWAIT(!exists(&desk, "D"));
        ASSERT_REASON(try_put_text(other, ""), MQRC_Q_DELETED);
        ck_assert_str_eq(get_text(other, MQGMO_BROWSE_NEXT), "(2052)");
        ck_assert_str_eq(get_text(other, MQGMO_UNLOCK), "(2052)");
        ASSERT_REASON(try_close(other, MQCO_NONE), MQRC_NONE);
    }
    desk_stop(&desk);
}

TEST(uncommitted_work_on_other_queues_outlives_a_temporary_one)
{
    struct desk desk = desk_start(script);
    struct queue_handle lasting = mq_open(desk.connection, "A", BOTH_WAYS);
    for (int commits = 0; commits < 2; commits++) {
        struct queue_handle maker = make(mq_connect(&desk.qmgr), "TEMPORARY", "D");
        struct queue_handle other = mq_open(desk.connection, "D", BOTH_WAYS);
        struct letter letter = letter_of("put");
        letter.pmo.Options = MQPMO_SYNCPOINT;
        ASSERT_REASON(try_put_text(maker, "got"), MQRC_NONE);
        ck_assert_str_eq(get_text(other, MQGMO_SYNCPOINT), "got");
        put_text(lasting, "kept", MQPMO_SYNCPOINT);
        ASSERT_REASON(try_put(other, &letter), MQRC_NONE);
        ASSERT_REASON(try_put(maker, &letter), MQRC_NONE);
        ASSERT_REASON(try_close(maker, MQCO_DELETE), MQRC_NONE);
        mq_disconnect(maker.connection);
        (commits ? mq_commit : mq_back_out)(desk.connection);
        ck_assert_int_eq(depth_of(&desk.qmgr, "A"), commits);
    }
    desk_restart(&desk, daemon_kill);
    ck_assert_str_eq(drain(mq_open(desk.connection, "A", BOTH_WAYS)), "kept");
    desk_stop(&desk);
}

struct waiter {
    struct queue_handle queue;
    MQLONG reason;
};

static void *wait_for_message(void *argument)
{
    struct waiter *waiter = argument;
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 30000;
    waiter->reason = try_get(waiter->queue, &letter);
    return NULL;
}

static const char *const models[] = {"TEMPORARY", "PERMANENT"};

TEST_EACH(a_waiting_get_ends_when_its_queue_is_deleted, models)
{
    struct desk desk = desk_start(script);
    struct queue_handle maker = make(desk.connection, models[_i], "D");
    struct waiter waiter = {.queue = mq_open(mq_connect(&desk.qmgr), "D", BOTH_WAYS)};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, wait_for_message, &waiter), 0);
    ck_assert_str_eq(shown(&desk.qmgr, "QLOCAL(D)", "IPPROCS"), "2");
    ASSERT_REASON(try_close(maker, MQCO_DELETE), MQRC_NONE);
    pthread_join(thread, NULL);
    ASSERT_REASON(waiter.reason, MQRC_Q_DELETED);
    mq_disconnect(waiter.queue.connection);
    desk_stop(&desk);
}

TEST(a_restart_keeps_only_permanent_queues_which_alone_take_persistent_messages)
{
    struct desk desk = desk_start(script);
    struct letter letter = letter_of("");
    letter.md.Persistence = MQPER_PERSISTENT;
    ASSERT_REASON(try_put(make(desk.connection, "TEMPORARY", "T"), &letter),
                  MQRC_PERSISTENT_NOT_ALLOWED);
    put_text(make(desk.connection, "PERMANENT", "P"), "kept", 0);
    desk_restart(&desk, daemon_kill);
    ck_assert(!exists(&desk, "T"));
    struct queue_handle permanent = mq_open(desk.connection, "P", BOTH_WAYS | MQOO_INQUIRE);
    ck_assert_int_eq(inquire_number(permanent, MQIA_DEFINITION_TYPE), MQQDT_PERMANENT_DYNAMIC);
    ck_assert_str_eq(drain(permanent), "kept");
    desk_stop(&desk);
}

TEST(a_permanent_queue_is_deleted_only_when_nothing_would_be_lost_unasked)
{
    struct desk desk = desk_start(script);
    ASSERT_REASON(try_close(make(desk.connection, "PERMANENT", "D"), MQCO_NONE), MQRC_NONE);
    struct queue_handle queue = mq_open(desk.connection, "D", BOTH_WAYS);
    struct queue_handle other = mq_open(desk.connection, "D", BOTH_WAYS);
    put_text(queue, "one", MQPMO_SYNCPOINT);
    ASSERT_REASON(try_close(queue, MQCO_DELETE_PURGE), MQRC_Q_NOT_EMPTY);
    mq_commit(desk.connection);
    ASSERT_REASON(try_close(queue, MQCO_DELETE), MQRC_Q_NOT_EMPTY);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "one");
    ASSERT_REASON(try_close(queue, MQCO_DELETE), MQRC_Q_NOT_EMPTY);
    mq_back_out(desk.connection);
    ASSERT_REASON(try_close(queue, MQCO_DELETE_PURGE), MQRC_NONE);
    ASSERT_REASON(try_put_text(other, ""), MQRC_Q_DELETED);

    make(desk.connection, "PERMANENT", "D");
    ASSERT_REASON(try_close(other, MQCO_DELETE), MQRC_NONE);
    ASSERT_REASON(try_close(make(desk.connection, "PERMANENT", "E"), MQCO_DELETE), MQRC_NONE);
    desk_restart(&desk, daemon_kill);
    ck_assert(!exists(&desk, "E"));
    ck_assert_str_eq(drain(mq_open(desk.connection, "D", BOTH_WAYS)), "");
    desk_stop(&desk);
}

TEST(closing_deletes_no_predefined_queue_and_nobody_elses_temporary_one)
{
    static const char *const names[] = {"A", "D", "TO.D"};
    struct desk desk = desk_start(script);
    make(desk.connection, "TEMPORARY", "D");
    for (size_t i = 0; i < QM_COUNT(names); i++) {
        struct queue_handle queue = mq_open(desk.connection, names[i], MQOO_OUTPUT);
        ASSERT_REASON(try_close(queue, MQCO_DELETE), MQRC_OPTION_NOT_VALID_FOR_TYPE);
        ASSERT_REASON(try_close(queue, MQCO_DELETE_PURGE), MQRC_OPTION_NOT_VALID_FOR_TYPE);
        ASSERT_REASON(try_close(queue, MQCO_REMOVE_SUB), MQRC_OPTION_NOT_VALID_FOR_TYPE);
        ASSERT_REASON(try_close(queue, MQCO_DELETE | MQCO_DELETE_PURGE), MQRC_OPTIONS_ERROR);
        ASSERT_REASON(try_close(queue, MQCO_QUIESCE), MQRC_NONE);
        ck_assert(exists(&desk, names[i]));
    }
    desk_stop(&desk);
}
