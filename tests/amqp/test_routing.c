/* Exchanges, bindings and declarations. */
#include "tests/support/peers/speaker.h"

static void declare_exchange(struct speaker *speaker, const char *name, const char *type,
                             const char *arguments)
{
    CALL(speaker, EXCHANGE_DECLARE, .exchange = T(name), .type = T(type),
         .table = table_of(arguments));
}

static void publish_headers(struct speaker *speaker, const char *exchange, const char *key,
                            const char *headers, const char *body)
{
    struct heading heading = heading_to(exchange, key);
    heading_set(&heading, BASIC_HEADERS, table_of(headers));
    publish_with(speaker, &heading, T(body), false);
}

SCENE(topic_wildcards_count_words)
{
    static const char *const keys[] = {"a", "a.b", "a.b.c", "a.b.c.d.e", "b.c", ""};
    static const char *const cases[][2] = {{"a.*.c.#", "(a.b.c),(a.b.c.d.e)"},
                                           {"a.*", "(a.b)"},
                                           {"*", "(a)"},
                                           {"", "()"},
                                           {"#.c", "(a.b.c),(b.c)"},
                                           {"#", "(a),(a.b),(a.b.c),(a.b.c.d.e),(b.c),()"}};
    declare_exchange(speaker, "words", "topic", "");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        declare_queue(speaker, format("words.%zu", i), "");
        bind_queue(speaker, "words", cases[i][0], format("words.%zu", i));
    }
    for (size_t i = 0; i < QM_COUNT(keys); i++)
        publish(speaker, "words", keys[i], format("(%s)", keys[i]));
    for (size_t i = 0; i < QM_COUNT(cases); i++)
        ck_assert_str_eq(get_all(speaker, format("words.%zu", i)), cases[i][1]);
}

SCENE(headers_match_all_or_any)
{
    static const char *const cases[][2] = {{"{'a':1,'b':'x'}", "both"},
                                           {"{'x-match':'any','a':1,'b':'x'}", "both,a,b"},
                                           {"{'a':null,'x-ignored':1}", "both,a,b"}};
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        declare_queue(speaker, format("headers.%zu", i), "");
        CALL(speaker, QUEUE_BIND, .queue = T(format("headers.%zu", i)),
             .exchange = T("amq.headers"), .table = table_of(cases[i][0]));
    }
    publish_headers(speaker, "amq.headers", "", "{'b':'x','a':1}", "both");
    publish_headers(speaker, "amq.headers", "", "{'a':1}", "a");
    publish_headers(speaker, "amq.headers", "", "{'a':'1','b':'x'}", "b");
    publish(speaker, "amq.headers", "", "none");
    for (size_t i = 0; i < QM_COUNT(cases); i++)
        ck_assert_str_eq(get_all(speaker, format("headers.%zu", i)), cases[i][1]);
    CALL(speaker, QUEUE_UNBIND, .queue = T("headers.0"), .exchange = T("amq.headers"),
         .table = table_of("{'b':'x','a':1}"));
    publish_headers(speaker, "amq.headers", "", "{'b':'x','a':1}", "late");
    ck_assert_str_eq(get_all(speaker, "headers.0"), "");
    SAY(speaker, QUEUE_BIND, .exchange = T("amq.headers"), .table = table_of("{'x-match':'some'}"));
    expect_refusal(speaker, 406, "x-match");
}

SCENE(a_ring_of_exchanges_gives_one_copy)
{
    declare_queue(speaker, "ring", "");
    declare_exchange(speaker, "ring.a", "fanout", "");
    declare_exchange(speaker, "ring.b", "direct", "");
    CALL(speaker, EXCHANGE_BIND, .exchange = T("ring.a"), .destination = T("ring.b"));
    CALL(speaker, EXCHANGE_BIND, .exchange = T("ring.b"), .destination = T("ring.a"),
         .routing_key = T("k"));
    bind_queue(speaker, "ring.a", "any", "ring");
    bind_queue(speaker, "ring.b", "k", "ring");
    publish(speaker, "ring.b", "k", "one");
    publish(speaker, "ring.b", "other", "lost");
    CALL(speaker, EXCHANGE_DELETE, .exchange = T("ring.a"));
    publish(speaker, "ring.b", "k", "two");
    ck_assert_str_eq(get_all(speaker, "ring"), "one,two");
}

