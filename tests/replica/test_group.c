#include "tests/replica/rig/trio.h"

#define SCRIPT "DEFINE QLOCAL(Q) MAXDEPTH(999999)\n"
#define SHORT_HISTORY "history = 0\n[qmgr]\ncheckpoint = 1M"

static const char *run_at(const struct member *member, const char *command)
{
    at(member);
    return output_of("%s", command);
}

static void expect_refusal(const struct member *member, const char *command, const char *cause)
{
    at(member);
    struct ran ran = shell("%s", command);
    ck_assert_int_eq(ran.status, 1);
    ASSERT_CONTAINS(ran.err, cause);
}

static void hand_over(struct trio *trio, const struct member *to)
{
    const struct member *active = trio_await(trio, 1);
    if (active != to)
        ASSERT_CONTAINS(run_at(active, format("ferry replica handover %s", to->name)),
                        format("The active member is %s.", to->name));
    ck_assert_ptr_eq(trio_await(trio, 1), to);
}

TEST(what_was_committed_survives_the_active_member_and_open_work_does_not)
{
    struct trio trio = trio_start(SCRIPT, "");
    struct member *first = trio_await(&trio, 2), *standby = trio_other(&trio, first, 1);
    const char *certificate = run_at(first, "ferry cert");
    mqsc(at(first), "DEFINE QLOCAL(LATER) DESCR('made live')");
    struct queue_handle queue =
        mq_open(mq_connect(at(first)), "Q", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "one", MQPMO_NO_SYNCPOINT);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "one");
    put_text(queue, "never committed", MQPMO_SYNCPOINT);
    run_at(first, "ferry put Q two");

    AWAIT(strstr(read_file(format("%s.out", standby->name)), "ready, as a standby") != NULL);
    ck_assert_str_eq(run_at(standby, "ferry cert"), certificate);
    ASSERT_CONTAINS(run_at(standby, "ferry status"),
                    format("The active member is %s.", first->name));
    expect_refusal(standby, "ferry put Q refused", "2059");
    expect_refusal(standby, "ferry replica handover",
                   format("the active member, which is %s", first->name));

    member_kill(first);
    struct member *second = trio_await(&trio, 1);
    ck_assert_str_eq(run_at(second, "ferry get Q"), "one\ntwo\n");
    ck_assert_str_eq(shown(at(second), "QLOCAL(LATER)", "DESCR"), "made live");
    ck_assert_str_eq(run_at(second, "ferry cert"), certificate);
    ASSERT_CONTAINS(run_at(second, "ferry replica status"), "unreachable");
    expect_refusal(first, "ferry run QM", "needs its [replica] section");
    expect_refusal(first, format("ferry run QM --config %s.ini", second->name),
                   format("holds the data of member %s", first->name));
    trio_stop(&trio);
}

TEST(a_member_without_a_majority_acknowledges_nothing_and_its_tail_is_replaced)
{
    struct trio trio = trio_start(SCRIPT, "");
    struct member *first = trio_await(&trio, 2);
    struct queue_handle queue = mq_open(mq_connect(at(first)), "Q", MQOO_OUTPUT);
    put_text(queue, "kept", MQPMO_NO_SYNCPOINT);
    for (int step = 1; step < TRIO; step++)
        member_kill(trio_other(&trio, first, step));
    struct letter letter = letter_of("doomed");
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.pmo.Options = MQPMO_NO_SYNCPOINT;
    ASSERT_REASON(try_put(queue, &letter), MQRC_CONNECTION_BROKEN);
    member_await_log(first, "lost the majority");
    ASSERT_CONTAINS(run_at(first, "ferry replica status"), "no active member");

    member_stop(first);
    for (int step = 1; step < TRIO; step++)
        member_launch(trio_other(&trio, first, step));
    run_at(trio_await(&trio, 1), "ferry put Q later");
    member_launch(first);
    trio_await(&trio, 2);
    hand_over(&trio, first);
    ck_assert_str_eq(run_at(first, "ferry get Q"), "kept\nlater\n");
    trio_stop(&trio);
}

/* The one that restarts from its store has forgotten how far the empty queue's numbers had got. */
TEST(members_agree_though_they_restarted_from_different_checkpoints)
{
    struct trio trio = trio_start(SCRIPT, "[qmgr]\ncheckpoint = 64K");
    struct member *first = trio_await(&trio, 2), *second = trio_other(&trio, first, 1);
    run_at(first, "seq 300 | ferry put Q && ferry get Q && for i in $(seq 40); do echo 'ALTER QMGR "
                  "DESCR(x)' | ferry mqsc; done");
    member_stop(second);
    member_launch(second);
    trio_await(&trio, 2);
    hand_over(&trio, second);
    run_at(second, "ferry put Q again");
    hand_over(&trio, trio_other(&trio, first, 2));
    ck_assert_str_eq(output_of("ferry get Q"), "again\n");
    trio_stop(&trio);
}

