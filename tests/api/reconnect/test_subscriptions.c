/* Subscriptions across cut connections. The second piece of a call is its reply. */
#include "tests/support/peers/follower.h"
#include "tests/support/peers/proxy.h"
#include "tests/support/peers/subscriber.h"

TEST(subscribing_publishing_and_removing_outlast_a_lost_reply)
{
    struct venue venue = venue_start("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('mqm')");
    struct proxy *proxy = proxy_start(venue.port);
    MQHCONN connection = follower_connect(address_of(proxy_port(proxy)), MQCNO_RECONNECT);
    struct queue_handle topic;
    MQOD object = topic_at("t");
    ASSERT_REASON(try_open(connection, &object, MQOO_OUTPUT, &topic), MQRC_NONE);
    struct subscriber own = {.queue = mq_open(connection, "A", MQOO_INPUT_EXCLUSIVE)};
    MQSD terms = terms_for("t", "", MQSO_CREATE);
    ASSERT_REASON(try_subscribe(connection, &terms, &own), MQRC_NONE);
    ASSERT_REASON(try_close(own.queue, 0), MQRC_NONE); /* The subscription outlives this. */

    proxy_cut_at(proxy, 2);
    struct subscriber durable = must_subscribe(
        connection, "t", "durable", MQSO_CREATE | MQSO_RESUME | MQSO_DURABLE | MQSO_MANAGED);
    proxy_cut_at(proxy, 2);
    put_text(topic, "once", 0);
    ck_assert_str_eq(drain(durable.queue), "once");
    proxy_cut_at(proxy, 2);
    ASSERT_REASON(try_close(durable.subscription, MQCO_REMOVE_SUB), MQRC_NONE);
    ck_assert_str_eq(drain(mq_open(connection, "A", MQOO_INPUT_EXCLUSIVE)), "once");
    ck_assert_uint_eq(proxy_connection_count(proxy), 4);
    venue_stop(&venue, connection);
    proxy_stop(proxy);
}
