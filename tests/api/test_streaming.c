/* Puts that wait for no reply, and gets that are read ahead. */
#include "tests/support/data/parcel.h"
#include "tests/support/peers/proxy.h"
#include "tests/support/scenes/venue.h"

#include <signal.h>
#include <unistd.h>

static struct venue venue;

static MQSTS status_of(MQHCONN connection)
{
    MQSTS status = {MQSTS_DEFAULT};
    ASSERT_REASON(REASON_OF(MQSTAT, connection, MQSTAT_TYPE_ASYNC_ERROR, &status), MQRC_NONE);
    return status;
}

static struct parcel numbered(uint32_t number, MQLONG backout_count)
{
    return (struct parcel){.number = number, .length = 100, .backout_count = backout_count};
}

static void fill(struct queue_handle queue, uint32_t count)
{
    for (uint32_t number = 1; number <= count; number++)
        parcel_put(queue, numbered(number, 0), MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE);
    mq_commit(queue.connection);
}

TEST_BOTH(mqstat_counts_and_names_the_first_failure_once)
{
    struct queue_handle queue = venue_open(&venue, _i, 0);
    mqsc(&venue.daemon, "ALTER QLOCAL(A) MAXDEPTH(2)");
    struct letter first = letter_of("1"), got = letter_of("");
    first.pmo.Options = MQPMO_ASYNC_RESPONSE;
    ASSERT_REASON(try_put(queue, &first), MQRC_NONE);
    for (int i = 2; i <= 5; i++)
        put_text(queue, format("%d", i), MQPMO_ASYNC_RESPONSE);
    MQSTS status = status_of(queue.connection);
    ck_assert(status.PutSuccessCount == 2 && status.PutFailureCount == 3);
    ck_assert(status.CompCode == MQCC_FAILED && status.Reason == MQRC_Q_FULL);
    ck_assert_mem_eq(status.ObjectName, "A ", 2);
    status = status_of(queue.connection);
    ck_assert(status.Reason == MQRC_NONE && status.PutFailureCount == 0);
    ASSERT_REASON(try_get(queue, &got), MQRC_NONE);
    ck_assert_mem_eq(got.md.MsgId, first.md.MsgId, sizeof got.md.MsgId);
    ck_assert_str_eq(drain(queue), "2");
    venue_stop(&venue, queue.connection);
}

TEST_BOTH(a_failed_asynchronous_put_backs_out_its_unit_and_no_other)
{
    struct queue_handle queue = venue_open(&venue, _i, 0);
    mqsc(&venue.daemon, "ALTER QLOCAL(A) MAXMSGL(4) DEFPRESP(ASYNC)");
    queue = mq_open(queue.connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "fits", MQPMO_SYNCPOINT);
    put_text(queue, "too long", MQPMO_SYNCPOINT);
    ASSERT_REASON(REASON_OF(MQCMIT, queue.connection), MQRC_BACKED_OUT);
    ASSERT_REASON(status_of(queue.connection).Reason, MQRC_MSG_TOO_BIG_FOR_Q);
    put_text(queue, "next", MQPMO_SYNCPOINT);
    mq_commit(queue.connection);
    put_text(queue, "last", MQPMO_SYNCPOINT);
    put_text(queue, "too long", MQPMO_SYNCPOINT);
    ASSERT_REASON(REASON_OF(MQDISC, &queue.connection), MQRC_BACKED_OUT);
    ck_assert_str_eq(output_of("ferry get -m HUB A"), "next\n");
    daemon_stop(&venue.daemon);
}

