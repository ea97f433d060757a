/* rules - reads runmqdlq's rules table: an optional control entry, and then the rules in order.
 * Comments, continuations, quotes and letter case are as in MQSC. docs/dead-letters.md has more. */
#ifndef CLI_DEAD_LETTERS_RULES_H
#define CLI_DEAD_LETTERS_RULES_H

#include "base/memory.h"
#include "cli/dead_letters/pattern.h"

enum action { ACTION_DISCARD, ACTION_IGNORE, ACTION_RETRY, ACTION_FORWARD };
enum { WAIT_FOR_EVER = -1 };

struct control {
    char queue[NAME_BYTES], qmgr[NAME_BYTES];
    int64_t retry_seconds, wait_seconds;
};

struct rule {
    size_t line;
    struct pattern pattern;
    enum action action;
    struct forwarding forwarding; /* Its names may be &DESTQ and the like. */
    int64_t attempts;
};

struct rules {
    struct control control;
    ARRAY(struct rule) list;
};

/* Complains of every entry that is wrong, as SOURCE:LINE:COLUMN. Free the rules either way. */
QM_MUST_USE bool rules_parse(struct span clean_text, const char *source, struct rules *out);
void rules_free(struct rules *rules);

/* Where a rule with ACTION(RETRY) or ACTION(FWD) sends that letter. */
struct forwarding rule_forwarding(const struct rule *rule, const struct dead_letter *letter);

#endif
