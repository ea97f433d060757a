/* What one client can make the daemon hold. */
#include "tests/support/peers/speaker.h"

SCENE(prefetch_has_a_limit_even_if_none_is_asked_for)
{
    enum { MOST = 2 * MIB / 256 };
    struct heading heading = {.routing_key = T("unread")};
    declare_queue(speaker, "unread", "");
    for (int i = 0; i < MOST + 2; i++)
        publish_with(speaker, &heading, T(""), false);
    CALL(speaker, BASIC_CONSUME);
    for (int i = 0; i < MOST; i++)
        EXPECT(speaker, BASIC_DELIVER);
    SAY(speaker, BASIC_ACK, .delivery_tag = 1);
    EXPECT(speaker, BASIC_DELIVER);
    ck_assert_int_eq(count_messages(speaker, "unread"), 1);
}

SCENE(consumers_are_counted_across_channels)
{
    enum { MOST = 16384 };
    declare_queue(speaker, "crowded", "");
    for (int i = 1; i < MOST; i++)
        SAY(speaker, BASIC_CONSUME, .no_wait = true);
    speaker->channel = 2;
    CALL(speaker, CHANNEL_OPEN);
    CALL(speaker, BASIC_CONSUME, .queue = T("crowded"));
    SAY(speaker, BASIC_CONSUME, .queue = T("crowded"));
    expect_refusal(speaker, 406, "16384 consumers");
    CALL(speaker, BASIC_CONSUME, .queue = T("crowded"));
    CALL(speaker, CHANNEL_CLOSE);
    speaker->channel = 1;
}

static void publish_uncommitted(struct speaker *speaker, int count)
{
    CALL(speaker, TX_SELECT);
    for (int i = 0; i < count; i++)
        publish(speaker, "", "nowhere", format("%0100000d", 0));
}

SCENE(transactions_share_one_budget_and_a_short_one_always_fits)
{
    struct speaker other = speaker_connect(hutch);
    publish_uncommitted(speaker, 20);
    CALL(speaker, BASIC_QOS);
    publish_uncommitted(&other, 3);
    expect_refusal(&other, 406, "[qmgr] memory");
    publish_uncommitted(&other, 2);
    CALL(&other, TX_COMMIT);
    CALL(speaker, TX_COMMIT);
    speaker_close(&other);
}

/* Each is a publish and a header for one byte, which does not follow. */
SCENE(long_headings_of_unfinished_messages_are_counted)
{
    struct speaker other = speaker_connect(hutch);
    struct heading heading = heading_to("", "nowhere");
    heading_set(&heading, BASIC_HEADERS, table_of(format("{'a':'%0100000d'}", 0)));
    for (other.channel = 2; other.channel < 30; other.channel++)
        CALL(&other, CHANNEL_OPEN);
    for (other.channel = 2; other.channel < 30; other.channel++) {
        struct rope out = {0};
        SAY(&other, BASIC_PUBLISH);
        framing_write_content(&out, other.channel, &heading, (struct slice){.span = T("m")},
                              AMQP_GREATEST_FRAME_MAX);
        speaker_write(&other, span_of(out.own.bytes, out.own.length - 1 - AMQP_FRAMING_BYTES));
        rope_free(&out);
    }
    ASSERT_CONTAINS(text_of(EXPECT(&other, CHANNEL_CLOSE).method.text), "[qmgr] memory");
    publish_uncommitted(speaker, 1);
    CALL(speaker, TX_COMMIT);
    speaker_close(&other);
}

TEST(a_client_holds_only_so_much)
{
    static const struct scene scenes[] = {
        NAMED(prefetch_has_a_limit_even_if_none_is_asked_for),
        NAMED(consumers_are_counted_across_channels),
        NAMED(transactions_share_one_budget_and_a_short_one_always_fits),
        NAMED(long_headings_of_unfinished_messages_are_counted)};
    struct hutch hutch = hutch_start("", "memory = 2M");
    play_scenes(&hutch, scenes, QM_COUNT(scenes));
}
