#include "cli/putting.h"

static int run(const struct arguments *arguments)
{
    bool retains = option_text(arguments, "retain", NULL) != NULL;
    return put_messages(arguments, attach_topic, retains ? MQPMO_RETAIN : MQPMO_NONE);
}

const struct subcommand publish_command = {
    .name = "publish",
    .summary = "send messages to all who subscribe to a topic",
    .operands = "TOPIC [TEXT]...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .options = {QMGR_OPTION,
                {"retain", 'r', NULL, "keep the last one for those who subscribe later"},
                {"priority", 'p', "N",
                 "from 0 to 9, the most urgent; the topic's DEFPRTY by default"},
                {"non-persistent", 0, NULL, "faster, but lost when the queue manager stops"}},
    .details =
        "Publishes one persistent message for each TEXT or, if there is none, for each line of\n"
        "the standard input. TOPIC is a topic string, and need not be defined. It is no error if\n"
        "nobody subscribes.",
    .example = "ferry publish prices/fruit/apple 40",
    .run = run,
};
