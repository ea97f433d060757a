#include "cli/storage/progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { INTERVAL_MS = 250 };

static int64_t due_ms;
static bool is_shown;

void progress_show(const char *what, uint64_t count)
{
    int64_t now_ms = clock_steady_ms();
    if (now_ms < due_ms)
        return;
    if (due_ms != 0 && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%s: %" PRIu64 "\033[K", what, count);
        is_shown = true;
    }
    due_ms = now_ms + INTERVAL_MS;
}

void progress_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}
