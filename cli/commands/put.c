#include "cli/putting.h"

static int run(const struct arguments *arguments)
{
    return put_messages(arguments, attach_queue, MQPMO_NONE);
}

const struct subcommand put_command = {
    .name = "put",
    .summary = "put messages on a queue",
    .operands = "QUEUE [TEXT]...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .options = {QMGR_OPTION,
                {"priority", 'p', "N",
                 "from 0 to 9, the most urgent; the queue's DEFPRTY by default"},
                {"non-persistent", 0, NULL, "faster, but lost when the queue manager stops"}},
    .details =
        "Puts one persistent message for each TEXT or, if there is none, for each line of the\n"
        "standard input. Write -- before a TEXT that starts with a dash.",
    .example = "ferry put ORDERS 'two apples' 'one pear'",
    .run = run,
};
