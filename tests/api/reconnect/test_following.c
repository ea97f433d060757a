/* What a reconnection restores, what it tells the program, and when there is none. */
#include "base/text.h"
#include "tests/support/peers/follower.h"
#include "tests/support/peers/proxy.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static struct {
    atomic_int reconnecting, reconnected, failed, messages;
    MQLONG status, other_call;
    bool gives_up;
} heard;

static void on_call(MQHCONN connection, void *md, void *gmo, void *body, MQCBC *context)
{
    (void)md, (void)gmo, (void)body;
    if (context->Reason == MQRC_RECONNECTING) {
        heard.status = follower_status(connection, MQSTAT_TYPE_RECONNECTION);
        heard.other_call = REASON_OF(MQCMIT, connection);
        context->ReconnectDelay = heard.gives_up ? MQRD_NO_RECONNECT : context->ReconnectDelay;
    }
    heard.reconnecting += context->Reason == MQRC_RECONNECTING;
    heard.reconnected += context->Reason == MQRC_RECONNECTED;
    heard.failed += context->Reason == MQRC_RECONNECT_FAILED;
    heard.messages += context->CallType == MQCBCT_MSG_REMOVED;
}

static MQHCONN with_handler(MQHCONN connection)
{
    MQCBD handler = callback_of(on_call, 0);
    handler.CallbackType = MQCBT_EVENT_HANDLER;
    ASSERT_REASON(REASON_OF(MQCB, connection, MQOP_REGISTER, &handler, MQHO_NONE, NULL, NULL),
                  MQRC_NONE);
    return connection;
}

static MQHCONN follow(const struct venue *venue, enum transport transport)
{
    return with_handler(
        follower_connect(transport == OVER_TLS ? address_of(venue->port) : NULL, MQCNO_RECONNECT));
}

static void crash(struct venue *venue)
{
    daemon_kill(&venue->daemon);
    daemon_resume(&venue->daemon);
}

static struct queue_handle open_model(MQHCONN connection, const char *model, char name[49])
{
    struct queue_handle queue;
    MQOD object = object_named(model);
    ASSERT_REASON(try_open(connection, &object, MQOO_INPUT_EXCLUSIVE, &queue), MQRC_NONE);
    text_from_field(name, 49, object.ObjectName, sizeof object.ObjectName);
    return queue;
}

TEST_BOTH(handles_come_back_and_the_unit_of_work_does_not)
{
    struct venue venue = venue_start("DEFINE QMODEL(BRIEF) DEFTYPE(TEMPDYN)\n"
                                     "DEFINE QMODEL(LASTING) DEFTYPE(PERMDYN)");
    MQHCONN connection = follow(&venue, _i), other = mq_connect(&venue.daemon);
    char brief_name[49], lasting_name[49], foreign_name[49];
    struct queue_handle closed = mq_open(connection, "B", MQOO_OUTPUT);
    struct queue_handle queue = mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_EXCLUSIVE);
    struct queue_handle brief = open_model(connection, "BRIEF", brief_name);
    struct queue_handle lasting = open_model(connection, "LASTING", lasting_name);
    open_model(other, "BRIEF", foreign_name);
    struct queue_handle foreign = mq_open(connection, foreign_name, MQOO_OUTPUT);
    ASSERT_REASON(try_close(closed, 0), MQRC_NONE);
    put_text(mq_open(other, lasting_name, MQOO_OUTPUT), "kept", 0);
    put_text(queue, "lost", MQPMO_SYNCPOINT);
    crash(&venue);

    put_text(queue, "half", MQPMO_SYNCPOINT);
    ASSERT_REASON(REASON_OF(MQCMIT, connection), MQRC_BACKED_OUT);
    put_text(queue, "whole", MQPMO_SYNCPOINT);
    mq_commit(connection);
    ck_assert_str_eq(drain(queue), "whole");
    ck_assert_str_eq(drain(lasting), "kept");
    struct letter letter = letter_of("reply");
    ASSERT_REASON(try_put(mq_open(connection, brief_name, MQOO_OUTPUT), &letter), MQRC_NONE);
    ck_assert_str_eq(drain(brief), "reply");
    ASSERT_REASON(try_put(closed, &letter), MQRC_HOBJ_ERROR);
    ASSERT_REASON(try_put(foreign, &letter), MQRC_Q_DELETED);
    ASSERT_REASON(try_close(foreign, 0), MQRC_NONE);
    letter.pmo.Options = MQPMO_LOGICAL_ORDER;
    ASSERT_REASON(try_put(queue, &letter), MQRC_RECONNECT_INCOMPATIBLE);
    ck_assert_int_eq(heard.reconnected, 1);
    ASSERT_REASON(heard.status, MQRC_CONNECTION_BROKEN);
    ASSERT_REASON(heard.other_call, MQRC_CALL_IN_PROGRESS);
    ASSERT_REASON(follower_status(connection, MQSTAT_TYPE_RECONNECTION), MQRC_NONE);

    put_text(queue, "lost at the end", MQPMO_SYNCPOINT);
    crash(&venue);
    ASSERT_REASON(REASON_OF(MQDISC, &connection), MQRC_BACKED_OUT);
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 0);
    ASSERT_REASON(REASON_OF(MQDISC, &other), MQRC_CONNECTION_BROKEN);
    daemon_stop(&venue.daemon);
}

