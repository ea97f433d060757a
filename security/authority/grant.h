/* grant - authority records, and an index that finds the one that decides for a user or a group.
 * Format: the key is type, whether a group, holder and profile; the value is the rights. */
#ifndef SECURITY_AUTHORITY_GRANT_H
#define SECURITY_AUTHORITY_GRANT_H

#include "base/map.h"
#include "security/authority/principal.h"
#include "security/authority/rights.h"

struct grant {
    enum object_type type;
    bool is_group;
    char holder[PRINCIPAL_BYTES];
    char profile[NAME_BYTES];
    unsigned rights;
};

/* Zeroed means none. */
struct grants {
    struct map by_key;
    struct map generic_by_holder;
};

void grant_encode_key(const struct grant *grant, struct writer *out);
QM_MUST_USE bool grant_decode(struct span key, struct span value, struct grant *out);

/* PROFILE('A') OBJTYPE(QUEUE) PRINCIPAL('b'); and the SET AUTHREC that adds its rights. */
void grant_format_key(const struct grant *grant, struct writer *out);
void grant_format_command(const struct grant *grant, struct writer *out);

/* Each ignores the rights of `which`, but for the first. */
void grants_put(struct grants *grants, const struct grant *which);
void grants_remove(struct grants *grants, const struct grant *which);
const struct grant *grants_find(const struct grants *grants, const struct grant *which);

/* The holder's record for `which->profile`, or else the most specific that matches the name; or
 * NULL. The two differ for an AMQP name that needs an alias. */
const struct grant *grants_find_deciding(const struct grants *grants, const struct grant *which,
                                         const char *name);

/* In order of type, profile and holder. The caller frees the array. */
const struct grant **grants_list(const struct grants *grants, size_t *count);
void grants_free(struct grants *grants);

#endif
