#include "trigger/rules.h"

static enum trigger_verdict judge_messages(const struct trigger_facts *facts)
{
    bool is_put = facts->event == TRIGGER_ON_PUT;
    size_t enough = facts->type == MQTT_DEPTH ? facts->depth : 1;
    if (is_put && facts->priority < facts->min_priority)
        return TRIGGER_PRIORITY_TOO_LOW;
    if (facts->qualifying < enough)
        return TRIGGER_TOO_FEW_MESSAGES;
    if (facts->type == MQTT_EVERY)
        return facts->event == TRIGGER_ON_CLOSE && !facts->is_owed ? TRIGGER_ONLY_ON_PUT
                                                                   : TRIGGER_FIRE;
    if (facts->input_handles > 0)
        return TRIGGER_ALREADY_SERVED;
    if (!is_put || facts->qualifying == enough)
        return TRIGGER_FIRE;
    if (facts->type == MQTT_DEPTH)
        return facts->none_was_made ? TRIGGER_FIRE : TRIGGER_PAST_DEPTH;
    return facts->interval_has_passed ? TRIGGER_FIRE : TRIGGER_NOT_FIRST;
}

/* NOTRIGGER outlasts a restart, and the trigger message does not. Only the program sets TRIGGER
 * again, so it must run however few messages are left. */
static bool was_lost(const struct trigger_facts *facts)
{
    return facts->event == TRIGGER_ON_RECHECK && facts->type == MQTT_DEPTH &&
           facts->is_unanswered && facts->none_was_made && facts->input_handles == 0;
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
    if (was_lost(facts))
        return judge_definitions(facts);
    if (!facts->is_on || facts->type == MQTT_NONE)
        return TRIGGER_OFF;
    enum trigger_verdict verdict = judge_messages(facts);
    return verdict == TRIGGER_FIRE ? judge_definitions(facts) : verdict;
}