TEST_BOTH(read_ahead_keeps_the_order_through_back_outs)
{
    enum { COUNT = 600, UNIT = 50, SEEN_TWICE = 7 };
    struct queue_handle queue = venue_open(&venue, _i, MQOO_READ_AHEAD);
    fill(queue, COUNT);
    for (uint32_t first = 1; first <= COUNT; first += UNIT) {
        for (uint32_t i = 0; i < SEEN_TWICE; i++)
            parcel_expect(queue, numbered(first + i, 0), MQGMO_SYNCPOINT);
        mq_back_out(queue.connection);
        for (uint32_t i = 0; i < UNIT; i++)
            parcel_expect(queue, numbered(first + i, i < SEEN_TWICE), MQGMO_SYNCPOINT);
        mq_commit(queue.connection);
    }
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 0);
    venue_stop(&venue, queue.connection);
}

TEST_BOTH(commits_top_up_what_is_read_ahead_until_gets_are_disabled)
{
    enum { COUNT = 900, WINDOW = 8 };
    struct queue_handle queue = venue_open(&venue, _i, MQOO_READ_AHEAD);
    struct queue_handle other = mq_open(queue.connection, "A", MQOO_INPUT_SHARED);
    mqsc(&venue.daemon, "ALTER QLOCAL(A) PREFETCH(%d)", WINDOW);
    fill(queue, COUNT);
    uint32_t number = 1;
    for (; number <= 800; number++) {
        parcel_expect(queue, numbered(number, 0), MQGMO_SYNCPOINT);
        if (number % 5 == 0)
            mq_commit(queue.connection);
    }
    parcel_expect(other, numbered(number + WINDOW, 0), 0);
    mqsc(&venue.daemon, "ALTER QLOCAL(A) GET(DISABLED)");
    for (int i = 0; i < WINDOW; i++) {
        parcel_expect(queue, numbered(number++, 0), MQGMO_SYNCPOINT);
        mq_commit(queue.connection);
    }
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "(2016)");
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), COUNT - number);
    venue_stop(&venue, queue.connection);
}

TEST_BOTH(an_asynchronous_put_passes_the_context_of_the_get_before_it)
{
    enum { COUNT = 6 };
    struct queue_handle source =
        venue_open(&venue, _i, MQOO_READ_AHEAD | MQOO_SAVE_ALL_CONTEXT | MQOO_SET_ALL_CONTEXT);
    struct queue_handle target =
        mq_open(source.connection, "B", MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_PASS_ALL_CONTEXT);
    for (int i = 0; i < COUNT; i++) {
        struct letter letter = letter_of("order");
        letter.pmo.Options = MQPMO_SET_ALL_CONTEXT;
        letter.md.UserIdentifier[0] = (char)('a' + i);
        ASSERT_REASON(try_put(source, &letter), MQRC_NONE);
    }
    for (int i = 0; i < COUNT; i++) {
        struct letter letter = letter_of(get_text(source, MQGMO_SYNCPOINT));
        letter.pmo.Options = MQPMO_PASS_ALL_CONTEXT | MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE;
        letter.pmo.Context = source.object;
        ASSERT_REASON(try_put(target, &letter), MQRC_NONE);
    }
    mq_commit(source.connection);
    for (int i = 0; i < COUNT; i++) {
        struct letter letter = letter_of("");
        ASSERT_REASON(try_get(target, &letter), MQRC_NONE);
        ck_assert_int_eq(letter.md.UserIdentifier[0], 'a' + i);
    }
    venue_stop(&venue, source.connection);
}

TEST(a_program_that_was_disconnected_takes_no_more_of_what_it_read_ahead)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, MQOO_READ_AHEAD);
    struct parcel got;
    fill(queue, 5);
    parcel_expect(queue, numbered(1, 0), MQGMO_SYNCPOINT);
    parcel_expect(queue, numbered(2, 0), MQGMO_SYNCPOINT);
    daemon_stop(&venue.daemon);
    ASSERT_REASON(parcel_try_get(queue, 0, MQGMO_SYNCPOINT, &got), MQRC_CONNECTION_BROKEN);
}

