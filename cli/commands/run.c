#include "base/file/disk.h"
#include "cli/command.h"
#include "cli/daemon/daemon.h"
#include "cli/daemon/first_process.h"
#include "cli/daemon/reload.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file is replaced by renaming, which would destroy a link or a device. */
static qm_status check_certificate_copy(const char *path, struct fault *fault)
{
    struct stat facts;
    if (path[0] == '\0' || strlen(path) >= PATH_MAX)
        return fault_set(fault, QM_INVALID, "--write-cert needs the name of a file");
    if (lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return fault_set(fault, QM_INVALID, "--write-cert needs a plain file, and %s is not one",
                         path);
    char *copy = memory_text(path);
    qm_status status = access(dirname(copy), W_OK | X_OK) == 0
                           ? QM_OK
                           : fault_from_errno(fault, "cannot write the certificate to %s", path);
    free(copy);
    return status;
}

static bool option_is_repeated(const struct arguments *arguments, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < arguments->options.count; i++)
        count += option_is(&arguments->options.items[i], name);
    return count > 1;
}

/* Everything is read and checked before the queue manager is touched, or created. */
static int run(const struct arguments *arguments)
{
    int exit_status;
    if (first_process_serve(&exit_status))
        return exit_status;
    reloader_expect();
    if (option_is_repeated(arguments, "users") || option_is_repeated(arguments, "config") ||
        option_is_repeated(arguments, "write-cert"))
        return complain_of_usage(arguments->command, "only --mqsc may be given more than once");
    struct abode abode;
    struct sources sources = {.abode = &abode,
                              .config_path = option_text(arguments, "config", NULL),
                              .certificate_copy = option_text(arguments, "write-cert", NULL)};
    for (size_t i = 0; i < arguments->options.count; i++)
        if (option_is(&arguments->options.items[i], "mqsc"))
            *ARRAY_ADD(&sources.scripts) = arguments->options.items[i].value;
    struct config config = config_default();
    struct fault fault;
    qm_status status = home_place(arguments->operands[0], &abode, &fault);
    if (status == QM_OK)
        status = sources_read(&sources, &config, &fault);
    if (status == QM_OK && sources.certificate_copy != NULL)
        status = check_certificate_copy(sources.certificate_copy, &fault);
    if (status == QM_OK && option_given(arguments, "users"))
        status = user_file_read(option_text(arguments, "users", ""), &sources.users, &fault);
    if (status == QM_OK && (status = disk_make_folder(abode.home, 0755, &fault)) != QM_OK)
        fault_prefix(&fault, "set FERRY_HOME to a folder that this user may write");
    if (status == QM_OK)
        status = daemon_run(&abode, &config, &fault);
    config_free(&config);
    user_file_free(&sources.users);
    free((void *)sources.scripts.items);
    return status == QM_OK ? EXIT_DONE : complain("cannot start: %s", fault.text);
}

const struct subcommand run_command = {
    .name = "run",
    .summary = "run a queue manager, creating it the first time",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .options = {{"config", 'c', "FILE",
                 "settings; by default qm.ini in the queue manager's folder"},
                {"mqsc", 0, "FILE", "a start-up script, or a folder of them; may be repeated"},
                {"users", 0, "FILE", "users to add, one a line, as NAME:PASSWORD"},
                {"write-cert", 0, "FILE",
                 "keep a copy of its certificate there, for clients to trust"}},
    .details =
        "Runs queue manager NAME in the foreground, until SIGTERM or SIGINT. It prints 'ready'\n"
        "once it accepts connections, and logs to the standard error. It lives in\n"
        "$FERRY_HOME/NAME, and FERRY_HOME is ~/.local/state/ferry unless you set it.\n"
        "In the file of users, group=GROUP and allow=PROFILE may follow a name. They mean what\n"
        "the options of 'ferry user add' do.",
    .example = "ferry run QM1 --mqsc queues.mqsc",
    .run = run,
};
