#include "cli/command.h"
#include "cli/daemon/daemon.h"
#include "cli/daemon/reload.h"

#include <stdlib.h>

/* Everything is read and checked before the queue manager is touched, or created. */
static int run(const struct arguments *arguments)
{
    struct abode abode;
    struct sources sources = {.abode = &abode,
                              .config_path = option_text(arguments, "config", NULL)};
    for (size_t i = 0; i < arguments->options.count; i++)
        if (option_is(&arguments->options.items[i], "mqsc"))
            *ARRAY_ADD(&sources.scripts) = arguments->options.items[i].value;
    struct config config = config_default();
    struct fault fault;
    qm_status status = home_place(arguments->operands[0], &abode, &fault);
    if (status == QM_OK)
        status = sources_read(&sources, &config, &fault);
    if (status == QM_OK)
        status = daemon_run(&abode, &config, &fault);
    config_free(&config);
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
                {"mqsc", 0, "FILE", "a start-up script, or a folder of them; may be repeated"}},
    .details =
        "Runs queue manager NAME in the foreground, until SIGTERM or SIGINT. It prints 'ready'\n"
        "once it accepts connections, and logs to the standard error. It lives in\n"
        "$FERRY_HOME/NAME, and FERRY_HOME is ~/.local/state/ferry unless you set it.",
    .example = "ferry run QM1 --mqsc queues.mqsc",
    .run = run,
};
