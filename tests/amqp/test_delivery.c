/* Publishing, confirming, consuming and acknowledging. */
#include "tests/support/peers/speaker.h"

#include <stdlib.h>

static void fill(struct speaker *speaker, const char *queue, const char *arguments, int count)
{
    declare_queue(speaker, queue, arguments);
    for (int i = 1; i <= count; i++)
        publish(speaker, "", queue, format("%d", i));
}

static void expect_deliveries(struct speaker *speaker, const char *bodies)
{
    for (; *bodies != '\0'; bodies++)
        ck_assert_str_eq(next_delivery(speaker), format("%c", *bodies));
    CALL(speaker, CHANNEL_FLOW, .active = true);
}

SCENE(every_property_and_tag_comes_back_as_it_was)
{
    static const char every_tag[] = "\1tt\1"
                                    "\1bb\xff"
                                    "\1BB\xff"
                                    "\1ss\xff\xfe"
                                    "\1uu\xff\xfe"
                                    "\1II\xff\0\0\1"
                                    "\1ii\xff\0\0\1"
                                    "\1ll\xff\0\0\0\0\0\0\1"
                                    "\1LL\0\0\0\0\0\0\0\1"
                                    "\1ff\x3f\xc0\0\0"
                                    "\1dd\x3f\xf8\0\0\0\0\0\0"
                                    "\1DD\2\0\0\1\0"
                                    "\1SS\0\0\0\2hi"
                                    "\1TT\0\0\0\0\1\2\3\4"
                                    "\1VV"
                                    "\1xx\0\0\0\2\0\xff"
                                    "\1AA\0\0\0\3t\1V"
                                    "\1FF\0\0\0\3\1VV";
    struct heading heading = heading_to("", "lossless");
    for (enum basic_property which = 0; which < BASIC_PROPERTY_COUNT; which++)
        heading_set(
            &heading, which,
            T(which == BASIC_DELIVERY_MODE || which == BASIC_PRIORITY ? "\xc8" : "12345678"));
    heading_set(&heading, BASIC_USER_ID, T(HUTCH_USER));
    heading_set(&heading, BASIC_HEADERS, span_of(every_tag, sizeof every_tag - 1));
    const char *body = format("%0400000d", 1);
    declare_queue(speaker, "lossless", "");
    publish_with(speaker, &heading, T(body), false);
    publish(speaker, "", "lossless", "");
    struct heard heard = get_one(speaker, "lossless");
    ck_assert(span_equal(heard.body, T(body)) && heard.heading.flags == heading.flags);
    for (enum basic_property which = 0; which < BASIC_PROPERTY_COUNT; which++)
        ck_assert(span_equal(heard.heading.values[which], heading.values[which]));
    ck_assert_int_eq(get_one(speaker, "lossless").body.length, 0);
}

/* Persistent, transient, unroutable, returned and refused ones, all in flight together. */
SCENE(each_publish_is_confirmed_once_and_in_turn)
{
    enum { COUNT = 500 };
    static const char *const keys[] = {"mixed", "mixed", "nowhere", "nowhere", "closed"};
    declare_queue(speaker, "mixed", "");
    declare_queue(speaker, "closed", "{'x-max-length':0,'x-overflow':'reject-publish'}");
    CALL(speaker, CONFIRM_SELECT);
    for (int i = 0; i < COUNT; i++) {
        struct heading heading = heading_to("", keys[i % 5]);
        heading_set(&heading, BASIC_DELIVERY_MODE, T(i % 5 == 1 ? "\1" : "\2"));
        publish_with(speaker, &heading, T(format("%d", i + 1)), i % 5 == 3);
    }
    uint64_t settled = 0, returned = 0;
    while (settled < COUNT) {
        struct heard heard = speaker_hear(speaker);
        if (heard.method.id == METHOD_BASIC_RETURN) {
            ck_assert_int_gt(strtol(text_of(heard.body), NULL, 10), settled);
            returned++;
            continue;
        }
        uint64_t tag = heard.method.delivery_tag;
        ck_assert(heard.method.multiple ? tag > settled : tag == settled + 1);
        while (settled < tag)
            ck_assert_int_eq(heard.method.id,
                             ++settled % 5 == 0 ? METHOD_BASIC_NACK : METHOD_BASIC_ACK);
    }
    ck_assert_int_eq(returned, COUNT / 5);
    ck_assert_int_eq(CALL(speaker, QUEUE_PURGE, .queue = T("mixed")).method.message_count,
                     2 * COUNT / 5);
}