TEST_BOTH(a_consumer_follows_endmqm_r_and_can_be_stopped_meanwhile)
{
    struct venue venue = venue_start("");
    MQHCONN connection = follow(&venue, _i);
    consume(mq_open(connection, "A", MQOO_INPUT_SHARED), callback_of(on_call, 0), 0,
            MQWI_UNLIMITED);
    ASSERT_REASON(try_control(connection, MQOP_START), MQRC_NONE);
    output_of("endmqm -w -r HUB");
    await_exit(venue.daemon.process);
    AWAIT(heard.reconnecting > 1);
    ASSERT_REASON(follower_status(connection, MQSTAT_TYPE_RECONNECTION), MQRC_CONNECTION_BROKEN);
    daemon_resume(&venue.daemon);
    output_of("ferry put A one two");
    AWAIT(heard.messages == 2);

    int before = heard.reconnecting;
    daemon_kill(&venue.daemon);
    AWAIT(heard.reconnecting > before);
    ASSERT_REASON(try_control(connection, MQOP_STOP), MQRC_NONE);
    mq_disconnect(connection);
    ck_assert_int_eq(heard.failed, 0);
}

TEST_BOTH(a_program_that_is_sent_away_stays_away)
{
    struct venue venue = venue_start("");
    const char *commands[] = {_i == OVER_TLS ? "echo 'STOP CHANNEL(APP)' | ferry mqsc" : "true",
                              "endmqm -i HUB"};
    for (size_t i = _i == OVER_TLS ? 0 : 1; i < QM_COUNT(commands); i++) {
        mqsc(&venue.daemon, "START CHANNEL(APP) IGNSTATE(YES)");
        struct queue_handle queue = mq_open(follow(&venue, _i), "A", MQOO_INPUT_SHARED);
        output_of("%s", commands[i]);
        ck_assert_str_eq(get_text(queue, 0), "(2009)");
        ASSERT_REASON(REASON_OF(MQDISC, &queue.connection), MQRC_CONNECTION_BROKEN);
    }
    ck_assert_int_eq(heard.reconnecting, 0);
}

/* The first address accepts and says nothing, as a paused member does. The frozen connection still
 * holds the queue exclusively, and its put is still on the way. */
TEST(silence_is_noticed_and_the_old_connection_fenced)
{
    struct venue venue = venue_start("");
    struct proxy *proxy = proxy_start(venue.port);
    int mute_port = free_port(), mute = loopback_listen(mute_port);
    setenv("FERRY_RECONNECT_SILENCE", "1000", true);
    MQHCONN connection = with_handler(follower_connect(
        format("%s,%s", address_of(mute_port), address_of(proxy_port(proxy))), MQCNO_RECONNECT));
    struct queue_handle queue = mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_EXCLUSIVE);
    size_t heard_bytes = proxy_recorded_bytes(proxy, PROXY_HOMEWARD);
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 1200;
    ASSERT_REASON(try_get(queue, &letter), MQRC_NO_MSG_AVAILABLE);
    ck_assert_uint_gt(proxy_recorded_bytes(proxy, PROXY_HOMEWARD), heard_bytes);
    ck_assert_int_eq(heard.reconnecting, 0);
    proxy_freeze(proxy);
    put_text(queue, "once", 0);
    proxy_thaw(proxy);
    ck_assert_int_ge(heard.reconnected, 1);
    ck_assert_str_eq(drain(queue), "once");
    venue_stop(&venue, connection);
    proxy_stop(proxy);
    close(mute);
}

