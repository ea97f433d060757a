/* What a queue's arguments do: expiry, limits, priorities and dead letters. */
#include "tests/support/peers/speaker.h"

#include <cmqc.h>

#define DEAD_TO(queue) "'x-dead-letter-exchange':'','x-dead-letter-routing-key':'" queue "'"

static void publish_property(struct speaker *speaker, const char *queue, enum basic_property which,
                             struct span value, const char *body)
{
    struct heading heading = heading_to("", queue);
    heading_set(&heading, which, value);
    publish_with(speaker, &heading, T(body), false);
}

/* As "queue reason count" for each, the latest first. */
static const char *deaths_of(const struct heard *heard)
{
    const char *text = "";
    struct reader in =
        reader_of(dictionary_find(heard->heading.values[BASIC_HEADERS], "x-death").bytes);
    for (struct datum death; datum_read(&in, &death);)
        text = format("%s%s %s %d;", text, text_of(dictionary_find(death.bytes, "queue").bytes),
                      text_of(dictionary_find(death.bytes, "reason").bytes),
                      (int)datum_integer(dictionary_find(death.bytes, "count")));
    return text;
}

SCENE(the_lower_time_to_live_wins)
{
    declare_queue(speaker, "short", "{'x-message-ttl':10," DEAD_TO("expired") "}");
    declare_queue(speaker, "long", "{'x-message-ttl':600000," DEAD_TO("expired") "}");
    declare_queue(speaker, "expired", "");
    CALL(speaker, BASIC_CONSUME, .no_ack = true);
    publish_property(speaker, "short", BASIC_EXPIRATION, T("315360000000"), "a");
    struct heard heard = EXPECT(speaker, BASIC_DELIVER);
    ck_assert_str_eq(deaths_of(&heard), "short expired 1;");
    ck_assert(!heading_has(&heard.heading, BASIC_EXPIRATION));
    ck_assert_str_eq(text_of(heard.method.routing_key), "expired");
    publish_property(speaker, "long", BASIC_EXPIRATION, T("10"), "b");
    publish(speaker, "", "long", "stays");
    ck_assert_str_eq(next_delivery(speaker), "b");
    output_of("ferry put short 'from the MQI'");
    ck_assert_str_eq(next_delivery(speaker), "from the MQI");
    ck_assert_str_eq(get_all(speaker, "long"), "stays");
}

SCENE(no_time_to_live_means_now_or_never)
{
    declare_queue(speaker, "now", "{'x-message-ttl':0}");
    publish(speaker, "", "now", "never");
    ck_assert_int_eq(count_messages(speaker, "now"), 0);
    CALL(speaker, BASIC_CONSUME);
    CALL(speaker, CHANNEL_FLOW, .active = true);
    publish(speaker, "", "now", "now");
    ck_assert_str_eq(next_delivery(speaker), "now");
}

SCENE(an_unused_queue_expires)
{
    SAY(speaker, QUEUE_DECLARE, .queue = T("idle"), .no_wait = true,
        .table = table_of("{'x-expires':300}"));
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("c"));
    declare_queue(speaker, "later", "{'x-expires':400}");
    AWAIT(try_mqsc(&hutch->daemon, "DISPLAY QLOCAL('later')").status != 0);
    CALL(speaker, BASIC_CANCEL, .consumer_tag = T("c"));
    AWAIT(try_mqsc(&hutch->daemon, "DISPLAY QLOCAL('idle')").status != 0);
}

SCENE(a_retry_may_pass_the_same_delay_again)
{
    declare_queue(speaker, "delay", "{'x-message-ttl':1," DEAD_TO("work") "}");
    declare_queue(speaker, "work", "{" DEAD_TO("delay") "}");
    CALL(speaker, BASIC_CONSUME);
    publish(speaker, "", "work", "m");
    for (int i = 0; i < 2; i++)
        SAY(speaker, BASIC_REJECT,
            .delivery_tag = EXPECT(speaker, BASIC_DELIVER).method.delivery_tag);
    struct heard heard = EXPECT(speaker, BASIC_DELIVER);
    ck_assert_str_eq(deaths_of(&heard), "delay expired 2;work rejected 2;");
    ck_assert_str_eq(
        text_of(dictionary_find(heard.heading.values[BASIC_HEADERS], "x-first-death-queue").bytes),
        "work");

    publish(speaker, "", "delay", "sent by the client");
    heard = EXPECT(speaker, BASIC_DELIVER);
    publish_property(speaker, "delay", BASIC_HEADERS, heard.heading.values[BASIC_HEADERS], "again");
    heard = EXPECT(speaker, BASIC_DELIVER);
    ck_assert_str_eq(deaths_of(&heard), "delay expired 2;");
    SAY(speaker, BASIC_ACK, .multiple = true);
}

SCENE(only_the_branch_that_cycles_is_dropped)
{
    CALL(speaker, EXCHANGE_DECLARE, .exchange = T("fan"), .type = T("fanout"));
    declare_queue(speaker, "loop", "{'x-message-ttl':1,'x-dead-letter-exchange':'fan'}");
    declare_queue(speaker, "exit", "");
    bind_queue(speaker, "fan", "", "loop");
    bind_queue(speaker, "fan", "", "exit");
    publish(speaker, "", "loop", "m");
    AWAIT(count_messages(speaker, "exit") > 0);
    ck_assert_int_eq(depth_of(&hutch->daemon, "loop"), 0);
    ck_assert_str_eq(get_all(speaker, "exit"), "m");
}

