#include "base/log.h"

#include "base/clock.h"
#include "base/logging/outlet.h"
#include "base/logging/repeats.h"
#include "base/text.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPORTER_PAUSE_NS = 250 * 1000 * 1000 };

/* The lock guards all four. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct outlet outlet;
static struct repeats repeats;
static bool has_reporter, flushes_at_exit;

static void write_entry(const struct log_entry *entry, uint64_t folded)
{
    char line[LOG_LINE_BYTES];
    outlet_write(&outlet, line, log_line_format(entry, folded, outlet.settings.is_json, line));
}

/* Lives only while some count is unwritten. */
static void *report_counts(void *unused)
{
    for (bool goes_on = true; goes_on;) {
        nanosleep(&(struct timespec){.tv_nsec = REPORTER_PAUSE_NS}, NULL);
        pthread_mutex_lock(&lock);
        goes_on = has_reporter = repeats_report(&repeats, clock_steady_ms());
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

/* Not thread_start(), which logs if it fails. Without the thread, a later event reports counts. */
static void start_reporter(void)
{
    if (!flushes_at_exit)
        flushes_at_exit = atexit(log_flush) == 0;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    has_reporter = pthread_create(&thread, NULL, report_counts, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_reporter)
        pthread_detach(thread);
}

qm_status log_configure(const struct log_settings *settings, struct fault *fault)
{
    pthread_mutex_lock(&lock);
    qm_status status = outlet_open(&outlet, settings, fault);
    pthread_mutex_unlock(&lock);
    return status;
}

void log_flush(void)
{
    pthread_mutex_lock(&lock);
    repeats_report(&repeats, INT64_MAX);
    pthread_mutex_unlock(&lock);
}

void log_event(enum log_level level, const char *object, const char *format, ...)
{
    int callers_errno = errno;
    struct log_entry entry = {.level = level};
    TEXT_COPY(entry.object, object);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(entry.cause, sizeof entry.cause, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&lock);
    repeats.write = write_entry;
    if (repeats_add(&repeats, &entry, clock_steady_ms()) && !has_reporter)
        start_reporter();
    pthread_mutex_unlock(&lock);
    errno = callers_errno;
}

void qm_fatal(const char *format, ...)
{
    char cause[1800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    log_flush();
    log_error("stopping", "%s", cause);
    _exit(EXIT_FAILURE);
}

void qm_assertion_failed(const char *condition, const char *file, int line)
{
    log_flush();
    log_error("stopping", "a bug in ferry: %s does not hold at %s:%d", condition, file, line);
    abort();
}
