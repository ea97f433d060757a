#include "base/text.h"
#include "cli/familiar/familiar.h"

#define SERVED_QUEUE "SYSTEM.CHANNEL.INITQ"

static int run(const struct arguments *arguments)
{
    if (!text_equal(option_text(arguments, "q", SERVED_QUEUE), SERVED_QUEUE)) {
        complain("ferry starts channels only from " SERVED_QUEUE
                 "; name that as the transmission queue's INITQ");
        return EXIT_NOT_RUN;
    }
    struct attachment attachment;
    bool is_attached = familiar_attach(&attachment, option_text(arguments, "m", ""), false, stderr);
    if (is_attached) {
        printf("%s serves " SERVED_QUEUE " itself. Waiting for it to end.\n", attachment.qmgr_name);
        fflush(stdout);
    }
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
                {NULL, 'q', "QUEUE", "the initiation queue, which must be " SERVED_QUEUE}},
    .details =
        "A queue manager starts its triggered channels itself, so this only waits until it ends,\n"
        "as scripts expect. The exit status is then 0, and 20 if it is not running.",
    .example = "runmqchi -m QM1 &",
    .run = run,
    .usage_status = EXIT_NOT_RUN,
    .uses_one_dash = true,
};
