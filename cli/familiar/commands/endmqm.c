#include "base/clock.h"
#include "cli/daemon/daemon.h"
#include "cli/daemon/presence.h"
#include "cli/familiar/familiar.h"

#include <errno.h>

enum { PREEMPT_AFTER_MS = 2000, LINGER_MS = 500, MAX_TARGET_SECONDS = 86400 };

#define NEVER INT64_MAX

/* When to lose patience with programs, and then with the daemon, counted from the first signal. */
struct plan {
    int64_t hurry_ms, kill_ms;
    bool waits;
};

static bool make_plan(const struct arguments *arguments, struct plan *plan)
{
    int modes = option_given(arguments, "c") + option_given(arguments, "w") +
                option_given(arguments, "i") + option_given(arguments, "p");
    if (modes > 1) {
        complain_of_usage(arguments->command, "give only one of -c, -w, -i and -p");
        return false;
    }
    int64_t target = -1, hard_target = -1;
    if (!option_number(arguments, "t", 0, MAX_TARGET_SECONDS, &target) ||
        !option_number(arguments, "tp", 0, MAX_TARGET_SECONDS, &hard_target))
        return false;
    if (option_given(arguments, "p"))
        hard_target = 0;
    if (option_given(arguments, "i"))
        target = 0;
    *plan = (struct plan){target < 0 ? NEVER : target * 1000, NEVER, false};
    if (hard_target >= 0) {
        plan->hurry_ms = QM_MIN(plan->hurry_ms, hard_target * 1000);
        plan->kill_ms = hard_target * 1000 + PREEMPT_AFTER_MS;
    }
    plan->waits = option_given(arguments, "w") || plan->hurry_ms != NEVER;
    return true;
}

static int signal_due(const struct plan *plan, int64_t elapsed_ms)
{
    if (elapsed_ms >= plan->kill_ms)
        return SIGKILL;
    return elapsed_ms >= plan->hurry_ms ? DAEMON_END_IMMEDIATELY : DAEMON_END_PATIENTLY;
}

/* Another process in its place is a new daemon, which is not ours to end. Even a plan that does not
 * wait lingers, as an idle queue manager is then gone before the script's next command. */
static bool await_end(const struct abode *abode, int process, const struct plan *plan)
{
    int64_t start_ms = clock_steady_ms();
    for (int sent = signal_due(plan, 0); presence_of(abode).process == process; familiar_pause()) {
        int64_t elapsed_ms = clock_steady_ms() - start_ms;
        if (!plan->waits && elapsed_ms > LINGER_MS)
            return false;
        if (signal_due(plan, elapsed_ms) != sent)
            kill(process, sent = signal_due(plan, elapsed_ms));
    }
    return true;
}

static int end(const struct arguments *arguments, const struct abode *abode,
               const struct plan *plan)
{
    struct presence presence = presence_of(abode);
    if (!phase_is_live(presence.phase))
        return familiar_fail(EXIT_NOT_AVAILABLE, "queue manager %s is not running", abode->name);
    if (presence.phase == PHASE_QUIESCING && !plan->waits)
        return familiar_fail(EXIT_STOPPING,
                             "queue manager %s is ending already; 'endmqm -i %s' hurries it",
                             abode->name, abode->name);
    if (presence.process == 0)
        return familiar_fail(EXIT_UNEXPECTED,
                             "queue manager %s runs in another container; end it there",
                             abode->name);
    if (option_given(arguments, "r"))
        kill(presence.process, DAEMON_LET_RECONNECT);
    if (kill(presence.process, signal_due(plan, 0)) != 0 && errno != ESRCH)
        return familiar_fail(EXIT_NOT_AUTHORIZED, "only the user who runs %s may end it",
                             abode->name);
    if (plan->waits)
        familiar_say(arguments, "Waiting for queue manager '%s' to end.", abode->name);
    else
        familiar_say(arguments,
                     "Quiesce request accepted. '%s' ends once its programs have disconnected.",
                     abode->name);
    if (await_end(abode, presence.process, plan))
        familiar_say(arguments, "ferry queue manager '%s' ended.", abode->name);
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    struct plan plan;
    if (!make_plan(arguments, &plan))
        return EXIT_BAD_PARAMETER;
    struct abode abode;
    int status = familiar_find_named(arguments->operands[0], &abode);
    if (status != EXIT_DONE)
        return status;
    return end(arguments, &abode, &plan);
}

const struct subcommand endmqm_command = {
    .name = "endmqm",
    .summary = "end a queue manager",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .options = {{NULL, 'c', NULL, "end once its programs have disconnected; do not wait (default)"},
                {NULL, 'w', NULL, "the same, but return when it has ended"},
                {NULL, 'i', NULL, "end now, backing out open units of work"},
                {NULL, 'p', NULL, "as -i, and kill it if it has not ended in 2 seconds"},
                {NULL, 't', "SECONDS", "as -w, but turn to -i after that long"},
                {"tp", 0, "SECONDS", "as -w, but turn to -p after that long"},
                {NULL, 'r', NULL, "send reconnectable programs to look for it again, at once"},
                QUIET_OPTION},
    .refused = {{"s", NO_STANDBY}, {"x", NO_STANDBY}},
    .details = "Ends queue manager NAME. No way of ending loses a committed persistent message.\n"
               "The exit status is 40 if it is not running, and 16 if it does not exist.",
    .example = "endmqm -w QM1",
    .run = run,
    .usage_status = EXIT_BAD_PARAMETER,
    .uses_one_dash = true,
};
