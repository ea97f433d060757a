/* Connecting, the open options, and sharing. */
#include "base/text.h"
#include "tests/support/scenes/desk.h"

#include <pthread.h>
#include <signal.h>

static const char script[] = "DEFINE QLOCAL(A)\n"
                             "DEFINE QALIAS(TO.A) TARGET(A)\n"
                             "DEFINE QLOCAL(EXCL) DEFSOPT(EXCL)\n"
                             "DEFINE QLOCAL(ALONE) NOSHARE\n"
                             "DEFINE QLOCAL(SHUT) PUT(DISABLED) GET(DISABLED)\n";

TEST(mqconn_tells_unknown_from_repeated_broken_and_stopped)
{
    struct daemon qmgr = daemon_start("QM", script);
    MQHCONN first, second;
    MQLONG completion, reason;
    MQCONN((MQCHAR48){"OTHER"}, &first, &completion, &reason);
    ASSERT_REASON(reason, MQRC_Q_MGR_NAME_ERROR);
    MQCONN((MQCHAR48){"QM"}, &first, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NONE);
    MQCONN((MQCHAR48){"QM"}, &second, &completion, &reason);
    ASSERT_REASON(reason, MQRC_ALREADY_CONNECTED);
    ck_assert_int_eq(completion, MQCC_WARNING);
    ck_assert_int_eq(second, first);
    daemon_stop(&qmgr);
    ASSERT_REASON(reason_of_open(first, object_named("A"), MQOO_OUTPUT), MQRC_CONNECTION_BROKEN);
    MQDISC(&first, &completion, &reason);
    MQCONN((MQCHAR48){"QM"}, &first, &completion, &reason);
    ASSERT_REASON(reason, MQRC_Q_MGR_NOT_AVAILABLE);
}

TEST(open_options_must_make_sense_together)
{
    static const MQLONG refused[] = {
        0,
        MQOO_FAIL_IF_QUIESCING,
        MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE,
        MQOO_INPUT_SHARED | MQOO_INPUT_AS_Q_DEF,
        MQOO_BROWSE | MQOO_SAVE_ALL_CONTEXT,
        MQOO_INPUT_SHARED | MQOO_PASS_IDENTITY_CONTEXT,
        MQOO_INPUT_SHARED | MQOO_PASS_ALL_CONTEXT,
        MQOO_INPUT_SHARED | MQOO_SET_IDENTITY_CONTEXT,
        MQOO_INPUT_SHARED | MQOO_SET_ALL_CONTEXT,
        MQOO_INPUT_SHARED | MQOO_CO_OP,
        MQOO_INPUT_SHARED | MQOO_READ_AHEAD | MQOO_NO_READ_AHEAD,
        MQOO_OUTPUT | MQOO_BIND_ON_OPEN | MQOO_BIND_NOT_FIXED,
    };
    static const MQLONG accepted[] = {
        MQOO_BIND_ON_OPEN,  MQOO_BIND_NOT_FIXED,    MQOO_BIND_ON_GROUP,
        MQOO_NO_MULTICAST,  MQOO_RESOLVE_NAMES,     MQOO_ALTERNATE_USER_AUTHORITY,
        MQOO_NO_READ_AHEAD, MQOO_FAIL_IF_QUIESCING, MQOO_BROWSE | MQOO_CO_OP,
    };
    struct desk desk = desk_start(script);
    for (size_t i = 0; i < QM_COUNT(refused); i++)
        ASSERT_REASON(reason_of_open(desk.connection, object_named("A"), refused[i]),
                      MQRC_OPTIONS_ERROR);
    for (size_t i = 0; i < QM_COUNT(accepted); i++)
        ASSERT_REASON(reason_of_open(desk.connection, object_named("A"), MQOO_OUTPUT | accepted[i]),
                      MQRC_NONE);
    desk_stop(&desk);
}

TEST(only_input_handles_clash_and_only_if_one_is_exclusive)
{
    static const struct {
        const char *name;
        MQLONG first, second;
        bool clashes;
    } rows[] = {
        {"A", MQOO_INPUT_SHARED, MQOO_INPUT_SHARED, false},
        {"A", MQOO_INPUT_SHARED, MQOO_INPUT_EXCLUSIVE, true},
        {"A", MQOO_INPUT_EXCLUSIVE, MQOO_INPUT_SHARED, true},
        {"TO.A", MQOO_INPUT_EXCLUSIVE, MQOO_INPUT_EXCLUSIVE, true},
        {"A", MQOO_INPUT_AS_Q_DEF, MQOO_INPUT_AS_Q_DEF, false},
        {"A", MQOO_INPUT_EXCLUSIVE, MQOO_BROWSE | MQOO_OUTPUT, false},
        {"A", MQOO_BROWSE | MQOO_OUTPUT, MQOO_INPUT_EXCLUSIVE, false},
        {"EXCL", MQOO_INPUT_AS_Q_DEF, MQOO_INPUT_SHARED, true},
        {"EXCL", MQOO_INPUT_SHARED, MQOO_INPUT_SHARED, false},
        {"ALONE", MQOO_INPUT_SHARED, MQOO_INPUT_SHARED, true},
        {"ALONE", MQOO_BROWSE, MQOO_BROWSE, false},
    };
    struct desk desk = desk_start(script);
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct queue_handle first = mq_open(desk.connection, rows[i].name, rows[i].first);
        ASSERT_REASON(reason_of_open(desk.connection, object_named(rows[i].name), rows[i].second),
                      rows[i].clashes ? MQRC_OBJECT_IN_USE : MQRC_NONE);
        ASSERT_REASON(try_close(first, MQCO_NONE), MQRC_NONE);
    }
    desk_stop(&desk);
}

