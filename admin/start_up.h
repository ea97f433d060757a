/* start_up - the MQSC scripts that a daemon applies each time it starts.
 * All are checked before any is applied. A script that has not changed since it was last applied is
 * skipped, so that what an administrator has done meanwhile stands; only its commands that start
 * and stop listeners, services and channel initiators run again, as their effect ends with the
 * daemon. Promise: no script discards a message. If one fails, renouncing the queue manager undoes
 * all. */
#ifndef ADMIN_START_UP_H
#define ADMIN_START_UP_H

#include "admin/admin.h"

struct start_up_script {
    char *path;
    struct writer text;
};

/* Zeroed means none. */
struct start_up {
    ARRAY(struct start_up_script) scripts;
    bool is_insistent; /* Even unchanged ones are applied. */

    /* If set, it is told of every error that checking finds, and checking goes on. */
    void (*report)(const char *error);
};

/* Reads and checks a file, or the *.mqsc files of a folder in order of name. */
QM_MUST_USE qm_status start_up_add(struct start_up *start_up, const char *path,
                                   struct fault *fault);
QM_MUST_USE qm_status start_up_apply(const struct start_up *start_up, struct admin *admin,
                                     struct fault *fault);

/* For a running queue manager: rehearses the scripts, and describes what they change. Only if that
 * shows no error, and unless it `is_dry_run`, does it apply them. */
QM_MUST_USE qm_status start_up_apply_live(const struct start_up *start_up, struct admin *admin,
                                          bool is_dry_run, struct writer *differences,
                                          struct fault *fault);

/* For scripts that have been read elsewhere: the path and the clean text of each. */
void start_up_encode(const struct start_up *start_up, struct writer *out);
QM_MUST_USE qm_status start_up_decode(struct start_up *start_up, struct reader *in,
                                      struct fault *fault);
void start_up_free(struct start_up *start_up);

#endif