SCENE(acknowledgements_come_in_any_order)
{
    fill(speaker, "acks", "", 7);
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("c"));
    for (int i = 0; i < 7; i++)
        ck_assert(!EXPECT(speaker, BASIC_DELIVER).method.redelivered);
    CALL(speaker, BASIC_CANCEL, .consumer_tag = T("c"));
    SAY(speaker, BASIC_ACK, .delivery_tag = 6);
    SAY(speaker, BASIC_REJECT, .delivery_tag = 4, .requeue = true);
    SAY(speaker, BASIC_REJECT, .delivery_tag = 2);
    SAY(speaker, BASIC_ACK, .delivery_tag = 3, .multiple = true);
    ck_assert(get_one(speaker, "acks").method.redelivered);
    SAY(speaker, BASIC_NACK, .multiple = true, .requeue = true);
    ck_assert_str_eq(text_of(get_one(speaker, "acks").body), "4");
    CALL(speaker, BASIC_RECOVER, .requeue = true);
    get_one(speaker, "acks");
    SAY(speaker, BASIC_ACK, .delivery_tag = 6);
    expect_refusal(speaker, 406, "unknown delivery tag 6");
    ck_assert_str_eq(get_all(speaker, "acks"), "4,5,7");
}

SCENE(prefetch_is_for_each_consumer_or_for_the_channel)
{
    fill(speaker, "prefetch", "", 9);
    CALL(speaker, BASIC_QOS, .prefetch_count = 2);
    CALL(speaker, BASIC_CONSUME);
    expect_deliveries(speaker, "12");
    CALL(speaker, BASIC_QOS, .prefetch_count = 0);
    SAY(speaker, BASIC_ACK, .delivery_tag = 2);
    expect_deliveries(speaker, "3");
    CALL(speaker, BASIC_QOS, .prefetch_count = 3, .global = true);
    CALL(speaker, BASIC_CONSUME);
    expect_deliveries(speaker, "4");
    CALL(speaker, BASIC_QOS, .prefetch_count = 5, .global = true);
    expect_deliveries(speaker, "56");
    SAY(speaker, BASIC_ACK, .delivery_tag = 3, .multiple = true);
    expect_deliveries(speaker, "78");
}

static const char *tags_of_deliveries(struct speaker *speaker, const char *queue, int count)
{
    const char *tags = "";
    for (int i = 0; i < count; i++) {
        publish(speaker, "", queue, "m");
        tags = format("%s%s", tags, text_of(EXPECT(speaker, BASIC_DELIVER).method.consumer_tag));
    }
    return tags;
}

SCENE(consumers_take_turns_by_priority)
{
    declare_queue(speaker, "turns", "");
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("a"));
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("b"));
    ck_assert_str_eq(tags_of_deliveries(speaker, "turns", 4), "abab");
    CALL(speaker, BASIC_CANCEL, .consumer_tag = T("b"));
    CALL(speaker, BASIC_QOS, .prefetch_count = 2);
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("H"), .table = table_of("{'x-priority':5}"));
    ck_assert_str_eq(tags_of_deliveries(speaker, "turns", 4), "HHaa");
    SAY(speaker, BASIC_CONSUME, .exclusive = true);
    expect_refusal(speaker, 403, "exclusive use");
}

