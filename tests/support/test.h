/* test - declares tests that register themselves, on top of check's assertions.
 * Promise: each test runs in its own process, with its own empty folder, for at most 60 seconds
 *          (CK_TIMEOUT_MULTIPLIER scales that). However it ends, every process that it started
 *          is then killed and the folder is removed.
 * Running: `build/tests/FOLDER/test_NAME [TEXT]` runs the tests whose name contains TEXT. */
#ifndef FERRY_TESTS_SUPPORT_TEST_H
#define FERRY_TESTS_SUPPORT_TEST_H

#include <check.h>
#include <stddef.h>

/* TEST(name) { ... } */
#define TEST(name) TEST_REPEATED(name, 1)

/* TEST_EACH(name, array) { ... array[_i] ... } is a separate test for each element. */
#define TEST_EACH(name, array) TEST_REPEATED(name, sizeof(array) / sizeof((array)[0]))

#define TEST_REPEATED(name, runs)                                              \
    static void test_body_##name(int _i);                                      \
    __attribute__((constructor)) static void test_register_##name(void)        \
    {                                                                          \
        static struct test_entry entry = {                                     \
            {#name, test_body_##name, __FILE__, __LINE__}, (int)(runs), NULL}; \
        test_register(&entry);                                                 \
    }                                                                          \
    static void test_body_##name(int _i __attribute__((unused)))

/* Ends the running test, which is then shown and counted as skipped. */
__attribute__((noreturn)) void test_skip(const char *why);

/* Absolute paths: the running test's private folder, the build output, the source tree. */
const char *test_dir(void);
const char *test_build_dir(void);
const char *test_source_dir(void);

/* For the macros above. */
struct test_entry {
    TTest test;
    int run_count;
    struct test_entry *next;
};
void test_register(struct test_entry *entry);

#endif