SCENE(an_alternate_takes_what_matches_nothing)
{
    declare_exchange(speaker, "first", "direct", "{'alternate-exchange':'second'}");
    declare_exchange(speaker, "second", "fanout", "{'alternate-exchange':'first'}");
    struct heading heading = heading_to("first", "stray");
    publish_with(speaker, &heading, T("back"), true);
    ck_assert_int_eq(EXPECT(speaker, BASIC_RETURN).method.reply_code, 312);
    declare_queue(speaker, "matched", "");
    declare_queue(speaker, "strays", "");
    bind_queue(speaker, "first", "k", "matched");
    bind_queue(speaker, "second", "", "strays");
    publish(speaker, "first", "k", "a");
    publish_with(speaker, &heading, T("b"), true);
    ck_assert_str_eq(get_all(speaker, "matched"), "a");
    ck_assert_str_eq(get_all(speaker, "strays"), "b");
}

SCENE(blind_copies_are_routed_and_hidden)
{
    for (char name[] = "cc0"; name[2] < '3'; name[2]++)
        declare_queue(speaker, name, "");
    publish_headers(speaker, "", "cc0", "{'CC':['cc1','cc0'],'BCC':['cc2']}", "m");
    ck_assert_str_eq(get_all(speaker, "cc0"), "m");
    ck_assert_str_eq(get_all(speaker, "cc1"), "m");
    ck_assert(span_equal(get_one(speaker, "cc2").heading.values[BASIC_HEADERS],
                         table_of("{'CC':['cc1','cc0']}")));
}

SCENE(auto_delete_follows_the_last_consumer_and_binding)
{
    CALL(speaker, EXCHANGE_DECLARE, .exchange = T("brief"), .type = T("fanout"),
         .auto_delete = true);
    CALL(speaker, QUEUE_DECLARE, .queue = T("brief"), .auto_delete = true);
    bind_queue(speaker, "brief", "", "");
    SAY(speaker, BASIC_GET);
    EXPECT(speaker, BASIC_GET_EMPTY);
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("a"));
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("b"));
    CALL(speaker, BASIC_CANCEL, .consumer_tag = T("a"));
    ck_assert_int_eq(CALL(speaker, QUEUE_DECLARE, .passive = true).method.consumer_count, 1);
    CALL(speaker, BASIC_CANCEL, .consumer_tag = T("b"));
    SAY(speaker, QUEUE_DECLARE, .passive = true);
    expect_refusal(speaker, 404, "no queue 'brief'");
    publish(speaker, "brief", "", "m");
    expect_refusal(speaker, 404, "no exchange 'brief'");
}

SCENE(an_exclusive_queue_is_its_connections_alone)
{
    struct speaker owner = speaker_connect(hutch);
    struct span name = CALL(&owner, QUEUE_DECLARE, .exclusive = true).method.queue;
    mqsc(&hutch->daemon, "CLEAR QLOCAL('%s')", text_of(name));
    SAY(speaker, QUEUE_DECLARE, .queue = name, .passive = true);
    expect_refusal(speaker, 405, "RESOURCE_LOCKED");
    SAY(speaker, BASIC_CONSUME, .queue = name);
    expect_refusal(speaker, 405, "locked");
    CALL(&owner, BASIC_CONSUME, .queue = name);
    publish(speaker, "", text_of(name), "persistent reply");
    ck_assert_str_eq(next_delivery(&owner), "persistent reply");
    CALL(&owner, CONNECTION_CLOSE);
    speaker_close(&owner);
    SAY(speaker, QUEUE_DECLARE, .queue = name, .passive = true);
    expect_refusal(speaker, 404, "amq.gen-");
}