/* With an address to fall back on, a local program listens for silence too. */
TEST(a_local_program_notices_a_pause_and_a_table_can_ask_for_reconnection)
{
    struct venue venue = venue_start("");
    struct proxy *proxy = proxy_start(venue.port);
    write_file("table.json",
               format("{\"channel\": [{\"name\": \"APP\", \"type\": \"clientConnection\","
                      "\"clientConnection\": {\"queueManager\": \"HUB\","
                      "\"connection\": [{\"host\": \"127.0.0.1\", \"port\": %d}]},"
                      "\"connectionManagement\": {\"defaultReconnect\": \"qmgr\"}}]}",
                      proxy_port(proxy)));
    setenv("MQCCDTURL", "table.json", true);
    setenv("FERRY_RECONNECT_SILENCE", "500", true);
    MQHCONN local = follow(&venue, OVER_SOCKET);
    consume(mq_open(local, "A", MQOO_INPUT_EXCLUSIVE), callback_of(on_call, 0), 0, MQWI_UNLIMITED);
    ASSERT_REASON(try_control(local, MQOP_START), MQRC_NONE);
    kill(venue.daemon.process, SIGSTOP);
    AWAIT(proxy_connection_count(proxy) > 0);
    kill(venue.daemon.process, SIGCONT);
    AWAIT(heard.reconnected > 0);

    struct queue_handle queue =
        mq_open(follower_connect(NULL, MQCNO_CLIENT_BINDING), "A", MQOO_OUTPUT);
    proxy_cut_at(proxy, 1);
    put_text(queue, "once", 0);
    AWAIT(heard.messages == 1);
    mq_disconnect(queue.connection);
    venue_stop(&venue, local);
    proxy_stop(proxy);
}

/* As the library does when it gives up on a daemon that is only paused. */
static void break_local_connections(const struct daemon *daemon)
{
    for (int socket = 0; socket < 100; socket++) {
        struct ucred peer;
        if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
            peer.pid == daemon->process)
            shutdown(socket, SHUT_RDWR);
    }
    AWAIT(strcmp(shown(daemon, "QLOCAL(A)", "IPPROCS"), "0") == 0);
}

TEST(a_local_program_does_not_take_what_went_back_to_the_queue_at_a_break)
{
    struct venue venue = venue_start("");
    output_of("ferry put -m HUB --non-persistent A 1 2 3 4 5 6");
    struct queue_handle queue =
        mq_open(follow(&venue, OVER_SOCKET), "A", MQOO_INPUT_SHARED | MQOO_READ_AHEAD);
    ck_assert_str_eq(get_text(queue, 0), "1");
    break_local_connections(&venue.daemon); /* Before it has a slate, and then after. */
    ck_assert_str_eq(get_text(queue, 0), "2");
    ck_assert_str_eq(get_text(queue, 0), "3");
    break_local_connections(&venue.daemon);
    ck_assert_str_eq(drain(queue), "4,5,6");
    ck_assert_int_eq(heard.reconnected, 2);
    venue_stop(&venue, queue.connection);
}

static void assert_fails(struct queue_handle queue, MQLONG cause)
{
    int before = heard.failed;
    for (int call = 0; call < 2; call++)
        ck_assert_str_eq(get_text(queue, 0), "(2548)");
    ck_assert_int_eq(heard.failed, before + 1);
    ASSERT_REASON(follower_status(queue.connection, MQSTAT_TYPE_RECONNECTION_ERROR), cause);
    ASSERT_REASON(REASON_OF(MQDISC, &queue.connection), MQRC_RECONNECT_FAILED);
}

