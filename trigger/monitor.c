#include "trigger/monitor.h"

#include "base/log.h"
#include "base/text.h"
#include "message/name.h"
#include "message/reason.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Whoever can put to the initiation queue wrote the message, so the command is not taken from it.
 */
static MQLONG read_process(const struct monitor *monitor, MQTM *trigger)
{
    MQOD descriptor = {MQOD_DEFAULT};
    descriptor.ObjectType = MQOT_PROCESS;
    memcpy(descriptor.ObjectName, trigger->ProcessName, sizeof descriptor.ObjectName);
    MQHOBJ process;
    MQLONG completion, reason, close_reason;
    MQOPEN(monitor->connection, &descriptor, MQOO_INQUIRE, &process, &completion, &reason);
    if (completion == MQCC_FAILED)
        return reason;
    MQLONG selectors[] = {MQIA_APPL_TYPE, MQCA_APPL_ID, MQCA_ENV_DATA};
    char texts[sizeof trigger->ApplId + sizeof trigger->EnvData] = "";
    MQINQ(monitor->connection, process, QM_COUNT(selectors), selectors, 1, &trigger->ApplType,
          sizeof texts, texts, &completion, &reason);
    memcpy(trigger->ApplId, texts, sizeof trigger->ApplId);
    memcpy(trigger->EnvData, texts + sizeof trigger->ApplId, sizeof trigger->EnvData);
    MQCLOSE(monitor->connection, &process, MQCO_NONE, &completion, &close_reason);
    return reason;
}

static void format_argument(const struct monitor *monitor, const MQTM *trigger,
                            char argument[sizeof(MQTMC2) + 1])
{
    MQTMC2 text = {MQTMC2_DEFAULT};
    memcpy(text.QName, trigger->QName, sizeof text.QName);
    memcpy(text.ProcessName, trigger->ProcessName, sizeof text.ProcessName);
    memcpy(text.TriggerData, trigger->TriggerData, sizeof text.TriggerData);
    memcpy(text.ApplId, trigger->ApplId, sizeof text.ApplId);
    memcpy(text.EnvData, trigger->EnvData, sizeof text.EnvData);
    memcpy(text.UserData, trigger->UserData, sizeof text.UserData);
    TEXT_TO_FIELD(text.QMgrName, monitor->qmgr_name);
    memcpy(argument, &text, sizeof text);
    for (size_t i = 0; i < sizeof text; i++)
        if (argument[i] == '\0')
            argument[i] = ' ';
    argument[sizeof text] = '\0';
}

/* Returns the wait status, or -1. */
static int run_shell(char *command, char *argument)
{
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t child;
    char *arguments[] = {"sh", "-c", command, "runmqtrm", argument, NULL};
    errno = posix_spawn(&child, "/bin/sh", NULL, &attributes, arguments, environ);
    int status = -1;
    if (errno == 0)
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
    posix_spawnattr_destroy(&attributes);
    return status;
}

static void start_program(const struct monitor *monitor, const MQTM *trigger, const char *process)
{
    char program[sizeof trigger->ApplId + 1], ending[sizeof trigger->EnvData + 1],
        queue[NAME_BYTES];
    TEXT_FROM_FIELD(program, trigger->ApplId);
    TEXT_FROM_FIELD(ending, trigger->EnvData);
    TEXT_FROM_FIELD(queue, trigger->QName);
    if (trigger->ApplType != MQAT_UNIX || program[0] == '\0') {
        log_error(process, "cannot be started: it needs APPLTYPE(UNIX) and an APPLICID");
        return;
    }
    char command[sizeof program + sizeof ending + 8], argument[sizeof(MQTMC2) + 1];
    snprintf(command, sizeof command, "%s \"$1\" %s", program, ending);
    format_argument(monitor, trigger, argument);
    log_info(process, "starting %s for %s", program, queue);
    int status = run_shell(command, argument);
    if (status < 0)
        log_error(process, "cannot start a shell: %s", strerror(errno));
    else if (WIFSIGNALED(status))
        log_warning(process, "%s was ended by signal %d", program, WTERMSIG(status));
    else if (WEXITSTATUS(status) != 0)
        log_warning(process, "%s ended with status %d", program, WEXITSTATUS(status));
}

static void serve(const struct monitor *monitor, MQTM *trigger, MQLONG length)
{
    if (length != sizeof *trigger || memcmp(trigger->StrucId, MQTM_STRUC_ID, 4) != 0) {
        log_error(monitor->queue_name, "discarded a message that is no trigger message");
        return;
    }
    char process[NAME_BYTES];
    TEXT_FROM_FIELD(process, trigger->ProcessName);
    MQLONG reason = read_process(monitor, trigger);
    if (reason == MQRC_NONE)
        start_program(monitor, trigger, process);
    else
        log_error(process, "cannot read the process: %d %s", reason, reason_name(reason));
}

static enum monitor_end finish(const struct monitor *monitor, MQLONG reason)
{
    if (reason == MQRC_CONNECTION_BROKEN || reason == MQRC_Q_MGR_QUIESCING ||
        reason == MQRC_Q_MGR_STOPPING) {
        log_info(monitor->queue_name, "the monitor ends, as %s has ended", monitor->qmgr_name);
        return MONITOR_QMGR_ENDED;
    }
    log_error(monitor->queue_name, "cannot get: %d %s", reason, reason_name(reason));
    return MONITOR_FAILED;
}

enum monitor_end monitor_run(const struct monitor *monitor)
{
    log_info(monitor->queue_name, "waiting for trigger messages");
    for (;;) {
        MQMD descriptor = {MQMD_DEFAULT};
        MQGMO options = {MQGMO_DEFAULT};
        options.Options = MQGMO_WAIT | MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_FAIL_IF_QUIESCING;
        options.WaitInterval = MQWI_UNLIMITED;
        MQTM trigger;
        MQLONG length, completion, reason;
        MQGET(monitor->connection, monitor->queue, &descriptor, &options, sizeof trigger, &trigger,
              &length, &completion, &reason);
        if (completion == MQCC_FAILED)
            return finish(monitor, reason);
        serve(monitor, &trigger, length);
    }
}