TEST(what_was_read_ahead_goes_back_on_a_different_get_and_on_close)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, MQOO_READ_AHEAD);
    struct queue_handle other = mq_open(queue.connection, "A", MQOO_INPUT_SHARED);
    struct parcel got;
    fill(queue, 5);
    parcel_expect(queue, numbered(1, 0), MQGMO_SYNCPOINT);
    ck_assert_str_eq(get_text(other, 0), "(2033)");
    ASSERT_REASON(parcel_try_get(queue, 4, MQGMO_SYNCPOINT, &got), MQRC_NONE);
    ck_assert_int_eq(got.number, 4);
    parcel_expect(queue, numbered(2, 0), MQGMO_SYNCPOINT);
    ASSERT_REASON(try_close(queue, MQCO_NONE), MQRC_NONE);
    parcel_expect(other, numbered(3, 0), 0);
    parcel_expect(other, numbered(5, 0), 0);
    venue_stop(&venue, queue.connection);
}

TEST(a_message_read_ahead_is_taken_once_though_the_unit_has_filled_since)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, MQOO_READ_AHEAD);
    struct queue_handle other = mq_open(queue.connection, "B", MQOO_OUTPUT);
    fill(queue, 3);
    mqsc(&venue.daemon, "ALTER QMGR MAXUMSGS(3)");
    parcel_expect(queue, numbered(1, 0), MQGMO_SYNCPOINT);
    put_text(other, "second", MQPMO_SYNCPOINT);
    put_text(other, "third", MQPMO_SYNCPOINT);
    parcel_expect(queue, numbered(2, 0), MQGMO_SYNCPOINT);
    mq_commit(queue.connection);
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 1);
    venue_stop(&venue, queue.connection);
}

static void read_and_die(enum transport transport, uint32_t committed, uint32_t seen)
{
    MQHCONN connection = venue_connect(&venue, transport);
    struct queue_handle queue = mq_open(connection, "A", MQOO_INPUT_SHARED | MQOO_READ_AHEAD);
    for (uint32_t number = 1; number <= seen; number++) {
        parcel_expect(queue, numbered(number, 0), MQGMO_SYNCPOINT);
        if (number == committed)
            mq_commit(connection);
    }
    raise(SIGKILL);
}

TEST_BOTH(a_killed_program_has_counted_only_what_it_saw)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, 0);
    fill(queue, 20);
    pid_t child = fork();
    if (child == 0)
        read_and_die(_i, 2, 5);
    ck_assert_int_eq(await_exit(child), 128 + SIGKILL);
    AWAIT(strcmp(shown(&venue.daemon, "QLOCAL(A)", "IPPROCS"), "1") == 0);
    for (uint32_t number = 3; number <= 20; number++)
        parcel_expect(queue, numbered(number, number <= 5), MQGMO_SYNCPOINT);
    venue_stop(&venue, queue.connection);
}

TEST(what_a_cut_off_client_took_outside_syncpoint_is_not_delivered_again)
{
    const MQLONG options = MQGMO_SYNCPOINT_IF_PERSISTENT;
    struct queue_handle local = venue_open(&venue, OVER_SOCKET, 0);
    for (uint32_t number = 1; number <= 5; number++)
        parcel_put(local, (struct parcel){number, 100, .is_transient = number <= 3}, 0);
    struct proxy *proxy = proxy_start(venue.port);
    MQHCONN connection = venue_connect(&(struct venue){.port = proxy_port(proxy)}, OVER_TLS);
    struct queue_handle remote = mq_open(connection, "A", MQOO_INPUT_SHARED | MQOO_READ_AHEAD);
    for (uint32_t number = 1; number <= 3; number++) {
        parcel_expect(remote, (struct parcel){number, 100, .is_transient = true}, options);
        proxy_swallow(proxy, PROXY_OUTWARD);
    }
    proxy_break(proxy);
    AWAIT(strcmp(shown(&venue.daemon, "QLOCAL(A)", "IPPROCS"), "1") == 0);
    parcel_expect(local, numbered(4, 0), 0);
    parcel_expect(local, numbered(5, 0), 0);
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 0);
    ASSERT_REASON(REASON_OF(MQDISC, &connection), MQRC_CONNECTION_BROKEN);
    proxy_stop(proxy);
    venue_stop(&venue, local.connection);
}

