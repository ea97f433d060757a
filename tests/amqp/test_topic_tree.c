/* amq.topic and the MQI's topic tree, each way. */
#include "tests/support/peers/speaker.h"
#include "tests/support/peers/subscriber.h"

static void declare_bound(struct speaker *speaker, const char *queue, const char *key)
{
    declare_queue(speaker, queue, "");
    bind_queue(speaker, "amq.topic", key, queue);
}

static const char *header_of(const struct heard *heard, const char *name)
{
    return text_of(dictionary_find(heard->heading.values[BASIC_HEADERS], name).bytes);
}

SCENE(each_side_hears_the_other_once)
{
    MQHCONN connection = mq_connect(&hutch->daemon);
    struct subscriber subscriber = must_subscribe(connection, "prices/+/v1.2", "", MANAGED);
    declare_bound(speaker, "prices", "prices.*.v1/2");
    bind_queue(speaker, "amq.topic", "prices.#", "prices");
    ASSERT_REASON(publish_text(connection, "prices/fig/v1.2", "mqi", 0), MQRC_NONE);
    ASSERT_REASON(publish_text(connection, "prices/fig/v1.2", "undone", MQPMO_SYNCPOINT),
                  MQRC_NONE);
    mq_back_out(connection);
    publish(speaker, "amq.topic", "prices.fig.v1/2", "amqp");
    struct heard heard = get_one(speaker, "prices");
    ck_assert_str_eq(text_of(heard.body), "mqi");
    ck_assert_str_eq(text_of(heard.method.exchange), "amq.topic");
    ck_assert_str_eq(text_of(heard.method.routing_key), "prices.fig.v1/2");
    ck_assert_str_eq(get_all(speaker, "prices"), "amqp");
    ck_assert_str_eq(drain(subscriber.queue), "mqi,amqp");
    mq_disconnect(connection);
}

SCENE(a_hearer_on_the_other_side_counts)
{
    MQHCONN connection = mq_connect(&hutch->daemon);
    struct subscriber subscriber = must_subscribe(connection, "heard/mqi", "", MANAGED);
    struct heading heading = heading_to("amq.topic", "heard.mqi");
    heading_set(&heading, BASIC_EXPIRATION, T("600000"));
    publish_with(speaker, &heading, T("kept"), true);
    heading.routing_key = T("heard.by.nobody");
    publish_with(speaker, &heading, T("returned"), true);
    ck_assert_str_eq(text_of(EXPECT(speaker, BASIC_RETURN).body), "returned");
    struct letter letter = letter_of("");
    ASSERT_REASON(try_get(subscriber.queue, &letter), MQRC_NONE);
    ck_assert(letter.md.Expiry > 0 && letter.md.Expiry <= 6000);

    declare_bound(speaker, "heard", "heard.amqp");
    ASSERT_REASON(publish_text(connection, "heard/amqp", "m", MQPMO_WARN_IF_NO_SUBS_MATCHED),
                  MQRC_NONE);
    mq_disconnect(connection);
}

SCENE(a_long_topic_is_matched_whole_and_named_in_a_header)
{
    const char *topic = format("long/%0249d\xc3\xa9/end", 0);
    declare_bound(speaker, "long", "long.*.end");
    output_of("ferry publish '%s' m", topic);
    struct heard heard = get_one(speaker, "long");
    ck_assert_str_eq(text_of(heard.method.routing_key), format("long.%0249d", 0));
    ck_assert_str_eq(header_of(&heard, "mqps.Top"), topic);
}

SCENE(other_exchanges_lead_in_and_out)
{
    mqsc(&hutch->daemon, "DEFINE QLOCAL(INNER)\nDEFINE SUB(INNER) TOPICSTR('in') DEST(INNER)");
    CALL(speaker, EXCHANGE_DECLARE, .exchange = T("front"), .type = T("fanout"));
    CALL(speaker, EXCHANGE_BIND, .exchange = T("front"), .destination = T("amq.topic"));
    publish(speaker, "front", "in", "m");
    ck_assert_str_eq(get_all(speaker, "INNER"), "m");

    CALL(speaker, EXCHANGE_BIND, .exchange = T("amq.topic"), .destination = T("amq.headers"),
         .routing_key = T("out.*"));
    declare_queue(speaker, "picked", "");
    CALL(speaker, QUEUE_BIND, .exchange = T("amq.headers"),
         .table = table_of("{'mqps.Top':'out/b'}"));
    output_of("ferry publish out/a a && ferry publish out/b b");
    ck_assert_str_eq(get_all(speaker, "picked"), "b");
}