SCENE(redeclaring_ignores_what_has_no_effect)
{
    struct writer wide = {0};
    dictionary_add_number(&wide, T("x-max-length"), 'l', 5);
    declare_queue(speaker, "again", "{'x-queue-type':'quorum','x-max-length':5,'mine':1}");
    declare_queue(speaker, "again", "{'x-queue-type':'classic','x-max-length':5}");
    CALL(speaker, QUEUE_DECLARE, .queue = T("again"), .durable = true, .table = writer_span(&wide));
    writer_free(&wide);
    ck_assert_int_eq(CALL(speaker, QUEUE_DELETE, .queue = T("never.was")).method.message_count, 0);
    CALL(speaker, EXCHANGE_DELETE, .exchange = T("never.was"));
}

SCENE(wrong_declarations_close_the_channel)
{
    declare_queue(speaker, "full", "{'x-max-length':5}");
    declare_exchange(speaker, "used", "direct", "");
    bind_queue(speaker, "used", "", "full");
    publish(speaker, "used", "", "m");
#define QUEUE(name, arguments)                                                                \
    {                                                                                         \
        METHOD_QUEUE_DECLARE, .queue = T(name), .durable = true, .table = table_of(arguments) \
    }
    const struct {
        struct method method;
        unsigned code;
        const char *part;
    } cases[] = {
        {QUEUE("full", ""), 406, "inequivalent arg 'x-max-length'"},
        {{METHOD_QUEUE_DECLARE, .queue = T("full")}, 406, "'durable'"},
        {{METHOD_QUEUE_DECLARE, .queue = T("full"), .exclusive = true}, 405, "exclusive"},
        {QUEUE("new", "{'x-message-ttl':-1}"), 406, "x-message-ttl"},
        {QUEUE("new", "{'x-expires':'soon'}"), 406, "x-expires"},
        {QUEUE("new", "{'x-queue-type':'stream'}"), 406, "classic"},
        {QUEUE("new", "{'x-delivery-limit':3}"), 406, "does not support"},
        {QUEUE("new", "{'x-dead-letter-routing-key':'k'}"), 406, "x-dead-letter-exchange"},
        {QUEUE("amq.mine", ""), 403, "reserved"},
        {QUEUE("a\033b", ""), 406, "control"},
        {QUEUE("DEFINED", "{'x-max-length':1}"), 406, "inequivalent"},
        {{METHOD_QUEUE_DELETE, .queue = T("DEFINED")}, 406, "only MQSC"},
        {{METHOD_QUEUE_DELETE, .queue = T("full"), .if_empty = true}, 406, "not empty"},
        {{.id = METHOD_QUEUE_PURGE}, 404, "no previously declared"},
        {{METHOD_QUEUE_BIND, .queue = T("full")}, 403, "default exchange"},
        {{METHOD_QUEUE_BIND, .queue = T("full"), .exchange = T("no")}, 404, "no exchange"},
        {{METHOD_EXCHANGE_DECLARE, .exchange = T("used"), .type = T("topic")}, 406, "'type'"},
        {{METHOD_EXCHANGE_DECLARE, .exchange = T("amq.x"), .type = T("topic")}, 403, "reserved"},
        {{METHOD_EXCHANGE_DELETE, .exchange = T("amq.direct")}, 403, "system exchange"},
        {{METHOD_EXCHANGE_DELETE, .exchange = T("used"), .if_unused = true}, 406, "in use"},
        {{METHOD_BASIC_ACK, .delivery_tag = 7}, 406, "unknown delivery tag 7"},
        {{.id = METHOD_TX_COMMIT}, 406, "not transactional"},
    };
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        speaker_say(speaker, &cases[i].method);
        expect_refusal(speaker, cases[i].code, cases[i].part);
    }
    declare_queue(speaker, "DEFINED", "");
}

