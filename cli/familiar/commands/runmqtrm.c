/* runmqtrm, and runmqtmc, which is the same as a client. */
#include "admin/admin.h"
#include "api/client/cause.h"
#include "api/client/verbs.h"
#include "cli/attachment.h"
#include "cli/familiar/familiar.h"
#include "message/reason.h"
#include "trigger/monitor.h"

#include <unistd.h>

enum { RECONNECT_SECONDS = 1 };

#define QUEUE_OPTION                                                                           \
    {                                                                                          \
        NULL, 'q', "QUEUE", "the initiation queue; SYSTEM.DEFAULT.INITIATION.QUEUE by default" \
    }

/* It serves only `ferry why`, so a monitor that is refused goes on without it, and does not fill
 * the audit log by asking again. */
static void report(MQHCONN connection, const struct program_run *run)
{
    static bool is_refused;
    if (is_refused)
        return;
    struct writer request = {0}, answer = {0};
    int32_t outcome;
    program_run_encode(run, &request);
    is_refused = verb_service(connection, SERVICE_RUN, writer_span(&request), &outcome, &answer) ==
                 MQRC_NOT_AUTHORIZED;
    writer_free(&request);
    writer_free(&answer);
}

static enum monitor_end serve(struct attachment *attachment, const struct arguments *arguments)
{
    const char *queue = option_text(arguments, "q", "SYSTEM.DEFAULT.INITIATION.QUEUE");
    enum monitor_end end = MONITOR_NEVER_RAN;
    if (attach_queue(attachment, queue, MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING))
        end = monitor_run(
            &(struct monitor){attachment->connection, attachment->queue, queue, report});
    detach(attachment);
    return end;
}

static int run_locally(const struct arguments *arguments)
{
    struct attachment attachment;
    if (!attach(&attachment, option_text(arguments, "qmgr", "")))
        return MONITOR_NEVER_RAN;
    return (int)serve(&attachment, arguments);
}

static bool may_come_back(MQLONG reason)
{
    return reason == MQRC_HOST_NOT_AVAILABLE || reason == MQRC_Q_MGR_NOT_AVAILABLE ||
           reason == MQRC_CONNECTION_BROKEN || reason == MQRC_Q_MGR_QUIESCING ||
           reason == MQRC_CHANNEL_NOT_AVAILABLE;
}

static int run_as_client(const struct arguments *arguments)
{
    if (!familiar_ask_password(arguments))
        return MONITOR_NEVER_RAN;
    struct attachment attachment;
    const char *qmgr = option_text(arguments, "qmgr", "");
    MQLONG reason = familiar_connect(&attachment, qmgr, true);
    enum monitor_end end = MONITOR_NEVER_RAN;
    while (reason == MQRC_NONE) {
        end = serve(&attachment, arguments);
        if (end != MONITOR_QMGR_ENDED || option_text(arguments, "r", NULL) == NULL)
            return (int)end;
        end = MONITOR_FAILED;
        do
            sleep(RECONNECT_SECONDS);
        while (may_come_back(reason = familiar_connect(&attachment, qmgr, true)));
    }
    complain("cannot connect as a client: %s (%d %s)", last_cause(), reason, reason_name(reason));
    return (int)end;
}

const struct subcommand runmqtrm_command = {
    .name = "runmqtrm",
    .summary = "start programs when their queues trigger",
    .operands = "",
    .options = {QMGR_OPTION, QUEUE_OPTION},
    .details =
        "Waits for trigger messages, and runs the APPLICID of each one's process. The exit status\n"
        "is 0 when the queue manager ends, 10 after an error, and 20 if it could not begin.",
    .example = "runmqtrm -m QM1 -q ORDERS.INITQ &",
    .run = run_locally,
    .usage_status = MONITOR_NEVER_RAN,
};

const struct subcommand runmqtmc_command = {
    .name = "runmqtmc",
    .summary = "the same as runmqtrm, over a client channel",
    .operands = "",
    .options = {QMGR_OPTION,
                QUEUE_OPTION,
                {NULL, 'r', NULL, "connect again whenever the connection ends"},
                USER_OPTION},
    .details =
        "Does what runmqtrm does, for a queue manager that MQSERVER or a channel table leads to.\n"
        "The programs run on this machine, and are not told the password of -u.",
    .example = "MQSERVER='APPS/TCP/depot(1414)' runmqtmc -m QM1 -q ORDERS.INITQ &",
    .run = run_as_client,
    .usage_status = MONITOR_NEVER_RAN,
};