SCENE(a_copy_that_is_refused_fails_the_whole_publication)
{
    mqsc(
        &hutch->daemon,
        "DEFINE QLOCAL(CLOSED) AMQPARGS('{\"x-max-length\":0,\"x-overflow\":\"reject-publish\"}')\n"
        "DEFINE SUB(CLOSED) TOPICSTR('full/subscriber') DEST(CLOSED)");
    declare_bound(speaker, "bystander", "full.*");
    bind_queue(speaker, "amq.topic", "full.binding", "CLOSED");
    CALL(speaker, CONFIRM_SELECT);
    publish(speaker, "amq.topic", "full.subscriber", "m");
    EXPECT(speaker, BASIC_NACK);
    ASSERT_CONTAINS(shell("ferry publish full/binding m").err, "the bound queue CLOSED");
    output_of("ferry publish --non-persistent full/binding dispensable");
    ck_assert_str_eq(get_all(speaker, "bystander"), "dispensable");
}

/* All of a subscription's copies have the same CorrelId. */
SCENE(one_publications_correlation_id_is_not_given_to_the_next)
{
    mqsc(&hutch->daemon,
         "DEFINE QLOCAL(IDS)\nDEFINE SUB(IDS) TOPICSTR('ids') DEST(IDS) DESTCORL(%048d)", 1);
    struct heading heading = heading_to("amq.topic", "ids");
    heading_set(&heading, BASIC_CORRELATION_ID, T("mine"));
    publish_with(speaker, &heading, T("amqp"), false);
    ck_assert_int_eq(count_messages(speaker, "IDS"), 1);
    output_of("ferry get IDS && ferry publish ids mqi");
    ASSERT_LACKS(text_of(get_one(speaker, "IDS").heading.values[BASIC_CORRELATION_ID]), "mine");
}

SCENE(topic_objects_govern_keys)
{
    mqsc(&hutch->daemon, "DEFINE TOPIC(HIDDEN) TOPICSTR('top/hidden') WILDCARD(BLOCK)\n"
                         "DEFINE TOPIC(SHUT) TOPICSTR('shut') PUB(DISABLED) SUB(DISABLED)");
    declare_bound(speaker, "above", "top.#");
    declare_bound(speaker, "within", "top.hidden.#");
    output_of("ferry publish top/hidden/a mqi");
    publish(speaker, "amq.topic", "top.hidden.a", "amqp");
    publish(speaker, "amq.topic", "top.open", "open");
    ck_assert_str_eq(get_all(speaker, "above"), "open");
    ck_assert_str_eq(get_all(speaker, "within"), "mqi,amqp");
    SAY(speaker, QUEUE_BIND, .exchange = T("amq.topic"), .routing_key = T("shut.*"));
    expect_refusal(speaker, 406, "SUB(DISABLED)");
    publish(speaker, "amq.topic", "shut.a", "m");
    expect_refusal(speaker, 406, "PUB(DISABLED)");
}