TEST(open_counts_leave_out_browsers)
{
    struct desk desk = desk_start(script);
    struct queue_handle watcher = mq_open(desk.connection, "A", MQOO_INQUIRE | MQOO_BROWSE);
    struct queue_handle both = mq_open(desk.connection, "TO.A", MQOO_INPUT_SHARED | MQOO_OUTPUT);
    mq_open(desk.connection, "A", MQOO_OUTPUT);
    ck_assert_int_eq(inquire_number(watcher, MQIA_OPEN_INPUT_COUNT), 1);
    ck_assert_int_eq(inquire_number(watcher, MQIA_OPEN_OUTPUT_COUNT), 2);
    ASSERT_REASON(try_close(both, MQCO_NONE), MQRC_NONE);
    ck_assert_int_eq(inquire_number(watcher, MQIA_OPEN_INPUT_COUNT), 0);
    ck_assert_int_eq(inquire_number(watcher, MQIA_OPEN_OUTPUT_COUNT), 1);
    desk_stop(&desk);
}

TEST(each_call_needs_its_open_option)
{
    struct desk desk = desk_start(script);
    struct queue_handle input = mq_open(desk.connection, "A", MQOO_INPUT_SHARED);
    MQLONG completion, reason;
    ck_assert_str_eq(get_text(mq_open(desk.connection, "A", MQOO_BROWSE), 0), "(2037)");
    ck_assert_str_eq(get_text(input, MQGMO_BROWSE_FIRST), "(2036)");
    ASSERT_REASON(try_put_text(input, ""), MQRC_NOT_OPEN_FOR_OUTPUT);
    MQINQ(input.connection, input.object, 0, NULL, 0, NULL, 0, NULL, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NOT_OPEN_FOR_INQUIRE);
    MQSET(input.connection, input.object, 0, NULL, 0, NULL, 0, NULL, &completion, &reason);
    ASSERT_REASON(reason, MQRC_NOT_OPEN_FOR_SET);
    desk_stop(&desk);
}

TEST(an_inhibited_queue_opens_and_fails_the_later_call)
{
    struct desk desk = desk_start(script);
    struct queue_handle queue = mq_open(desk.connection, "SHUT", MQOO_INPUT_SHARED | MQOO_OUTPUT);
    ASSERT_REASON(try_put_text(queue, ""), MQRC_PUT_INHIBITED);
    ck_assert_str_eq(get_text(queue, 0), "(2016)");
    desk_stop(&desk);
}

TEST(maxhands_limits_each_connection)
{
    struct desk desk = desk_start(script);
    struct queue_handle last;
    for (int i = 0; i < 256; i++)
        last = mq_open(desk.connection, "A", MQOO_OUTPUT);
    ASSERT_REASON(reason_of_open(desk.connection, object_named("A"), MQOO_OUTPUT),
                  MQRC_HANDLE_NOT_AVAILABLE);
    mq_disconnect(mq_open(mq_connect(&desk.qmgr), "A", MQOO_OUTPUT).connection);
    ASSERT_REASON(try_close(last, MQCO_NONE), MQRC_NONE);
    mq_open(desk.connection, "A", MQOO_OUTPUT);
    desk_stop(&desk);
}

static void *wait_until_quiescing(void *queue)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING;
    letter.gmo.WaitInterval = 20000;
    ASSERT_REASON(try_get(*(struct queue_handle *)queue, &letter), MQRC_Q_MGR_QUIESCING);
    return NULL;
}

TEST(a_controlled_stop_fails_only_the_calls_that_ask)
{
    struct daemon qmgr = daemon_start_with("QM", script, "quiesce = 30");
    struct queue_handle waiting = mq_open(mq_connect(&qmgr), "A", MQOO_INPUT_SHARED);
    struct queue_handle queue = mq_open(mq_connect(&qmgr), "A", MQOO_OUTPUT);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, wait_until_quiescing, &waiting), 0);
    ck_assert_int_eq(depth_of(&qmgr, "A"), 0);
    kill(qmgr.process, SIGTERM);
    pthread_join(thread, NULL);

    MQOD object = object_named("A");
    struct letter letter = letter_of("refused");
    letter.pmo.Options = MQPMO_FAIL_IF_QUIESCING;
    ASSERT_REASON(try_put(queue, &letter), MQRC_Q_MGR_QUIESCING);
    ASSERT_REASON(try_put1(queue.connection, &object, &letter), MQRC_Q_MGR_QUIESCING);
    ASSERT_REASON(reason_of_open(queue.connection, object, MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING),
                  MQRC_Q_MGR_QUIESCING);
    put_text(mq_open(queue.connection, "A", MQOO_OUTPUT), "last", 0);
    ck_assert_str_eq(get_text(waiting, MQGMO_FAIL_IF_QUIESCING), "(2161)");
    ck_assert_str_eq(drain(waiting), "last");
    mq_disconnect(waiting.connection);
    mq_disconnect(queue.connection);
    ck_assert_int_eq(await_exit(qmgr.process), 0);
}
