/* job - what the commands that work on a queue manager's files share: finding it, a private folder
 * for the copy that is removed unless it is kept, and stopping tidily on a signal. */
#ifndef CLI_STORAGE_JOB_H
#define CLI_STORAGE_JOB_H

#include "cli/storage/commands.h"
#include "qmgr/care/care.h"
#include "wire/home.h"

/* Starts out zeroed. */
struct storage_job {
    struct care care;
    struct abode abode;
    char *draft;
    struct fault fault;
};

/* The original is `folder` or, if that is NULL, the queue manager that -m names. */
QM_MUST_USE qm_status job_choose(struct storage_job *job, const struct arguments *arguments,
                                 const char *folder);

/* Copies it to a new folder beside `destination` or, if that is NULL, under TMPDIR. */
QM_MUST_USE qm_status job_copy(struct storage_job *job, const char *destination,
                               enum copy_extent extent);

/* As care_verify(), but damage is a failure. */
QM_MUST_USE qm_status job_verify(struct storage_job *job);

/* Complains of a failure, removes the copy, and returns the exit status. */
int job_finish(struct storage_job *job, const char *failed_action, qm_status status);

#endif
