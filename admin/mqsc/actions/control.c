/* START and STOP. */
#include "admin/mqsc/commands.h"
#include "mta/channel.h"
#include "mta/listener.h"

#include <strings.h>

enum outcome run_start_channel(struct execution *execution, const struct command *command)
{
    const struct object *channel = command_object(execution, command);
    if (channel == NULL)
        return report_not_found(execution, command);
    struct fault fault;
    qm_status status = channel_start(execution->admin->mta, channel, &fault);
    if (status == QM_OK || (status == QM_IN_USE && command_ignores_state(execution, command)))
        return report_done(execution, 8018, "start of the channel accepted");
    return report_failure(execution, status == QM_IN_USE ? 9514 : 9531, "%s", fault.text);
}

enum outcome run_stop_channel(struct execution *execution, const struct command *command)
{
    const struct object *channel = command_object(execution, command);
    if (channel == NULL)
        return report_not_found(execution, command);
    if (command_word(command, "CONNAME") != NULL || command_word(command, "QMNAME") != NULL)
        return report_failure(
            execution, 8425,
            "ferry stops all of a channel's instances or none; STOP CONN ends one "
            "program's connection");
    struct fault fault;
    const char *mode = command->keywords[KEYWORD_MODE], *rest = command_word(command, "STATUS");
    bool may_start_again = rest != NULL && strcasecmp(rest, "INACTIVE") == 0;
    bool is_forced = mode != NULL && strcasecmp(mode, "QUIESCE") != 0;
    qm_status status = channel_stop(execution->admin->mta, channel, is_forced, &fault);
    if (may_start_again)
        channel_set_wish(execution->admin->mta, channel->name, WISH_NONE);
    if (status == QM_OK || may_start_again || command_ignores_state(execution, command))
        return report_done(execution, 8019, "stop of the channel accepted");
    return report_failure(execution, 9533, "%s", fault.text);
}

enum outcome run_start_listener(struct execution *execution, const struct command *command)
{
    struct mta *mta = execution->admin->mta;
    const struct object *listener = command_object(execution, command);
    if (listener == NULL)
        return report_not_found(execution, command);
    struct fault fault;
    bool is_running = listener_address(mta, listener->name) != NULL;
    if (is_running && !command_ignores_state(execution, command))
        return report_failure(execution, 8730, "listener %s is already running", listener->name);
    if (!is_running &&
        (execution->is_start_up ? listener_resume : listener_start)(mta, listener, &fault) != QM_OK)
        return report_failure(execution, 9218, "%s", fault.text);
    return report_done(execution, 8021, "listener started");
}

enum outcome run_stop_listener(struct execution *execution, const struct command *command)
{
    struct mta *mta = execution->admin->mta;
    const struct object *listener = command_object(execution, command);
    if (listener == NULL)
        return report_not_found(execution, command);
    if (!listener_is_started(mta, listener->name) && !command_ignores_state(execution, command))
        return report_failure(execution, 8731, "listener %s is not running", listener->name);
    listener_stop(mta, listener->name);
    return report_done(execution, 8706, "listener stopped");
}
