#include "base/text.h"
#include "cli/command.h"
#include "cli/daemon/config.h"

#include <fnmatch.h>
#include <stdio.h>

static size_t reported;

static void report(const char *error)
{
    struct fault printable;
    TEXT_COPY(printable.text, error);
    text_make_printable(printable.text);
    fprintf(stderr, "%s\n", printable.text);
    reported++;
}

static bool check(const char *path)
{
    struct config config = config_default();
    struct fault fault;
    size_t before = reported;
    config.start_up.report = report;
    qm_status status = fnmatch("*.ini", path, FNM_CASEFOLD) == 0
                           ? config_read(&config, path, &fault)
                           : start_up_add(&config.start_up, path, &fault);
    if (status == QM_OK && (status = credentials_check_files(&config.tls, &fault)) != QM_OK)
        fault_prefix(&fault, "%s", path);
    config_free(&config);
    if (status == QM_OK)
        printf("%s is fine.\n", path);
    else if (reported == before)
        report(fault.text);
    return status == QM_OK;
}

static int run(const struct arguments *arguments)
{
    bool are_fine = true;
    for (int i = 0; i < arguments->operand_count; i++)
        are_fine &= check(arguments->operands[i]);
    return finish_output(are_fine ? EXIT_DONE : EXIT_FAILED);
}

const struct subcommand check_command = {
    .name = "check",
    .summary = "check settings and start-up scripts, without a daemon",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .details =
        "Checks each FILE as 'ferry run' would: as settings, with the scripts and [tls] "
        "files that\n"
        "they name, if it ends in .ini, and otherwise as a start-up script or a folder of them.",
    .example = "ferry check qm.ini queues.mqsc",
    .run = run,
};
