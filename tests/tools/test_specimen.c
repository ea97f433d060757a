/* Tests that pass, until test_run_tests.sh asks them to misbehave so as to see it noticed. */
#include "tests/support/test.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void start_daemon(const char *pid_path)
{
    pid_t pid = fork();
    ck_assert_int_ge(pid, 0);
    if (pid == 0) {
        setsid();
        sleep(60);
        _exit(EXIT_SUCCESS);
    }
    while (getsid(pid) != pid)
        usleep(1000);
    FILE *file = fopen(pid_path, "w");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "%d\n", pid);
    fclose(file);
}

static void commit_fault(const char *fault)
{
    static volatile int number = INT_MAX;
    if (strcmp(fault, "overflow") == 0)
        number = number + 1;
    if (strcmp(fault, "use_after_free") == 0) {
        int *volatile freed = calloc(1, sizeof(int));
        free(freed);
        number = *freed; /* NOLINT(clang-analyzer-unix.Malloc): the fault that was asked for. */
    }
}

TEST(can_crash_with_a_full_folder_and_a_daemon)
{
    ck_assert_int_eq(chdir(test_dir()), 0);
    ck_assert_int_eq(mkdir("locked", 0), 0);
    const char *pid_path = getenv("MISBEHAVE");
    if (pid_path != NULL) {
        start_daemon(pid_path);
        raise(SIGKILL);
    }
}

TEST(can_fail)
{
    ck_assert_ptr_null(getenv("MISBEHAVE"));
}

TEST(can_skip)
{
    if (getenv("MISBEHAVE") != NULL)
        test_skip("on request");
}

TEST(can_ignore_a_faulty_child)
{
    const char *fault = getenv("FAULT");
    pid_t pid = fork();
    if (pid == 0) {
        close(STDERR_FILENO);
        commit_fault(fault != NULL ? fault : "none");
        _exit(EXIT_SUCCESS);
    }
    ck_assert_int_eq(waitpid(pid, NULL, 0), pid);
}
