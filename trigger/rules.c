#include "trigger/rules.h"

static enum trigger_verdict judge_messages(const struct trigger_facts *facts)
{
    bool is_put = facts->event == TRIGGER_ON_PUT;
    if (is_put && facts->priority < facts->min_priority)
        return TRIGGER_PRIORITY_TOO_LOW;
    if (facts->qualifying == 0)
        return TRIGGER_TOO_FEW_MESSAGES;
    if (facts->input_handles > 0)
        return TRIGGER_ALREADY_SERVED;
    if (is_put && facts->qualifying > 1 && !facts->interval_has_passed)
        return TRIGGER_NOT_FIRST;
    return TRIGGER_FIRE;
}

static enum trigger_verdict judge_definitions(const struct trigger_facts *facts)
{
    if (!facts->gets_allowed)
        return TRIGGER_GETS_DISABLED;
    if (!facts->has_process)
        return TRIGGER_NO_PROCESS;
    if (!facts->initiation.exists)
        return TRIGGER_NO_INITIATION_QUEUE;
    if (!facts->initiation.is_usable)
        return TRIGGER_INITIATION_QUEUE_UNUSABLE;
    return facts->initiation.is_monitored ? TRIGGER_FIRE : TRIGGER_NO_MONITOR;
}

enum trigger_verdict trigger_judge(const struct trigger_facts *facts)
{
    if (!facts->is_on || facts->type == MQTT_NONE)
        return TRIGGER_OFF;
    enum trigger_verdict verdict = judge_messages(facts);
    return verdict == TRIGGER_FIRE ? judge_definitions(facts) : verdict;
}
