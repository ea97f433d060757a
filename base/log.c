#include "base/log.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void write_line(enum log_level level, const char *object, const char *event)
{
    static const char *const level_names[] = {"info", "warning", "error"};
    int64_t now_ms = clock_wall_ms();
    char moment[32];
    struct tm parts = clock_utc(now_ms);
    strftime(moment, sizeof moment, "%Y-%m-%dT%H:%M:%S", &parts);

    char line[2048];
    snprintf(line, sizeof line, "%s.%03dZ %s %.100s: %.1800s", moment, (int)(now_ms % 1000),
             level_names[level], object, event);
    text_make_printable(line);
    fprintf(stderr, "%s\n", line);
}

void log_event(enum log_level level, const char *object, const char *format, ...)
{
    char event[1800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(event, sizeof event, format, arguments);
    va_end(arguments);
    write_line(level, object, event);
}

void qm_fatal(const char *format, ...)
{
    char event[1800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(event, sizeof event, format, arguments);
    va_end(arguments);
    write_line(LOG_LEVEL_ERROR, "stopping", event);
    _exit(EXIT_FAILURE);
}

void qm_assertion_failed(const char *condition, const char *file, int line)
{
    log_error("stopping", "a bug in ferry: %s does not hold at %s:%d", condition, file, line);
    abort();
}
