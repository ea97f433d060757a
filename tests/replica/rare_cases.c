/* What takes too long for `make test`. `make test-replicas` runs it. */
#include "tests/replica/rig/trio.h"

#define SCRIPT "DEFINE QLOCAL(Q) MAXDEPTH(999999)\n"
#define SHORT_HISTORY "history = 0\n[qmgr]\ncheckpoint = 1M"

/* The founder is the one that leaves, as history is kept a while for any that has just copied. */
TEST(a_member_that_is_far_behind_copies_the_store)
{
    struct trio trio = trio_start(SCRIPT, SHORT_HISTORY);
    struct member *late = &trio.members[0];
    member_stop(late);
    output_of("for i in $(seq 12); do printf '%%0400000d\\n' $i; done >sent");
    run_at(trio_await(&trio, 1), "ferry put Q <sent");
    for (int step = 1; step < TRIO; step++)
        AWAIT(run_at(trio_await(&trio, 1), "printf '%0400000d\\n' 0 | tee -a sent | ferry put Q") &&
              shell("test -e home-%s/QM/data/*/journal/000000000000000[12].segment",
                    trio.members[step].name)
                      .status != 0);
    write_file(format("%s.log", late->name), "");
    member_launch(late);
    member_await_log(late, "has copied the store");
    trio_await(&trio, 2);
    hand_over(&trio, late);
    run_at(late, "ferry browse Q | cmp - sent");
    trio_stop(&trio);
}

static struct trio start_five(void)
{
    struct trio five = trio_prepare(SCRIPT);
    trio_configure(&five, MOST_MEMBERS, "");
    for (int i = 0; i < MOST_MEMBERS; i++)
        member_launch(&five.members[i]);
    trio_await(&five, 4);
    return five;
}

TEST(five_members_outlive_two_and_acknowledge_nothing_without_three)
{
    struct trio five = start_five();
    struct member *lost[3];
    for (int i = 0; i < 2; i++) {
        lost[i] = trio_await(&five, 4 - i);
        run_at(lost[i], format("ferry put Q %d", i));
        member_wipe(lost[i]);
    }
    struct member *active = trio_await(&five, 2);
    run_at(active, "ferry put Q 2");
    struct queue_handle queue = mq_open(mq_connect(at(active)), "Q", MQOO_OUTPUT);
    for (lost[2] = five.members; lost[2] == active || lost[2]->process == 0;)
        lost[2]++;
    member_kill(lost[2]);
    struct letter letter = letter_of("in doubt");
    letter.md.Persistence = MQPER_PERSISTENT;
    ASSERT_REASON(try_put(queue, &letter), MQRC_CONNECTION_BROKEN);

    for (int i = 0; i < 3; i++)
        member_launch(lost[i]);
    trio_await(&five, 4);
    hand_over(&five, lost[0]);
    ck_assert_str_eq(output_of("ferry get Q --count 3"), "0\n1\n2\n");
    trio_stop(&five);
}

/* The settings of the first three still list only each other. */
TEST(wiped_members_found_no_group_while_one_that_was_added_is_in_touch)
{
    struct trio five = start_five();
    for (int i = 0; i < TRIO; i++)
        member_wipe(&five.members[i]);
    trio_configure(&five, TRIO, "");
    output_of("rm [abc].log");
    for (int i = 0; i < TRIO; i++) {
        member_launch(&five.members[i]);
        member_await_log(&five.members[i], "waiting for the group's active member to admit it");
    }
    AWAIT(strstr(run_at(five.members, "ferry replica status"), "unreachable") == NULL);
    for (int i = 0; i < TRIO; i++)
        ASSERT_CONTAINS(member_says(&five.members[i], "problem"), "to admit it");
    trio_stop(&five);
}

TEST(the_last_member_seeds_a_new_group_as_the_manual_says)
{
    struct trio trio = trio_start(SCRIPT, "");
    struct member *last = trio_await(&trio, 2);
    const char *certificate = run_at(last, "ferry put Q kept && ferry cert");
    for (int step = 1; step < TRIO; step++)
        member_wipe(trio_other(&trio, last, step));
    member_kill(last);
    output_of("rm home-%s/QM/data/*/group", last->name);
    for (int i = 0; i < TRIO; i++)
        member_launch(&trio.members[i]);
    trio_await(&trio, 2);
    hand_over(&trio, trio_other(&trio, last, 1));
    ck_assert_str_eq(output_of("ferry get Q && ferry cert"), format("kept\n%s", certificate));
    trio_stop(&trio);
}
