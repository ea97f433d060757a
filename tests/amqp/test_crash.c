/* Confirms, judged by the checker. */
#include "tests/support/checker.h"
#include "tests/support/peers/speaker.h"

enum { ROUNDS = 3, WINDOW = 300, BODY_BYTES = 2000 };

/* The daemon is killed at the first confirm, with the rest of the window in flight. */
static void publish_until_killed(struct hutch *hutch, struct checker *checker)
{
    struct speaker speaker = speaker_connect(hutch);
    struct heading heading = heading_to("", "orders");
    uint32_t units[WINDOW];
    uint8_t body[BODY_BYTES];
    declare_queue(&speaker, "orders", "");
    CALL(&speaker, CONFIRM_SELECT);
    for (size_t i = 0; i < WINDOW; i++) {
        units[i] = checker_begin(checker);
        checker_put(checker, units[i], 1, body, sizeof body);
        checker_settle(checker, units[i], CHECKER_UNKNOWN);
        publish_with(&speaker, &heading, span_of(body, sizeof body), false);
    }
    struct method confirm = EXPECT(&speaker, BASIC_ACK).method;
    daemon_kill(&hutch->daemon);
    for (size_t confirmed = 0; confirm.id == METHOD_BASIC_ACK;
         confirm = speaker_hear(&speaker).method)
        while (confirmed < confirm.delivery_tag && confirmed < WINDOW)
            checker_settle(checker, units[confirmed++], CHECKER_DONE);
    speaker_close(&speaker);
    daemon_resume(&hutch->daemon);
}

TEST(no_confirmed_message_is_lost_in_a_crash)
{
    struct hutch hutch = hutch_start("", "");
    struct checker *checker = checker_new(2 * ROUNDS * WINDOW);
    for (int round = 0; round < ROUNDS; round++)
        publish_until_killed(&hutch, checker);
    struct speaker speaker = speaker_connect(&hutch);
    uint32_t drain = checker_begin(checker);
    uint64_t left = count_messages(&speaker, "orders");
    for (CALL(&speaker, BASIC_CONSUME, .queue = T("orders"), .no_ack = true); left > 0; left--)
        checker_got(checker, drain, EXPECT(&speaker, BASIC_DELIVER).body);
    checker_settle(checker, drain, CHECKER_DONE);
    struct checker_verdict verdict = checker_judge(checker);
    ck_assert_msg(verdict.finding == CHECKER_SOUND && verdict.delivered > 0, "%s", verdict.text);
    checker_free(checker);
    speaker_close(&speaker);
    daemon_stop(&hutch.daemon);
}
