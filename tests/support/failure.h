/* failure - asserts how a command failed: its exit status, and part of what it said. */
#ifndef TESTS_SUPPORT_FAILURE_H
#define TESTS_SUPPORT_FAILURE_H

#include "tests/support/daemon.h"

/* The complaint must be on stderr. Returns all of that. */
#define ASSERT_FAILS(ran, status, part) assert_fails(ran, status, part, __FILE__, __LINE__)
const char *assert_fails(struct ran ran, int status, const char *part, const char *file, int line);

/* MQSC gives its answers, good or bad, on stdout. */
#define ASSERT_MQSC_FAILS(daemon, commands, part) \
    assert_mqsc_fails(try_mqsc(daemon, commands), part, __FILE__, __LINE__)
void assert_mqsc_fails(struct ran ran, const char *part, const char *file, int line);

#endif
