/* Saved text, and the disk seam. */
#include "base/file/disk.h"
#include "base/file/file.h"
#include "base/file/saved_text.h"
#include "tests/support/shell.h"

#include <errno.h>
#include <unistd.h>

#define SAVED(literal) literal, sizeof(literal) - 1

static struct fault fault;

static const struct {
    const char *bytes;
    size_t length;
    const char *clean; /* NULL if it is refused. */
} saved_files[] = {
    {SAVED(""), ""},
    {SAVED("x\r\ny\rz"), "x\ny\nz\n"},
    {SAVED("\xef\xbb\xbfx\xc2\xa0y\n\x1a"), "x y\n"},
    {SAVED("caf\xe9\n"), "café\n"},
    {SAVED("\xff\xfex\0\r\0\n\0\x3d\xd8\x00\xde"), "x\n\xf0\x9f\x98\x80\n"},
    {SAVED("\xfe\xff\0x\0\xe9"), "xé\n"},
    {SAVED("x\0y\0"), "xy\n"},
    {SAVED("one\ntw\0o"), NULL},
    {SAVED("\xff\xfe\n\0\x3d\xd8x\0"), NULL},
    {SAVED("\xff\xfe\n\0x"), NULL},
};

TEST_EACH(text_comes_out_clean_however_it_was_saved, saved_files)
{
    struct writer out = {0};
    qm_status status =
        saved_text_clean(span_of(saved_files[_i].bytes, saved_files[_i].length), &out, &fault);
    ck_assert_pstr_eq(status == QM_OK ? writer_text(&out) : NULL, saved_files[_i].clean);
    if (status != QM_OK)
        ASSERT_CONTAINS(fault.text, "line 2 is not text");
    writer_free(&out);
}

TEST(a_pipe_gives_each_line_once_it_is_whole)
{
    static const char *const steps[][2] = {
        {"one\r\ncaf\xc3", "one\n"}, {"\xa9", "one\n"}, {"\nend", "one\ncafé\n"}};
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    struct writer pending = {0}, out = {0};
    bool has_ended = false;
    for (size_t i = 0; i < QM_COUNT(steps); i++) {
        ck_assert_int_gt(write(ends[1], steps[i][0], strlen(steps[i][0])), 0);
        ck_assert(saved_text_read_some(ends[0], MIB, &pending, &out, &has_ended, &fault) == QM_OK);
        ck_assert_str_eq(writer_text(&out), steps[i][1]);
        ck_assert(!has_ended);
    }
    close(ends[1]);
    ck_assert(saved_text_read_some(ends[0], MIB, &pending, &out, &has_ended, &fault) == QM_OK);
    ck_assert(has_ended);
    ck_assert_str_eq(writer_text(&out), "one\ncafé\nend\n");
    writer_free(&pending);
    writer_free(&out);
}

TEST(a_file_may_be_as_long_as_the_limit_and_no_longer)
{
    struct writer out = {0};
    write_file("five", "12345");
    ck_assert_int_eq(file_read("five", 5, &out, &fault), QM_OK);
    ck_assert_int_eq(file_read("five", 4, &out, &fault), QM_TOO_BIG);
    ck_assert_int_eq(file_read("absent", 5, &out, &fault), QM_NOT_FOUND);
    ASSERT_CONTAINS(fault.text, "absent");
    writer_free(&out);
}

static ssize_t write_haltingly(int descriptor, const void *bytes, size_t count, off_t offset)
{
    static unsigned calls;
    errno = EINTR;
    return calls++ % 2 == 0 ? -1 : pwrite(descriptor, bytes, QM_MIN(count, 2), offset);
}

TEST(short_and_interrupted_writes_are_completed)
{
    enter_test_folder();
    disk_calls.pwrite = write_haltingly;
    ck_assert_int_eq(disk_replace_file("file", span_of_text("whole"), 0600, &fault), QM_OK);
    ck_assert_str_eq(read_file("file"), "whole");
}

static ssize_t write_nothing(int descriptor, const void *bytes, size_t count, off_t offset)
{
    (void)descriptor, (void)bytes, (void)count, (void)offset;
    static unsigned calls;
    ck_assert_msg(++calls < 100, "the write is tried for ever");
    return 0;
}

TEST(a_write_that_gets_nowhere_fails_and_leaves_the_old_file)
{
    write_file("file", "old");
    disk_calls.pwrite = write_nothing;
    ck_assert_int_eq(disk_replace_file("file", span_of_text("new"), 0600, &fault), QM_IO);
    ck_assert_str_eq(read_file("file"), "old");
}

TEST(removing_a_folder_follows_no_link)
{
    enter_test_folder();
    ck_assert_int_eq(disk_make_folder("a/b/c", 0700, &fault), QM_OK);
    output_of("mkdir other && touch other/kept a/b/c/file && ln -s ../other a/link");
    ck_assert_int_eq(disk_remove("a", &fault), QM_OK);
    ck_assert(!file_exists("a") && file_exists("other/kept"));
    ck_assert_int_eq(disk_remove("a", &fault), QM_OK);
}
