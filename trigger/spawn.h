/* spawn - starts a program, with no shell, and does not wait for it.
 * Promise: the program has an empty standard input, no other descriptor of ours but the standard
 *          output and error, and no signal blocked or ignored. */
#ifndef TRIGGER_SPAWN_H
#define TRIGGER_SPAWN_H

#include "base/status.h"

#include <sys/types.h>

struct spawn_plan {
    char *const *arguments; /* Ends with NULL. A first one without a slash is sought on the PATH. */
    const char *output_path, *error_path; /* Files to append to; both NULL keeps ours. */
};

QM_MUST_USE qm_status spawn_program(const struct spawn_plan *plan, pid_t *out, struct fault *fault);

#endif
