/* backup, salvage and restore. Each builds a folder under another name, and then renames it. */
#include "base/file/file.h"
#include "cli/storage/job.h"
#include "cli/storage/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static qm_status salvage(struct storage_job *job)
{
    qm_status status = care_salvage(&job->care, &job->fault);
    if (status != QM_OK && status != QM_NO_SPACE)
        care_name_original(&job->care, &job->fault);
    return status;
}

static int make_copy(const struct arguments *arguments, qm_status (*treat)(struct storage_job *),
                     const char *failed_action)
{
    struct storage_job job = {0};
    char *folder = memory_text(arguments->operands[0]);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        folder[--length] = '\0';
    qm_status status = job_choose(&job, arguments, option_text(arguments, "from", NULL));
    if (status == QM_OK && file_exists(folder))
        status = fault_set(&job.fault, QM_IN_USE, "%s exists; name a new folder", folder);
    if (status == QM_OK)
        status = job_copy(&job, folder, COPY_TO_KEEP);
    if (status == QM_OK)
        status = treat(&job);
    if (status == QM_OK)
        status = disk_rename(job.draft, folder, &job.fault);
    progress_clear();
    if (status == QM_OK)
        printf("%s is copied to %s. Messages: %" PRIu64 "\n", data_folder_name(job.care.data),
               folder, job.care.message_count);
    free(folder);
    return job_finish(&job, failed_action, status);
}

static int run_backup(const struct arguments *arguments)
{
    return make_copy(arguments, job_verify, "no backup was made");
}

static int run_salvage(const struct arguments *arguments)
{
    return make_copy(arguments, salvage, "cannot salvage");
}

static qm_status find_place(struct storage_job *job)
{
    struct data_folder *backup = NULL;
    qm_status status = data_folder_look(job->care.original, &backup, &job->fault);
    if (status == QM_OK)
        status = home_place(data_folder_name(backup), &job->abode, &job->fault);
    data_folder_close(backup);
    return status;
}

/* `data` comes last, as that is what makes the folder a queue manager. */
static qm_status restore(struct storage_job *job, const char *root)
{
    if (file_exists(root))
        return fault_set(&job->fault, QM_IN_USE,
                         "%s exists. To replace it, stop it and move %s away", job->abode.name,
                         root);
    qm_status status = disk_make_folder(job->abode.folder, 0755, &job->fault);
    if (status == QM_OK)
        status = job_copy(job, root, COPY_TO_KEEP);
    if (status == QM_OK)
        status = job_verify(job);
    if (status == QM_OK)
        status = care_copy_settings(&job->care, job->draft, job->abode.folder, &job->fault);
    if (status != QM_OK)
        return status;
    char *copied_root = memory_format("%s/data", job->draft);
    status = disk_rename(copied_root, root, &job->fault);
    free(copied_root);
    return status;
}

static int run_restore(const struct arguments *arguments)
{
    struct storage_job job = {0};
    qm_status status = job_choose(&job, arguments, arguments->operands[0]);
    if (status == QM_OK)
        status = find_place(&job);
    char *root = memory_format("%s/data", job.abode.folder);
    if (status == QM_OK)
        status = restore(&job, root);
    if (status == QM_OK)
        printf("%s is restored. Messages: %" PRIu64 "\nStart it: ferry run %s\n", job.abode.name,
               job.care.message_count, job.abode.name);
    free(root);
    return job_finish(&job, "nothing was restored", status);
}

const struct subcommand backup_command = {
    .name = "backup",
    .summary = "copy a queue manager, even while it runs",
    .operands = "FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION},
    .details =
        "Makes FOLDER, with the definitions, keys and persistent messages of one moment, and\n"
        "checks it. 'ferry restore' brings it back.",
    .example = "ferry backup /backups/monday",
    .run = run_backup,
};

const struct subcommand salvage_command = {
    .name = "salvage",
    .summary = "copy what is intact of a damaged queue manager",
    .operands = "FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION, {"from", 0, "BACKUP", "salvage a backup instead"}},
    .details =
        "Makes FOLDER, a backup of all that can be read, and lists what cannot. The original\n"
        "is not changed. 'ferry restore' makes a queue manager of the result.",
    .example = "ferry salvage -m QM1 rescued",
    .run = run_salvage,
};

const struct subcommand restore_command = {
    .name = "restore",
    .summary = "make a queue manager from a backup",
    .operands = "FOLDER",
    .min_operands = 1,
    .max_operands = 1,
    .details = "Checks what 'ferry backup' or 'ferry salvage' put in FOLDER, and makes a queue\n"
               "manager of it, under its old name. It never replaces one that exists.",
    .example = "ferry restore /backups/monday",
    .run = run_restore,
};