SCENE(a_limit_counts_only_ready_messages)
{
    static const char *const cases[][3] = {
        {"'x-max-length':2", "cc,dd", "bb"},
        {"'x-max-length':2,'x-overflow':'reject-publish'", "bb,cc", ""},
        {"'x-max-length':2,'x-overflow':'reject-publish-dlx'", "bb,cc", "dd"},
        {"'x-max-length-bytes':5", "cc,dd", "bb"},
        {"'x-max-length-bytes':5,'x-overflow':'reject-publish'", "bb,cc", ""}};
    declare_queue(speaker, "spilt", "");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        const char *queue = format("limited.%zu", i);
        declare_queue(speaker, queue, format("{%s," DEAD_TO("spilt") "}", cases[i][0]));
        publish(speaker, "", queue, "aa");
        get_one(speaker, queue);
        for (int letter = 'b'; letter <= 'd'; letter++)
            publish(speaker, "", queue, format("%c%c", letter, letter));
        ck_assert_str_eq(get_all(speaker, queue), cases[i][1]);
        ck_assert_str_eq(get_all(speaker, "spilt"), cases[i][2]);
    }
    SAY(speaker, BASIC_ACK, .multiple = true);
}

SCENE(priorities_count_up_to_the_queues_maximum)
{
    static const uint8_t priorities[] = {0, 9, 3, 10, 200, 40};
    static const char *const cases[][2] = {{"", "0,9,3,10,200,40"},
                                           {"{'x-max-priority':3}", "9,3,10,200,40,0"},
                                           {"{'x-max-priority':10}", "10,200,40,9,3,0"},
                                           {"{'x-max-priority':255}", "200,40,10,9,3,0"}};
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        const char *queue = format("ranked.%zu", i);
        declare_queue(speaker, queue, cases[i][0]);
        for (size_t j = 0; j < QM_COUNT(priorities); j++)
            publish_property(speaker, queue, BASIC_PRIORITY, span_of(&priorities[j], 1),
                             format("%d", priorities[j]));
        ck_assert_str_eq(get_all(speaker, queue), cases[i][1]);
    }
}

SCENE(a_subscriptions_copy_is_under_the_terms_too)
{
    declare_queue(speaker, "subscribed", "{'x-message-ttl':1," DEAD_TO("stale") "}");
    declare_queue(speaker, "stale", "");
    CALL(speaker, BASIC_CONSUME, .no_ack = true);
    mqsc(&hutch->daemon, "DEFINE SUB(S) TOPICSTR('news') DEST('subscribed')");
    output_of("ferry publish news m");
    ck_assert_str_eq(next_delivery(speaker), "m");
}

SCENE(a_dead_letter_that_is_refused_goes_to_the_deadq)
{
    mqsc(&hutch->daemon,
         "DEFINE QLOCAL(FULL) MAXDEPTH(0)\nDEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)");
    declare_queue(speaker, "rejecting", "{" DEAD_TO("FULL") "}");
    publish(speaker, "", "rejecting", "precious");
    SAY(speaker, BASIC_REJECT, .delivery_tag = get_one(speaker, "rejecting").method.delivery_tag);
    AWAIT(count_messages(speaker, "DEAD") == 1);
    struct span letter = get_one(speaker, "DEAD").body;
    ck_assert_int_eq(((const MQDLH *)letter.bytes)->Reason, MQRC_Q_FULL);
    ck_assert_str_eq((const char *)letter.bytes + sizeof(MQDLH), "precious");
}

TEST(a_queue_keeps_its_terms)
{
    static const struct scene scenes[] = {NAMED(the_lower_time_to_live_wins),
                                          NAMED(no_time_to_live_means_now_or_never),
                                          NAMED(an_unused_queue_expires),
                                          NAMED(a_retry_may_pass_the_same_delay_again),
                                          NAMED(only_the_branch_that_cycles_is_dropped),
                                          NAMED(a_limit_counts_only_ready_messages),
                                          NAMED(priorities_count_up_to_the_queues_maximum),
                                          NAMED(a_subscriptions_copy_is_under_the_terms_too),
                                          NAMED(a_dead_letter_that_is_refused_goes_to_the_deadq)};
    struct hutch hutch = hutch_start("", "");
    play_scenes(&hutch, scenes, QM_COUNT(scenes));
}

TEST(terms_hold_after_a_crash_and_after_a_stop)
{
    struct hutch hutch = hutch_start("", "");
    struct speaker speaker = speaker_connect(&hutch);
    declare_queue(&speaker, "ranked", "{'x-max-priority':255,'x-max-length-bytes':8}");
    publish(&speaker, "", "ranked", "low");
    publish_property(&speaker, "ranked", BASIC_PRIORITY, T("\xff"), "high");
    ck_assert(!get_one(&speaker, "ranked").method.redelivered);
    daemon_kill(&hutch.daemon);
    speaker_close(&speaker);
    daemon_resume(&hutch.daemon);
    daemon_stop(&hutch.daemon);
    daemon_resume(&hutch.daemon);

    speaker = speaker_connect(&hutch);
    struct heard heard = get_one(&speaker, "ranked");
    ck_assert(heard.method.redelivered && span_says(heard.body, "high"));
    publish(&speaker, "", "ranked", "longer");
    AWAIT(depth_of(&hutch.daemon, "ranked") == 2);
    heard = get_one(&speaker, "ranked");
    ck_assert(!heard.method.redelivered && span_says(heard.body, "longer"));
    speaker_close(&speaker);
    daemon_stop(&hutch.daemon);
}