SCENE(a_single_active_consumer_hands_over)
{
    declare_queue(speaker, "single", "{'x-single-active-consumer':true}");
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("a"));
    CALL(speaker, BASIC_CONSUME, .consumer_tag = T("b"));
    ck_assert_str_eq(tags_of_deliveries(speaker, "single", 3), "aaa");
    CALL(speaker, BASIC_CANCEL, .consumer_tag = T("a"));
    ck_assert_str_eq(tags_of_deliveries(speaker, "single", 2), "bb");
}

SCENE(made_up_tags_differ_and_a_deletion_cancels)
{
    fill(speaker, "going", "", 1);
    struct span first = CALL(speaker, BASIC_CONSUME).method.consumer_tag;
    expect_deliveries(speaker, "1");
    speaker->channel = 2;
    CALL(speaker, CHANNEL_OPEN);
    ck_assert(
        !span_equal(CALL(speaker, BASIC_CONSUME, .queue = T("going")).method.consumer_tag, first));
    CALL(speaker, CHANNEL_CLOSE);
    speaker->channel = 1;
    SAY(speaker, QUEUE_DELETE);
    ck_assert(span_equal(EXPECT(speaker, BASIC_CANCEL).method.consumer_tag, first));
    EXPECT(speaker, QUEUE_DELETE_OK);
    fill(speaker, "going", "", 1);
    SAY(speaker, BASIC_ACK, .delivery_tag = 1);
    ck_assert_str_eq(get_all(speaker, "going"), "1");
}

SCENE(an_ack_may_cross_the_servers_close)
{
    fill(speaker, "crossing", "", 1);
    uint64_t tag = get_one(speaker, "crossing").method.delivery_tag;
    publish(speaker, "missing", "", "m");
    SAY(speaker, BASIC_ACK, .delivery_tag = tag);
    publish(speaker, "", "crossing", "discarded");
    SAY(speaker, CHANNEL_CLOSE);
    EXPECT(speaker, CHANNEL_CLOSE);
    SAY(speaker, CHANNEL_CLOSE_OK);
    EXPECT(speaker, CHANNEL_CLOSE_OK);
    CALL(speaker, CHANNEL_OPEN);
    ck_assert_str_eq(get_all(speaker, "crossing"), "1");
}

SCENE(a_transaction_is_whole_or_absent)
{
    fill(speaker, "tx", "", 1);
    CALL(speaker, TX_SELECT);
    uint64_t tag = get_one(speaker, "tx").method.delivery_tag;
    publish(speaker, "", "tx", "undone");
    SAY(speaker, BASIC_ACK, .delivery_tag = tag);
    CALL(speaker, TX_ROLLBACK);
    publish(speaker, "", "tx", "done");
    SAY(speaker, BASIC_ACK, .delivery_tag = tag);
    ck_assert_int_eq(count_messages(speaker, "tx"), 0);
    CALL(speaker, TX_COMMIT);
    SAY(speaker, BASIC_ACK, .delivery_tag = get_one(speaker, "tx").method.delivery_tag);
    publish(speaker, "", "tx", "undone");
    publish(speaker, "", "FULL", "m");
    SAY(speaker, TX_COMMIT);
    expect_refusal(speaker, 406, "MAXDEPTH");
    ck_assert_str_eq(get_all(speaker, "tx"), "done");
}

SCENE(a_message_that_is_not_taken_is_never_dropped_silently)
{
    publish(speaker, "", "FULL", "m");
    expect_refusal(speaker, 406, "MAXDEPTH");
    CALL(speaker, CONFIRM_SELECT);
    publish(speaker, "", "FULL", "m");
    EXPECT(speaker, BASIC_NACK);
    publish(speaker, "", "FULL", format("%05000000d", 0));
    expect_refusal(speaker, 406, "MAXMSGL");
    static const enum basic_property wrong[] = {BASIC_USER_ID, BASIC_EXPIRATION};
    for (size_t i = 0; i < QM_COUNT(wrong); i++) {
        struct heading heading = heading_to("", "nowhere");
        heading_set(&heading, wrong[i], T("-1"));
        publish_with(speaker, &heading, T("m"), false);
        expect_refusal(speaker, 406, "'-1'");
    }
}