TEST(a_killed_local_program_returns_what_it_read_ahead_outside_syncpoint)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, 0);
    output_of("ferry put -m HUB --non-persistent A one two three four");
    pid_t child = fork();
    if (child == 0) {
        queue = mq_open(mq_connect(&venue.daemon), "A", MQOO_INPUT_SHARED | MQOO_READ_AHEAD);
        ck_assert_str_eq(get_text(queue, 0), "one");
        ck_assert_str_eq(get_text(queue, 0), "two");
        raise(SIGKILL);
    }
    ck_assert_int_eq(await_exit(child), 128 + SIGKILL);
    AWAIT(strcmp(shown(&venue.daemon, "QLOCAL(A)", "IPPROCS"), "1") == 0);
    ck_assert_str_eq(drain(queue), "three,four");
    venue_stop(&venue, queue.connection);
}

TEST(what_was_taken_behind_a_waiting_put_is_not_delivered_again_after_stop_conn)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, MQOO_READ_AHEAD);
    mqsc(&venue.daemon, "DEFINE QLOCAL(FULL) MAXDEPTH(0) PUTWAIT(600000)");
    output_of("ferry put -m HUB --non-persistent A one two");
    ck_assert_str_eq(get_text(queue, 0), "one");
    put_text(mq_open(queue.connection, "FULL", MQOO_OUTPUT), "waits", MQPMO_ASYNC_RESPONSE);
    ck_assert_str_eq(get_text(queue, 0), "two");
    mqsc(&venue.daemon, "STOP CONN(%s)",
         shown(&venue.daemon, "CONN(*) WHERE(OBJNAME EQ FULL) TYPE(HANDLE)", "CONN"));
    AWAIT(strcmp(shown(&venue.daemon, "QLOCAL(A)", "IPPROCS"), "0") == 0);
    ck_assert_str_eq(shown(&venue.daemon, "QLOCAL(A)", "CURDEPTH"), "0");
    daemon_stop(&venue.daemon);
}

TEST_BOTH(mqdisc_returns_what_was_read_ahead_outside_syncpoint)
{
    struct queue_handle queue = venue_open(&venue, _i, MQOO_READ_AHEAD);
    output_of("ferry put -m HUB --non-persistent A one two three four");
    ck_assert_str_eq(get_text(queue, 0), "one");
    ck_assert_str_eq(get_text(queue, 0), "two");
    mq_disconnect(queue.connection);
    ck_assert_str_eq(output_of("ferry get -m HUB A"), "three\nfour\n");
    daemon_stop(&venue.daemon);
}

TEST(a_crash_loses_nothing_persistent_that_was_read_ahead)
{
    struct queue_handle queue = venue_open(&venue, OVER_TLS, MQOO_READ_AHEAD);
    fill(queue, 20);
    parcel_expect(queue, numbered(1, 0), MQGMO_NO_SYNCPOINT);
    parcel_expect(queue, numbered(2, 0), MQGMO_NO_SYNCPOINT);
    parcel_expect(queue, numbered(3, 0), MQGMO_SYNCPOINT);
    parcel_expect(queue, numbered(4, 0), MQGMO_SYNCPOINT);
    mq_commit(queue.connection);
    daemon_kill(&venue.daemon);
    ASSERT_REASON(REASON_OF(MQDISC, &queue.connection), MQRC_CONNECTION_BROKEN);
    daemon_resume(&venue.daemon);
    queue = mq_open(mq_connect(&venue.daemon), "A", MQOO_INPUT_SHARED);
    for (uint32_t number = 5; number <= 20; number++)
        parcel_expect(queue, numbered(number, 0), MQGMO_SYNCPOINT);
    venue_stop(&venue, queue.connection);
}
