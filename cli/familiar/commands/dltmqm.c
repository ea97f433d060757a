#include "cli/familiar/familiar.h"
#include "qmgr/state/data_folder.h"

static int run(const struct arguments *arguments)
{
    struct abode abode;
    int exit_status = familiar_find_named(arguments->operands[0], &abode);
    if (exit_status == EXIT_DONE)
        exit_status = familiar_check_ended(&abode);
    if (exit_status != EXIT_DONE)
        return exit_status;
    struct fault fault;
    qm_status status = data_folder_delete(abode.folder, abode.name, &fault);
    if (status == QM_IN_USE)
        return familiar_fail(EXIT_RUNNING, "queue manager %s", fault.text);
    if (status == QM_OK)
        status = home_set_default(&abode, false, &fault);
    if (status != QM_OK)
        return familiar_fail_with(status, &fault);
    familiar_say(arguments, "ferry queue manager '%s' deleted.", abode.name);
    return EXIT_DONE;
}

const struct subcommand dltmqm_command = {
    .name = "dltmqm",
    .summary = "delete a queue manager, with its messages",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QUIET_OPTION},
    .details =
        "Deletes queue manager NAME and all that is in its folder: messages, definitions, key,\n"
        "settings and logs. The exit status is 5 if it is running, and 16 if it does not exist.",
    .example = "endmqm -w QM1 && dltmqm QM1",
    .run = run,
    .usage_status = EXIT_BAD_PARAMETER,
    .uses_one_dash = true,
};
