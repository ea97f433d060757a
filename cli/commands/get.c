#include "cli/command.h"
#include "cli/output/printing.h"

static int run(const struct arguments *arguments)
{
    MQLONG wait_ms = 0;
    int64_t count = INT64_MAX;
    if (!parse_wait(arguments, &wait_ms) ||
        !option_number(arguments, "count", 0, INT64_MAX, &count))
        return EXIT_USAGE;
    struct attachment attachment;
    int status = EXIT_FAILED;
    if (attach(&attachment, option_text(arguments, "qmgr", "")) &&
        attach_queue(&attachment, arguments->operands[0], MQOO_INPUT_AS_Q_DEF))
        status = print_messages(&attachment, MQGMO_SYNCPOINT, wait_ms, count);
    detach(&attachment);
    return status;
}

const struct subcommand get_command = {
    .name = "get",
    .summary = "take messages from a queue and print them",
    .operands = "QUEUE",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"wait", 'w', "SECONDS", "how long to sit idle before ending; 0 by default"},
                {"count", 'n', "N", "end after N messages; by default, take all there are"}},
    .details =
        "Takes messages from QUEUE and prints their bodies, one a line. A message leaves the\n"
        "queue only once its body has been written. Running out of messages is no error.",
    .example = "ferry get ORDERS --wait 10 --count 1",
    .run = run,
};
