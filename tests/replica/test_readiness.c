/* What a service manager, and `ferry status --wait`, learn from a member of a group. */
#include "tests/replica/rig/trio.h"
#include "tests/support/peers/notices.h"

TEST(a_member_is_ready_once_it_is_active_or_stands_by)
{
    struct trio trio = trio_prepare("");
    trio_configure(&trio, TRIO, "");
    write_file("users", "shop:secret\n");
    int managers[TRIO];
    for (int i = 0; i < TRIO; i++) {
        struct member *member = &trio.members[i];
        const char *address = format("%s/%s.notify", test_dir(), member->name);
        managers[i] = notices_listen(address);
        member->launcher = format("env NOTIFY_SOCKET=%s sh -c 'exec \"$@\" --users users "
                                  "--write-cert %s.pem' -",
                                  address, member->name);
        member_launch(member);
        ck_assert_str_eq(notices_next(managers[i]), "STATUS=Waiting for its group");
        if (i == 0)
            expect_failure(member, "ferry status --wait 0", "not ready after");
    }
    struct member *active = trio_await(&trio, 2), *standby = trio_other(&trio, active, 1);
    const char *notice;
    AWAIT(strstr(notice = notices_next(managers[standby - trio.members]), "READY=1") != NULL);
    ck_assert_str_eq(notice, "READY=1\nSTATUS=Standing by");
    ASSERT_CONTAINS(run_at(standby, "ferry status --wait"), "The active member is");
    ck_assert_str_eq(read_file(format("%s.pem", standby->name)), run_at(active, "ferry cert"));
    ck_assert_str_eq(run_at(active, "ferry user list"), "shop\n");
    trio_stop(&trio);
}
