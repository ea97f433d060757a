#include "tests/support/shell.h"

#include "base/clock.h"
#include "base/file/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

#include <limits.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000, FIRST_PORT = 10000, PORT_COUNT = 20000 };

static const char *keep(char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static ARRAY(char *) kept;
    pthread_mutex_lock(&lock);
    *ARRAY_ADD(&kept) = text;
    pthread_mutex_unlock(&lock);
    return text;
}

/* Declares `name` as the text that the function's pattern and arguments make. */
#define FORMATTED(name, pattern)                              \
    char *name = NULL;                                        \
    va_list arguments;                                        \
    va_start(arguments, pattern);                             \
    int name##_length = vasprintf(&name, pattern, arguments); \
    va_end(arguments);                                        \
    ck_assert_int_ge(name##_length, 0);                       \
    keep(name)

const char *format(const char *pattern, ...)
{
    FORMATTED(text, pattern);
    return text;
}

void enter_test_folder(void)
{
    static bool has_entered;
    if (has_entered)
        return;
    has_entered = true;
    ck_assert_int_eq(chdir(test_dir()), 0);
    setenv("FERRY_HOME", format("%s/home", test_dir()), 1);
    setenv("PATH",
           format("%s/bin:%s/samples:%s:/usr/sbin:/sbin", test_build_dir(), test_build_dir(),
                  getenv("PATH")),
           1);
    unsetenv("MQSERVER");
}

pid_t spawn(const char *pattern, ...)
{
    enter_test_folder();
    FORMATTED(command, pattern);
    pid_t process = 0;
    ck_assert_int_eq(posix_spawn(&process, "/bin/sh", NULL, NULL,
                                 (char *[]){"sh", "-c", command, NULL}, environ),
                     0);
    return process;
}

int await_exit(pid_t process)
{
    int status = 0;
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct ran shell(const char *pattern, ...)
{
    static atomic_uint serial;
    FORMATTED(command, pattern);
    const char *out = format("%s/.out-%d-%u", test_dir(), (int)getpid(), ++serial);
    const char *err = format("%s.err", out);
    int status = await_exit(spawn("exec </dev/null >'%s' 2>'%s'; %s", out, err, command));
    struct ran ran = {status, read_file(out), read_file(err)};
    unlink(out);
    unlink(err);
    return ran;
}

const char *output_of(const char *pattern, ...)
{
    FORMATTED(command, pattern);
    struct ran ran = shell("%s", command);
    ck_assert_msg(ran.status == 0, "%.300s ended with %d: %.600s%.600s", command, ran.status,
                  ran.out, ran.err);
    return ran.out;
}

void write_file(const char *path, const char *text)
{
    enter_test_folder();
    FILE *file = fopen(path, "we");
    ck_assert_msg(file != NULL, "cannot write %s", path);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
}

const char *read_file(const char *path)
{
    enter_test_folder();
    struct writer text = {0};
    struct fault fault;
    if (file_read(path, 1024 * MIB, &text, &fault) != QM_OK)
        text.length = 0;
    writer_text(&text);
    return keep((char *)text.bytes);
}

long number_from_environment(const char *name, long usual)
{
    const char *text = getenv(name);
    int64_t number = usual;
    ck_assert_msg(text == NULL || text_to_number(text, 0, LONG_MAX, &number),
                  "%s must be a whole number", name);
    return (long)number;
}

/* An abstract Unix socket named after the port stays bound, as a claim, until the test ends. */
static bool claim(int port)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "ferry-test-port-%d", port);
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    int token = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(token >= 0 && probe >= 0);
    bool is_free = bind(token, (struct sockaddr *)&name, sizeof name) == 0 &&
                   bind(probe, (struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    if (!is_free)
        close(token);
    return is_free;
}

/* Below the range from which the kernel picks the ports of outgoing connections. */
int free_port(void)
{
    for (;;) {
        uint32_t number;
        random_fill(&number, sizeof number);
        if (claim(FIRST_PORT + (int)(number % PORT_COUNT)))
            return FIRST_PORT + (int)(number % PORT_COUNT);
    }
}

void await_again(int64_t *deadline_ms, const char *condition, const char *file, int line)
{
    if (*deadline_ms == 0)
        *deadline_ms = clock_steady_ms() + PATIENCE_MS;
    if (clock_steady_ms() > *deadline_ms)
        ck_abort_msg("%s:%d: gave up waiting for %s\n%.2500s", file, line, condition,
                     shell("tail -n 8 ./*.log").out);
    /* Most conditions start a process, so a long wait asks less often. */
    int64_t waited_ms = clock_steady_ms() - (*deadline_ms - PATIENCE_MS);
    usleep((useconds_t)(5000 + 100 * QM_MIN(waited_ms, 1000)));
}

void assert_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    ck_assert_msg((strstr(text, part) != NULL) == wanted, "%s:%d: '%s' is %s:\n%.2500s", file, line,
                  part, wanted ? "missing from" : "found in", text);
}

bool enter_private_network(void)
{
    unsigned user = geteuid(), group = getegid();
    if (unshare(CLONE_NEWNET) == 0)
        return true;
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
        return false;
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", format("0 %u 1", user));
    write_file("/proc/self/gid_map", format("0 %u 1", group));
    return true;
}
