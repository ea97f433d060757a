/* With HBINT(1), each end gives the other three seconds. */
#include "tests/support/peers/proxy.h"
#include "tests/support/scenes/venue.h"

#define QUICK_HEARTBEAT "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) HBINT(1)"

static MQHCONN connect_through(const struct proxy *proxy)
{
    return venue_connect(&(struct venue){.port = proxy_port(proxy)}, OVER_TLS);
}

TEST(silence_gives_2009_and_backs_out)
{
    struct venue venue = venue_start(QUICK_HEARTBEAT);
    struct proxy *proxy = proxy_start(venue.port);
    MQHCONN local = mq_connect(&venue.daemon), remote = connect_through(proxy);
    struct queue_handle queue = mq_open(remote, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "taken", 0);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "taken");
    put_text(queue, "unfinished", MQPMO_SYNCPOINT);
    proxy_swallow(proxy, PROXY_HOMEWARD);
    ck_assert_str_eq(get_text(queue, MQGMO_WAIT), "(2009)");
    ASSERT_REASON(REASON_OF(MQDISC, &remote), MQRC_CONNECTION_BROKEN);

    struct queue_handle watcher = mq_open(local, "A", MQOO_INPUT_SHARED);
    ck_assert_str_eq(get_text(watcher, MQGMO_WAIT), "taken");
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 0);
    venue_stop(&venue, local);
    proxy_stop(proxy);
}

static void ignore(MQHCONN connection, void *md, void *gmo, void *body, MQCBC *context)
{
    (void)connection, (void)md, (void)gmo, (void)body, (void)context;
}

/* The queue manager sends heartbeats to the one that waits, and must not take them for answers. */
TEST(a_silent_client_is_dropped_whether_idle_or_waiting)
{
    struct venue venue = venue_start(QUICK_HEARTBEAT);
    MQHCONN local = mq_connect(&venue.daemon);
    struct queue_handle watcher = mq_open(local, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    struct proxy *proxies[] = {proxy_start(venue.port), proxy_start(venue.port)};
    MQHCONN remotes[] = {connect_through(proxies[0]), connect_through(proxies[1])};
    for (size_t i = 0; i < QM_COUNT(remotes); i++) {
        put_text(watcher, "held", 0);
        ck_assert_str_eq(get_text(mq_open(remotes[i], "A", MQOO_INPUT_SHARED), MQGMO_SYNCPOINT),
                         "held");
    }
    consume(mq_open(remotes[1], "B", MQOO_INPUT_SHARED), callback_of(ignore, 0), 0, MQWI_UNLIMITED);
    size_t heard_bytes = proxy_recorded_bytes(proxies[1], PROXY_HOMEWARD);
    ASSERT_REASON(try_control(remotes[1], MQOP_START), MQRC_NONE);
    AWAIT(proxy_recorded_bytes(proxies[1], PROXY_HOMEWARD) > heard_bytes);
    for (size_t i = 0; i < QM_COUNT(remotes); i++)
        proxy_swallow(proxies[i], PROXY_OUTWARD);
    for (size_t i = 0; i < QM_COUNT(remotes); i++)
        ck_assert_str_eq(get_text(watcher, MQGMO_WAIT), "held");
    for (size_t i = 0; i < QM_COUNT(remotes); i++) {
        ASSERT_REASON(REASON_OF(MQDISC, &remotes[i]), MQRC_CONNECTION_BROKEN);
        proxy_stop(proxies[i]);
    }
    ASSERT_CONTAINS(daemon_log(&venue.daemon), "fallen silent");
    venue_stop(&venue, local);
}

TEST(an_idle_client_and_a_waiting_one_outlive_the_limit)
{
    struct venue venue = venue_start(QUICK_HEARTBEAT);
    MQHCONN idle = venue_connect(&venue, OVER_TLS), waiting = venue_connect(&venue, OVER_TLS);
    put_text(mq_open(idle, "A", MQOO_OUTPUT), "patient", MQPMO_SYNCPOINT);
    struct queue_handle queue = mq_open(waiting, "A", MQOO_INPUT_SHARED);
    struct letter letter = letter_of("");
    letter.gmo.Options = MQGMO_WAIT;
    letter.gmo.WaitInterval = 4000;
    ASSERT_REASON(try_get(queue, &letter), MQRC_NO_MSG_AVAILABLE);
    mq_disconnect(idle);
    ck_assert_str_eq(drain(queue), "patient");
    venue_stop(&venue, waiting);
}
