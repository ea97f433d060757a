/* How a group forms and changes. */
#include "tests/replica/rig/trio.h"

#define SCRIPT "DEFINE QLOCAL(Q) MAXDEPTH(999999)\n"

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
    member_await_status(b, "both b and c hold data");

    member_stop(b);
    output_of("mv home-b aside");
    member_launch(b);
    trio_await(&trio, 2);
    hand_over(&trio, a);
    ck_assert_str_eq(run_at(a, "ferry get Q"), "from c\n");
    ck_assert_str_eq(output_of("ferry cert"), certificate);

    /* Neither two wiped members nor one with other data may displace the last that has the group's.
     */
    member_kill(c);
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

TEST(members_are_added_wiped_and_removed_and_a_stranger_is_kept_out)
{
    struct trio trio = trio_start(SCRIPT, "");
    struct member *first = trio_await(&trio, 2), *d = &trio.members[3];
    run_at(first, "ferry put Q early");
    expect_failure(first, "ferry replica add d", "is not NAME=HOST:PORT");
    expect_failure(first, "ferry replica add a=127.0.0.1:1", "already a member named a");
    expect_failure(first, "ferry replica remove z", "no member named z");
    expect_failure(first, format("ferry replica remove %s", first->name), "handover' first");
    run_at(first, format("ferry replica add d=%s", d->address));
    expect_failure(first, "ferry replica handover d", "not standing by");

    trio_configure(&trio, TRIO + 1, "");
    output_of("ferry replica keygen other.key && sed s/group.key/other.key/ -i.right d.ini");
    member_launch(d);
    member_await_log(first, "no link to member d: it has another secret file");
    ck_assert_str_eq(member_says(d, "role"), "waiting");
    member_stop(d);
    output_of("mv d.ini.right d.ini");
    member_launch(d);
    trio_await(&trio, 3);

    hand_over(&trio, d);
    run_at(d, "ferry apply");
    ASSERT_LACKS(member_log(d), "[replica] has changed");
    member_wipe(&trio.members[2]);
    member_launch(&trio.members[2]);
    member_await_log(d, "member c has caught up, and has a vote");
    run_at(d, "ferry put Q committed && ferry replica remove a && ferry replica remove b");
    expect_failure(d, "ferry replica remove c", "needs 2 members with votes");
    member_kill(&trio.members[0]);
    member_kill(&trio.members[1]);
    trio_configure(&trio, TRIO + 1, "history = 1M\n[qmgr]\nmemory = 7M");
    hand_over(&trio, &trio.members[2]);
    ASSERT_CONTAINS(output_of("ferry status"), "of 7 MiB");
    ASSERT_CONTAINS(member_log(&trio.members[2]), "[replica] has changed");
    ck_assert_str_eq(output_of("ferry put Q late && ferry get Q"), "early\ncommitted\nlate\n");
    ASSERT_CONTAINS(member_log(&trio.members[2]), "members lists a, which is not in the group");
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
        expect_failure(trio.members, "ferry run QM --config bad.ini", cases[i][1]);
    }
    ck_assert_int_ne(shell("test -e home-a/QM/data").status, 0);
    expect_failure(trio.members, "ferry replica keygen group.key", "exists");
    ASSERT_CONTAINS(shell("ferry replica keygen --json new.key").err, "takes no options");
}