SCENE(a_direct_reply_finds_its_channel)
{
    struct heading request = heading_to("", "service");
    heading_set(&request, BASIC_REPLY_TO, T("amq.rabbitmq.reply-to"));
    declare_queue(speaker, "service", "");
    count_messages(speaker, "amq.rabbitmq.reply-to");
    publish_with(speaker, &request, T("early"), false);
    expect_refusal(speaker, 406, "fast reply consumer does not exist");
    CALL(speaker, BASIC_CONSUME, .queue = T("amq.rabbitmq.reply-to"), .no_ack = true);
    publish_with(speaker, &request, T("question"), false);
    const char *address = text_of(get_one(speaker, "service").heading.values[BASIC_REPLY_TO]);
    publish(speaker, "", address, "answer");
    ck_assert_str_eq(next_delivery(speaker), "answer");
    SAY(speaker, BASIC_CONSUME, .queue = T("amq.rabbitmq.reply-to"), .no_ack = true);
    expect_refusal(speaker, 406, "already set");
    SAY(speaker, QUEUE_DECLARE, .queue = T(address), .passive = true);
    expect_refusal(speaker, 404, address);
}

TEST(messages_are_confirmed_delivered_and_settled)
{
    static const struct scene scenes[] = {
        NAMED(every_property_and_tag_comes_back_as_it_was),
        NAMED(each_publish_is_confirmed_once_and_in_turn),
        NAMED(acknowledgements_come_in_any_order),
        NAMED(prefetch_is_for_each_consumer_or_for_the_channel),
        NAMED(consumers_take_turns_by_priority),
        NAMED(a_single_active_consumer_hands_over),
        NAMED(made_up_tags_differ_and_a_deletion_cancels),
        NAMED(an_ack_may_cross_the_servers_close),
        NAMED(a_transaction_is_whole_or_absent),
        NAMED(a_message_that_is_not_taken_is_never_dropped_silently),
        NAMED(a_direct_reply_finds_its_channel)};
    struct hutch hutch = hutch_start("DEFINE QLOCAL(FULL) MAXDEPTH(0)", "");
    play_scenes(&hutch, scenes, QM_COUNT(scenes));
}

TEST(a_consumer_that_does_not_read_leaves_the_backlog_on_its_queue)
{
    enum { COUNT = 400 };
    struct hutch hutch = hutch_start("", "memory = 2M");
    struct speaker speaker = speaker_connect(&hutch), slow = speaker_connect(&hutch);
    const char *padding = format("%0100000d", 0);
    declare_queue(&speaker, "deep",
                  "{'x-dead-letter-exchange':'','x-dead-letter-routing-key':'dead'}");
    declare_queue(&speaker, "dead", "");
    CALL(&slow, BASIC_CONSUME, .queue = T("deep"));
    for (int i = 0; i < COUNT; i++)
        publish(&speaker, "", "deep", i == 0 ? "first" : padding);
    ck_assert_int_gt(count_messages(&speaker, "deep"), COUNT / 2);

    /* It closes with deliveries in flight, after rejecting one that has left memory. */
    SAY(&slow, BASIC_REJECT, .delivery_tag = 1);
    SAY(&slow, CONNECTION_CLOSE);
    enum method_id last;
    while ((last = speaker_hear(&slow).method.id) == METHOD_BASIC_DELIVER)
        continue;
    ck_assert_int_eq(last, METHOD_CONNECTION_CLOSE_OK);
    AWAIT(count_messages(&speaker, "dead") == 1);
    ck_assert_str_eq(get_all(&speaker, "dead"), "first");
    ck_assert_int_eq(get_one(&speaker, "deep").method.message_count, COUNT - 2);
    ck_assert_int_eq(CALL(&speaker, QUEUE_PURGE, .queue = T("deep")).method.message_count,
                     COUNT - 2);
    speaker_close(&slow);
    speaker_close(&speaker);
    daemon_stop(&hutch.daemon);
}
