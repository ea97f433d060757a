#include "cli/storage/job.h"

#include <inttypes.h>
#include <stdio.h>

static int run(const struct arguments *arguments)
{
    struct storage_job job = {0};
    qm_status status =
        job_choose(&job, arguments, arguments->operand_count > 0 ? arguments->operands[0] : NULL);
    if (status == QM_OK)
        status = job_copy(&job, NULL, COPY_DATA);
    if (status == QM_OK)
        status = job_verify(&job);
    if (status == QM_OK)
        printf("%s is intact. Messages: %" PRIu64 ". Journal entries: %" PRIu64 "\n",
               data_folder_name(job.care.data), job.care.message_count, job.care.entry_count);
    return job_finish(&job, "not verified", status);
}

const struct subcommand verify_command = {
    .name = "verify",
    .summary = "check a queue manager or a backup for damage",
    .operands = "[FOLDER]",
    .max_operands = 1,
    .options = {QMGR_OPTION},
    .details = "Reads the journal, the definitions and every persistent message, and checks their\n"
               "checksums. The queue manager may be running. It is not changed: the work is done\n"
               "on a copy under TMPDIR, or else /var/tmp.",
    .example = "ferry verify /backups/monday",
    .run = run,
};
