#include "trigger/launcher.h"

#include "base/log.h"
#include "base/text.h"
#include "message/name.h"
#include "trigger/spawn.h"

#include <stdio.h>
#include <string.h>

static void format_argument(const struct trigger_launch *launch, char argument[sizeof(MQTMC2) + 1])
{
    const MQTM *trigger = &launch->trigger;
    MQTMC2 text = {MQTMC2_DEFAULT};
    memcpy(text.QName, trigger->QName, sizeof text.QName);
    memcpy(text.ProcessName, trigger->ProcessName, sizeof text.ProcessName);
    memcpy(text.TriggerData, trigger->TriggerData, sizeof text.TriggerData);
    TEXT_TO_FIELD(text.ApplId, launch->process.program);
    TEXT_TO_FIELD(text.EnvData, launch->process.ending);
    memcpy(text.UserData, trigger->UserData, sizeof text.UserData);
    TEXT_TO_FIELD(text.QMgrName, launch->qmgr_name);
    memcpy(argument, &text, sizeof text);
    for (size_t i = 0; i < sizeof text; i++)
        if (argument[i] == '\0')
            argument[i] = ' ';
    argument[sizeof text] = '\0';
}

static int ending_length(const struct trigger_launch *launch)
{
    const char *ending = launch->process.ending;
    size_t length = text_field_length(ending, sizeof launch->process.ending);
    bool goes_behind =
        length > 0 && ending[length - 1] == '&' && (length == 1 || ending[length - 2] != '\\');
    return (int)length - (goes_behind && launch->stays_in_front);
}

/* After an APPLICID such as "serve &" the argument would be taken for a command. */
static const char *separator_of(const char *program)
{
    size_t length = strlen(program);
    while (length > 0 && strchr(" \t", program[length - 1]) != NULL)
        length--;
    bool is_finished = length > 0 && strchr(";&|\n", program[length - 1]) != NULL &&
                       (length == 1 || program[length - 2] != '\\');
    return is_finished ? " : " : " ";
}

MQLONG launch_check(const struct process_definition *process, const char *name, struct fault *fault)
{
    if (process->type != MQAT_UNIX && process->type != MQAT_DEFAULT) {
        fault_set(fault, QM_INVALID, "process %s needs APPLTYPE(UNIX)", name);
        return MQFB_APPL_TYPE_ERROR;
    }
    /* With nothing before it, the argument itself would be the command. */
    if (process->program[strspn(process->program, " \t\n")] == '\0') {
        fault_set(fault, QM_INVALID, "process %s has no APPLICID", name);
        return MQFB_APPL_CANNOT_BE_STARTED;
    }
    return MQFB_NONE;
}

MQLONG launch_program(const struct trigger_launch *launch, pid_t *out, struct fault *fault)
{
    const struct process_definition *process = &launch->process;
    char name[NAME_BYTES], queue[NAME_BYTES];
    TEXT_FROM_FIELD(name, launch->trigger.ProcessName);
    TEXT_FROM_FIELD(queue, launch->trigger.QName);
    MQLONG feedback = launch_check(process, name, fault);
    if (feedback != MQFB_NONE)
        return feedback;
    char command[sizeof *process + 16], argument[sizeof(MQTMC2) + 1];
    snprintf(command, sizeof command, "%s%s\"$1\" %.*s", process->program,
             separator_of(process->program), ending_length(launch), process->ending);
    format_argument(launch, argument);
    log_info(name, "starting %s for %s", process->program, queue);
    char *arguments[] = {"/bin/sh", "-c", command, "trigger", argument, NULL};
    if (spawn_program(&(struct spawn_plan){.arguments = arguments}, out, fault) != QM_OK)
        return MQFB_APPL_CANNOT_BE_STARTED;
    return MQFB_NONE;
}
