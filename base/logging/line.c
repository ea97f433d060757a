#include "base/logging/line.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const level_names[] = {"info", "warning", "error"};

static void format_now(char *moment, size_t moment_bytes)
{
    int64_t now_ms = clock_wall_ms();
    struct tm parts = clock_utc(now_ms);
    size_t length = strftime(moment, moment_bytes, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(moment + length, moment_bytes - length, ".%03dZ", (int)(now_ms % 1000));
}

/* Of printable text, JSON minds only these two characters. */
static void escape(char *target, const char *printable)
{
    for (; *printable != '\0'; printable++) {
        if (*printable == '"' || *printable == '\\')
            *target++ = '\\';
        *target++ = *printable;
    }
    *target = '\0';
}

static int format_json(const char *moment, const struct log_entry *entry, uint64_t repeats,
                       char line[LOG_LINE_BYTES])
{
    char object[2 * sizeof entry->object], cause[2 * sizeof entry->cause], count[40] = "";
    escape(object, entry->object);
    escape(cause, entry->cause);
    if (repeats > 0)
        snprintf(count, sizeof count, ",\"repeats\":%" PRIu64, repeats);
    return snprintf(line, LOG_LINE_BYTES,
                    "{\"time\":\"%s\",\"level\":\"%s\",\"object\":\"%s\",\"cause\":\"%s\"%s}\n",
                    moment, level_names[entry->level], object, cause, count);
}

static int format_text(const char *moment, const struct log_entry *entry, uint64_t repeats,
                       char line[LOG_LINE_BYTES])
{
    char count[48] = "";
    if (repeats > 0)
        snprintf(count, sizeof count, " (repeated %" PRIu64 " more time%s)", repeats,
                 repeats == 1 ? "" : "s");
    return snprintf(line, LOG_LINE_BYTES, "%s %s %s: %s%s\n", moment, level_names[entry->level],
                    entry->object, entry->cause, count);
}

size_t log_line_format(const struct log_entry *entry, uint64_t repeats, bool as_json,
                       char line[LOG_LINE_BYTES])
{
    char moment[40];
    format_now(moment, sizeof moment);
    struct log_entry printable = *entry;
    text_make_printable(printable.object);
    text_make_printable(printable.cause);
    return (size_t)(as_json ? format_json : format_text)(moment, &printable, repeats, line);
}
