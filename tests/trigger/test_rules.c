/* The trigger rules: each row changes a few facts of a put that would fire. */
#include "base/status.h"
#include "tests/support/test.h"
#include "trigger/rules.h"

enum change {
    RECHECK = 1 << 0,
    NOTRIGGER = 1 << 1,
    TYPE_NONE = 1 << 2,
    LOW_PRIORITY = 1 << 3,
    HIGH_PRIORITY = 1 << 4,
    EMPTY = 1 << 5,
    SECOND = 1 << 6,
    INTERVAL_PASSED = 1 << 7,
    SERVED = 1 << 8,
    GETS_DISABLED = 1 << 9,
    NO_PROCESS = 1 << 10,
    NO_INITQ = 1 << 11,
    INITQ_UNUSABLE = 1 << 12,
    NO_MONITOR = 1 << 13,
    EVERY = 1 << 14,
    DEPTH_OF_TWO = 1 << 15,
    THIRD = 1 << 16,
    CLOSE = 1 << 17,
    NONE_MADE = 1 << 18,
    UNANSWERED = 1 << 19,
    OWED = 1 << 20,
};

static MQLONG type_of(unsigned changes)
{
    if (changes & (EVERY | DEPTH_OF_TWO))
        return changes & EVERY ? MQTT_EVERY : MQTT_DEPTH;
    return changes & TYPE_NONE ? MQTT_NONE : MQTT_FIRST;
}

static struct trigger_facts facts_with(unsigned changes)
{
    enum trigger_event event = changes & CLOSE ? TRIGGER_ON_CLOSE : TRIGGER_ON_PUT;
    return (struct trigger_facts){
        .event = changes & RECHECK ? TRIGGER_ON_RECHECK : event,
        .is_on = !(changes & NOTRIGGER),
        .type = type_of(changes),
        .depth = 2,
        .none_was_made = changes & NONE_MADE,
        .is_unanswered = changes & UNANSWERED,
        .is_owed = changes & OWED,
        .min_priority = 4,
        .priority = 4 - !!(changes & LOW_PRIORITY) + !!(changes & HIGH_PRIORITY),
        .qualifying = 1 - !!(changes & EMPTY) + !!(changes & SECOND) + 2 * !!(changes & THIRD),
        .interval_has_passed = changes & INTERVAL_PASSED,
        .input_handles = !!(changes & SERVED),
        .gets_allowed = !(changes & GETS_DISABLED),
        .has_process = !(changes & NO_PROCESS),
        .initiation = {!(changes & NO_INITQ), !(changes & INITQ_UNUSABLE), !(changes & NO_MONITOR)},
    };
}

static const struct {
    unsigned changes;
    enum trigger_verdict verdict;
} rows[] = {
    {0, TRIGGER_FIRE},
    {HIGH_PRIORITY, TRIGGER_FIRE},
    {LOW_PRIORITY, TRIGGER_PRIORITY_TOO_LOW},
    {LOW_PRIORITY | INTERVAL_PASSED, TRIGGER_PRIORITY_TOO_LOW},
    {NOTRIGGER, TRIGGER_OFF},
    {TYPE_NONE, TRIGGER_OFF},
    {SECOND, TRIGGER_NOT_FIRST},
    {SECOND | INTERVAL_PASSED, TRIGGER_FIRE},
    {SERVED, TRIGGER_ALREADY_SERVED},
    {SERVED | SECOND | INTERVAL_PASSED, TRIGGER_ALREADY_SERVED},
    {GETS_DISABLED, TRIGGER_GETS_DISABLED},
    {NO_PROCESS, TRIGGER_NO_PROCESS},
    {NO_INITQ, TRIGGER_NO_INITIATION_QUEUE},
    {INITQ_UNUSABLE, TRIGGER_INITIATION_QUEUE_UNUSABLE},
    {NO_MONITOR, TRIGGER_NO_MONITOR},
    {RECHECK, TRIGGER_FIRE},
    {RECHECK | SECOND, TRIGGER_FIRE},
    {RECHECK | LOW_PRIORITY, TRIGGER_FIRE},
    {RECHECK | EMPTY, TRIGGER_TOO_FEW_MESSAGES},
    {RECHECK | EMPTY | INTERVAL_PASSED, TRIGGER_TOO_FEW_MESSAGES},
    {RECHECK | SERVED, TRIGGER_ALREADY_SERVED},
    {RECHECK | NOTRIGGER, TRIGGER_OFF},
    {RECHECK | GETS_DISABLED, TRIGGER_GETS_DISABLED},
    {RECHECK | NO_MONITOR, TRIGGER_NO_MONITOR},
    {CLOSE | SECOND, TRIGGER_FIRE},
    {EVERY | SECOND | SERVED, TRIGGER_FIRE},
    {EVERY | LOW_PRIORITY, TRIGGER_PRIORITY_TOO_LOW},
    {EVERY | NO_MONITOR, TRIGGER_NO_MONITOR},
    {EVERY | RECHECK, TRIGGER_FIRE},
    {EVERY | CLOSE, TRIGGER_ONLY_ON_PUT},
    {EVERY | CLOSE | OWED, TRIGGER_FIRE},
    {EVERY | CLOSE | OWED | EMPTY, TRIGGER_TOO_FEW_MESSAGES},
    {DEPTH_OF_TWO, TRIGGER_TOO_FEW_MESSAGES},
    {DEPTH_OF_TWO | SECOND, TRIGGER_FIRE},
    {DEPTH_OF_TWO | SECOND | SERVED, TRIGGER_ALREADY_SERVED},
    {DEPTH_OF_TWO | THIRD | INTERVAL_PASSED, TRIGGER_PAST_DEPTH},
    {DEPTH_OF_TWO | THIRD | NONE_MADE, TRIGGER_FIRE},
    {DEPTH_OF_TWO | THIRD | CLOSE, TRIGGER_FIRE},
    {DEPTH_OF_TWO | RECHECK | NOTRIGGER | UNANSWERED, TRIGGER_OFF},
    {DEPTH_OF_TWO | RECHECK | NOTRIGGER | NONE_MADE, TRIGGER_OFF},
    {DEPTH_OF_TWO | RECHECK | NOTRIGGER | UNANSWERED | NONE_MADE, TRIGGER_FIRE},
};

TEST(each_row_has_its_verdict)
{
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        struct trigger_facts facts = facts_with(rows[i].changes);
        enum trigger_verdict verdict = trigger_judge(&facts);
        ck_assert_msg(verdict == rows[i].verdict, "row %zu gives %d, not %d", i, verdict,
                      rows[i].verdict);
    }
}
