/* shell - runs commands as a user would, and waits on conditions.
 * Commands run in the test's folder, with the build's programs and samples on the PATH and
 * FERRY_HOME inside that folder. Text that is returned lasts until the test ends. */
#ifndef TESTS_SUPPORT_SHELL_H
#define TESTS_SUPPORT_SHELL_H

#include "base/status.h"
#include "tests/support/test.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

struct ran {
    int status; /* The exit status, or 128 and the signal. */
    const char *out;
    const char *err;
};

/* Sets the environment and the working folder. All that follows does so too. */
void enter_test_folder(void);

const char *format(const char *pattern, ...) QM_PRINTF(1);
struct ran shell(const char *pattern, ...) QM_PRINTF(1);

/* The command must succeed; returns its output. */
const char *output_of(const char *pattern, ...) QM_PRINTF(1);

/* Starts a command without waiting. Begin it with "exec" for the process to be the command's own.
 */
pid_t spawn(const char *pattern, ...) QM_PRINTF(1);
int await_exit(pid_t process);

void write_file(const char *path, const char *text);
const char *read_file(const char *path); /* "" if there is none. */

/* For the knobs of long runs, such as SEED. */
long number_from_environment(const char *name, long usual);

/* A loopback port that nothing uses, and that no other running test will be given. */
int free_port(void);

/* Moves the test into a network namespace of its own, where even loopback is down; if it can. */
bool enter_private_network(void);

/* Pauses briefly; fails the test once the condition has been awaited for 30 seconds. */
void await_again(int64_t *deadline_ms, const char *condition, const char *file, int line);

#define AWAIT(condition)                            \
    for (int64_t await_deadline = 0; !(condition);) \
    await_again(&await_deadline, #condition, __FILE__, __LINE__)

#define ASSERT_CONTAINS(text, part) assert_contains(text, part, true, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) assert_contains(text, part, false, __FILE__, __LINE__)
void assert_contains(const char *text, const char *part, bool wanted, const char *file, int line);

#endif