TEST(messages_go_where_the_bindings_say)
{
    static const struct scene scenes[] = {NAMED(topic_wildcards_count_words),
                                          NAMED(headers_match_all_or_any),
                                          NAMED(a_ring_of_exchanges_gives_one_copy),
                                          NAMED(an_alternate_takes_what_matches_nothing),
                                          NAMED(blind_copies_are_routed_and_hidden),
                                          NAMED(auto_delete_follows_the_last_consumer_and_binding),
                                          NAMED(an_exclusive_queue_is_its_connections_alone),
                                          NAMED(redeclaring_ignores_what_has_no_effect),
                                          NAMED(wrong_declarations_close_the_channel)};
    struct hutch hutch = hutch_start("DEFINE QLOCAL(DEFINED)", "");
    play_scenes(&hutch, scenes, QM_COUNT(scenes));
}

TEST(a_user_reaches_only_what_was_allowed)
{
    struct hutch hutch = hutch_start("DEFINE QLOCAL(PAYROLL)\nDEFINE QLOCAL(AUDIT)\n"
                                     "DEFINE EXCHANGE('shop.events') TYPE(FANOUT)\n"
                                     "DEFINE BINDING('shop.events') TOQUEUE(AUDIT)",
                                     "");
    ASSERT_CONTAINS(output_of("echo secret | ferry user add shop --allow 'shop.**'"), "'shop.**'");
    struct speaker shop = speaker_log_in(hutch.port, "shop", "secret");
    speaker_open(&shop, 0);
    declare_queue(&shop, format("shop.a long name %0200d", 0), "");
    CALL(&shop, QUEUE_DECLARE, .exclusive = true);
    CALL(&shop, BASIC_CONSUME);
    publish(&shop, "shop.events", "", "bound by an administrator");
    declare_queue(
        &shop, "shop.leak",
        "{'x-max-length':0,'x-dead-letter-exchange':'','x-dead-letter-routing-key':'PAYROLL'}");
    publish(&shop, "", "shop.leak", "smuggled");
    const struct method refused[] = {
        {METHOD_QUEUE_DECLARE, .queue = T("other")},
        {METHOD_QUEUE_DECLARE, .queue = T("shop.x"),
         .table = table_of("{'x-dead-letter-exchange':'amq.direct'}")},
        {METHOD_EXCHANGE_DECLARE, .exchange = T("other"), .type = T("direct")},
        {METHOD_BASIC_GET, .queue = T("PAYROLL")},
        {METHOD_QUEUE_PURGE, .queue = T("PAYROLL")},
        {METHOD_QUEUE_BIND, .queue = T("PAYROLL"), .exchange = T("shop.events")},
        {METHOD_QUEUE_BIND, .queue = T("shop.leak"), .exchange = T("amq.topic")},
        {METHOD_EXCHANGE_BIND, .destination = T("amq.direct"), .exchange = T("shop.events")}};
    for (size_t i = 0; i < QM_COUNT(refused); i++) {
        speaker_say(&shop, &refused[i]);
        expect_refusal(&shop, 403, "ACCESS_REFUSED");
    }
    publish(&shop, "", "PAYROLL", "m");
    expect_refusal(&shop, 403, "log says why");
    publish(&shop, "amq.direct", "", "m");
    expect_refusal(&shop, 403, "log says why");
    AWAIT(strstr(daemon_log(&hutch.daemon), "a dead letter is discarded") != NULL);
    ASSERT_CONTAINS(daemon_log(&hutch.daemon), "PROFILE('amq.direct') OBJTYPE(EXCHANGE)");
    ck_assert_int_eq(depth_of(&hutch.daemon, "PAYROLL"), 0);
    ck_assert_int_eq(depth_of(&hutch.daemon, "AUDIT"), 1);

    /* It has published to both, and each right counts as it is now. */
    mqsc(&hutch.daemon, "SET AUTHREC PROFILE('shop.events') OBJTYPE(EXCHANGE) PRINCIPAL('shop') "
                        "AUTHADD(DSP)\nDEFINE QLOCAL('shop.defined')");
    publish(&shop, "", "shop.defined", "m");
    publish(&shop, "shop.events", "", "m");
    expect_refusal(&shop, 403, "log says why");
    mqsc(&hutch.daemon,
         "SET AUTHREC PROFILE('shop.defined') OBJTYPE(QUEUE) PRINCIPAL('shop') AUTHADD(DSP)");
    publish(&shop, "", "shop.defined", "m");
    expect_refusal(&shop, 403, "log says why");
    ck_assert_int_eq(depth_of(&hutch.daemon, "shop.defined"), 1);
    output_of("ferry user remove shop");
    ck_assert_int_eq(EXPECT(&shop, CONNECTION_CLOSE).method.reply_code, 320);
    speaker_close(&shop);
    daemon_stop(&hutch.daemon);
}

