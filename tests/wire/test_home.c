/* Finding a queue manager's folder and socket. */
#include "tests/support/daemon.h"
#include "wire/home.h"

#include <stdlib.h>
#include <unistd.h>

static const char *long_home(int folders)
{
    enter_test_folder();
    const char *home = test_dir();
    for (int i = 0; i < folders; i++)
        home = format("%s/%0199d", home, i);
    setenv("FERRY_HOME", home, 1);
    return home;
}

TEST(a_home_far_longer_than_a_socket_address_works)
{
    long_home(18);
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    output_of("ferry put A far");
    daemon_kill(&daemon);
    ck_assert_int_eq(shell("ferry get A").status, 1);
    daemon_resume(&daemon);
    ck_assert_str_eq(output_of("ferry get -m QM A"), "far\n");
    daemon_stop(&daemon);
    output_of("test -d \"$FERRY_HOME/QM\" && test ! -e \"$FERRY_HOME/QM/socket\"");
}

TEST(a_home_longer_than_any_path_is_refused)
{
    long_home(21);
    struct ran ran = shell("ferry run QM");
    ck_assert_int_ne(ran.status, 0);
    ASSERT_CONTAINS(ran.err, "FERRY_HOME is longer than");
}

TEST(no_name_leads_out_of_the_home)
{
    static const char *const folders[][2] = {{"..", "!."}, {"../A", "!.&A"}, {"/A/B", "&A&B"}};
    const char *home = long_home(1);
    for (size_t i = 0; i < QM_COUNT(folders); i++) {
        struct abode abode;
        struct fault fault;
        ck_assert_int_eq(home_place(folders[i][0], &abode, &fault), QM_OK);
        ck_assert_str_eq(abode.folder, format("%s/%s", home, folders[i][1]));
    }
}

TEST(a_blank_name_means_the_only_queue_manager)
{
    struct abode abode;
    struct fault fault;
    enter_test_folder();
    ck_assert_int_eq(home_find("", &abode, &fault), QM_NOT_FOUND);
    output_of("mkdir -p 'home/A&B/data' home/UNINHABITED");
    ck_assert_int_eq(home_find("", &abode, &fault), QM_OK);
    ck_assert_str_eq(abode.name, "A/B");
    output_of("mkdir -p home/C/data");
    ck_assert_int_eq(home_find("", &abode, &fault), QM_INVALID);
    ASSERT_CONTAINS(fault.text, "several queue managers");
}

TEST(a_first_start_that_fails_leaves_no_queue_manager)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    write_file("bad.mqsc", "ALTER QLOCAL(MISSING) MAXDEPTH(1)\n");
    ck_assert_int_eq(shell("ferry run NEW --mqsc bad.mqsc").status, 1);
    output_of("ferry put A 'to the only one'");
    daemon_stop(&daemon);
}

TEST(a_home_that_may_not_be_entered_is_not_taken_for_an_empty_one)
{
    if (geteuid() != 0)
        test_skip("only root can act as another user");
    struct daemon daemon = daemon_start("QM", "");
    output_of("cp \"$(command -v ferry)\" . && chmod 755 . ferry && chmod 700 home");
    const char *as_nobody = "setpriv --reuid 65534 --regid 65534 --clear-groups ./ferry status";
    ASSERT_CONTAINS(shell("%s", as_nobody).err, "2035");
    ASSERT_CONTAINS(shell("%s -m QM", as_nobody).err, "2035");
    daemon_stop(&daemon);
}
