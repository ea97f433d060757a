/* ruling - the rights that a principal holds over an object, and why. It touches no state.
 * For the user and for each group, the most specific record counts; the principal has their union.
 */
#ifndef SECURITY_AUTHORITY_RULING_H
#define SECURITY_AUTHORITY_RULING_H

#include "security/authority/grant.h"

enum { RULING_MAX_RECORDS = 4 };

struct question {
    const struct principal *principal;
    const char *more_groups; /* Besides the principal's own; or NULL. */
    enum object_type type;
    const char *name;
    bool is_creator; /* Of this dynamic queue. */

    /* A put here starts a program, so it takes a record that names the queue exactly. */
    bool is_initiation_queue;

    /* Why a partner needs a record to put here; NULL if it does not. */
    const char *bar_to_partners;
};

/* It borrows from the question and the grants. */
struct ruling {
    struct question question;
    unsigned held;
    const char *ground; /* What decided, or what limited the records; or NULL. */
    const struct grant *records[RULING_MAX_RECORDS];
    size_t record_count;     /* There may be more than are kept. */
    unsigned generic_rights; /* The user's own, which a record for the exact name would hide. */
};

struct ruling ruling_make(const struct grants *grants, const struct question *question);

/* One phrase: the records that decided, or whatever else did. */
void ruling_format_grounds(const struct ruling *ruling, struct writer *out);

/* The SET AUTHREC that grants those rights, and takes none away. */
void ruling_format_remedy(const struct ruling *ruling, unsigned missing, struct writer *out);

#endif
