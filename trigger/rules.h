/* rules - whether a queue should trigger. Pure, so that tests can list every case. */
#ifndef TRIGGER_RULES_H
#define TRIGGER_RULES_H

#include <cmqc.h>
#include <stdbool.h>
#include <stddef.h>

enum trigger_event {
    TRIGGER_ON_PUT,
    TRIGGER_ON_RECHECK, /* A monitor came, or an attribute changed. */
    TRIGGER_ON_CLOSE,   /* The last getter left, or gave a message back. */
};

struct initiation_facts {
    bool exists;
    bool is_usable; /* Allows put and get, and is no transmission queue. */
    bool is_monitored;
};

struct trigger_facts {
    enum trigger_event event;
    unsigned priority; /* Of the message just put. */
    bool is_on;
    MQLONG type;
    unsigned min_priority;
    size_t depth;      /* TRIGDPTH. */
    size_t qualifying; /* Messages of at least min_priority, even new and uncommitted ones. */
    size_t input_handles;
    bool gets_allowed;
    bool has_process; /* Or needs none. */
    bool interval_has_passed;
    bool none_was_made; /* The present monitor has had no trigger, or the last was dropped. */
    bool
        is_unanswered; /* A DEPTH trigger set NOTRIGGER, and no program has worked the queue off. */
    bool is_owed;      /* EVERY: some of the messages have had no trigger of their own. */
    struct initiation_facts initiation;
};

enum trigger_verdict {
    TRIGGER_FIRE,
    TRIGGER_OFF,
    TRIGGER_PRIORITY_TOO_LOW,
    TRIGGER_TOO_FEW_MESSAGES,
    TRIGGER_NOT_FIRST,
    TRIGGER_PAST_DEPTH,
    TRIGGER_ONLY_ON_PUT,
    TRIGGER_ALREADY_SERVED,
    TRIGGER_GETS_DISABLED,
    TRIGGER_NO_PROCESS,
    TRIGGER_NO_INITIATION_QUEUE,
    TRIGGER_INITIATION_QUEUE_UNUSABLE,
    TRIGGER_NO_MONITOR,
};

enum trigger_verdict trigger_judge(const struct trigger_facts *facts);

#endif
