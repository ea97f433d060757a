/* channel_rule - one CHLAUTH record: the callers that it is about, and what becomes of them.
 * Every field is borrowed text, as MQSC writes it; "" where it is not set.
 * Format: the fields in order, each a span that ends with a NUL. */
#ifndef SECURITY_LOGIN_CHANNEL_RULE_H
#define SECURITY_LOGIN_CHANNEL_RULE_H

#include "base/bytes.h"

/* Those before RULE_ADDRLIST tell a rule from every other. */
enum rule_field {
    RULE_CHANNEL,
    RULE_TYPE,
    RULE_SSLPEER,
    RULE_SSLCERTI,
    RULE_CLNTUSER,
    RULE_QMNAME,
    RULE_ADDRESS,
    RULE_ADDRLIST,
    RULE_USERLIST,
    RULE_USERSRC,
    RULE_MCAUSER,
    RULE_CHCKCLNT,
    RULE_WARN,
    RULE_DESCR,
    RULE_CUSTOM,
    RULE_FIELD_COUNT,
};

struct channel_rule {
    const char *fields[RULE_FIELD_COUNT];
};

struct channel_rules {
    struct channel_rule *items;
    size_t count, capacity;
};

struct rule_field_def {
    const char *word;
    enum { FORM_TEXT, FORM_KEYWORD, FORM_LIST } form; /* A list is a name list. */
    size_t max_length;                                /* Of each item, in a list. */
    const char *types;                                /* That may have it; NULL for all. */
    const char *otherwise;                            /* What it means when it is not set. */
    qm_status (*check)(const char *value, struct fault *fault);
};

extern const struct rule_field_def rule_field_defs[RULE_FIELD_COUNT];

/* Who is calling over a channel. No text is NULL; what is not known is "". */
struct caller {
    const char *channel;
    const char *address;
    const char *subject, *issuer; /* Of a certificate that is trusted. */
    const char *user;             /* That a password or a certificate stands for. */
    const char *asserted_user;    /* It can get the caller refused, and nothing else. */
    const char *partner;
};

bool channel_rule_has(const struct channel_rule *rule, enum rule_field field);
const char *channel_rule_value(const struct channel_rule *rule, enum rule_field field);
bool channel_rule_says(const struct channel_rule *rule, enum rule_field field, const char *value);

/* The field that a rule of its type cannot do without. */
enum rule_field channel_rule_subject(const struct channel_rule *rule);

/* Checks the fields that are set; if it `is_whole`, also that those it needs are. */
QM_MUST_USE qm_status channel_rule_check(const struct channel_rule *rule, bool is_whole,
                                         struct fault *fault);
bool channel_rule_is_same(const struct channel_rule *first, const struct channel_rule *second);

/* As SET takes it, from CHLAUTH(...) on; and the whole command, as a line. */
void channel_rule_format(const struct channel_rule *rule, struct writer *out);
void channel_rule_format_command(const struct channel_rule *rule, struct writer *out);
void channel_rule_encode(const struct channel_rule *rule, struct writer *out);

/* Adds every rule in the bytes, which they then borrow from. */
QM_MUST_USE bool channel_rules_decode(struct span bytes, struct channel_rules *rules);

#endif
