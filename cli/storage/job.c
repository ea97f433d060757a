#include "cli/storage/job.h"

#include "base/text.h"
#include "cli/storage/progress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static volatile sig_atomic_t is_interrupted;

static void on_signal(int number)
{
    (void)number;
    is_interrupted = true;
}

static qm_status show_progress(const char *what, uint64_t count, struct fault *fault)
{
    progress_show(what, count);
    return is_interrupted ? fault_set(fault, QM_IO, "interrupted") : QM_OK;
}

static void tell(const char *finding)
{
    progress_clear();
    puts(finding);
}

qm_status job_choose(struct storage_job *job, const struct arguments *arguments, const char *folder)
{
    job->care.progress = show_progress;
    job->care.tell = tell;
    job->care.original = folder == NULL ? job->abode.folder : folder;
    if (folder == NULL)
        return home_find(option_text(arguments, "qmgr", ""), &job->abode, &job->fault);
    if (option_given(arguments, "qmgr"))
        return fault_set(&job->fault, QM_INVALID, "give either -m or a folder, not both");
    return QM_OK;
}

/* A second signal ends the program at once. */
static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    for (size_t i = 0; i < QM_COUNT(numbers); i++)
        if (signal(numbers[i], SIG_IGN) != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

qm_status job_copy(struct storage_job *job, const char *destination, enum copy_extent extent)
{
    const char *scratch = getenv("TMPDIR");
    if (scratch == NULL || scratch[0] == '\0')
        scratch = "/var/tmp";
    char *draft = destination == NULL ? memory_format("%s/ferry-XXXXXX", scratch)
                                      : memory_format("%s.partial-XXXXXX", destination);
    catch_signals();
    if (mkdtemp(draft) == NULL) {
        qm_status status = fault_from_errno(&job->fault, "cannot make a folder %s %s",
                                            destination == NULL ? "in" : "beside",
                                            destination == NULL ? scratch : destination);
        free(draft);
        return status;
    }
    job->care.copy = job->draft = draft;
    return care_copy(&job->care, extent, &job->fault);
}

qm_status job_verify(struct storage_job *job)
{
    qm_status status = care_verify(&job->care, &job->fault);
    progress_clear();
    if (status == QM_OK && job->care.damage_count > 0)
        return fault_set(&job->fault, QM_DAMAGED,
                         "%s is damaged; 'ferry salvage' copies what is intact",
                         job->care.original);
    return status;
}

int job_finish(struct storage_job *job, const char *failed_action, qm_status status)
{
    progress_clear();
    int exit_status = finish_output(EXIT_DONE);
    if (status != QM_OK)
        exit_status = complain("%s: %s", failed_action, job->fault.text);
    data_folder_close(job->care.data);
    if (job->draft != NULL && disk_remove(job->draft, &job->fault) != QM_OK)
        exit_status = complain("%s", job->fault.text);
    free(job->draft);
    return exit_status;
}
