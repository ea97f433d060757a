#include "cli/command.h"
#include "cli/output/printing.h"
#include "cli/storage/commands.h"

#include <signal.h>

static int run(const struct arguments *arguments)
{
    int64_t count = INT64_MAX;
    if (!option_number(arguments, "count", 0, INT64_MAX, &count))
        return EXIT_USAGE;
    signal(SIGPIPE, SIG_DFL); /* Nothing is at stake, so `browse | head` may end quietly. */
    if (option_given(arguments, "json"))
        return export_messages(arguments, false, (size_t)count);
    struct attachment attachment;
    int status = EXIT_FAILED;
    if (attach(&attachment, option_text(arguments, "qmgr", "")) &&
        attach_queue(&attachment, arguments->operands[0], MQOO_BROWSE))
        status = print_messages(&attachment, MQGMO_BROWSE_NEXT, 0, count);
    detach(&attachment);
    return status;
}

const struct subcommand browse_command = {
    .name = "browse",
    .summary = "print a queue's messages, and leave them there",
    .operands = "QUEUE",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"count", 'n', "N", "end after N messages"},
                {"json", 0, NULL, "print whole messages, as 'ferry export' does"}},
    .details = "Prints the bodies of the messages on QUEUE, one a line, in the order of delivery.",
    .example = "ferry browse ORDERS",
    .run = run,
};
