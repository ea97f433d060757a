#include "base/text.h"
#include "tests/support/peers/subscriber.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/league.h"

static void expect(struct subscriber subscriber, const char *texts)
{
    for (const char *text = texts; *text != '\0'; text++)
        ck_assert_str_eq(take_letter(subscriber.queue).body, format("%c", *text));
}

static void publish(MQHCONN connection, const char *topic, const char *text, MQLONG options)
{
    ASSERT_REASON(publish_text(connection, topic, text, options), MQRC_NONE);
}

static void check_topic_that_goes_meanwhile(const struct node *hub, const struct node *east,
                                            const struct node *west)
{
    mqsc(&west->daemon, "DELETE AUTHREC PROFILE(PRICES) OBJTYPE(TOPIC) PRINCIPAL('qmgr:EAST')\n"
                        "DEFINE QLOCAL(NUTS)\nDEFINE SUB(NUTS) TOPICSTR('prices/nuts') DEST(NUTS)");
    AWAIT_FACT(*east, "WEST", "subscriptions", "1");
    mqsc(&east->daemon, "STOP CHANNEL(TO.WEST)");
    output_of("ferry publish -m EAST prices/nuts late");
    mqsc(&hub->daemon, "DELETE TOPIC(PRICES)");
    AWAIT(try_mqsc(&west->daemon, "DISPLAY TOPIC(PRICES)").status != 0);
    mqsc(&east->daemon, "START CHANNEL(TO.WEST)");
    AWAIT(depth_of(&west->daemon, "SYSTEM.DEAD.LETTER.QUEUE") == 2);
}

/* A channel keeps its order, so the last publication shows that no other is still to come. */
TEST(a_publication_crosses_once_to_each_member_with_a_subscriber)
{
    struct node hub = league_start_name_server(
        "HUB", "DEFINE TOPIC(PRICES) TOPICSTR('prices') CLUSTER(C) DEFPRTY(4)");
    struct node east =
        league_join(&hub, "EAST", "", "DEFINE TOPIC(OWN) TOPICSTR('prices/own') PUBSCOPE(QMGR)");
    struct node west = league_join(&hub, "WEST", "", "");
    MQHCONN publisher = mq_connect(&east.daemon), reader = mq_connect(&west.daemon);
    struct subscriber near = must_subscribe(publisher, "prices/fruit/+", "", MANAGED);
    struct subscriber all = must_subscribe(reader, "#", "", MANAGED);
    struct subscriber aloof = must_subscribe(reader, "prices/#", "", MANAGED | MQSO_SCOPE_QMGR);
    struct subscriber fruit =
        must_subscribe(reader, "prices/fr*", "", MANAGED | MQSO_WILDCARD_CHAR);
    must_subscribe(reader, "weather/#", "", MANAGED);
    AWAIT_FACT(east, "WEST", "subscriptions", "2");
    AWAIT_FACT(west, "EAST", "subscriptions", "1");

    publish(publisher, "prices/fruit/fig", "a", 0);
    publish(publisher, "prices/nuts", "b", 0);
    publish(publisher, "weather/rain", "x", 0);
    publish(publisher, "prices/own/secret", "x", 0);
    publish(publisher, "prices/nuts", "x", MQPMO_SCOPE_QMGR);
    publish(publisher, "prices/nuts", "x", MQPMO_SYNCPOINT);
    mq_back_out(publisher);
    publish(publisher, "prices/fruit/kiwi", "c", 0);
    expect(all, "abc");
    expect(near, "ac");
    expect(fruit, "a");
    ck_assert_int_eq(take_letter(fruit.queue).md.Priority, 4);
    ck_assert_str_eq(drain(aloof.queue), "");
    AWAIT_FACT(east, "WEST", "sent", "3");
    ck_assert_str_eq(league_fact(&east.daemon, "HUB", "sent"), "0");
    ck_assert_str_eq(league_fact(&west.daemon, "EAST", "channel_state"), "INACTIVE");
    ck_assert_str_eq(shown(&west.daemon, "TCLUSTER(PRICES)", "CLUSQMGR"), "HUB");

    MQOD forged = object_at("WEST", "(publications)");
    ASSERT_REASON(reason_of_open(publisher, forged, MQOO_OUTPUT), MQRC_UNKNOWN_OBJECT_NAME);
    mqsc(&west.daemon,
         "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\n"
         "SET AUTHREC PROFILE(PRICES) OBJTYPE(TOPIC) PRINCIPAL('qmgr:EAST') AUTHADD(NONE)");
    publish(publisher, "prices/nuts", "x", 0);
    AWAIT(depth_of(&west.daemon, "SYSTEM.DEAD.LETTER.QUEUE") == 1);
    ck_assert_str_eq(drain(all.queue), "");

    mq_disconnect(reader);
    AWAIT_FACT(east, "WEST", "subscriptions", "0");
    ASSERT_REASON(publish_text(publisher, "prices/nuts", "x", MQPMO_WARN_IF_NO_SUBS_MATCHED),
                  MQRC_NO_SUBS_MATCHED);
    check_topic_that_goes_meanwhile(&hub, &east, &west);
    mq_disconnect(publisher);
    daemon_stop(&east.daemon);
    daemon_stop(&west.daemon);
    daemon_stop(&hub.daemon);
}
