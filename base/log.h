/* log - one line an event: time, level, the object concerned, and what happened.
 * It is text on stderr until it is configured. A flood of one event is folded into a count.
 * Promise: text from users or peers cannot break the line or forge another.
 * Threads: any. The MQI library must not use this module, as it neither prints nor exits. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/status.h"

#include <limits.h>
#include <stdbool.h>

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

struct log_settings {
    bool is_json;
    char path[PATH_MAX]; /* Empty for stderr. */
    size_t max_bytes;    /* The file is rotated before it grows past this. */
    size_t keep;         /* Rotated files. */
};

QM_MUST_USE qm_status log_configure(const struct log_settings *settings, struct fault *fault);

/* Writes the counts of folded events now. It is done at exit too. */
void log_flush(void);

void log_event(enum log_level level, const char *object, const char *format, ...) QM_PRINTF(3);

#define log_info(...) log_event(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_event(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_event(LOG_LEVEL_ERROR, __VA_ARGS__)

/* Ends the process at once. All that was acknowledged is in the journal, so that is always safe. */
_Noreturn void qm_fatal(const char *format, ...) QM_PRINTF(1);

_Noreturn void qm_assertion_failed(const char *condition, const char *file, int line);

#define QM_ASSERT(condition) \
    ((condition) ? (void)0 : qm_assertion_failed(#condition, __FILE__, __LINE__))

#endif
