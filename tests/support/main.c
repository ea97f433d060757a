/* The main function of every test program. Its last line of output is the count that
 * tools/run-tests reads. */
#include "tests/support/test.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 60, EXIT_LIMIT_MS = 3000, SKIP_REASON_BYTES = 256 };
enum outcome { PASSED, FAILED, SKIPPED, OUTCOME_COUNT };

static struct test_entry *entries;
static char private_dir[PATH_MAX];
static char *skip_reason; /* Shared with the test's process, as check has no notion of a skip. */
static volatile sig_atomic_t interrupted;

/* Keeps the order of the source file, which constructors need not follow. */
void test_register(struct test_entry *entry)
{
    struct test_entry **link = &entries;
    while (*link != NULL && (*link)->test.line <= entry->test.line)
        link = &(*link)->next;
    entry->next = *link;
    *link = entry;
}

void test_skip(const char *why)
{
    snprintf(skip_reason, SKIP_REASON_BYTES, "%s", why[0] != '\0' ? why : "no reason given");
    fflush(NULL);
    _exit(EXIT_SUCCESS); /* No leak check: the test had no chance to free anything. */
}

const char *test_dir(void)
{
    return private_dir;
}

const char *test_build_dir(void)
{
    return TEST_BUILD_DIR;
}

const char *test_source_dir(void)
{
    return TEST_SOURCE_DIR;
}

static void make_private_dir(void)
{
    const char *parent = getenv("TMPDIR");
    if (parent == NULL || parent[0] != '/')
        parent = "/tmp";
    snprintf(private_dir, sizeof private_dir, "%s/ferry-test-XXXXXX", parent);
    if (mkdtemp(private_dir) == NULL)
        err(EXIT_FAILURE, "cannot make a folder in %s", parent);
}

static bool remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    /* The test may have taken away its own rights to a folder. */
    if (errno != EISDIR || fchmodat(parent, name, S_IRWXU, 0) != 0)
        return false;
    DIR *folder = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    if (folder == NULL)
        return false;
    for (struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_tree(dirfd(folder), entry->d_name);
    }
    closedir(folder);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

/* Check kills the test's process group. A daemon leaves that group, but once orphaned it becomes
 * a child of this process, the subreaper; and when it dies, so do its own children in turn. */
static void kill_orphans(void)
{
    while (waitpid(-1, NULL, WNOHANG) >= 0) {
        DIR *processes = opendir("/proc");
        if (processes == NULL)
            return;
        for (struct dirent *entry = readdir(processes); entry != NULL; entry = readdir(processes)) {
            pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
            bool is_living_child = pid > 0 && waitpid(pid, NULL, WNOHANG) == 0;
            if (is_living_child && kill(pid, SIGKILL) == 0)
                waitpid(pid, NULL, 0);
        }
        closedir(processes);
    }
}

/* Otherwise the test inherits check's handlers, which signal the whole process group. */
static void restore_default_signals(void)
{
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
}

/* A process that is killed never writes its coverage counts. SIGUSR2 ends a daemon at once, but
 * cleanly, and anything else outright. */
static void let_daemons_exit(void)
{
    signal(SIGUSR2, SIG_IGN);
    kill(0, SIGUSR2);
    kill(0, SIGCONT);
    pid_t ended;
    for (int waited_ms = 0; waited_ms < EXIT_LIMIT_MS && (ended = waitpid(0, NULL, WNOHANG)) >= 0;)
        if (ended == 0 && usleep(1000) == 0)
            waited_ms++;
}

static SRunner *runner_for(const struct test_entry *entry, int index)
{
    TCase *test_case = tcase_create(entry->test.name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(test_case, restore_default_signals,
                              getenv("TEST_COVERAGE") == NULL ? NULL : let_daemons_exit);
    tcase_add_loop_test(test_case, &entry->test, index, index + 1);
    Suite *suite = suite_create(entry->test.file);
    suite_add_tcase(suite, test_case);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_FORK);
    return runner;
}

static void print_verdict(const char *verdict, const struct test_entry *entry, int index)
{
    printf("%s %s", verdict, entry->test.name);
    if (entry->run_count > 1)
        printf("[%d]", index);
}

static enum outcome report(SRunner *runner, const struct test_entry *entry, int index)
{
    if (srunner_ntests_failed(runner) > 0) {
        TestResult **failures = srunner_failures(runner);
        TestResult *failure = failures[0];
        print_verdict("FAIL", entry, index);
        printf(": %s%s:%d: %s\n", tr_rtype(failure) == CK_ERROR ? "after " : "", tr_lfile(failure),
               tr_lno(failure), tr_msg(failure));
        free(failures);
        return FAILED;
    }
    if (skip_reason[0] != '\0') {
        print_verdict("skip", entry, index);
        printf(": %s\n", skip_reason);
        return SKIPPED;
    }
    print_verdict("ok  ", entry, index);
    printf("\n");
    return PASSED;
}

/* Each test gets a runner of its own, so that this process can clean up after every one. */
static enum outcome run_test(const struct test_entry *entry, int index)
{
    skip_reason[0] = '\0';
    make_private_dir();
    SRunner *runner = runner_for(entry, index);
    srunner_run(runner, entry->test.file, entry->test.name, CK_SILENT);
    kill_orphans();
    if (!remove_tree(AT_FDCWD, private_dir))
        warn("cannot remove %s", private_dir);
    enum outcome outcome = report(runner, entry, index);
    srunner_free(runner);
    return outcome;
}

static void note_interruption(int signal_number)
{
    interrupted = signal_number;
}

static void prepare_process(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0); /* A fork must not inherit unwritten output. */
    signal(SIGINT, note_interruption);
    signal(SIGTERM, note_interruption);
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        warn("daemons may outlive their tests");
    skip_reason =
        mmap(NULL, SKIP_REASON_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skip_reason == MAP_FAILED)
        err(EXIT_FAILURE, "cannot map memory");
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && argv[1][0] == '-'))
        errx(2, "usage: %s [PART_OF_A_TEST_NAME]", argv[0]);
    const char *wanted = argc == 2 ? argv[1] : "";
    prepare_process();

    int counts[OUTCOME_COUNT] = {0};
    for (const struct test_entry *entry = entries; entry != NULL; entry = entry->next) {
        if (strstr(entry->test.name, wanted) == NULL)
            continue;
        for (int index = 0; index < entry->run_count && !interrupted; index++)
            counts[run_test(entry, index)]++;
    }
    if (interrupted)
        errx(EXIT_FAILURE, "interrupted");
    if (counts[PASSED] + counts[FAILED] + counts[SKIPPED] == 0)
        errx(EXIT_FAILURE, "no test's name contains \"%s\"", wanted);

    printf("%d passed, %d failed", counts[PASSED], counts[FAILED]);
    if (counts[SKIPPED] > 0)
        printf(", %d skipped", counts[SKIPPED]);
    printf("\n");
    return counts[FAILED] > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
