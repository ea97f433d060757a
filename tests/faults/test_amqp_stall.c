/* What AMQP clients hear while the journal cannot write. */
#include "tests/faults/rig/sabotage.h"
#include "tests/support/peers/speaker.h"

#include <poll.h>
#include <unistd.h>

static void stall_journal(struct sabotage *orders)
{
    orders->point = (struct death_point){BEFORE, CALL_WRITE, ".segment"};
    orders->has_stalled = false;
    orders->stalls = true;
}

/* The witness's answers wait for no commit, and two of them take the core through a whole turn. */
static void expect_silence(const struct speaker *speaker, struct speaker *witness)
{
    CALL(witness, BASIC_QOS);
    CALL(witness, BASIC_QOS);
    ck_assert_int_eq(poll(&(struct pollfd){speaker->socket, POLLIN, 0}, 1, 0), 0);
}

TEST(nothing_is_confirmed_or_delivered_before_the_sync)
{
    struct sabotage *orders = sabotage_prepare("HUB");
    struct hutch hutch = hutch_start("DEFINE QLOCAL(Q)", "");
    struct speaker confirming = speaker_connect(&hutch), transacting = speaker_connect(&hutch);
    struct speaker consuming = speaker_connect(&hutch), witness = speaker_connect(&hutch);
    CALL(&confirming, CONFIRM_SELECT);
    CALL(&transacting, TX_SELECT);
    CALL(&consuming, BASIC_CONSUME, .queue = T("Q"));

    stall_journal(orders);
    publish(&confirming, "", "Q", "confirmed");
    AWAIT(orders->has_stalled);
    publish(&transacting, "", "Q", "committed");
    SAY(&transacting, TX_COMMIT);
    struct speaker *waiting[] = {&confirming, &transacting, &consuming};
    for (size_t i = 0; i < QM_COUNT(waiting); i++)
        expect_silence(waiting[i], &witness);

    orders->stalls = false;
    EXPECT(&confirming, BASIC_ACK);
    EXPECT(&transacting, TX_COMMIT_OK);
    ck_assert_str_eq(next_delivery(&consuming), "confirmed");
    for (size_t i = 0; i < QM_COUNT(waiting); i++)
        speaker_close(waiting[i]);
    speaker_close(&witness);
    daemon_stop(&hutch.daemon);
}

TEST(a_publisher_is_told_that_it_is_blocked_and_loses_nothing)
{
    enum { COUNT = 300 };
    struct sabotage *orders = sabotage_prepare("HUB");
    struct hutch hutch = hutch_start("DEFINE QLOCAL(Q)", "memory = 2M");
    struct speaker speaker = speaker_connect(&hutch);
    const char *body = format("%0100000d", 0);

    /* Not persistent, so that no answer has to wait for the journal. */
    struct heading heading = {.routing_key = T("Q")};
    stall_journal(orders);
    pid_t putter = spawn("exec ferry put Q persistent");
    AWAIT(orders->has_stalled);
    pid_t publisher = fork();
    if (publisher == 0) {
        for (int i = 0; i < COUNT; i++)
            publish_with(&speaker, &heading, T(body), false);
        _exit(0);
    }
    ck_assert_str_eq(text_of(EXPECT(&speaker, CONNECTION_BLOCKED).method.text), "low on memory");
    orders->stalls = false;
    EXPECT(&speaker, CONNECTION_UNBLOCKED);
    ck_assert_int_eq(await_exit(publisher), 0);
    ck_assert_int_eq(await_exit(putter), 0);
    AWAIT(depth_of(&hutch.daemon, "Q") == COUNT + 1);
    speaker_close(&speaker);
    daemon_stop(&hutch.daemon);
}

/* Each publish is a batch, whose confirm waits behind the first. */
TEST(a_publisher_whose_confirms_cannot_leave_is_held_back)
{
    enum { COUNT = 14000 };
    struct sabotage *orders = sabotage_prepare("HUB");
    struct hutch hutch = hutch_start("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(SEEN)", "");
    struct speaker speaker = speaker_connect(&hutch), witness = speaker_connect(&hutch);
    CALL(&speaker, CONFIRM_SELECT);
    CALL(&witness, BASIC_CONSUME, .queue = T("SEEN"), .no_ack = true);
    stall_journal(orders);
    publish(&speaker, "", "Q", "persistent");
    AWAIT(orders->has_stalled);
    int seen = 0;
    for (int i = 0; i < COUNT; i++) {
        publish_with(&speaker, &(struct heading){.routing_key = T("SEEN")}, T(""), false);
        for (SAY(&witness, BASIC_QOS); speaker_hear(&witness).method.id == METHOD_BASIC_DELIVER;)
            seen++;
    }
    ck_assert_int_lt(seen, COUNT - 100);
    orders->stalls = false;
    while (EXPECT(&speaker, BASIC_ACK).method.delivery_tag <= COUNT)
        continue;
    speaker_close(&speaker);
    speaker_close(&witness);
    daemon_stop(&hutch.daemon);
}