SCENE(a_user_needs_the_topics_rights_too)
{
    mqsc(&hutch->daemon, "DEFINE TOPIC('shop.topic') TOPICSTR('shop')");
    output_of("echo secret | ferry user add shop --allow 'shop.**'");
    declare_bound(speaker, "payroll", "payroll.#");
    struct speaker shop = speaker_log_in(hutch->port, "shop", "secret");
    speaker_open(&shop, 0);
    declare_bound(&shop, "shop.news", "shop.#");
    publish(&shop, "amq.topic", "shop.open", "m");
    ck_assert_str_eq(get_all(&shop, "shop.news"), "m");

    static const char *const keys[] = {"#", "*.open", "payroll.due", ""};
    for (size_t i = 0; i < QM_COUNT(keys); i++) {
        SAY(&shop, QUEUE_BIND, .queue = T("shop.news"), .exchange = T("amq.topic"),
            .routing_key = T(keys[i]));
        expect_refusal(&shop, 403, "ACCESS_REFUSED");
        publish(&shop, "amq.topic", keys[i], "m");
        expect_refusal(&shop, 403, "ACCESS_REFUSED");
    }
    struct heading heading = heading_to("amq.topic", "shop.open");
    heading_set(&heading, BASIC_HEADERS, table_of("{'BCC':['payroll.due']}"));
    publish_with(&shop, &heading, T("blind"), false);
    expect_refusal(&shop, 403, "ACCESS_REFUSED");
    declare_queue(&shop, "shop.leak",
                  "{'x-max-length':0,'x-dead-letter-exchange':'amq.topic',"
                  "'x-dead-letter-routing-key':'payroll.due'}");
    publish(&shop, "", "shop.leak", "dead");
    AWAIT(strstr(daemon_log(&hutch->daemon), "a dead letter is discarded") != NULL);
    ck_assert_str_eq(get_all(speaker, "payroll"), "");
    speaker_close(&shop);
}

SCENE(allowing_the_exchange_allows_every_key)
{
    ASSERT_CONTAINS(output_of("echo secret | ferry user add news --allow amq.topic"),
                    "'amq.topic' (which is every topic)");
    struct speaker news = speaker_log_in(hutch->port, "news", "secret");
    speaker_open(&news, 0);
    const char *queue = text_of(CALL(&news, QUEUE_DECLARE, .exclusive = true).method.queue);
    bind_queue(&news, "amq.topic", "#", queue);
    static const char *const keys[] = {"any.key", "a.#.+", "\xff", ""};
    for (size_t i = 0; i < QM_COUNT(keys); i++)
        publish(&news, "amq.topic", keys[i], format("%zu", i));
    ck_assert_int_eq(count_messages(&news, queue), QM_COUNT(keys));
    publish(speaker, "amq.topic", "other", "4");
    CALL(speaker, BASIC_QOS);
    ck_assert_str_eq(get_all(&news, queue), "0,1,2,3,4");

    mqsc(&hutch->daemon,
         "SET AUTHREC PROFILE('amq.topic') OBJTYPE(EXCHANGE) PRINCIPAL('news') AUTHRMV(PUB)");
    publish(&news, "amq.topic", "any.key", "m");
    expect_refusal(&news, 403, "ACCESS_REFUSED");
    speaker_close(&news);
}

SCENE(a_right_to_a_queue_ends_at_once_though_it_was_remembered)
{
    declare_queue(speaker, "till", "");
    output_of("echo secret | ferry user add clerk -g tills --allow none && "
              "setmqaut -t q -n till -g tills +put");
    struct speaker clerk = speaker_log_in(hutch->port, "clerk", "secret");
    speaker_open(&clerk, 0);
    CALL(&clerk, CONFIRM_SELECT);
    publish(&clerk, "", "till", "first");
    EXPECT(&clerk, BASIC_ACK);
    output_of("echo secret | ferry user add clerk -g others");
    publish(&clerk, "", "till", "second");
    expect_refusal(&clerk, 403, "ACCESS_REFUSED");
    ck_assert_str_eq(get_all(speaker, "till"), "first");
    speaker_close(&clerk);
}

TEST(the_exchange_and_the_tree_are_one)
{
    static const struct scene scenes[] = {
        NAMED(each_side_hears_the_other_once),
        NAMED(a_hearer_on_the_other_side_counts),
        NAMED(a_long_topic_is_matched_whole_and_named_in_a_header),
        NAMED(other_exchanges_lead_in_and_out),
        NAMED(a_copy_that_is_refused_fails_the_whole_publication),
        NAMED(one_publications_correlation_id_is_not_given_to_the_next),
        NAMED(topic_objects_govern_keys),
        NAMED(a_user_needs_the_topics_rights_too),
        NAMED(allowing_the_exchange_allows_every_key),
        NAMED(a_right_to_a_queue_ends_at_once_though_it_was_remembered)};
    struct hutch hutch = hutch_start("", "");
    play_scenes(&hutch, scenes, QM_COUNT(scenes));
}
