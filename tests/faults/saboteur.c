/* The daemon's side of rig/sabotage.h. The linker's --wrap sends it the calls that it names. */
#include "mta/receiving/history.h"
#include "tests/faults/rig/sabotage.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name

static struct sabotage harmless, *orders = &harmless;

__attribute__((constructor)) static void find_orders(int count, char **arguments)
{
    if (count < 3 || strcmp(arguments[1], "run") != 0)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.sabotage", arguments[2]);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return;
    orders = mmap(NULL, sizeof *orders, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
}

static bool strikes(atomic_int *countdown)
{
    int left = *countdown;
    while (left > 0 && !atomic_compare_exchange_weak(countdown, &left, left - 1))
        continue;
    return left == 1;
}

static bool is_watching(void)
{
    return orders->passes_to_death > 0 || orders->stalls;
}

static void pass_path(enum moment moment, enum sabotaged_call call, const char *path)
{
    const struct death_point *point = &orders->point;
    if (!is_watching() || point->moment != moment || point->call != call ||
        strstr(path, point->file) == NULL)
        return;
    if (strikes(&orders->passes_to_death))
        raise(SIGKILL);
    while (orders->stalls) {
        orders->has_stalled = true;
        usleep(1000);
    }
}

static void pass(enum moment moment, enum sabotaged_call call, int descriptor)
{
    if (!is_watching())
        return;
    int error = errno;
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, path, sizeof path - 1) > 0)
        pass_path(moment, call, path);
    errno = error;
}

#define MORTAL(type, name, passing, call, subject, parameters, arguments) \
    WRAP(name);                                                           \
    type __wrap_##name parameters                                         \
    {                                                                     \
        passing(BEFORE, call, subject);                                   \
        type result = __real_##name arguments;                            \
        passing(AFTER, call, subject);                                    \
        return result;                                                    \
    }

MORTAL(ssize_t, pwrite, pass, CALL_WRITE, file,
       (int file, const void *bytes, size_t count, off_t at), (file, bytes, count, at))
MORTAL(int, fdatasync, pass, CALL_SYNC, file, (int file), (file))
MORTAL(int, rename, pass_path, CALL_RENAME, to, (const char *from, const char *to), (from, to))
MORTAL(ssize_t, sendmsg, pass, CALL_SEND, socket,
       (int socket, const struct msghdr *message, int flags), (socket, message, flags))

#define FALLIBLE(type, name, parameters, arguments)    \
    WRAP(name);                                        \
    type __wrap_##name parameters                      \
    {                                                  \
        if (!strikes(&orders->allocations_to_failure)) \
            return __real_##name arguments;            \
        errno = ENOMEM;                                \
        return NULL;                                   \
    }

FALLIBLE(void *, malloc, (size_t bytes), (bytes))
FALLIBLE(void *, calloc, (size_t count, size_t bytes), (count, bytes))
FALLIBLE(void *, realloc, (void *old, size_t bytes), (old, bytes))
FALLIBLE(void *, reallocarray, (void *old, size_t count, size_t bytes), (old, count, bytes))
FALLIBLE(char *, strdup, (const char *text), (text))
FALLIBLE(char *, strndup, (const char *text, size_t bytes), (text, bytes))

WRAP(clock_gettime);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = __real_clock_gettime(clock, now);
    if (clock == CLOCK_REALTIME)
        now->tv_sec += orders->wall_offset_seconds;
    return result;
}

WRAP(history_record);
void __wrap_history_record(const struct history *history, struct unit *unit,
                           const struct batch_id *id)
{
    if (!orders->forgets_batches)
        __real_history_record(history, unit, id);
}