TEST(each_way_to_fail_is_reported)
{
    struct venue venue = venue_start("");
    struct queue_handle beaten = mq_open(follow(&venue, OVER_TLS), "B", MQOO_INPUT_EXCLUSIVE);
    struct queue_handle unwilling = mq_open(follow(&venue, OVER_TLS), "A", MQOO_INPUT_SHARED);
    struct queue_handle easy = mq_open(follow(&venue, OVER_SOCKET), "A", MQOO_INPUT_SHARED);
    struct queue_handle unsure = mq_open(follow(&venue, OVER_TLS), "A", MQOO_OUTPUT);
    struct queue_handle loyal = mq_open(with_handler(follower_connect(NULL, MQCNO_RECONNECT_Q_MGR)),
                                        "A", MQOO_INPUT_SHARED);
    setenv("FERRY_RECONNECT_TIMEOUT", "0", true);
    struct queue_handle hasty = mq_open(follow(&venue, OVER_TLS), "A", MQOO_INPUT_SHARED);
    daemon_kill(&venue.daemon);
    assert_fails(hasty, MQRC_RECONNECT_TIMED_OUT);
    heard.gives_up = true;
    assert_fails(unwilling, MQRC_RECONNECT_FAILED);
    heard.gives_up = false;

    output_of("dltmqm HUB");
    daemon_resume(&venue.daemon);
    MQHCONN rival = mq_open(mq_connect(&venue.daemon), "B", MQOO_INPUT_SHARED).connection;
    assert_fails(beaten, MQRC_OBJECT_IN_USE);
    assert_fails(loyal, MQRC_RECONNECT_QMID_MISMATCH);
    struct letter letter = letter_of("in doubt");
    ASSERT_REASON(try_put(unsure, &letter), MQRC_CALL_INTERRUPTED);
    put_text(unsure, "sure", 0);
    ck_assert_str_eq(drain(easy), "sure");
    mq_disconnect(easy.connection);
    mq_disconnect(unsure.connection);
    venue_stop(&venue, rival);
}

TEST(the_options_the_channel_and_the_environment_decide)
{
    static const struct {
        MQLONG options, channel;
        const char *variable;
        bool reconnects;
    } rows[] = {
        {0, MQRCN_NO, "", false},
        {0, MQRCN_YES, "", true},
        {0, MQRCN_Q_MGR, "", true},
        {0, MQRCN_NO, "yes", true},
        {0, MQRCN_YES, "NO", false},
        {MQCNO_RECONNECT, MQRCN_DISABLED, "", false},
        {MQCNO_RECONNECT_Q_MGR, MQRCN_NO, "NO", true},
        {MQCNO_RECONNECT_DISABLED, MQRCN_YES, "", false},
    };
    struct venue venue = venue_start("");
    struct proxy *proxy = proxy_start(venue.port);
    MQCD channel = channel_to("APP", address_of(proxy_port(proxy)));
    MQCNO options = {MQCNO_DEFAULT};
    MQHCONN connection;
    channel.Version = MQCD_VERSION_10;
    options.Version = MQCNO_VERSION_2;
    options.ClientConnPtr = &channel;
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        setenv("FERRY_RECONNECT", rows[i].variable, true);
        channel.DefReconnect = rows[i].channel;
        options.Options = rows[i].options | MQCNO_CLIENT_BINDING;
        ASSERT_REASON(REASON_OF(MQCONNX, "HUB", &options, &connection), MQRC_NONE);
        proxy_cut_at(proxy, 1);
        MQLONG expected = rows[i].reconnects ? MQRC_NONE : MQRC_CONNECTION_BROKEN;
        ASSERT_REASON(REASON_OF(MQBACK, connection), expected);
        ASSERT_REASON(REASON_OF(MQDISC, &connection), expected);
    }
    setenv("FERRY_RECONNECT", "perhaps", true);
    ASSERT_REASON(REASON_OF(MQCONNX, "HUB", &options, &connection), MQRC_ENVIRONMENT_ERROR);
    proxy_stop(proxy);
    daemon_stop(&venue.daemon);
}
