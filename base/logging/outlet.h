/* outlet - where the log's lines go: stderr, or a file that is rotated to FILE.1, FILE.2 and so on.
 * Failure: a line that the file will not take goes to stderr, and the next tries the file again.
 * Threads: the caller serialises. */
#ifndef BASE_LOGGING_OUTLET_H
#define BASE_LOGGING_OUTLET_H

#include "base/log.h"

/* Zeroed means stderr. */
struct outlet {
    struct log_settings settings;
    bool is_open;
    int descriptor;
};

/* Leaves the outlet as it was if it fails. */
QM_MUST_USE qm_status outlet_open(struct outlet *outlet, const struct log_settings *settings,
                                  struct fault *fault);
void outlet_write(struct outlet *outlet, const char *line, size_t length);

#endif