TEST(a_member_that_is_far_behind_or_wiped_copies_the_store)
{
    struct trio trio = trio_start(SCRIPT, SHORT_HISTORY);
    struct member *first = trio_await(&trio, 2), *late = trio_other(&trio, first, 1);
    member_stop(late);
    output_of("for i in $(seq 12); do printf '%%0400000d\\n' $i; done >sent");
    run_at(trio_await(&trio, 1), "ferry put Q <sent");
    for (int step = 0; step < TRIO; step += 2)
        AWAIT(run_at(trio_await(&trio, 1), "printf '%0400000d\\n' 0 | tee -a sent | ferry put Q") &&
              shell("test -e home-%s/QM/data/*/journal/000000000000000[12].segment",
                    trio_other(&trio, first, step)->name)
                      .status != 0);
    write_file(format("%s.log", late->name), "");
    member_launch(late);
    member_await_log(late, "has copied the store");
    trio_await(&trio, 2);
    hand_over(&trio, late);
    run_at(late, "ferry browse Q | cmp - sent");

    member_wipe(first);
    member_launch(first);
    member_await_log(late, "has caught up, and has a vote");
    hand_over(&trio, first);
    run_at(first, "ferry get Q | cmp - sent");
    trio_stop(&trio);
}

TEST(one_queue_manager_with_data_seeds_the_group_and_two_form_none)
{
    struct trio trio = trio_prepare(SCRIPT);
    struct member *a = &trio.members[0], *b = &trio.members[1], *c = &trio.members[2];
    for (struct member *member = b; member <= c; member++) {
        at(member);
        struct daemon alone = daemon_start("QM", SCRIPT);
        output_of("ferry put Q 'from %s'", member->name);
        daemon_kill(&alone);
    }
    const char *certificate = run_at(c, "ferry cert");
    trio_configure(&trio, TRIO, "");
    member_launch(a);
    member_launch(c);
    member_await_log(c, "waiting for b: a group forms only with all its members");
    member_launch(b);
    member_await_log(a, "both b and c hold data");
    ASSERT_CONTAINS(run_at(b, "ferry status"), "both b and c hold data");

    member_stop(b);
    output_of("mv home-b aside");
    member_launch(b);
    trio_await(&trio, 2);
    member_kill(c);
    ck_assert_str_eq(run_at(trio_await(&trio, 1), "ferry get Q"), "from c\n");
    ck_assert_str_eq(output_of("ferry cert"), certificate);

    /* Neither two wiped members nor one with other data may displace the last that has the group's.
     */
    member_wipe(a);
    member_wipe(b);
    output_of("mv aside home-b && rm a.log b.log");
    for (struct member *member = a; member <= c; member++)
        member_launch(member);
    member_await_log(a, "waiting for the group's active member to admit it");
    member_await_log(b, "it has data of its own");
    ck_assert_str_eq(member_says(a, "role"), "waiting");
    trio_stop(&trio);
}

TEST(members_are_added_and_removed_and_a_stranger_is_kept_out)
{
    struct trio trio = trio_start(SCRIPT, "");
    struct member *first = trio_await(&trio, 2), *d = &trio.members[3];
    run_at(first, "ferry put Q early");
    expect_refusal(first, "ferry replica add d", "is not NAME=HOST:PORT");
    expect_refusal(first, "ferry replica add a=127.0.0.1:1", "already a member named a");
    expect_refusal(first, "ferry replica remove z", "no member named z");
    expect_refusal(first, format("ferry replica remove %s", first->name), "handover' first");
    run_at(first, format("ferry replica add d=%s", d->address));
    expect_refusal(first, "ferry replica handover d", "not standing by");

    trio_configure(&trio, MOST_MEMBERS, "");
    output_of("ferry replica keygen other.key && sed s/group.key/other.key/ -i.right d.ini");
    member_launch(d);
    member_await_log(first, "no link to member d: it has another secret file");
    ck_assert_str_eq(member_says(d, "role"), "waiting");
    member_stop(d);
    output_of("mv d.ini.right d.ini");
    member_launch(d);
    trio_await(&trio, 3);

    hand_over(&trio, d);
    run_at(d, "ferry replica remove a && ferry replica remove b");
    expect_refusal(d, "ferry replica remove c", "needs 2 members with votes");
    member_kill(&trio.members[0]);
    member_kill(&trio.members[1]);
    ck_assert_str_eq(run_at(d, "ferry put Q late && ferry get Q"), "early\nlate\n");
    trio_stop(&trio);
}

TEST(settings_are_checked_before_anything_is_made)
{
    static const char *const cases[][2] = {
        {"members = a=h:1, b=h:2, c=h:3\nsecret = group.key", "needs node"},
        {"node = a\nmembers = a=h:1, b=h:2\nsecret = group.key", "at least 3"},
        {"node = d\nmembers = a=h:1, b=h:2, c=h:3\nsecret = group.key", "does not list this node"},
        {"node = a\nmembers = a=h:1, b=h(2), c=h:3", "'b=h(2)' is not NAME=HOST:PORT"},
        {"node = a\nmembers = a=h:1, b=::1:2", "is not NAME=HOST:PORT"},
        {"node = a\nmembers = a=[::1]:1, b=[::1]:1", "b has the address of a"},
        {"node = a b", "cannot name a member"},
        {"node = a\nmembers = a=h:1, b=h:2, c=h:3", "needs secret"},
        {"node = a\nmembers = a=h:1, b=h:2, c=h:3\nsecret = QM.mqsc",
         "not made by 'ferry replica keygen'"},
        {"node = a\nmembers = a=h:1, b=h:2, c=h:3\nsecret = open.key", "chmod 600"},
    };
    struct trio trio = trio_prepare(SCRIPT);
    output_of("install -m 644 group.key open.key");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        write_file("bad.ini", format("[replica]\n%s\n", cases[i][0]));
        expect_refusal(trio.members, "ferry run QM --config bad.ini", cases[i][1]);
    }
    ck_assert_int_ne(shell("test -e home-a/QM/data").status, 0);
    expect_refusal(trio.members, "ferry replica keygen group.key", "exists");
}
