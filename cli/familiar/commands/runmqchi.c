#include "cli/familiar/familiar.h"

#define USUAL_QUEUE "SYSTEM.CHANNEL.INITQ"

static bool start(struct attachment *attachment, const char *queue)
{
    struct writer answer = {0};
    bool is_started = familiar_mqsc(attachment, &answer, "START CHINIT INITQ('%s')", queue);
    if (is_started)
        printf("%s serves %s itself. Waiting for it to end.\n", attachment->qmgr_name, queue);
    else
        fputs(writer_text(&answer), stderr);
    fflush(stdout);
    writer_free(&answer);
    return is_started;
}

static int run(const struct arguments *arguments)
{
    const char *queue = option_text(arguments, "q", USUAL_QUEUE);
    if (!name_is_valid(queue, NAME_LENGTH))
        return complain_of_usage(arguments->command, "-q must name a queue, in 1 to %d %s",
                                 NAME_LENGTH, NAME_RULE);
    struct attachment attachment;
    bool is_attached =
        familiar_attach(&attachment, option_text(arguments, "m", ""), false, stderr) &&
        start(&attachment, queue);
    while (is_attached && familiar_keep_watch(&attachment))
        continue;
    detach(&attachment);
    return is_attached ? EXIT_DONE : EXIT_NOT_RUN;
}

const struct subcommand runmqchi_command = {
    .name = "runmqchi",
    .summary = "stand in for the channel initiator, which is built in",
    .operands = "",
    .options = {{NULL, 'm', "NAME", "the queue manager, if not the default one"},
                {NULL, 'q', "QUEUE", "the initiation queue; " USUAL_QUEUE " by default"}},
    .details =
        "Has the queue manager start the channels that trigger through that queue, and waits "
        "until\n"
        "it ends, as scripts expect. The exit status is then 0, and 20 if it could not begin.",
    .example = "runmqchi -m QM1 &",
    .run = run,
    .usage_status = EXIT_NOT_RUN,
    .uses_one_dash = true,
};