TEST(what_is_durable_outlives_a_crash_and_can_be_dumped)
{
    struct hutch hutch = hutch_start("", "");
    struct speaker speaker = speaker_connect(&hutch);
    const char *long_name = format("it's %0250d", 7);
    CALL(&speaker, EXCHANGE_DECLARE, .exchange = T("it's kept"), .type = T("headers"),
         .durable = true, .table = table_of("{'alternate-exchange':'amq.fanout'}"));
    declare_exchange(&speaker, "passing", "fanout", "");
    declare_queue(&speaker, long_name, "{'x-max-priority':12}");
    CALL(&speaker, QUEUE_BIND, .exchange = T("it's kept"), .routing_key = T("k"),
         .table = table_of("{'a':1}"));
    bind_queue(&speaker, "passing", "", long_name);
    CALL(&speaker, QUEUE_DECLARE, .queue = T("passing-queue"));
    bind_queue(&speaker, "amq.fanout", "", "passing-queue");
    ASSERT_CONTAINS(mqsc(&hutch.daemon, "DISPLAY BINDING('amq.*')"), "TOQUEUE(passing-queue)");
    ck_assert_str_eq(shown(&hutch.daemon, "EXCHANGE('passing')", "DURABLE"), "NO");
    const char *dump = output_of("dmpmqcfg -m HUB | tail -n +2 | tee dump.mqsc");
    ASSERT_LACKS(dump, "passing");
    speaker_close(&speaker);
    daemon_kill(&hutch.daemon);

    daemon_resume(&hutch.daemon);
    ck_assert_int_ne(try_mqsc(&hutch.daemon, "DISPLAY QLOCAL('passing-queue')").status, 0);
    ck_assert_str_eq(shown(&hutch.daemon, "EXCHANGE('amq.fanout')", "BINDINGS"), "0");
    speaker = speaker_connect(&hutch);
    publish_headers(&speaker, "it's kept", "", "{'a':1}", "m");
    ck_assert_str_eq(get_all(&speaker, long_name), "m");
    publish(&speaker, "passing", "", "m");
    expect_refusal(&speaker, 404, "passing");
    speaker_close(&speaker);

    struct daemon copy = daemon_start("COPY", "");
    output_of("ferry mqsc -m COPY dump.mqsc");
    ck_assert_str_eq(output_of("dmpmqcfg -m COPY | tail -n +2"), dump);
    mqsc(&copy,
         "DELETE BINDING('it''s kept') TOQUEUE('it''s %0250d') KEY('k') ARGS('{ \"a\": 1 "
         "}')\nDELETE EXCHANGE('it''s kept')",
         7);
    ck_assert_str_eq(
        output_of("dmpmqcfg -m COPY -t exchange | tail -n +2 | grep -v AUTHREC || true"), "");
    ASSERT_CONTAINS(try_mqsc(&copy, "DEFINE BINDING('amq.direct') TOQUEUE(NONE)").out,
                    "Queue NONE not found");
    ASSERT_CONTAINS(try_mqsc(&copy, "DEFINE QLOCAL(A) AMQPARGS('{\"x-expires\":0}')").out,
                    "x-expires");
    daemon_stop(&copy);
    daemon_stop(&hutch.daemon);
}
