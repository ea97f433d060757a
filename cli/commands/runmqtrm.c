#include "cli/attachment.h"
#include "cli/command.h"
#include "trigger/monitor.h"

static int run(const struct arguments *arguments)
{
    struct attachment attachment;
    const char *queue = option_text(arguments, "q", "SYSTEM.DEFAULT.INITIATION.QUEUE");
    enum monitor_end end = MONITOR_NEVER_RAN;
    if (attach(&attachment, option_text(arguments, "qmgr", "")) &&
        attach_queue(&attachment, queue, MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING))
        end = monitor_run(&(struct monitor){attachment.connection, attachment.queue,
                                            attachment.qmgr_name, queue});
    detach(&attachment);
    return (int)end;
}

const struct subcommand runmqtrm_command = {
    .name = "runmqtrm",
    .summary = "start programs when their queues trigger",
    .operands = "",
    .options = {QMGR_OPTION,
                {NULL, 'q', "QUEUE",
                 "the initiation queue; SYSTEM.DEFAULT.INITIATION.QUEUE by default"}},
    .details =
        "Waits for trigger messages, and runs the APPLICID of each one's process. The exit status\n"
        "is 0 when the queue manager ends, 10 after an error, and 20 if it could not begin.",
    .example = "runmqtrm -m QM1 -q ORDERS.INITQ &",
    .run = run,
    .usage_status = MONITOR_NEVER_RAN,
};
